// Which files `runs test` runs, and hearing when that may have changed.

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";

import { hasManifest, isInPackageStore, MANIFEST } from "./target";

const CANDIDATES = "**/tests/**/*.[jJ][sS][oO][nN]";

/** Moving or checking out a folder gives a burst of events. */
const DEBOUNCE_MILLISECONDS = 200;

export interface TestFile {
  uri: vscode.Uri;
  /** Its package's. */
  folder: string;
  /** Its path below `tests/`, without the extension. */
  name: string;
}

/** `list` gives the paths of a package's tests, or `undefined` if it cannot say. */
export async function findTestFiles(list: (folder: string) => Promise<string[] | undefined>): Promise<TestFile[]> {
  const found = (await vscode.workspace.findFiles(CANDIDATES)).flatMap((uri) => asTestFile(uri) ?? []);
  const folders = [...new Set(found.map(({ folder }) => folder))];
  // Only `runs` knows which of them are data that a source names.
  const listed = new Map(await Promise.all(folders.map(async (it) => [it, await list(it)] as const)));
  return found.filter(({ uri, folder }) => listed.get(folder)?.includes(uri.fsPath) ?? true);
}

/** A folder that is renamed or deleted gives one event, and none for the files in it. */
export function watchTestFiles(holdsTests: (path: string) => boolean, changed: () => void): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const changeSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(changed, DEBOUNCE_MILLISECONDS);
  };
  const matters = (uri: vscode.Uri): boolean => path.basename(uri.fsPath) === MANIFEST || !!asTestFile(uri);
  const isFolder = ({ fsPath }: vscode.Uri): boolean => fs.existsSync(path.join(fsPath, path.sep));
  const disk = vscode.workspace.createFileSystemWatcher("**");
  return vscode.Disposable.from(
    disk,
    disk.onDidCreate((uri) => (matters(uri) || isFolder(uri)) && changeSoon()),
    disk.onDidChange((uri) => matters(uri) && changeSoon()),
    disk.onDidDelete((uri) => (matters(uri) || holdsTests(uri.fsPath)) && changeSoon()),
    vscode.workspace.onDidChangeWorkspaceFolders(changeSoon),
    vscode.workspace.onDidGrantWorkspaceTrust(changeSoon),
    { dispose: () => clearTimeout(timer) },
  );
}

function asTestFile(uri: vscode.Uri): TestFile | undefined {
  if (path.extname(uri.fsPath).toLowerCase() !== ".json" || isInPackageStore(uri)) return undefined;
  let folder = path.dirname(uri.fsPath);
  while (!hasManifest(folder)) {
    if (folder === path.dirname(folder)) return undefined;
    folder = path.dirname(folder);
  }
  const [top, ...below] = path.relative(folder, uri.fsPath).split(path.sep);
  if (top !== "tests" || below.some((part) => part.startsWith("."))) return undefined;
  return { uri, folder, name: below.join("/").slice(0, -".json".length) };
}
