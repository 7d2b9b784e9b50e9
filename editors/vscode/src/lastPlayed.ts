// The game that was played last in this workspace, which F5 means in the files that it depends on.

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";

const KEY = "lastPlayed";

interface Game {
  program: string;
  /** Their folders. */
  dependencies: string[];
}

export class LastPlayed implements vscode.Disposable {
  private readonly listener = vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event, body }) => {
    if (event !== "runs/player") return;
    const [folder, given] = [session.workspaceFolder?.uri.fsPath ?? "", String(session.configuration["program"])];
    const { dependencies } = body as Pick<Game, "dependencies">;
    const game: Game = { program: path.resolve(folder, given), dependencies };
    void this.storage.update(KEY, game);
  });

  constructor(private readonly storage: vscode.Memento) {}

  get program(): vscode.Uri | undefined {
    const program = this.storage.get<Game>(KEY)?.program;
    return program && fs.existsSync(program) ? vscode.Uri.file(program) : undefined;
  }

  dependsOn(folder: vscode.Uri): boolean {
    const folders = this.storage.get<Game>(KEY)?.dependencies ?? [];
    return folders.map(identity).includes(identity(folder.fsPath));
  }

  dispose(): void {
    this.listener.dispose();
  }
}

function identity(folder: string): string {
  return fs.existsSync(folder) ? fs.realpathSync.native(folder) : folder;
}
