// The status bar's item: whether the server runs, how the last reload went, and what has been lost.

import * as vscode from "vscode";

type ServerState = "starting" | "running" | "stopped";

/** The body of the debug adapter's `runs/reloaded` event. `runs/resumed` has only the migration. */
interface Reload {
  ok: boolean;
  migration?: { path: string; change: string; detail: string; lost: boolean }[];
  init_changed?: boolean;
  /** The first error. */
  message?: string;
  diagnostics?: { message: string }[];
}

interface Appearance {
  text: string;
  lines: string[];
  command: string;
  severity?: "warning" | "error";
}

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("runs", vscode.StatusBarAlignment.Left);
  private readonly listeners = vscode.Disposable.from(
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ event, body }) => {
      if (event === "runs/player") this.losses.clear();
      if (event === "runs/reloaded" || event === "runs/resumed") this.recordLosses(body as Reload);
      this.setReload(event === "runs/reloaded" ? reloadAppearance(body as Reload) : this.reload);
    }),
    vscode.debug.onDidTerminateDebugSession(({ type }) => {
      if (type !== "runs") return;
      this.losses.clear();
      this.setReload(undefined);
    }),
  );
  private server = serverAppearance("starting", "");
  private reload: Appearance | undefined;
  /** By path. Each stays until it is restored or dismissed. */
  private readonly losses = new Map<string, string>();

  setServer(state: ServerState, detail: string): void {
    this.server = serverAppearance(state, detail);
    this.show();
  }

  /** Lists them, and dismisses them. */
  async showLosses(): Promise<void> {
    const detail = [...this.losses.values()].join("\n");
    this.losses.clear();
    this.show();
    await vscode.window.showWarningMessage("The game has lost these values.", { modal: true, detail });
  }

  dispose(): void {
    this.listeners.dispose();
    this.item.dispose();
  }

  private recordLosses({ migration = [] }: Reload): void {
    for (const { path, change, detail, lost } of migration) {
      if (lost) this.losses.set(path, `${path}: ${change} (${detail})`);
      else if (change === "restored") this.losses.delete(path);
    }
  }

  private setReload(appearance: Appearance | undefined): void {
    this.reload = appearance;
    this.show();
  }

  private show(): void {
    const lost = this.losses.size > 0 ? lossAppearance([...this.losses.values()]) : undefined;
    const { text, lines, command, severity } =
      [this.server, this.reload, lost].find((appearance) => appearance?.severity) ?? this.reload ?? this.server;
    const backgroundColor = severity && new vscode.ThemeColor(`statusBarItem.${severity}Background`);
    const tooltip = lines.join("\n");
    Object.assign(this.item, { name: "RUNS", text, tooltip, command, backgroundColor });
    this.item.show();
  }
}

function serverAppearance(state: ServerState, detail: string): Appearance {
  if (state === "stopped") {
    const lines = [detail, "Click to start it again."];
    return { text: "$(error) RUNS: no server", lines, command: "runs.restartServer", severity: "error" };
  }
  const text = state === "running" ? "$(check) RUNS" : "$(loading~spin) RUNS";
  return { text, lines: [`The language server is ${state}: ${detail}`], command: "runs.showLog" };
}

function reloadAppearance({ ok, migration = [], init_changed, message = "", diagnostics = [] }: Reload): Appearance {
  const problems = { command: "workbench.actions.view.problems", severity: "warning" } as const;
  if (!ok) {
    const lines = ["The game goes on with the last code that had no errors.", message];
    return { text: "$(warning) RUNS: not reloaded", lines, ...problems };
  }
  if (diagnostics.length > 0) {
    const lines = ["Code that the game does not use has errors.", ...diagnostics.map((it) => it.message)];
    return { text: "$(warning) RUNS: reloaded, with errors", lines, ...problems };
  }
  const lines = migration.map(({ path, change, detail }) => `${path}: ${change} (${detail})`);
  if (init_changed) lines.push("init has changed, but what it put in the state stays until a restart.");
  return {
    text: `$(sync) RUNS: reloaded ${new Date().toLocaleTimeString()}`,
    lines: lines.length > 0 ? lines : ["Code and constants are new. No value of the state changed."],
    command: "runs.showPlayer",
  };
}

function lossAppearance(losses: string[]): Appearance {
  const lines = [...losses, "Click to dismiss this."];
  return { text: "$(warning) RUNS: values lost", lines, command: "runs.showLosses", severity: "warning" };
}
