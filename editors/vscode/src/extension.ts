// Starts each part of the extension, and binds the commands to them.

import * as vscode from "vscode";

import { Binary } from "./binary";
import { moveToTick, registerDebugger, startGame } from "./debugger";
import { GraphPanel } from "./graph";
import { LastPlayed } from "./lastPlayed";
import { LaunchFocus } from "./launchFocus";
import { PlayerPanel } from "./player";
import { registerReloadOnType, toggleReloadOnType } from "./reloadOnType";
import { Server } from "./server";
import { Status } from "./status";
import { gameOf, targetOf } from "./target";
import { Tests } from "./tests";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const binary = new Binary(context.extensionUri);
  const status = new Status();
  const started = (server = new Server(binary, status));
  const player = new PlayerPanel(context.extensionUri);
  const launchFocus = new LaunchFocus(player);
  const graph = new GraphPanel(context.extensionUri, started, context.workspaceState);
  const lastPlayed = new LastPlayed(context.workspaceState);
  const tests = new Tests(binary);

  const commands: Record<string, (...args: unknown[]) => unknown> = {
    play: async (argument) => startGame(launchFocus, await gameOf(lastPlayed, argument), { noDebug: true }),
    debug: async (argument) => startGame(launchFocus, await gameOf(lastPlayed, argument), { noDebug: false }),
    graph: async (argument) => graph.show(await targetOf(argument)),
    runTest: (file, title) => tests.start(vscode.Uri.parse(String(file)), String(title), { debug: false }),
    debugTest: (file, title) => tests.start(vscode.Uri.parse(String(file)), String(title), { debug: true }),
    showPlayer: () => player.show(),
    restoreFocus: () => launchFocus.restore(),
    previousTick: () => moveToTick(-1),
    nextTick: () => moveToTick(1),
    toggleReloadOnType,
    restartServer: () => started.restart(),
    showLosses: () => status.showLosses(),
    showLog: () => started.log.show(),
  };
  context.subscriptions.push(
    status,
    player,
    launchFocus,
    graph,
    lastPlayed,
    tests,
    registerDebugger(binary, player, lastPlayed),
    registerReloadOnType(),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("runs.path")) void started.restart();
    }),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`runs.${name}`, run),
    ),
  );
  await started.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
