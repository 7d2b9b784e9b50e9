// How long each phase of a tick takes.

/** @import { Ask, Phase } from "./protocol.js" */
import { find, make, setText } from "./dom.js";

const PAUSE_MILLISECONDS = 1000;

/**
 * @param {Phase[]} phases
 * @param {Ask} ask
 */
export function showPhases(phases, ask) {
  const total = phases.reduce((sum, { nanoseconds }) => sum + nanoseconds, 0);
  setText(find("tick-time"), total > 0 ? `${duration(total)} a tick` : "");
  const rows = phases.map(({ name, line, nanoseconds }) => {
    const bar = make("i");
    bar.style.setProperty("--share", `${(100 * nanoseconds) / (total || 1)}%`);
    const labels = [make("small", { title: `Line ${line}` }, String(line)), make("code", { title: name }, name)];
    return make("div", { className: "phase" }, ...labels, bar, make("span", {}, duration(nanoseconds)));
  });
  find("phases").replaceChildren(...rows);
  setTimeout(askWhenOpen, PAUSE_MILLISECONDS, ask);
}

/**
 * Timing compiles the game again and runs it many times, so it is done only while someone looks.
 * @param {Ask} ask
 */
function askWhenOpen(ask) {
  if (find("phases-panel").hasAttribute("open") && !document.hidden) ask("time_phases");
  else setTimeout(askWhenOpen, PAUSE_MILLISECONDS, ask);
}

/** @param {number} nanoseconds */
function duration(nanoseconds) {
  if (nanoseconds < 1e3) return `${Math.round(nanoseconds)} ns`;
  const [amount, unit] = nanoseconds < 1e6 ? [nanoseconds / 1e3, "µs"] : [nanoseconds / 1e6, "ms"];
  return `${amount.toFixed(amount < 100 ? 1 : 0)} ${unit}`;
}
