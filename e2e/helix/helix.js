// Helix in a tmux of its own, set up by nothing but `runs setup helix`.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { until } from "../editors/rig.js";

export class Helix {
  constructor(home) {
    this.home = home;
    this.#tmux("new-session", "-d", "-x", "140", "-y", "60", process.env.HX, "game.runs");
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

  /** A key that came too soon after Escape would be read with it, as Alt. */
  async escape() {
    this.press("Escape");
    await this.shows(/ NOR /);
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
