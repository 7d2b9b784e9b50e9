// What went wrong, over the stage.

/** @import { Fault, Notes, Status } from "./protocol.js" */
import { counted, find, iconButton, make, showFor } from "./dom.js";

const REFUSAL_MILLISECONDS = 8000;
let problemsShown = "";
let faultShown = "";
/** @type {string | null} */
let warningShown = null;

/**
 * @param {Notes} notes
 * @param {boolean} isRunning
 */
export function showProblems({ problems, problem_count, has_built }, isRunning) {
  const key = JSON.stringify([problems, problem_count, has_built, isRunning]);
  if (problemsShown === key) return;
  problemsShown = key;
  const rendered = problems.map((problem) => {
    const [first, ...rest] = problem.split("\n");
    return make("pre", {}, make("b", {}, first), ...rest.flatMap(highlight));
  });
  const outcome = has_built
    ? "The game does not use that code, and has taken the rest of the save."
    : isRunning
      ? "The game goes on under the last good save."
      : "Fix and save, and the game starts.";
  find("problems").hidden = problems.length === 0;
  find("problems").replaceChildren(
    has_built ? iconButton("close", "Dismiss the errors", () => (find("problems").hidden = true)) : "",
    make("h2", {}, counted(problem_count, "error")),
    make("p", {}, outcome),
    ...rendered,
  );
}

/**
 * @param {Status} status
 * @param {Notes} notes
 * @param {Fault | null} ofView
 */
export function showFault({ mode, tick }, { fault: ofGame, resumes_when_mended, replay }, ofView) {
  // A replay's own bar tells of its fault, so this covers the stage only when it stands there.
  const isAtFault = mode === "paused" && replay?.ready && tick >= (replay.fault?.tick ?? Infinity);
  const fault = ofGame ?? (isAtFault ? replay.fault : ofView);
  const key = JSON.stringify([fault, resumes_when_mended]);
  if (faultShown === key) return;
  faultShown = key;
  find("fault").hidden = !fault;
  if (!fault) return;
  const remedy = resumes_when_mended ? "Fix and save, and play goes on." : "Fix and save, and then continue.";
  const [where, advice] = fault === ofView
    ? ["the view", "The game goes on unseen. Fix and save to see it again."]
    : fault !== ofGame
      ? [`tick ${fault.tick} of the replay`, "It stands just before that tick. Fix and save, and it runs again."]
      : fault.tick === null
        ? ["init", "Fix and save, and the game starts."]
        : [`tick ${fault.tick}`, `Paused just before that tick. ${remedy}`];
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

/**
 * A line of a rendered diagnostic, with its gutter faint and what points at the mistake red.
 * @param {string} line
 */
function highlight(line) {
  const gutter = /^(\s*\d*\s*\||\s*(-->|:::|=)|\.\.\.)?/.exec(line)?.[0] ?? "";
  const className = /^\s*\|[\s|_-]*\^/.test(line) ? "pointer" : "";
  return [make("span", { className: "gutter" }, gutter), make("span", { className }, `${line.slice(gutter.length)}\n`)];
}
