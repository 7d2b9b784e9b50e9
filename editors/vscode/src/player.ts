// The player, in a panel that lasts from the launch of its game to the end.

import * as vscode from "vscode";

import type { FromPlayer } from "../webview/protocol";
import { escapeHtml } from "./messages";
import { onPanelRestored, openPanel, page } from "./panel";

/** VS Code sees no key that is pressed in a frame of another origin. These are its own bindings. */
const KEYS = new Map([
  ["F1", "showCommands"],
  ["F5", "debug.continue"],
  ["Shift+F5", "debug.stop"],
  ["Ctrl+Shift+F5", "debug.restart"],
  ["F6", "debug.pause"],
  ["F10", "debug.stepOver"],
  ["F11", "debug.stepInto"],
  ["Shift+F11", "debug.stepOut"],
]);

interface Game {
  session: vscode.DebugSession;
  url: string;
  outlastsSession: boolean;
}

export class PlayerPanel implements vscode.Disposable {
  private readonly focused = new vscode.EventEmitter<void>();
  readonly onDidFocus = this.focused.event;
  private readonly listeners: vscode.Disposable;
  private game: Game | undefined;
  private panel: vscode.WebviewPanel | undefined;
  private opening: Promise<void> | undefined;
  /** The session that has the panel, and no game to show in it yet. */
  private launching: vscode.DebugSession | undefined;
  private isFocused = false;

  constructor(private readonly extension: vscode.Uri) {
    this.listeners = vscode.Disposable.from(
      this.focused,
      vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
        if (session.type !== "runs" || event !== "runs/player") return;
        // The old game ends only now, so a launch that fails does not cost it. A restart keeps its session.
        const old = this.game?.session;
        if (old && old.id !== session.id) void vscode.debug.stopDebugging(old);
        this.game = { session, url: (body as { url: string }).url, outlastsSession: false };
        this.endLaunch(session);
        void this.show();
      }),
      vscode.debug.onDidTerminateDebugSession((session) => {
        if (session !== this.game?.session) return;
        if (!this.game.outlastsSession && !this.launching) this.panel?.dispose();
        this.game = undefined;
      }),
      // Its game ended with the window.
      onPanelRestored("player", extension, (panel) => void panel.dispose()),
    );
  }

  /** A stop can make the source the active editor, so only the panel's own page knows this. */
  get hasFocus(): boolean {
    return this.panel !== undefined && this.isFocused;
  }

  /** Takes the keyboard before the game is built, so that its keys never go to the source. */
  async beginLaunch(session: vscode.DebugSession): Promise<void> {
    this.launching = session;
    await this.reveal(session.name);
    if (!this.game) this.setPage(session.name, `<p id="starting" role="status">Starting…</p>`);
  }

  /** Closes the panel if no game has come of the launch. */
  endLaunch(session: vscode.DebugSession): void {
    if (session !== this.launching) return;
    this.launching = undefined;
    if (!this.game) this.panel?.dispose();
  }

  focus(session: vscode.DebugSession): void {
    if (session !== this.game?.session) return;
    this.panel?.reveal();
    // The next stop may come before the page reports its focus.
    this.isFocused = true;
  }

  /**
   * The game may be ending while the user plays, and closing its panel would send their keys to the
   * source. `hasFocus` cannot decide this, since the page reports its focus a little late.
   */
  keepOpen(session: vscode.DebugSession): void {
    if (session === this.game?.session) this.game.outlastsSession = true;
  }

  async show(): Promise<void> {
    if (!this.game) return;
    const { session, url } = this.game;
    // A remote window forwards the port. A browser's proxy would not be let in by the player.
    const own = vscode.Uri.parse(url);
    const isInBrowser = vscode.env.uiKind === vscode.UIKind.Web;
    const address = new URL((isInBrowser ? own : await vscode.env.asExternalUri(own)).toString());

    await this.reveal(session.name);
    // The game may have ended while the panel opened.
    if (!this.game) return void this.panel?.dispose();
    const source = escapeHtml(address.href);
    const body = `<iframe title="The game" src="${source}" allow="autoplay; gamepad"></iframe>`;
    this.setPage(session.name, body, address.origin);
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async reveal(title: string): Promise<void> {
    if (this.panel) this.panel.reveal();
    else await (this.opening ??= this.open(title));
    this.isFocused = true;
  }

  private async open(title: string): Promise<void> {
    this.panel = await openPanel("player", title, this.extension).finally(() => (this.opening = undefined));
    this.panel.onDidDispose(() => (this.panel = undefined));
    this.panel.webview.onDidReceiveMessage((message: FromPlayer) => this.onMessage(message));
  }

  private setPage(title: string, body: string, framed = "'none'"): void {
    if (!this.panel) return;
    this.panel.title = title;
    const { webview } = this.panel;
    webview.html = page(webview, this.extension, { kind: "player", body, framed });
  }

  private onMessage(message: FromPlayer): void {
    if ("key" in message) {
      const command = KEYS.get(message.key);
      if (command) void vscode.commands.executeCommand(`workbench.action.${command}`);
      return;
    }
    this.isFocused = message.hasFocus;
    if (this.isFocused) this.focused.fire();
  }
}
