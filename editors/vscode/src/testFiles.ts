// Which tests `runs test` runs, and hearing when that may have changed.

import * as path from "node:path";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import * as vscode from "vscode";

import type { Binary } from "./binary";
import { hasManifest, isInPackageStore, MANIFEST, packageOf } from "./target";
import { isFolder, type ListedTest, TestCommand } from "./testCommand";

const CANDIDATES = ["**/tests/**/*.[jJ][sS][oO][nN]", "**/*.{runs,runs-prim,runs-bundle}"];
const SOURCE = /\.runs(-prim|-bundle)?$/;

/** Moving or checking out a folder gives a burst of events, and so does typing. */
const DEBOUNCE_MILLISECONDS = 200;

export interface TestFile {
  uri: vscode.Uri;
  /** Its package's folder, or itself if it is a lone source. */
  program: string;
  /** A source's path, or a JSON file's path below `tests/` without the extension. */
  name: string;
  isSource: boolean;
  /** A source's `test`s, or the cases of a Processor's file. A scenario has none. */
  tests: Test[];
}

export interface Test {
  /** A `test`'s title, or a case's number. */
  id: string;
  label: string;
  /** From 0. */
  line: number;
}

/** Asks `runs test` about each package once, and again when something in the package has changed. */
export class TestFiles implements vscode.Disposable {
  private readonly listings = new Map<string, Promise<ListedTest[] | undefined>>();
  private readonly listeners: vscode.Disposable;
  private found: TestFile[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly binary: Binary,
    private readonly changed: () => void,
  ) {
    const matters = (uri: vscode.Uri): boolean => path.basename(uri.fsPath) === MANIFEST || !!asTestFile(uri);
    // A folder that is renamed or deleted gives one event, and none for the files in it.
    const holdsTests = ({ fsPath }: vscode.Uri): boolean => this.found.some(({ uri }) => isWithin(uri.fsPath, fsPath));
    const disk = vscode.workspace.createFileSystemWatcher("**");
    this.listeners = vscode.Disposable.from(
      disk,
      disk.onDidCreate((uri) => (matters(uri) || isFolder(uri.fsPath)) && this.changeSoon(uri)),
      disk.onDidChange((uri) => matters(uri) && this.changeSoon(uri)),
      disk.onDidDelete((uri) => (matters(uri) || holdsTests(uri)) && this.changeSoon(uri)),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => matters(uri) && this.changeSoon(uri)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => isSource(document.uri) && this.changeSoon()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.changeSoon()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => {
        this.forget();
        this.changeSoon();
      }),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
  }

  forget(): void {
    this.listings.clear();
  }

  async find(): Promise<TestFile[]> {
    const onDisk = await Promise.all(CANDIDATES.map((pattern) => vscode.workspace.findFiles(pattern)));
    // With no folder open, the sources that are open are all that there is.
    const open = vscode.workspace.workspaceFolders ? [] : vscode.workspace.textDocuments.map(({ uri }) => uri);
    const candidates = [...onDisk.flat(), ...open].flatMap((uri) => asTestFile(uri) ?? []);
    this.found = (await Promise.all(candidates.map((file) => this.read(file)))).flatMap((file) => file ?? []);
    return this.found;
  }

  private changeSoon(place?: vscode.Uri): void {
    for (const program of this.listings.keys()) {
      if (place && (isWithin(place.fsPath, program) || isWithin(program, place.fsPath))) this.listings.delete(program);
    }
    clearTimeout(this.timer);
    this.timer = setTimeout(this.changed, DEBOUNCE_MILLISECONDS);
  }

  /** Only `runs` knows which sources are ignored, and which JSON files are data. */
  private async read(file: TestFile): Promise<TestFile | undefined> {
    const listed = (await this.list(file.program))?.filter((it) => vscode.Uri.file(it.file).fsPath === file.uri.fsPath);
    if (!file.isSource) return listed?.length === 0 ? undefined : { ...file, tests: await casesIn(file.uri) };
    const saved = (listed ?? []).map(({ name, line }) => declared(name ?? "", (line ?? 1) - 1));
    const tests = (await unsavedTestsIn(file.uri)) ?? saved;
    return tests.length > 0 ? { ...file, tests } : undefined;
  }

  /** It fails if the package or the binary is broken, which running a test then reports. */
  private list(program: string): Promise<ListedTest[] | undefined> {
    const ask = (): Promise<ListedTest[] | undefined> =>
      new TestCommand(this.binary, program).list().catch(() => {
        this.listings.delete(program);
        return undefined;
      });
    const listing = this.listings.get(program) ?? ask();
    this.listings.set(program, listing);
    return listing;
  }
}

function declared(title: string, line: number): Test {
  return { id: title, label: title, line };
}

/** The language server has the unsaved text, and puts a lens on each test in it. */
async function unsavedTestsIn(uri: vscode.Uri): Promise<Test[] | undefined> {
  if (!vscode.workspace.textDocuments.some((it) => it.isDirty && it.uri.fsPath === uri.fsPath)) return undefined;
  const lenses = await vscode.commands
    .executeCommand<vscode.CodeLens[] | undefined>("vscode.executeCodeLensProvider", uri)
    .then(undefined, () => undefined);
  return lenses
    ?.filter(({ command }) => command?.command === "runs.runTest")
    .map(({ command, range }) => declared(String(command?.arguments?.[1]), range.start.line));
}

async function casesIn(uri: vscode.Uri): Promise<Test[]> {
  // Running a file that cannot be read says why.
  const bytes = await vscode.workspace.fs.readFile(uri).then(undefined, () => new Uint8Array());
  const text = new TextDecoder().decode(bytes);
  const root = parseTree(text);
  const cases = root && findNodeAtLocation(root, ["cases"]);
  return (cases?.children ?? []).map((node, index) => {
    const id = (index + 1).toString();
    const title: unknown = findNodeAtLocation(node, ["name"])?.value;
    const line = text.slice(0, node.offset).split("\n").length - 1;
    return { id, label: typeof title === "string" ? title : `case ${id}`, line };
  });
}

function isWithin(inner: string, outer: string): boolean {
  return `${inner}${path.sep}`.startsWith(`${outer}${path.sep}`);
}

function isSource(uri: vscode.Uri): boolean {
  return uri.scheme === "file" && SOURCE.test(uri.fsPath);
}

/** Its tests are not known yet. */
function asTestFile(uri: vscode.Uri): TestFile | undefined {
  if (isInPackageStore(uri)) return undefined;
  const program = packageOf(uri).fsPath;
  const [top, ...below] = path.relative(program, uri.fsPath).split(path.sep);
  if (isSource(uri)) {
    return { uri, program, name: [top, ...below].join("/") || path.basename(program), isSource: true, tests: [] };
  }
  const isJson = path.extname(uri.fsPath).toLowerCase() === ".json";
  if (!isJson || !hasManifest(program) || top !== "tests" || below.some((part) => part.startsWith("."))) return undefined;
  return { uri, program, name: below.join("/").slice(0, -".json".length), isSource: false, tests: [] };
}
