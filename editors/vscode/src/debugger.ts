// Starting a game under the debug adapter, and moving it by whole ticks.
// VS Code itself starts no session until the workspace is trusted.

import * as path from "node:path";
import * as vscode from "vscode";

import { Adapter } from "./adapter";
import type { Binary } from "./binary";
import type { LastPlayed } from "./lastPlayed";
import type { LaunchFocus } from "./launchFocus";
import type { PlayerPanel } from "./player";
import { gameOf, type Target } from "./target";

export function registerDebugger(binary: Binary, player: PlayerPanel, last: LastPlayed): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.debug.registerDebugConfigurationProvider("runs", {
      async resolveDebugConfiguration(_folder, given) {
        // This is what F5 gives when there is no launch.json.
        if (given.request) return given;
        const target = await gameOf(last);
        return target && { ...given, ...configuration(target) };
      },
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory("runs", {
      async createDebugAdapterDescriptor(session) {
        const program = binary.find();
        const { request, play } = session.configuration;
        if (request === "attach" || play === true) await player.beginLaunch(session);
        return new vscode.DebugAdapterInlineImplementation(new Adapter(program, session, player));
      },
    }),
  );
}

export async function startGame(
  focus: LaunchFocus,
  target: Target | undefined,
  options: { noDebug: boolean },
): Promise<void> {
  if (!target) return;
  const folder = vscode.workspace.getWorkspaceFolder(target.uri);
  await focus.keepFromSource(() => vscode.debug.startDebugging(folder, configuration(target), options));
}

/** Waits until the session has ended. */
export async function debugTest(program: vscode.Uri, test: string): Promise<void> {
  const given = { type: "runs", request: "launch", name: test, program: program.fsPath, test };
  let listener: vscode.Disposable | undefined;
  const ended = new Promise<void>((resolve) => {
    listener = vscode.debug.onDidTerminateDebugSession(({ configuration }) => {
      if (configuration["program"] === given.program && configuration["test"] === test) resolve();
    });
  });
  try {
    if (await vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(program), given)) await ended;
  } finally {
    listener?.dispose();
  }
}

/** To the start of the tick after, or before, the one that is stopped. */
export async function moveToTick(step: 1 | -1): Promise<void> {
  const request = { expression: step > 0 ? ":tick" : ":tick -1", context: "repl" };
  await vscode.debug.activeDebugSession?.customRequest("evaluate", request);
}

/** The player shows only the game's own tick, so another is stepped through without it. */
function configuration({ uri, entry }: Target): vscode.DebugConfiguration {
  const how = entry
    ? { entry, stopOnEntry: true }
    : { play: true, internalConsoleOptions: "neverOpen" };
  const name = entry ?? path.basename(uri.fsPath);
  return { type: "runs", request: "launch", name, program: uri.fsPath, ...how };
}
