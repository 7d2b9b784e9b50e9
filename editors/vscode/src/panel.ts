// What the player's and the graph's panels share.

import * as vscode from "vscode";

import { escapeHtml } from "./messages";

type Kind = "player" | "graph";

const open = new Set<vscode.WebviewPanel>();

/** Opens beside the code, or under our other panel so that neither hides the other. */
export async function openPanel(
  kind: Kind,
  title: string,
  extension: vscode.Uri,
): Promise<vscode.WebviewPanel> {
  const other = [...open].find(({ visible }) => visible);
  const options = { ...webviewOptions(extension), retainContextWhenHidden: true };
  const viewColumn = other?.viewColumn ?? vscode.ViewColumn.Beside;
  // A game needs the keyboard, and only the active editor can be moved.
  const place = { viewColumn, preserveFocus: kind === "graph" && !other };
  const panel = vscode.window.createWebviewPanel(`runs.${kind}`, title, place, options);
  track(panel);
  if (other) {
    const side = kind === "graph" ? "Below" : "Above";
    await vscode.commands.executeCommand(`workbench.action.moveEditorTo${side}Group`);
  }
  return panel;
}

/**
 * Has `restore` take each panel that was open before the window was reloaded. Without that, VS Code
 * drops the panel, and leaves its locked group behind.
 */
export function onPanelRestored(
  kind: Kind,
  extension: vscode.Uri,
  restore: (panel: vscode.WebviewPanel) => void,
): vscode.Disposable {
  return vscode.window.registerWebviewPanelSerializer(`runs.${kind}`, {
    deserializeWebviewPanel(panel) {
      // An update moves the extension's folder.
      panel.webview.options = webviewOptions(extension);
      track(panel);
      return Promise.resolve(restore(panel));
    },
  });
}

/** A page with our style and the panel's script. It may frame `framed`, and load nothing else. */
export function page(
  webview: vscode.Webview,
  extension: vscode.Uri,
  { kind, body, framed = "'none'" }: { kind: Kind; body: string; framed?: string },
): string {
  const link = (path: string): string =>
    escapeHtml(webview.asWebviewUri(vscode.Uri.joinPath(extension, path)).toString());
  const own = webview.cspSource;
  // The graph carries a style sheet of its own.
  const policy = `default-src 'none'; script-src ${own}; style-src ${own} 'unsafe-inline'; frame-src ${framed}`;
  return `<!doctype html>
    <html lang="en">
      <meta http-equiv="Content-Security-Policy" content="${escapeHtml(policy)}">
      <link rel="stylesheet" href="${link("webview/panel.css")}">
      <body>${body}<script src="${link(`dist/${kind}.js`)}"></script></body>
    </html>`;
}

function webviewOptions(extension: vscode.Uri): vscode.WebviewOptions {
  const localResourceRoots = ["dist", "webview"].map((it) => vscode.Uri.joinPath(extension, it));
  return { enableScripts: true, localResourceRoots };
}

function track(panel: vscode.WebviewPanel): void {
  open.add(panel);
  panel.onDidDispose(() => open.delete(panel));
}
