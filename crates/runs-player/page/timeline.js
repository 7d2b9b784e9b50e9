// History: the scrubber, its marks, and the lane on which a stretch is chosen for replay.

/** @import { Notes, Send, Status } from "./protocol.js" */
import { find, make } from "./dom.js";

export class Timeline {
  #scrubber = /** @type {HTMLInputElement} */ (find("scrubber"));
  #span = { earliest: 0, latest: 0 };
  /** @type {{ tick: number, element: HTMLElement }[]} */
  #marks = [];
  /** @type {[number, number] | null} The ticks at which a drag on the lane began and now is. */
  #dragged = null;
  /** @type {number | null} A seek can take longer than a frame, so only the newest is sent. */
  #pendingSeek = null;
  #isScrubbing = false;
  /** @type {{ from: number, to: number } | null} The stretch of a replay, which scrubbing cannot leave. */
  #stretch = null;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    this.#scrubber.oninput = () => {
      const { from, to } = this.#stretch ?? { from: 0, to: Infinity };
      this.#pendingSeek = Math.min(to, Math.max(from, this.#scrubber.valueAsNumber));
      this.#scrubber.valueAsNumber = this.#pendingSeek;
    };
    this.#scrubber.onpointerdown = () => (this.#isScrubbing = true);
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => (this.#isScrubbing = false));
    }
    const lane = find("lane");
    lane.onpointerdown = (event) => {
      lane.setPointerCapture(event.pointerId);
      this.#dragged = [this.#tickAt(event), this.#tickAt(event)];
    };
    lane.onpointermove = (event) => {
      if (this.#dragged) this.#dragged[1] = this.#tickAt(event);
    };
    lane.onpointercancel = () => (this.#dragged = null);
    lane.onpointerup = () => {
      const [from, to] = (this.#dragged ?? [0, 0]).sort((a, b) => a - b);
      this.#dragged = null;
      if (from < to) send({ replay: { from, to } });
    };
  }

  /** To be called before a frame is asked for. */
  sendSeek() {
    if (this.#pendingSeek !== null) this.#send({ seek: this.#pendingSeek });
    this.#pendingSeek = null;
  }

  /** @param {Notes} notes */
  setMarks({ marks, replay }) {
    this.#stretch = replay;
    this.#marks = marks.map(({ position, tick, kind, lost }) => {
      const [className, loss] = lost.length > 0 ? [`${kind} lossy`, `, which lost ${lost.join(", ")}`] : [kind, ""];
      const title = `${kind[0].toUpperCase()}${kind.slice(1)} at tick ${tick}${loss}`;
      const onclick = () => this.#send({ seek_mark: position });
      return { tick, element: make("button", { className, title, ariaLabel: title, onclick }) };
    });
    find("marks").replaceChildren(...this.#marks.map(({ element }) => element));
  }

  /**
   * @param {Status} status
   * @param {Notes} notes
   */
  show({ tick, earliest, latest }, { replay }) {
    // The scale holds still under the pointer.
    if (!this.#isScrubbing && !this.#dragged) this.#span = { earliest, latest };
    if (!this.#isScrubbing && this.#pendingSeek === null) {
      Object.assign(this.#scrubber, { min: earliest, max: latest, value: tick });
    }
    this.#scrubber.style.setProperty("--played", `${this.#percent(this.#scrubber.valueAsNumber)}%`);
    for (const mark of this.#marks) mark.element.style.left = `${this.#percent(mark.tick)}%`;
    const ends = this.#dragged ?? (replay && [replay.from, replay.to]);
    find("stretch").hidden = !ends;
    if (ends) {
      find("stretch").style.left = `${this.#percent(Math.min(...ends))}%`;
      find("stretch").style.right = `${100 - this.#percent(Math.max(...ends))}%`;
    }
  }

  /** @param {number} tick */
  #percent(tick) {
    const { earliest, latest } = this.#span;
    return Math.min(100, (100 * Math.max(0, tick - earliest)) / Math.max(1, latest - earliest));
  }

  /** @param {PointerEvent} event */
  #tickAt({ clientX }) {
    const { left, width } = find("lane").getBoundingClientRect();
    const share = Math.min(1, Math.max(0, (clientX - left) / width));
    return Math.round(this.#span.earliest + share * (this.#span.latest - this.#span.earliest));
  }
}
