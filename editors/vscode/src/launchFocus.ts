// Where the keyboard is between the command that starts a game and the opening of its panel.
//
// VS Code does much before it asks for the adapter, and the user may already be pressing the game's
// keys. So the focus waits in the status bar. Our manifest has F5 put it there, since a command of
// ours would come a round trip too late.

import * as vscode from "vscode";

import type { PlayerPanel } from "./player";

export class LaunchFocus implements vscode.Disposable {
  private lastEditor = vscode.window.activeTextEditor;
  private readonly listener = vscode.window.onDidChangeActiveTextEditor((editor) => {
    if (editor?.viewColumn) this.lastEditor = editor;
  });

  constructor(private readonly player: PlayerPanel) {}

  async keepFromSource(launch: () => Thenable<unknown>): Promise<void> {
    await vscode.commands.executeCommand("workbench.action.focusStatusBar");
    try {
      await launch();
    } finally {
      await this.restore();
    }
  }

  /** After a launch that failed, or that has no player, the editor gets the keyboard back. */
  async restore(): Promise<void> {
    if (this.player.hasFocus) return;
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    // Closing the player's panel may have made the graph's the active one.
    const editor = activeTextEditor ? undefined : visibleTextEditors.find((it) => it === this.lastEditor);
    if (editor) await vscode.window.showTextDocument(editor.document, editor.viewColumn);
    else await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
  }

  dispose(): void {
    this.listener.dispose();
  }
}
