// The status bar's item: whether the server runs, and how the last reload went.

import * as vscode from "vscode";

type ServerState = "starting" | "running" | "stopped";

/** The body of the debug adapter's `runs/reloaded` event. */
interface Reload {
  ok: boolean;
  migration?: { path: string; detail: string; lost: boolean }[];
  /** The first error. */
  message?: string;
}

interface Look {
  text: string;
  lines: string[];
  command: string;
  alarm?: "warning" | "error";
}

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("runs", vscode.StatusBarAlignment.Left);
  private readonly listeners = vscode.Disposable.from(
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ event, body }) => {
      if (event === "runs/reloaded") this.setReload(reloadLook(body as Reload));
    }),
    vscode.debug.onDidTerminateDebugSession(({ type }) => {
      if (type === "runs") this.setReload(undefined);
    }),
  );
  private server = serverLook("starting", "");
  private reload: Look | undefined;

  setServer(state: ServerState, detail: string): void {
    this.server = serverLook(state, detail);
    this.show();
  }

  dispose(): void {
    this.listeners.dispose();
    this.item.dispose();
  }

  private setReload(look: Look | undefined): void {
    this.reload = look;
    this.show();
  }

  private show(): void {
    const { text, lines, command, alarm } =
      this.server.alarm ? this.server : (this.reload ?? this.server);
    const backgroundColor = alarm && new vscode.ThemeColor(`statusBarItem.${alarm}Background`);
    const tooltip = lines.join("\n");
    Object.assign(this.item, { name: "RUNS", text, tooltip, command, backgroundColor });
    this.item.show();
  }
}

function serverLook(state: ServerState, detail: string): Look {
  if (state === "stopped") {
    const lines = [detail, "Click to start it again."];
    return { text: "$(error) RUNS: no server", lines, command: "runs.restartServer", alarm: "error" };
  }
  const text = state === "running" ? "$(check) RUNS" : "$(loading~spin) RUNS";
  return { text, lines: [`The language server is ${state}: ${detail}`], command: "runs.showLog" };
}

function reloadLook({ ok, migration = [], message = "" }: Reload): Look {
  if (!ok) {
    const lines = ["The game goes on with the last code that had no errors.", message];
    const command = "workbench.actions.view.problems";
    return { text: "$(warning) RUNS: not reloaded", lines, command, alarm: "warning" };
  }
  const lines = migration.map(({ path, detail }) => `${path}: ${detail}`);
  const look = {
    text: `$(sync) RUNS: reloaded ${new Date().toLocaleTimeString()}`,
    lines: lines.length > 0 ? lines : ["The whole state was kept."],
    command: "runs.showPlayer",
  };
  const hasLost = migration.some(({ lost }) => lost);
  return hasLost ? { ...look, text: `${look.text}, with values lost`, alarm: "warning" } : look;
}
