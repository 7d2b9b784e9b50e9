// What went wrong, over the stage, and what the last reload did.

/** @import { Fault, Notes, Reload } from "./protocol.js" */
import { find, iconButton, make, setText } from "./dom.js";

const REFUSAL_MILLISECONDS = 8000;
const TOAST_MILLISECONDS = 1800;
/** @type {Map<HTMLElement, number>} */
const timers = new Map();
let faultShown = "";
/** @type {string | null} */
let warningShown = null;
/** @type {number | null | undefined} One from before the page was opened is no news. */
let reloadShown;

/**
 * @param {Notes} notes
 * @param {boolean} isRunning
 */
export function showProblems({ problems, problem_count }, isRunning) {
  const rendered = problems.map((problem) => {
    const [first, ...rest] = problem.split("\n");
    return make("pre", {}, make("b", {}, first), ...rest.flatMap(tinted));
  });
  find("problems").hidden = problems.length === 0;
  find("problems").replaceChildren(
    make("h2", {}, problem_count === 1 ? "1 error" : `${problem_count} errors`),
    make("p", {}, isRunning ? "The game goes on under the last good save." : "Fix and save, and the game starts."),
    ...rendered,
  );
}

/**
 * @param {Fault | null} ofGame
 * @param {Fault | null} ofView
 */
export function showFault(ofGame, ofView) {
  const fault = ofGame ?? ofView;
  if (faultShown === JSON.stringify(fault)) return;
  faultShown = JSON.stringify(fault);
  find("fault").hidden = !fault;
  if (!fault) return;
  const [where, advice] = !ofGame
    ? ["the view", "The game goes on unseen. Fix and save to see it again."]
    : fault.tick === null
      ? ["init", "Fix and save, and the game starts."]
      : [`tick ${fault.tick}`, "Paused just before that tick. Fix and save, and play goes on."];
  const [before, at, after] = fault.source;
  const chain = fault.chain.toReversed().map(({ name, slot, file, line }) =>
    `in ${name}${slot === null ? "" : `, slot ${slot}`}, at ${file}:${line}`,
  );
  find("fault").replaceChildren(
    make("h2", {}, `Fault in ${where}: ${fault.message}`),
    make("p", {}, advice),
    make("pre", { className: "source" }, `${fault.line} | ${before}`, make("mark", {}, at), after),
    make("pre", {}, chain.join("\n")),
  );
}

/** @param {string} reason */
export function showRefusal(reason) {
  find("refusal").replaceChildren(make("h2", {}, "Nothing was changed"), make("p", {}, reason));
  showFor(find("refusal"), REFUSAL_MILLISECONDS);
}

/** @param {string | null} warning */
export function showWarning(warning) {
  if (warningShown === warning) return;
  warningShown = warning;
  const notice = find("warning");
  notice.hidden = warning === null;
  const close = iconButton("close", "Dismiss", () => (notice.hidden = true));
  notice.replaceChildren(close, make("h2", {}, "Warning"), make("p", {}, warning ?? ""));
}

/** @param {Reload | null} reload */
export function showReload(reload) {
  const isNews = reloadShown !== undefined && reloadShown !== reload?.number;
  reloadShown = reload?.number ?? null;
  find("reload").hidden = !reload;
  if (!reload) return;
  const how = reload.milliseconds === null ? "from a save" : `built in ${reload.milliseconds} ms`;
  setText(find("reload-summary"), `tick ${reload.tick}, ${how}`);
  const changes = reload.changes.map(({ path, detail, lost }) =>
    make("li", {}, make("code", {}, path), detail, lost ? make("strong", {}, "value lost") : ""),
  );
  find("changes").replaceChildren(...(changes.length > 0 ? changes : [make("li", {}, "All state was kept.")]));
  if (!isNews) return;
  const lost = reload.changes.filter((change) => change.lost).map((change) => change.path);
  setText(find("toast"), lost.length > 0 ? `Reloaded, and lost ${lost.join(", ")}` : "Reloaded");
  find("toast").classList.toggle("lossy", lost.length > 0);
  showFor(find("toast"), lost.length > 0 ? REFUSAL_MILLISECONDS : TOAST_MILLISECONDS);
}

/**
 * @param {HTMLElement} element
 * @param {number} milliseconds
 */
function showFor(element, milliseconds) {
  element.hidden = false;
  clearTimeout(timers.get(element));
  timers.set(element, setTimeout(() => (element.hidden = true), milliseconds));
}

/**
 * A line of a rendered diagnostic, with its gutter faint and what points at the mistake red.
 * @param {string} line
 */
function tinted(line) {
  const gutter = /^(\s*\d*\s*\||\s*(-->|:::|=)|\.\.\.)?/.exec(line)?.[0] ?? "";
  const className = /^\s*\|[\s|_-]*\^/.test(line) ? "pointer" : "";
  return [make("span", { className: "gutter" }, gutter), make("span", { className }, `${line.slice(gutter.length)}\n`)];
}
