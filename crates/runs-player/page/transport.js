// The header's status, and the buttons that pause, step and restart the game.

/** @import { Notes, Send, Status } from "./protocol.js" */
import { find, setText } from "./dom.js";

const RECENT_SECONDS = 5;

export class Transport {
  #speed = /** @type {HTMLSelectElement} */ (find("speed"));

  /** @param {Send} send */
  constructor(send) {
    this.send = send;
    find("step").onclick = () => send("step");
    find("restart").onclick = () => send("restart");
    find("end-replay").onclick = () => send("end_replay");
    this.#speed.onchange = () => {
      send({ speed: Number(this.#speed.value) });
      find("stage").focus({ preventScroll: true });
    };
  }

  /**
   * @param {Status} status
   * @param {Notes} notes
   */
  show({ mode, tick, earliest, speed }, { replay, tick_rate }) {
    const isPlaying = mode === "playing";
    showMode(isPlaying && replay ? "replaying" : mode);
    setText(find("tick"), String(tick));
    setText(find("time"), clock(tick / tick_rate));
    if (document.activeElement !== this.#speed) this.#speed.value = String(speed);
    find("pause").ariaPressed = String(!isPlaying);
    find("pause").onclick = () => this.send(isPlaying ? "pause" : "play");
    find("back").onclick = () => this.send({ seek: Math.max(earliest, tick - 1) });
    const from = Math.max(earliest, Math.round(tick - RECENT_SECONDS * tick_rate));
    find("replay-recent").hidden = replay !== null;
    find("replay-recent").onclick = () => this.send({ replay: { from, to: tick } });
  }
}

/** @param {Status["mode"] | "replaying" | "disconnected"} mode */
export function showMode(mode) {
  find("mode").className = mode;
  setText(find("mode"), mode === "broken" ? "Not running" : mode[0].toUpperCase() + mode.slice(1));
}

/** @param {number} seconds */
function clock(seconds) {
  const tenths = Math.floor(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
