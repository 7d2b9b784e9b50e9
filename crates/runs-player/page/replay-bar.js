// The replay bar, which says where a replay first differs from what happened.

/** @import { Mismatch, Replay, Send } from "./protocol.js" */
import { find, make, setText, withCode } from "./dom.js";

const MIN_DIGITS = 4;

/**
 * @param {Replay | null} replay
 * @param {Send} send
 */
export function showReplayBar(replay, send) {
  find("replay").hidden = !replay;
  if (!replay) return;
  const { from, to, recording } = replay;
  const ticks = from < to ? `Ticks ${from} to ${to}` : "No whole tick";
  setText(find("stretch-name"), recording ? `${ticks} of ${recording.name}` : ticks);
  setText(find("end-replay"), recording ? "Leave the recording" : "Back to the game");
  find("skipped").hidden = !recording?.skipped.length;
  setText(find("skipped"), recording?.skipped.map((what) => `Skipped ${what}.`).join(" ") ?? "");
  find("difference").replaceChildren(...(replay.ready ? findings(replay, send) : ["Comparing…"]));
}

/**
 * @param {Replay} replay
 * @param {Send} send
 */
function findings({ from, to, difference, fault, skipped_edits, skipped_reloads, lost, recording }, send) {
  const link = (/** @type {number} */ tick) =>
    make("button", { className: "link", title: "Go there", onclick: () => send({ seek: tick }) }, `tick ${tick}`);
  /** @type {(Node | string)[]} */
  const parts = [];
  if (recording?.mismatch) {
    parts.push("First differs from the recording at ", link(recording.mismatch.tick), explainMismatch(recording.mismatch));
  }
  if (difference) {
    const [was, now] = withDistinguishingDigits(difference.old, difference.new);
    const values = make("span", { title: `${difference.old} → ${difference.new}` }, ` was ${was}, now ${now}. `);
    parts.push("First differs at ", link(difference.tick), ": ", make("code", {}, difference.path), values);
  }
  if (fault) {
    const place = make("code", { title: fault.source.join("") }, `${fault.file}:${fault.line}`);
    const agrees = recording && !recording.mismatch && fault.tick === to && !difference;
    parts.push("Faults in ", link(fault.tick ?? 0), " at ", place, `: ${fault.message}. `);
    if (agrees) parts.push("So did the recorded run. ");
  }
  if (parts.length === 0 && from < to) {
    parts.push(`Nothing differs${recording ? " from the recording" : ""}. Save an edit to compare it with this run. `);
  }
  if (lost.length > 0) parts.push("The new code starts without the old ", make("code", {}, lost.join(", ")), ". ");
  for (const sentence of skipped_reloads) parts.push(...withCode(`${sentence}. `));
  for (const [tick, path] of skipped_edits) {
    parts.push("The edit of ", make("code", {}, path), " at ", link(tick), " has no place in the new code. ");
  }
  return parts;
}

/**
 * A recording holds only hashes of the state, so no value can be named.
 * @param {Mismatch} mismatch
 */
function explainMismatch({ recorded }) {
  const fault = recorded.startsWith("fault") ? `, where it has the ${recorded}` : "";
  return `${fault}. This is what the present code makes of its inputs, not the recorded run. `;
}

/**
 * Two values as JSON. Fractions get only as many digits as show that they differ.
 * @param {string[]} values
 */
function withDistinguishingDigits(...values) {
  if (!values.every((value) => /^-?\d+\.\d/.test(value))) return values;
  const whole = Math.max(...values.map((value) => value.indexOf(".")));
  for (let digits = Math.max(MIN_DIGITS, whole); digits < 17; digits++) {
    const short = values.map((value) => String(Number(Number(value).toPrecision(digits))));
    if (short[0] !== short[1]) return short;
  }
  return values;
}
