// `runs dap`, with each message passing through the rules of `RunState` and `Focus` on its way.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import * as vscode from "vscode";
import { type Message, StreamMessageReader, StreamMessageWriter } from "vscode-languageclient/node";

import type { AdapterMessage, DebugRequest } from "./dap";
import { Focus } from "./focus";
import type { PlayerPanel } from "./player";
import { RunState } from "./runState";

export class Adapter implements vscode.DebugAdapter {
  private readonly toEditor = new vscode.EventEmitter<vscode.DebugProtocolMessage>();
  readonly onDidSendMessage = this.toEditor.event;
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly writer: StreamMessageWriter;
  private readonly focus: Focus;
  private readonly runState = new RunState();

  constructor(binary: string, session: vscode.DebugSession, player: PlayerPanel) {
    this.focus = new Focus(session, player, (event) => this.toEditor.fire(event));
    this.process = spawn(binary, ["dap"], { cwd: session.workspaceFolder?.uri.fsPath });
    // Both protocols frame their messages alike.
    this.writer = new StreamMessageWriter(this.process.stdin);
    new StreamMessageReader(this.process.stdout).listen((received: object) => {
      for (const message of this.runState.expand(received as AdapterMessage)) {
        if (message.type === "event") this.focus.forwardEvent(message);
        else this.toEditor.fire(message);
      }
    });
    this.process.stderr.setEncoding("utf8").on("data", (text: string) => this.printError(text));
    this.process.on("error", ({ message }) => this.printError(`${message}\n`));
    this.process.on("close", (status) => {
      if (status !== 0) this.focus.forwardEvent({ type: "event", event: "terminated" });
    });
  }

  handleMessage(message: vscode.DebugProtocolMessage): void {
    this.focus.onRequest(message as DebugRequest);
    // This fails only once the process has gone, which ends the session.
    this.writer.write(message as Message).catch(() => undefined);
  }

  dispose(): void {
    this.focus.dispose();
    this.toEditor.dispose();
    this.process.kill();
  }

  private printError(output: string): void {
    this.toEditor.fire({ type: "event", event: "output", body: { category: "stderr", output } });
  }
}
