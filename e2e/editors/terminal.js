// A modal editor in a tmux of its own.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { until } from "./rig.js";

export class TerminalEditor {
  constructor(home, program) {
    this.home = home;
    this.#tmux("new-session", "-d", "-x", "140", "-y", "60", program, "game.runs");
    this.#tmux("set-option", "remain-on-exit", "on");
    home.endings.push(() => this.#tmux("kill-server"));
  }

  /** Presses keys, by tmux's names for them. */
  press(...keys) {
    this.#tmux("send-keys", ...keys);
  }

  type(text) {
    this.#tmux("send-keys", "-l", "--", text);
  }

  command(text) {
    this.type(`:${text}`);
    this.press("Enter");
  }

  hasEnded() {
    return until(() => this.#tmux("display-message", "-p", "#{pane_dead}"), /1/);
  }

  shows(pattern) {
    return until(() => this.#tmux("capture-pane", "-p"), pattern);
  }

  hides(pattern) {
    return this.shows(new RegExp(`^(?![^]*(${pattern.source}))`));
  }

  /** Waits for text with its colours, as escape sequences. */
  paints(pattern) {
    return until(() => this.#tmux("capture-pane", "-p", "-e"), pattern);
  }

  #tmux(...args) {
    const { folder, game, env } = this.home;
    const options = { cwd: game, env: { ...env, COLORTERM: "truecolor" }, encoding: "utf8" };
    return execFileSync("tmux", ["-u", "-S", join(folder, "tmux"), ...args], options);
  }
}
