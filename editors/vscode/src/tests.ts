// The cases of `runs test`, in the Test Explorer.

import { execFile } from "node:child_process";
import * as path from "node:path";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import * as vscode from "vscode";

import type { Binary } from "./binary";
import { messageOf } from "./messages";
import { findTestFiles, type TestFile, watchTestFiles } from "./testFiles";

/** A line of `runs test --format json`. */
interface TestResult {
  /** From 1. It is null for a scenario, and for a file that cannot be read. */
  case: number | null;
  passed: boolean;
  reasons: string[];
  warnings: string[];
}

/**
 * The tree has three levels: packages, their files, and the cases of a Processor's file.
 * VS Code itself runs no test until the workspace is trusted.
 */
export class Tests implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("runs", "RUNS");
  private readonly watcher = watchTestFiles(
    (place) => this.files.some(({ uri }) => `${uri.fsPath}${path.sep}`.startsWith(`${place}${path.sep}`)),
    () => void this.discover(),
  );
  private files: TestFile[] = [];
  private searches = 0;

  constructor(private readonly binary: Binary) {
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request, token) =>
      this.run(request, token),
    );
    this.controller.refreshHandler = () => this.discover();
    const discovered = this.discover();
    this.controller.resolveHandler = () => discovered;
  }

  dispose(): void {
    this.watcher.dispose();
    this.controller.dispose();
  }

  private async discover(): Promise<void> {
    const search = ++this.searches;
    const files = await findTestFiles((folder) => this.list(folder));
    const read = await Promise.all(files.map(async (it) => [it.folder, await this.read(it)] as const));
    if (search !== this.searches) return;
    const packages = new Map<string, vscode.TestItem>();
    for (const [folder, item] of read) {
      const owner = packages.get(folder) ?? this.controller.createTestItem(folder, path.basename(folder));
      owner.children.add(item);
      packages.set(folder, owner);
    }
    this.files = files;
    this.controller.items.replace([...packages.values()]);
  }

  /** It fails if the package or the binary is broken, which running a test then reports. */
  private list(folder: string): Promise<string[] | undefined> {
    return this.runsTest<{ file: string }>(folder, ["--list"]).then(
      (listed) => listed.map(({ file }) => vscode.Uri.file(path.resolve(folder, file)).fsPath),
      () => undefined,
    );
  }

  private async read({ uri, name }: TestFile): Promise<vscode.TestItem> {
    // Running a file that cannot be read says why.
    const bytes = await vscode.workspace.fs.readFile(uri).then(undefined, () => new Uint8Array());
    const text = new TextDecoder().decode(bytes);
    const rangeAt = (offset: number): vscode.Range => {
      const line = text.slice(0, offset).split("\n").length - 1;
      return new vscode.Range(line, 0, line, 0);
    };
    const file = this.controller.createTestItem(uri.fsPath, name, uri);
    file.range = rangeAt(0);
    const root = parseTree(text);
    const cases = root && findNodeAtLocation(root, ["cases"]);
    cases?.children?.forEach((node, index) => {
      const number = (index + 1).toString();
      const title: unknown = findNodeAtLocation(node, ["name"])?.value;
      const label = typeof title === "string" ? title : `case ${number}`;
      const item = this.controller.createTestItem(number, label, uri);
      item.range = rangeAt(node.offset);
      file.children.add(item);
    });
    return file;
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const run = this.controller.createTestRun(request);
    const leaves = (item: vscode.TestItem): vscode.TestItem[] => {
      if (request.exclude?.includes(item)) return [];
      return item.uri && item.children.size === 0 ? [item] : all(item.children).flatMap(leaves);
    };
    const chosen = (request.include ?? all(this.controller.items)).flatMap(leaves);
    chosen.forEach((test) => run.enqueued(test));
    for (const { uri, folder } of this.files) {
      const tests = chosen.filter((test) => test.uri?.fsPath === uri.fsPath);
      if (tests.length === 0) continue;
      tests.forEach((test) => run.started(test));
      try {
        const results = await this.runsTest<TestResult>(folder, ["--only", uri.fsPath], token);
        tests.forEach((test) => report(run, test, results));
      } catch (error) {
        if (token.isCancellationRequested) break;
        tests.forEach((test) => run.errored(test, new vscode.TestMessage(messageOf(error))));
      }
    }
    run.end();
  }

  /** Gives each line that `runs test` prints. */
  private runsTest<Line>(folder: string, more: string[], token?: vscode.CancellationToken): Promise<Line[]> {
    const args = ["test", "--format", "json", ...more];
    const options = { cwd: folder, maxBuffer: Infinity };
    return new Promise((resolve, reject) => {
      const child = execFile(this.binary.find(), args, options, (error, stdout, stderr) => {
        cancelling?.dispose();
        const lines = stdout.split("\n").filter((line) => line);
        // A failed test gives 1.
        if (error && (error.code !== 1 || !stdout)) reject(new Error(stderr || error.message));
        else resolve(lines.map((line) => JSON.parse(line) as Line));
      });
      const cancelling = token?.onCancellationRequested(() => child.kill());
    });
  }
}

function report(run: vscode.TestRun, test: vscode.TestItem, results: TestResult[]): void {
  const own = results.find((it) => it.case === null || it.case.toString() === test.id);
  // When a Processor cannot be built, only its first case says why.
  const reasons = (own ?? results[0])?.reasons ?? ["it did not run"];
  const heading = `${own?.passed ? "ok    " : "FAILED"}  ${test.parent?.label ?? ""}: ${test.label}`;
  const warnings = (own?.warnings ?? []).map((warning) => `warning: ${warning}`);
  run.appendOutput(`${[heading, ...reasons, ...warnings].join("\n").replaceAll("\n", "\r\n  ")}\r\n`);
  if (own?.passed) return run.passed(test);
  const message = new vscode.TestMessage(reasons.join("\n"));
  if (test.uri && test.range) message.location = new vscode.Location(test.uri, test.range);
  run.failed(test, message);
}

function all(items: vscode.TestItemCollection): vscode.TestItem[] {
  return [...items].map(([, item]) => item);
}
