// What reloads did to the state: the last one's changes, the notice of every value that was lost, and
// the offer of new defaults.

/** @import { Loss, Notes, MigrationInfo, Send } from "./protocol.js" */
import { counted, find, iconButton, make, setText, showFor, withCode } from "./dom.js";

const TOAST_MILLISECONDS = 1800;
const CAUSES = { reload: "the reload", resume: "playing on", load: "loading" };
/** @type {number | null | undefined} One from before the page was opened gets no toast. */
let reloadShown;
let lossesShown = "";
let defaultsShown = "";

/**
 * @param {Notes} notes
 * @param {Send} send
 */
export function showReload({ reload, problem_count, new_defaults }, send) {
  const isNew = reloadShown !== undefined && reloadShown !== reload?.number;
  reloadShown = reload?.number ?? null;
  find("reload").hidden = !reload;
  if (!reload) return;
  const how = { reload: `built in ${reload.milliseconds} ms`, resume: "on playing on", load: "from a save" };
  setText(find("reload-summary"), `tick ${reload.tick}, ${how[reload.cause]}`);
  const changes = reload.changes.map(({ path, change, detail, lost }) => {
    const restored = change === "restored" ? make("strong", { className: "restored" }, "value restored") : "";
    return make("li", {}, make("code", {}, path), ...withCode(detail), restored, lost ? make("strong", {}, "value lost") : "");
  });
  if (reload.init_changed) {
    const restart = make("button", { className: "link", onclick: () => send("restart") }, "restart");
    changes.push(make("li", {}, make("code", {}, "init"), "has changed, but what it put in the state stays until a ", restart));
  }
  if (changes.length === 0) changes.push(make("li", {}, "Code and constants are new. No value of the state changed."));
  find("changes").replaceChildren(...changes);
  if (!isNew) return;

  const lost = reload.changes.filter(({ lost }) => lost).length;
  const restored = reload.changes.filter(({ change }) => change === "restored").length;
  const errors = reload.cause === "reload" ? problem_count : 0;
  const summary = [
    { reload: "Reloaded", resume: "Moved to the newest code", load: "Loaded" }[reload.cause],
    errors > 0 && `with ${counted(errors, "error")}`,
    lost > 0 && `${counted(lost, "value")} lost`,
    restored > 0 && `${counted(restored, "value")} restored`,
    new_defaults.length > 0 && `${counted(new_defaults.length, "new default")} not taken`,
    reload.init_changed && "restart to run the new init",
  ];
  setText(find("toast"), summary.filter(Boolean).join(", "));
  find("toast").className = errors > 0 ? "flawed" : lost > 0 ? "lossy" : "";
  showFor(find("toast"), TOAST_MILLISECONDS);
}

/**
 * The game keeps the list, so that it outlasts this page.
 * @param {Loss[]} losses
 * @param {Send} send
 */
export function showLosses(losses, send) {
  if (lossesShown === JSON.stringify(losses)) return;
  lossesShown = JSON.stringify(losses);
  find("losses").hidden = losses.length === 0;
  const newest = losses.at(-1)?.reload.number ?? 0;
  const rows = losses.map(({ path, in: place, change, detail, reload, mark }) => {
    const how = `(${place === "inputs" ? "input " : ""}${change}: ${detail})`;
    return make("li", {}, make("code", {}, path), how, lossOrigin(reload, mark, send));
  });
  find("losses").replaceChildren(
    iconButton("close", "Dismiss the lost values", () => send({ dismiss_losses: newest })),
    make("h2", {}, `${counted(losses.length, "value")} lost`),
    make("ul", {}, ...rows),
  );
}

/**
 * @param {string[]} names
 * @param {Send} send
 */
export function showNewDefaults(names, send) {
  if (defaultsShown === names.join()) return;
  defaultsShown = names.join();
  find("defaults").hidden = names.length === 0;
  const rows = names.map((name) => {
    const onclick = () => {
      send("end_replay");
      send({ take_default: name });
    };
    const take = make("button", { ariaLabel: `Take the new value of ${name}`, onclick }, "Take the new value");
    return make("li", {}, make("span", {}, make("code", {}, name), "still has its old value."), take);
  });
  find("defaults").replaceChildren(
    iconButton("close", "Keep the old values", () => send({ decline_defaults: names })),
    make("h2", {}, `${counted(names.length, "default")} changed`),
    make("ul", {}, ...rows),
  );
}

/**
 * @param {MigrationInfo} reload
 * @param {number | null} mark
 * @param {Send} send
 */
function lossOrigin({ cause, tick }, mark, send) {
  const text = `lost by ${CAUSES[cause]} at tick ${tick}`;
  if (mark === null) return make("span", {}, text);
  const onclick = () => {
    send("end_replay");
    send({ seek_mark: mark });
  };
  return make("button", { className: "link", title: "Go to just before it", onclick }, text);
}
