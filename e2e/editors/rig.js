// What the editors' suites share: a game with a dependency from a relay, and waiting.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

/** Only a hang takes this long. */
export const DEADLINE = 90_000;

/** A home folder with nothing in it but the game. */
export class Home {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "runs-editor-")));
  game = join(this.folder, "mon jeu");
  env = {
    PATH: process.env.PATH,
    HOME: this.folder,
    RUNS_HOME: join(this.folder, "runs"),
    LANG: "C.UTF-8",
  };
  /** What ends each program that was started. */
  endings = [];

  /** Publishes `examples/physics` to a relay of our own, and has the game fetch it from there. */
  async fetchGame() {
    const physics = join(this.folder, "physics");
    cpSync(join(import.meta.dirname, "../../examples/physics"), physics, { recursive: true });
    cpSync(join(import.meta.dirname, "game"), this.game, { recursive: true });
    const relay = this.start(process.env.RUNS, ["relay", "--port", "0", "--data", join(this.folder, "relay")]);
    const [url] = await until(() => relay.lines.join("\n"), /ws:\/\/127\.0\.0\.1:\d+/);
    const author = { RUNS_HOME: join(this.folder, "author"), RUNS_SECRET_KEY: randomBytes(32).toString("hex") };
    const printed = this.runs(["publish", physics, "--relay", url], { env: { ...this.env, ...author } });
    rmSync(physics, { recursive: true });
    this.runs(["add", printed.trim().split("\n").at(-1)]);
  }

  runs(args, options = {}) {
    const defaults = { cwd: this.game, env: this.env, encoding: "utf8", stdio: "pipe" };
    return execFileSync(process.env.RUNS, args, { ...defaults, ...options });
  }

  /** Starts a program that lasts until `remove`. What it prints gathers in its `lines`. */
  start(program, args, env = this.env) {
    const child = spawn(program, args, { cwd: this.game, env });
    child.lines = [];
    for (const output of [child.stdout, child.stderr]) {
      createInterface(output).on("line", (line) => child.lines.push(line));
    }
    const ended = once(child, "exit");
    this.endings.push(() => child.kill() && ended);
    return child;
  }

  async remove() {
    for (const end of this.endings.reverse()) await end();
    // An editor may still write its own files as it ends, and `maxRetries` does not look for new ones.
    await until(() => rm(this.folder, { recursive: true }).then(() => "removed", String), /^removed$/);
  }
}

/** Waits until what `read` gives matches, and gives the match. */
export async function until(read, pattern) {
  for (const end = Date.now() + DEADLINE; ; await pause(40)) {
    const text = await read();
    const match = pattern.exec(text);
    if (match) return match;
    assert.ok(Date.now() < end, `${pattern} never matched:\n${text}`);
  }
}

let hasFailed = false;

/** A test that starts where the one before it ended, and so is skipped if that one failed. */
export function step(name, body) {
  test(name, async (context) => {
    if (hasFailed) return context.skip();
    hasFailed = true;
    await body();
    hasFailed = false;
  });
}
