// What went wrong, over the stage, and what the last reload did.

/** @import { Fault, Notes } from "./protocol.js" */
import { find, make, setText } from "./dom.js";

const REFUSAL_MILLISECONDS = 8000;
let refusalTimer = 0;
let faultShown = "";

/**
 * @param {Notes} notes
 * @param {boolean} isRunning
 */
export function showProblems({ problems, problem_count }, isRunning) {
  const rendered = problems.map((problem) => {
    const [first, ...rest] = problem.split("\n");
    return make("pre", {}, make("b", {}, first), rest.join("\n"));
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
  const notice = find("refusal");
  notice.replaceChildren(make("h2", {}, "Nothing was changed"), make("p", {}, reason));
  notice.hidden = false;
  clearTimeout(refusalTimer);
  refusalTimer = setTimeout(() => (notice.hidden = true), REFUSAL_MILLISECONDS);
}

/** @param {Notes["reload"]} reload */
export function showReload(reload) {
  find("reload").hidden = !reload;
  if (!reload) return;
  setText(find("reload-summary"), `tick ${reload.tick}, built in ${reload.milliseconds} ms`);
  const changes = reload.changes.map(({ path, detail, lost }) =>
    make("li", {}, make("code", {}, path), detail, lost ? make("strong", {}, "value lost") : ""),
  );
  find("changes").replaceChildren(...(changes.length > 0 ? changes : [make("li", {}, "All state was kept.")]));
}
