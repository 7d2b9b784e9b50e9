// Calling `runs test`.

import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import type * as vscode from "vscode";

import type { Binary } from "./binary";

/** A line of `runs test --list --format json`: a `test`, or a JSON file. */
export interface ListedTest {
  file: string;
  /** From 1, as all lines and columns are. */
  line: number | null;
  name: string | null;
}

/** A line of `runs test --format json`. */
export interface TestResult extends ListedTest {
  /** From 1. It is null for a `test`, a scenario, and a file that cannot be read. */
  case: number | null;
  passed: boolean;
  reasons: string[];
  warnings: string[];
  /** Of a failed `expect`, such as `score = 14`. */
  operands: string[];
  location: { file: string; line: number; column: number; end_line: number; end_column: number } | null;
}

/** `program` is a package's folder, or a lone file. The paths in what it gives are absolute. */
export class TestCommand {
  constructor(
    private readonly binary: Binary,
    private readonly program: string,
  ) {}

  async list(): Promise<ListedTest[]> {
    return (await this.lines<ListedTest>(["--list"])).map((test) => this.resolve(test));
  }

  /** With no titles, it runs all of the file. */
  async run(file: string, titles: string[], token: vscode.CancellationToken): Promise<TestResult[]> {
    const results = await this.lines<TestResult>(["--only", file, ...titles.map((it) => `--name=${it}`)], token);
    return results.map((it) => ({ ...this.resolve(it), location: it.location && this.resolve(it.location) }));
  }

  private get folder(): string {
    return isFolder(this.program) ? this.program : path.dirname(this.program);
  }

  private resolve<Located extends { file: string }>(located: Located): Located {
    return { ...located, file: path.resolve(this.folder, located.file) };
  }

  private lines<Line>(more: string[], token?: vscode.CancellationToken): Promise<Line[]> {
    const args = ["test", this.program, "--format", "json", ...more];
    const options = { cwd: this.folder, maxBuffer: Infinity };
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

export function isFolder(place: string): boolean {
  return fs.existsSync(path.join(place, path.sep));
}
