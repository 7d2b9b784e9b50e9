// The player, in a panel that lasts as long as its game.

import * as vscode from "vscode";

import type { FromPlayer } from "../webview/protocol";
import { escapeHtml } from "./messages";
import { openPanel, page } from "./panel";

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

export class PlayerPanel implements vscode.Disposable {
  private readonly listeners = vscode.Disposable.from(
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
      if (session.type !== "runs" || event !== "runs/player") return;
      this.game = { session, url: (body as { url: string }).url };
      void this.show();
    }),
    vscode.debug.onDidTerminateDebugSession((session) => {
      if (session !== this.game?.session) return;
      this.game = undefined;
      this.panel?.dispose();
    }),
  );
  private game: { session: vscode.DebugSession; url: string } | undefined;
  private panel: vscode.WebviewPanel | undefined;

  constructor(private readonly extension: vscode.Uri) {}

  async show(): Promise<void> {
    if (!this.game) return;
    const { session, url } = this.game;
    // A remote window forwards the port. A browser's proxy would not be let in by the player.
    const own = vscode.Uri.parse(url);
    const isInBrowser = vscode.env.uiKind === vscode.UIKind.Web;
    const address = new URL((isInBrowser ? own : await vscode.env.asExternalUri(own)).toString());

    if (this.panel) {
      this.panel.reveal();
    } else {
      this.panel = await openPanel("player", session.name, this.extension);
      this.panel.onDidDispose(() => (this.panel = undefined));
      this.panel.webview.onDidReceiveMessage(({ key }: FromPlayer) => {
        const command = KEYS.get(key);
        if (command) void vscode.commands.executeCommand(`workbench.action.${command}`);
      });
      // The game may have ended while the panel opened.
      if (!this.game) return void this.panel.dispose();
    }
    const source = escapeHtml(address.href);
    const body = `<iframe title="The game" src="${source}" allow="autoplay; gamepad"></iframe>`;
    this.panel.title = session.name;
    const { webview } = this.panel;
    webview.html = page(webview, this.extension, { kind: "player", body, framed: address.origin });
  }

  dispose(): void {
    this.listeners.dispose();
    this.panel?.dispose();
  }
}
