// The bar that says what a replay found.

/** @import { Replay, Send } from "./protocol.js" */
import { find, make, setText } from "./dom.js";

const FEWEST_DIGITS = 4;

/**
 * @param {Replay | null} replay
 * @param {Send} send
 */
export function showVerdict(replay, send) {
  find("replay").hidden = !replay;
  if (!replay) return;
  setText(find("stretch-name"), `Ticks ${replay.from} to ${replay.to}`);
  find("difference").replaceChildren(...(replay.ready ? findings(replay, send) : ["Comparing…"]));
}

/**
 * @param {Replay} replay
 * @param {Send} send
 */
function findings({ difference, fault, skipped_edits }, send) {
  const link = (/** @type {number} */ tick) =>
    make("button", { className: "link", title: "Go there", onclick: () => send({ seek: tick }) }, `tick ${tick}`);
  /** @type {(Node | string)[]} */
  const said = [];
  if (difference) {
    const [was, now] = toldApart(difference.old, difference.new);
    const values = make("span", { title: `${difference.old} → ${difference.new}` }, ` was ${was}, now ${now}. `);
    said.push("First differs at ", link(difference.tick), ": ", make("code", {}, difference.path), values);
  }
  if (fault) said.push("Faults in ", link(fault.tick ?? 0), `: ${fault.message}. `);
  if (said.length === 0) said.push("Nothing differs. Save an edit to compare it with this run. ");
  for (const [tick, path] of skipped_edits) {
    said.push("The edit of ", make("code", {}, path), " at ", link(tick), " has no place in the new code. ");
  }
  return said;
}

/**
 * Two values as JSON. Fractions get only as many digits as show that they differ.
 * @param {string[]} values
 */
function toldApart(...values) {
  if (!values.every((value) => /^-?\d+\.\d/.test(value))) return values;
  const whole = Math.max(...values.map((value) => value.indexOf(".")));
  for (let digits = Math.max(FEWEST_DIGITS, whole); digits < 17; digits++) {
    const short = values.map((value) => String(Number(Number(value).toPrecision(digits))));
    if (short[0] !== short[1]) return short;
  }
  return values;
}
