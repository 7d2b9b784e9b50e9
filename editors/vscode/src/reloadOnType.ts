// Sending unsaved text to running games. The adapter keeps the old code while the new has errors.

import * as vscode from "vscode";

import { isRunsDocument } from "./target";

const SETTING = "runs.reloadOnType";

export function registerReloadOnType(): vscode.Disposable {
  /** For each session, the unsaved text that it has been sent, by file. */
  const sessions = new Map<vscode.DebugSession, Map<string, string | null>>();

  const send = (document: vscode.TextDocument): void => {
    if (!isRunsDocument(document)) return;
    const path = document.fileName;
    const isUnsaved = isOn() && document.isDirty && !document.isClosed;
    const text = isUnsaved ? document.getText() : null;
    for (const [session, sent] of sessions) {
      if (text === (sent.get(path) ?? null)) continue;
      sent.set(path, text);
      // The outcome comes as an event. A request fails only when the game has ended.
      session.customRequest("runs/edit", { path, text }).then(undefined, () => undefined);
    }
  };
  const sendAll = (): void => vscode.workspace.textDocuments.forEach(send);

  return vscode.Disposable.from(
    vscode.debug.onDidStartDebugSession((session) => {
      if (session.type !== "runs") return;
      sessions.set(session, new Map());
      sendAll();
    }),
    vscode.debug.onDidTerminateDebugSession((session) => sessions.delete(session)),
    // This also fires when a document becomes dirty, is saved or is reverted.
    vscode.workspace.onDidChangeTextDocument(({ document }) => send(document)),
    vscode.workspace.onDidCloseTextDocument(send),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(SETTING)) sendAll();
    }),
  );
}

export async function toggleReloadOnType(): Promise<void> {
  const settings = vscode.workspace.getConfiguration();
  const isGlobal = settings.inspect(SETTING)?.workspaceValue === undefined;
  await settings.update(SETTING, !isOn(), isGlobal);
  vscode.window.setStatusBarMessage(`The game reloads ${isOn() ? "as you type" : "on save"}.`, 4000);
}

function isOn(): boolean {
  return vscode.workspace.getConfiguration().get<boolean>(SETTING, false);
}
