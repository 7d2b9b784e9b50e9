// The tests of `runs test`, in the Test Explorer.

import * as path from "node:path";
import * as vscode from "vscode";

import type { Binary } from "./binary";
import { debugTest } from "./debugger";
import { messageOf } from "./messages";
import { TestCommand, type TestResult } from "./testCommand";
import { type TestFile, TestFiles } from "./testFiles";

/** Only a `test` in a source can be debugged. */
const DEBUGGABLE = new vscode.TestTag("debuggable");

/**
 * The tree has three levels: packages, their files, and the `test`s or the cases in a file.
 * VS Code itself runs no test until the workspace is trusted.
 */
export class Tests implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("runs", "RUNS");
  private readonly runProfile = this.profile("Run", vscode.TestRunProfileKind.Run);
  private readonly debugProfile = this.profile("Debug", vscode.TestRunProfileKind.Debug, DEBUGGABLE);
  private readonly testFiles: TestFiles;
  private files: TestFile[] = [];
  private discovery = Promise.resolve();

  constructor(private readonly binary: Binary) {
    this.testFiles = new TestFiles(binary, () => void this.discover());
    this.controller.refreshHandler = () => {
      this.testFiles.forget();
      return this.discover();
    };
    const discovered = this.discover();
    this.controller.resolveHandler = () => discovered;
  }

  dispose(): void {
    this.testFiles.dispose();
    this.controller.dispose();
  }

  /** Runs or debugs one `test`, as its lens asks. */
  async start(uri: vscode.Uri, title: string, { debug }: { debug: boolean }): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      return void vscode.window.showErrorMessage("Tests run only in a workspace that is trusted.");
    }
    await vscode.workspace.saveAll(false);
    await this.discover();
    const files = all(this.controller.items).flatMap(({ children }) => all(children));
    const test = files.find(({ id }) => id === uri.fsPath)?.children.get(title);
    if (!test) return void vscode.window.showErrorMessage("This test is in none of the workspace's packages.");
    await this.run(new vscode.TestRunRequest([test], undefined, debug ? this.debugProfile : this.runProfile));
  }

  private profile(label: string, kind: vscode.TestRunProfileKind, tag?: vscode.TestTag): vscode.TestRunProfile {
    return this.controller.createRunProfile(label, kind, (request) => this.run(request), true, tag);
  }

  /** Searches run one after another, so that the last to start is the last to end. */
  private discover(): Promise<void> {
    const search = async (): Promise<void> => this.show(await this.testFiles.find());
    return (this.discovery = this.discovery.then(search, search));
  }

  private show(files: TestFile[]): void {
    this.files = files;
    const packages = [...new Set(files.map(({ program }) => program))].map((program) => {
      const owner = this.item(this.controller.items, program, path.basename(program));
      const own = files.filter((file) => file.program === program);
      owner.tags = own.some(({ isSource }) => isSource) ? [DEBUGGABLE] : [];
      owner.children.replace(own.map((file) => this.fileItem(owner, file)));
      return owner;
    });
    this.controller.items.replace(packages);
  }

  private fileItem(owner: vscode.TestItem, { uri, name, isSource, tests }: TestFile): vscode.TestItem {
    const tags = isSource ? [DEBUGGABLE] : [];
    const file = Object.assign(this.item(owner.children, uri.fsPath, name, uri), { tags });
    file.range = isSource ? undefined : new vscode.Range(0, 0, 0, 0);
    // A title that is used twice is an error, which running it reports.
    const distinct = tests.filter(({ id }, index) => tests.findIndex((it) => it.id === id) === index);
    file.children.replace(
      distinct.map(({ id, label, line }) =>
        Object.assign(this.item(file.children, id, label, uri), { tags, range: new vscode.Range(line, 0, line, 0) }),
      ),
    );
    return file;
  }

  /** An item that is there already is kept, since a run may be reporting on it. */
  private item(siblings: vscode.TestItemCollection, id: string, label: string, uri?: vscode.Uri): vscode.TestItem {
    return Object.assign(siblings.get(id) ?? this.controller.createTestItem(id, label, uri), { label });
  }

  private async run(request: vscode.TestRunRequest): Promise<void> {
    const run = this.controller.createTestRun(request);
    const isDebugging = request.profile === this.debugProfile;
    const leaves = (item: vscode.TestItem): vscode.TestItem[] => {
      if (request.exclude?.includes(item) || (isDebugging && item.tags.length === 0)) return [];
      return item.uri && item.children.size === 0 ? [item] : all(item.children).flatMap(leaves);
    };
    const chosen = (request.include ?? all(this.controller.items)).flatMap(leaves);
    chosen.forEach((test) => run.enqueued(test));
    for (const file of this.files) {
      const tests = chosen.filter((test) => test.uri?.fsPath === file.uri.fsPath);
      for (const group of isDebugging ? tests.map((test) => [test]) : [tests]) {
        if (group.length > 0 && !run.token.isCancellationRequested) await this.runInFile(run, file, group, isDebugging);
      }
    }
    run.end();
  }

  /** A session may set values or be cut short, so after one the test is run again for its result. */
  private async runInFile(run: vscode.TestRun, file: TestFile, tests: vscode.TestItem[], debug: boolean): Promise<void> {
    const titles = file.isSource ? tests.map(({ id }) => id) : [];
    tests.forEach((test) => run.started(test));
    try {
      for (const title of debug ? titles : []) await debugTest(vscode.Uri.file(file.program), title);
      const results = await new TestCommand(this.binary, file.program).run(file.uri.fsPath, titles, run.token);
      const isOf = (test: vscode.TestItem, it: TestResult): boolean =>
        file.isSource ? it.name === test.id : it.case === null || it.case.toString() === test.id;
      tests.forEach((test) => report(run, test, results.find((it) => isOf(test, it)), results[0]));
    } catch (error) {
      if (run.token.isCancellationRequested) return;
      tests.forEach((test) => run.errored(test, new vscode.TestMessage(messageOf(error))));
    }
  }
}

/** When a Processor cannot be built, only its first case says why. */
function report(run: vscode.TestRun, test: vscode.TestItem, own?: TestResult, first?: TestResult): void {
  const reasons = (own ?? first)?.reasons ?? ["it did not run"];
  const heading = `${own?.passed ? "ok    " : "FAILED"}  ${test.parent?.label ?? ""}: ${test.label}`;
  const warnings = (own?.warnings ?? []).map((warning) => `warning: ${warning}`);
  run.appendOutput(`${[heading, ...reasons, ...warnings].join("\n").replaceAll("\n", "\r\n  ")}\r\n`);
  if (own?.passed) return run.passed(test);
  // The editor shows the first line beside the source.
  const summary = own?.operands.length ? [own.operands.join(", "), ""] : [];
  const message = new vscode.TestMessage([...summary, ...reasons].join("\n"));
  if (own?.location) {
    const { file, line, column, end_line, end_column } = own.location;
    const range = new vscode.Range(line - 1, column - 1, end_line - 1, end_column - 1);
    message.location = new vscode.Location(vscode.Uri.file(file), range);
  } else if (test.uri && test.range) {
    message.location = new vscode.Location(test.uri, test.range);
  }
  run.failed(test, message);
}

function all(items: vscode.TestItemCollection): vscode.TestItem[] {
  return [...items].map(([, item]) => item);
}
