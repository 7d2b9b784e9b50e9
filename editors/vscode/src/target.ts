// Which package a command is about.

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";

import type { LastPlayed } from "./lastPlayed";

export const MANIFEST = "runs.toml";

/** The folders of fetched and bundled packages. Our manifest makes the same ones read-only. */
const PACKAGE_STORE = /\/((cache|vendor)\/[0-9a-f]{64}|bundled\/[0-9a-f]{16})\//;

export interface Target {
  /** A package's folder, or a lone file. */
  uri: vscode.Uri;
  /** In place of the game's tick. */
  entry?: string | undefined;
}

/** A code lens passes a file and an entry, a menu passes a file, and the palette passes nothing. */
export async function targetOf(argument?: unknown): Promise<Target | undefined> {
  if (isFromLens(argument)) {
    return { uri: packageOf(vscode.Uri.parse(argument.uri)), entry: argument.entry ?? undefined };
  }
  const file = filesInView(argument).find(isWorkspaceFile);
  const uri = file ? packageOf(file) : await choosePackage();
  return uri && { uri };
}

/** As `targetOf`, but in a dependency's file it is the game that was played last. */
export async function gameOf(last: LastPlayed, argument?: unknown): Promise<Target | undefined> {
  const [file] = isFromLens(argument) ? [] : filesInView(argument);
  const uri = file && (!isWorkspaceFile(file) || last.dependsOn(packageOf(file))) && last.program;
  return uri ? { uri } : targetOf(argument);
}

export function isInPackageStore(file: vscode.Uri): boolean {
  return PACKAGE_STORE.test(file.path);
}

export function isRunsDocument(document?: vscode.TextDocument): document is vscode.TextDocument {
  if (document?.uri.scheme !== "file") return false;
  return document.languageId === "runs" || path.basename(document.fileName) === MANIFEST;
}

export function hasManifest(folder: string): boolean {
  return fs.existsSync(path.join(folder, MANIFEST));
}

function isFromLens(argument: unknown): argument is { uri: string; entry: string | null } {
  return typeof argument === "object" && argument !== null && "entry" in argument;
}

/** The one that the user most likely means is first. */
function filesInView(argument: unknown): vscode.Uri[] {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const files = editors.map((editor) => editor?.document).filter(isRunsDocument);
  const given = argument instanceof vscode.Uri && argument.scheme === "file" ? [argument] : [];
  return [...given, ...files.map(({ uri }) => uri)];
}

function isWorkspaceFile(file: vscode.Uri): boolean {
  if (isInPackageStore(file)) return false;
  return !vscode.workspace.workspaceFolders || !!vscode.workspace.getWorkspaceFolder(file);
}

export function packageOf(file: vscode.Uri): vscode.Uri {
  for (let at = file.fsPath; at !== path.dirname(at); at = path.dirname(at)) {
    if (hasManifest(at)) return vscode.Uri.file(at);
  }
  return vscode.workspace.getWorkspaceFolder(file)?.uri ?? file;
}

async function choosePackage(): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const [only, second] = folders;
  if (only && !second && hasManifest(only.uri.fsPath)) return only.uri;
  const manifests = await vscode.workspace.findFiles(`**/${MANIFEST}`);
  const choices = manifests.filter(isWorkspaceFile).map((manifest) => {
    const uri = vscode.Uri.joinPath(manifest, "..");
    return { label: vscode.workspace.asRelativePath(uri), uri };
  });
  if (choices.length === 0) {
    void vscode.window.showErrorMessage("Open a RUNS file, or make a game with `runs new NAME`.");
  }
  if (choices.length < 2) return choices[0]?.uri;
  choices.sort((a, b) => a.label.localeCompare(b.label));
  return (await vscode.window.showQuickPick(choices, { title: "Which package?" }))?.uri;
}
