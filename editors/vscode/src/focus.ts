// Keyboard focus while a game is debugged, and which stops may move the cursor.
//
// VS Code puts the cursor on each stop, unless the event has `preserveFocusHint`. It also gives the
// editor the keyboard, unless `debug.focusEditorOnBreak` is off, as our manifest makes it.

import * as vscode from "vscode";

import { type DebugEvent, type DebugRequest, RESUME_REQUESTS } from "./dap";
import type { PlayerPanel } from "./player";

export class Focus implements vscode.Disposable {
  private readonly listeners: vscode.Disposable;
  private isStopped = false;
  /** Whether the user has turned to the source since they last asked anything of the game. */
  private isEditing = false;
  private hasAskedToPause = false;
  private hasAskedToEnd = false;
  /** The stop after a reload, while VS Code still shows the same place from before it. */
  private deferredStop: DebugEvent | undefined;

  constructor(
    private readonly session: vscode.DebugSession,
    private readonly player: PlayerPanel,
    private readonly send: (event: DebugEvent) => void,
  ) {
    this.listeners = vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        this.isEditing ||= document === vscode.window.activeTextEditor?.document;
      }),
      vscode.debug.onDidChangeBreakpoints(({ added }) => (this.isEditing &&= added.length === 0)),
      player.onDidFocus(() => (this.isEditing = false)),
      // VS Code then draws its mark anew, from the line that it was last told.
      vscode.window.onDidChangeVisibleTextEditors(() => this.sendDeferredStop()),
      vscode.debug.onDidChangeActiveStackItem(() => this.sendDeferredStop()),
    );
  }

  onRequest({ command, arguments: given }: DebugRequest): void {
    if (RESUME_REQUESTS.includes(command)) this.leaveStop();
    if (command === "continue") this.player.focus(this.session);
    if (command === "pause") [this.hasAskedToPause, this.isEditing] = [true, false];
    if (command === "terminate" || command === "disconnect") {
      this.hasAskedToEnd = true;
      if (!given?.restart) return;
      this.player.keepOpen(this.session);
      this.player.focus(this.session);
    }
  }

  forwardEvent(message: DebugEvent): void {
    const { event } = message;
    if (event === "stopped") return this.forwardStop(message);
    if (event === "continued") this.leaveStop();
    if (event === "runs/reloaded") this.isEditing ||= !this.isStopped && !this.player.hasFocus;
    if (event === "terminated" && !this.hasAskedToEnd) this.player.keepOpen(this.session);
    this.send(message);
  }

  dispose(): void {
    this.listeners.dispose();
    this.player.endLaunch(this.session);
  }

  private forwardStop(message: DebugEvent): void {
    const body = { ...message.body };
    const item = vscode.debug.activeStackItem;
    const showsFrame = item instanceof vscode.DebugStackFrame && item.session === this.session;
    // With no `continued` before it, this is the same place. VS Code's mark has moved with the
    // text, and it would now draw a second one on the line that the place had before the edit.
    if (this.isStopped && showsFrame) {
      this.deferredStop = message;
      return;
    }
    // VS Code's box for an exception would take the keyboard, and the player shows the fault itself.
    if (body.reason === "exception" && this.player.hasFocus) body.reason = "fault";
    const isPlayersPause = body.reason === "pause" && !this.hasAskedToPause;
    const stopTakesFocus = vscode.workspace.getConfiguration("debug").get("focusEditorOnBreak", true);
    body.preserveFocusHint ||=
      this.isEditing || (isPlayersPause && !showsFrame) || (stopTakesFocus && this.player.hasFocus);
    [this.isStopped, this.hasAskedToPause, this.deferredStop] = [true, false, undefined];
    this.send({ ...message, body });
  }

  private leaveStop(): void {
    [this.isStopped, this.isEditing, this.deferredStop] = [false, false, undefined];
  }

  private sendDeferredStop(): void {
    if (this.deferredStop) this.send(this.deferredStop);
    this.deferredStop = undefined;
  }
}
