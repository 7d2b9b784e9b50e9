// The Network's picture, kept in step with the text and with the debugger.

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

import type { Line, ToGraph } from "../webview/protocol";
import { messageOf } from "./messages";
import { onPanelRestored, openPanel, page } from "./panel";
import type { Server } from "./server";
import { isRunsDocument, type Target } from "./target";

/** Laying out takes longer than a keystroke, so it waits for a gap in the typing. */
const DEBOUNCE_MILLISECONDS = 150;

/** Under this key the workspace remembers what is drawn, for when the window is reloaded. */
const SHOWN = "graph";

interface Shown {
  uri: string;
  entry: string | undefined;
}

interface StackFrame {
  source?: { path?: string };
  line: number;
}

export class GraphPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private target: Target | undefined;
  private timer: NodeJS.Timeout | undefined;
  private requests = 0;
  private readonly restorer: vscode.Disposable;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
    private readonly storage: vscode.Memento,
  ) {
    this.restorer = onPanelRestored("graph", extension, (panel) => {
      const shown = storage.get<Shown>(SHOWN);
      if (!shown || this.panel) return void panel.dispose();
      this.target = { uri: vscode.Uri.parse(shown.uri), entry: shown.entry };
      this.fill(panel);
    });
  }

  async show(target: Target | undefined): Promise<void> {
    if (!target) return;
    this.target = target;
    void this.storage.update(SHOWN, { uri: target.uri.toString(), entry: target.entry } satisfies Shown);
    if (this.panel) this.panel.reveal(undefined, true);
    else this.fill(await openPanel("graph", "Graph", this.extension));
    await this.draw();
  }

  dispose(): void {
    this.restorer.dispose();
  }

  private fill(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    const redraw = (): void => this.drawSoon();
    const disk = vscode.workspace.createFileSystemWatcher("**/{*.runs,*.runs-*,runs.toml}");
    const listeners = vscode.Disposable.from(
      disk,
      disk.onDidChange(redraw),
      disk.onDidCreate(redraw),
      disk.onDidDelete(redraw),
      vscode.languages.onDidChangeDiagnostics(redraw),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isRunsDocument(document)) redraw();
      }),
      vscode.debug.onDidChangeActiveStackItem(() => this.markStack()),
      vscode.debug.onDidReceiveDebugSessionCustomEvent(({ event }) => event === "runs/reloaded" && redraw()),
      panel.webview.onDidReceiveMessage(async (message: Line | "ready") => {
        await (message === "ready" ? this.draw() : goTo(message));
      }),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.panel = undefined;
    });
    const body = `<p id="problem" role="status" hidden></p>
      <button id="zoom">Show all</button>
      <main id="picture"></main>`;
    panel.webview.html = page(panel.webview, this.extension, { kind: "graph", body });
  }

  private drawSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.draw(), DEBOUNCE_MILLISECONDS);
  }

  private async draw(): Promise<void> {
    if (!this.target || !this.panel) return;
    const request = ++this.requests;
    try {
      const drawing = await this.server.draw(this.target);
      if (request === this.requests) this.post(drawing);
      // An edit moves the lines of the stack too.
      await this.markStack();
    } catch (error) {
      const isOutdated =
        error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified;
      if (isOutdated) this.drawSoon();
      else this.post({ problem: messageOf(error) });
    }
  }

  private async markStack(): Promise<void> {
    const item = vscode.debug.activeStackItem;
    let frames: StackFrame[] = [];
    if (item instanceof vscode.DebugStackFrame && item.session.type === "runs") {
      // This fails if the game has gone on meanwhile, and then there is nothing to mark.
      frames = await item.session.customRequest("stackTrace", { threadId: item.threadId }).then(
        (reply: { stackFrames: StackFrame[] }) => reply.stackFrames,
        () => [],
      );
    }
    const stack = frames.map(({ source, line }) => ({ file: localPath(source?.path ?? ""), line }));
    if (item === vscode.debug.activeStackItem) this.post({ stack: stack.reverse() });
  }

  private post(message: ToGraph): void {
    void this.panel?.webview.postMessage(message);
  }
}

/** In a remote window, VS Code has turned the adapter's paths into URIs. */
function localPath(path: string): string {
  return path.startsWith("vscode-remote:") ? vscode.Uri.parse(path).fsPath : path;
}

async function goTo({ file, line: number }: Line): Promise<void> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file));
  const line = document.lineAt(Math.min(number, document.lineCount) - 1);
  const start = line.range.start.translate(0, line.firstNonWhitespaceCharacterIndex);
  const editors = vscode.window.visibleTextEditors;
  const editor = editors.find((it) => it.document === document) ?? editors.find((it) => isRunsDocument(it.document));
  await vscode.window.showTextDocument(document, {
    viewColumn: editor?.viewColumn ?? vscode.ViewColumn.One,
    selection: new vscode.Range(start, start),
  });
}
