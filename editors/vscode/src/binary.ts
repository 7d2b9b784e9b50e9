// Finding the `runs` binary.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const NAME = process.platform === "win32" ? "runs.exe" : "runs";

export class Binary {
  constructor(private readonly extension: vscode.Uri) {}

  /** Throws an error that tells the user what to do. */
  find(): string {
    // VS Code leaves out an untrusted workspace's own value.
    const chosen = vscode.workspace.getConfiguration("runs").get<string>("path", "");
    const bundled = vscode.Uri.joinPath(this.extension, "dist", NAME).fsPath;
    const found = (chosen ? candidatePaths(chosen) : [bundled, ...onPath(NAME)]).find(isProgram);
    if (found) return found;
    throw new Error(
      chosen
        ? `The setting runs.path is "${chosen}", and there is no such program. Correct it or clear it.`
        : "The runs program was not found. Put it on PATH, or give its place in the setting runs.path.",
    );
  }
}

function candidatePaths(setting: string): string[] {
  const file = setting.replace(/^~(?=[/\\])/, os.homedir);
  if (path.isAbsolute(file)) return [file];
  if (path.basename(file) === file) return onPath(file === "runs" ? NAME : file);
  const folders = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders : undefined;
  return (folders ?? []).map((folder) => path.join(folder.uri.fsPath, file));
}

/** A relative folder on `PATH` would let the workspace supply the program. */
function onPath(name: string): string[] {
  const folders = (process.env["PATH"] ?? "").split(path.delimiter);
  return folders.filter((it) => path.isAbsolute(it)).map((it) => path.join(it, name));
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
