// The cases of `runs test`, in the Test Explorer.

import { execFile } from "node:child_process";
import * as path from "node:path";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import * as vscode from "vscode";

import type { Binary } from "./binary";
import { messageOf } from "./messages";
import { hasManifest } from "./target";

const TEST_FILES = "**/tests/*.json";

/** A line of `runs test --format json`. */
interface Verdict {
  /** From 1. It is null for a scenario, and for a file that cannot be read. */
  case: number | null;
  passed: boolean;
  reasons: string[];
}

/**
 * The tree has three levels: packages, their files, and the cases of a Processor's file.
 * VS Code itself runs no test until the workspace is trusted.
 */
export class Tests implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("runs", "RUNS");
  private readonly disk = vscode.workspace.createFileSystemWatcher(TEST_FILES);

  constructor(private readonly binary: Binary) {
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request, token) =>
      this.run(request, token),
    );
    this.controller.refreshHandler = () => this.discover();
    this.disk.onDidCreate((uri) => this.read(uri));
    this.disk.onDidChange((uri) => this.read(uri));
    this.disk.onDidDelete(({ fsPath }) => {
      this.controller.items.get(packageOf(fsPath))?.children.delete(fsPath);
    });
    const discovered = this.discover();
    this.controller.resolveHandler = () => discovered;
  }

  dispose(): void {
    this.disk.dispose();
    this.controller.dispose();
  }

  private async discover(): Promise<void> {
    const files = await vscode.workspace.findFiles(TEST_FILES);
    this.controller.items.replace([]);
    await Promise.all(files.map((uri) => this.read(uri)));
  }

  private async read(uri: vscode.Uri): Promise<void> {
    const [folder, name] = [packageOf(uri.fsPath), path.basename(uri.fsPath, ".json")];
    if (!hasManifest(folder) || name.startsWith(".")) return;
    const text = new TextDecoder().decode(await vscode.workspace.fs.readFile(uri));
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

    const packages = this.controller.items;
    const owner =
      packages.get(folder) ?? this.controller.createTestItem(folder, path.basename(folder));
    packages.add(owner);
    owner.children.add(file);
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const run = this.controller.createTestRun(request);
    const leaves = (item: vscode.TestItem): vscode.TestItem[] => {
      if (request.exclude?.includes(item)) return [];
      return item.uri && item.children.size === 0 ? [item] : all(item.children).flatMap(leaves);
    };
    const chosen = (request.include ?? all(this.controller.items)).flatMap(leaves);
    chosen.forEach((test) => run.enqueued(test));
    for (const file of new Set(chosen.flatMap(({ uri }) => uri?.fsPath ?? []))) {
      const tests = chosen.filter(({ uri }) => uri?.fsPath === file);
      tests.forEach((test) => run.started(test));
      try {
        const verdicts = await this.judge(file, token);
        tests.forEach((test) => report(run, test, verdicts));
      } catch (error) {
        if (token.isCancellationRequested) break;
        tests.forEach((test) => run.errored(test, new vscode.TestMessage(messageOf(error))));
      }
    }
    run.end();
  }

  private judge(file: string, token: vscode.CancellationToken): Promise<Verdict[]> {
    const args = ["test", "--format", "json", "--only", file];
    const options = { cwd: packageOf(file), maxBuffer: Infinity };
    return new Promise((resolve, reject) => {
      const child = execFile(this.binary.find(), args, options, (error, stdout, stderr) => {
        cancelling.dispose();
        const lines = stdout.split("\n").filter((line) => line);
        // A failed test gives 1.
        if (error && (error.code !== 1 || !stdout)) reject(new Error(stderr || error.message));
        else resolve(lines.map((line) => JSON.parse(line) as Verdict));
      });
      const cancelling = token.onCancellationRequested(() => child.kill());
    });
  }
}

function report(run: vscode.TestRun, test: vscode.TestItem, verdicts: Verdict[]): void {
  const own = verdicts.find((it) => it.case === null || it.case.toString() === test.id);
  // When a Processor cannot be built, only its first case says why.
  const reasons = (own ?? verdicts[0])?.reasons ?? ["it did not run"];
  const heading = `${own?.passed ? "ok    " : "FAILED"}  ${test.parent?.label ?? ""}: ${test.label}`;
  run.appendOutput(`${[heading, ...reasons].join("\n").replaceAll("\n", "\r\n  ")}\r\n`);
  if (own?.passed) return run.passed(test);
  const message = new vscode.TestMessage(reasons.join("\n"));
  if (test.uri && test.range) message.location = new vscode.Location(test.uri, test.range);
  run.failed(test, message);
}

function packageOf(testFile: string): string {
  return path.dirname(path.dirname(testFile));
}

function all(items: vscode.TestItemCollection): vscode.TestItem[] {
  return [...items].map(([, item]) => item);
}
