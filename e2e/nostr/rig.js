// Relays on loopback, and machines that each have a `runs` of their own.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";

import { generateSecretKey, getPublicKey, nip19 } from "nostr-tools";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "runs-nostr-"));
const servers = [];

after(async () => {
  const running = servers.filter((child) => child.exitCode === null);
  await Promise.all(running.map((child) => child.kill("SIGKILL") && once(child, "exit")));
  fs.rmSync(scratch, { recursive: true });
});

export class Machine {
  constructor(files = {}) {
    const root = fs.mkdtempSync(path.join(scratch, "machine-"));
    this.folder = path.join(root, "package");
    this.secret = generateSecretKey();
    this.pubkey = getPublicKey(this.secret);
    this.env = { ...process.env, RUNS_HOME: path.join(root, "home"), RUNS_SECRET_KEY: nip19.nsecEncode(this.secret) };
    fs.mkdirSync(this.folder);
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  write(name, text) {
    fs.mkdirSync(path.dirname(path.join(this.folder, name)), { recursive: true });
    fs.writeFileSync(path.join(this.folder, name), text);
  }

  read(name) {
    return fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  attempt(args, input = "") {
    return spawnSync(process.env.RUNS, args, { cwd: this.folder, env: this.env, input, encoding: "utf8" });
  }

  /** Gives the last line printed. */
  runs(...args) {
    const { status, stdout, stderr } = this.attempt(args);
    assert.equal(status, 0, `runs ${args.join(" ")}\n${stderr}`);
    return stdout.trim().split("\n").at(-1);
  }
}

export function startOurRelay() {
  const { env } = new Machine();
  return listen(spawn(process.env.RUNS, ["relay", "--port", "0"], { env }));
}

/** With its default limits, which it does not advertise. */
export function startPythonRelay() {
  const checks = ["is_not_too_large", "is_signed", "is_recent"].map((name) => `nostr_relay.validators.${name}`);
  const config = {
    storage: { "sqlalchemy.url": "sqlite+aiosqlite:///events.sqlite3", validators: checks },
    gunicorn: { bind: "127.0.0.1:0", workers: 1, loglevel: "info" },
  };
  const { folder } = new Machine({ "config.yaml": JSON.stringify(config) });
  return listen(spawn(process.env.NOSTR_RELAY, ["-c", "config.yaml", "serve", "--use-uvicorn"], { cwd: folder }));
}

/** Waits for a server to say which port it took. */
function listen(child) {
  servers.push(child);
  return new Promise((resolve, reject) => {
    let said = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        const [, port] = /:\/\/127\.0\.0\.1:([1-9]\d*)\s/.exec((said += text)) ?? [];
        if (port) resolve(`ws://127.0.0.1:${port}`);
      });
    }
    child.on("exit", () => reject(new Error(`the relay ended:\n${said}`)));
  });
}
