// The language server's life, and our own request to it.

import * as vscode from "vscode";
import { LanguageClient, State, type StaticFeature } from "vscode-languageclient/node";

import type { Binary } from "./binary";
import { messageOf } from "./messages";
import type { Status } from "./status";
import type { Target } from "./target";

export type Drawing = { svg: string } | { problem: string };

const DOCUMENTS = [
  { language: "runs", scheme: "file" },
  { language: "runs", scheme: "untitled" },
  { pattern: "**/runs.toml", scheme: "file" },
  { pattern: "**/*.maps.yaml", scheme: "file" },
];

/** Tells the server that we carry out the commands of its code lenses. */
const LENS_COMMANDS: StaticFeature = {
  fillClientCapabilities: (capabilities) => (capabilities.experimental = { runsCommands: true }),
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

export class Server {
  readonly log = vscode.window.createOutputChannel("RUNS");
  private client: LanguageClient | undefined;
  /** One restart waits for the one before. */
  private started: Promise<void> = Promise.resolve();

  constructor(
    private readonly binary: Binary,
    private readonly status: Status,
  ) {}

  restart(): Promise<void> {
    this.started = this.started
      .then(() => this.start())
      .catch((error: unknown) => void this.report(messageOf(error)));
    return this.started;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) await client.dispose();
  }

  async draw({ uri, entry }: Target): Promise<Drawing> {
    await this.started;
    if (!this.client?.isRunning()) return { problem: "the language server is not running" };
    return this.client.sendRequest<Drawing>("runs/graph", { uri: uri.toString(), entry });
  }

  private async start(): Promise<void> {
    await this.stop();
    const command = this.binary.find();
    const options = { documentSelector: DOCUMENTS, outputChannel: this.log };
    const client = new LanguageClient("runs", "RUNS", { command, args: ["lsp"] }, options);
    client.registerFeature(LENS_COMMANDS);
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.status.setServer("running", command);
      else if (newState === State.Starting) this.status.setServer("starting", command);
      else this.status.setServer("stopped", "The language server has stopped.");
    });
    this.client = client;
    await client.start();
  }

  private async report(problem: string): Promise<void> {
    this.status.setServer("stopped", problem);
    if (await vscode.window.showErrorMessage(problem, "Open Setting")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "runs.path");
    }
  }
}
