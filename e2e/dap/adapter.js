// A copy of the examples, with Microsoft's client talking to `runs dap` in it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { DebugClient } from "@vscode/debugadapter-testsupport";

const EXAMPLES = path.join(import.meta.dirname, "../../examples");

export class Adapter extends DebugClient {
  /** Only a hang takes this long. */
  defaultTimeout = 60_000;

  /** It is stopped, and the copy removed, when the test ends. */
  static async open(test) {
    const cwd = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "runs dap é ")));
    fs.cpSync(EXAMPLES, cwd, { recursive: true });
    const adapter = new Adapter({ cwd, env: { ...process.env, RUNS_HOME: path.join(cwd, "home") } });
    await adapter.start();
    test.after(async () => {
      adapter.stopAdapter();
      await Promise.all(adapter.players.map((player) => player.kill() && once(player, "exit")));
      fs.rmSync(cwd, { recursive: true, maxRetries: 5 });
    });
    return adapter;
  }

  constructor(options) {
    super(process.env.RUNS, "dap", "runs", options, true);
    this.options = options;
    this.players = [];
  }

  /** The one line of a file that holds this text. */
  locate(file, text) {
    const whole = path.join(this.options.cwd, file);
    const lines = fs.readFileSync(whole, "utf8").split("\n");
    assert.equal(lines.filter((line) => line.includes(text)).length, 1, text);
    return { path: whole, line: lines.findIndex((line) => line.includes(text)) + 1 };
  }

  save(file, old, replacement) {
    const { path } = this.locate(file, old);
    fs.writeFileSync(`${path}.tmp`, fs.readFileSync(path, "utf8").replace(old, replacement));
    fs.renameSync(`${path}.tmp`, path);
  }

  /** What `runs run` prints. */
  plainRun(...args) {
    return JSON.parse(execFileSync(process.env.RUNS, ["run", ...args], this.options));
  }

  /** Starts `runs play`, and gives the address of its page. */
  async play(game) {
    const player = spawn(process.env.RUNS, ["play", game, "--no-open"], this.options);
    this.players.push(player);
    return String(await once(player.stdout, "data")).trim();
  }

  breakAt({ path, line }, more = {}) {
    return this.setBreakpointsRequest({ source: { path }, breakpoints: [{ line, ...more }] });
  }

  /** Sends a request or a colon command, and gives the frames of the stop that follows. */
  async go(motion, reason, location = {}) {
    const stopped = this.assertStoppedLocation(reason, location);
    await (motion.startsWith(":") ? this.value(motion) : this.send(motion, { threadId: 1 }));
    return (await stopped).body.stackFrames;
  }

  async value(expression) {
    return (await this.evaluateRequest({ expression, context: "repl" })).body.result;
  }

  async children({ variablesReference }) {
    return (await this.variablesRequest({ variablesReference })).body.variables;
  }

  /** Runs to the end, and gives the last report. */
  async finish() {
    let report;
    this.on("output", ({ body }) => (report = body.category === "stdout" ? body.output : report));
    await Promise.all([this.waitForEvent("terminated"), this.continueRequest({ threadId: 1 })]);
    return JSON.parse(report);
  }
}
