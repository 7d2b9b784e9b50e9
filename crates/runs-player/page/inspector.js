// The panels beside the stage: the trees of values and the plots.

/** @import { Ask, Inspection, Send } from "./protocol.js" */
import { find } from "./dom.js";
import { Plots } from "./plots.js";
import { Tree } from "./tree.js";

const PAUSE_MILLISECONDS = 80;

export class Inspector {
  #ask;
  #shared;
  #trees;

  /**
   * @param {Ask} ask
   * @param {Send} send
   */
  constructor(ask, send) {
    this.#ask = ask;
    this.#shared = { open: /** @type {Map<string, number>} */ (new Map()), plots: new Plots(), send };
    this.#trees = /** @type {const} */ (["state", "requires", "produces"]).map((region) => ({
      region,
      tree: new Tree(find(region), this.#shared, region === "state"),
    }));
  }

  ask() {
    const { open, plots } = this.#shared;
    this.#ask({ inspect: { open: Object.fromEntries(open), plots: plots.paths() } });
  }

  /** @param {Inspection} inspection */
  show(inspection) {
    for (const { region, tree } of this.#trees) tree.show(inspection[region]);
    this.#shared.plots.show(inspection.plots);
    // A hidden page gets no animation frames, and so asks for nothing.
    setTimeout(() => requestAnimationFrame(() => this.ask()), PAUSE_MILLISECONDS);
  }
}
