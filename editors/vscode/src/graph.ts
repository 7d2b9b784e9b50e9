// The Network's picture, kept in step with the text and with the debugger.

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

import type { Lines, ToGraph } from "../webview/protocol";
import { messageOf } from "./messages";
import { openPanel, page } from "./panel";
import type { Server } from "./server";
import { isOurs, type Target } from "./target";

/** Laying out takes longer than a keystroke, so it waits for a gap in the typing. */
const QUIET_MILLISECONDS = 150;

interface StackFrame {
  source?: { path?: string };
  line: number;
  endLine?: number;
}

export class GraphPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private target: Target | undefined;
  private timer: NodeJS.Timeout | undefined;
  private requests = 0;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
  ) {}

  async show(target: Target | undefined): Promise<void> {
    if (!target) return;
    this.target = target;
    if (this.panel) this.panel.reveal(undefined, true);
    else await this.open();
    await this.draw();
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private async open(): Promise<void> {
    const panel = (this.panel = await openPanel("graph", "Graph", this.extension));
    const redraw = (): void => this.drawSoon();
    const disk = vscode.workspace.createFileSystemWatcher("**/{*.runs,*.runs-*,runs.toml}");
    const listeners = vscode.Disposable.from(
      disk,
      disk.onDidChange(redraw),
      disk.onDidCreate(redraw),
      disk.onDidDelete(redraw),
      vscode.languages.onDidChangeDiagnostics(redraw),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isOurs(document)) redraw();
      }),
      vscode.debug.onDidChangeActiveStackItem(() => this.markStack()),
      panel.webview.onDidReceiveMessage(async (message: Lines | "ready") => {
        await (message === "ready" ? Promise.all([this.draw(), this.markStack()]) : goTo(message));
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
    this.timer = setTimeout(() => void this.draw(), QUIET_MILLISECONDS);
  }

  private async draw(): Promise<void> {
    if (!this.target || !this.panel) return;
    const request = ++this.requests;
    try {
      const drawing = await this.server.draw(this.target);
      if (request === this.requests) this.post(drawing);
    } catch (error) {
      const isOvertaken =
        error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified;
      if (isOvertaken) this.drawSoon();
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
    const stack = frames.map(({ source, line, endLine }) => ({
      file: localPath(source?.path ?? ""),
      first: line,
      last: endLine ?? line,
    }));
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

async function goTo({ file, first }: Lines): Promise<void> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file));
  const line = document.lineAt(Math.min(first, document.lineCount) - 1);
  const start = line.range.start.translate(0, line.firstNonWhitespaceCharacterIndex);
  const editors = vscode.window.visibleTextEditors;
  const editor = editors.find((it) => it.document === document) ?? editors.find((it) => isOurs(it.document));
  await vscode.window.showTextDocument(document, {
    viewColumn: editor?.viewColumn ?? vscode.ViewColumn.One,
    selection: new vscode.Range(start, line.range.end),
  });
}
