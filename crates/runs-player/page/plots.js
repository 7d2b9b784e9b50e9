// Numbers over time.

/** @import { Plot } from "./protocol.js" */
import { find, freshContext, iconButton, make, setText } from "./dom.js";

const MOST_PLOTS = 8;
const MARGIN = 8;
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 6, useGrouping: false });

export class Plots {
  /** @type {Map<string, { figure: HTMLElement, value: HTMLElement, canvas: HTMLCanvasElement }>} */
  #figures = new Map();

  paths() {
    return [...this.#figures.keys()];
  }

  /** @param {string} path */
  has(path) {
    return this.#figures.has(path);
  }

  /** @param {string} path */
  toggle(path) {
    if (this.has(path)) {
      this.#figures.get(path)?.figure.remove();
      this.#figures.delete(path);
    } else {
      if (this.#figures.size === MOST_PLOTS) this.toggle(this.paths()[0]);
      const [value, canvas] = [make("output", { ariaLive: "off" }), make("canvas", { role: "img" })];
      const close = iconButton("close", `Remove the plot of ${path}`, () => this.toggle(path));
      const figure = make("figure", {}, make("figcaption", {}, make("code", {}, path), value, close), canvas);
      find("plots").append(figure);
      this.#figures.set(path, { figure, value, canvas });
    }
    find("plots-panel").hidden = this.#figures.size === 0;
  }

  /** @param {Plot[]} plots */
  show(plots) {
    for (const { path, points } of plots) {
      const shown = this.#figures.get(path);
      if (!shown) continue;
      const last = points.at(-1)?.[1] ?? null;
      setText(shown.value, last === null ? "no value" : rounded.format(last));
      draw(shown.canvas, points);
    }
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Plot["points"]} points
 */
function draw(canvas, points) {
  const context = freshContext(canvas);
  const values = points.flatMap(([, value]) => value ?? []);
  if (values.length === 0) return;
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [first, last] = [points[0][0], points[points.length - 1][0]];
  const [highText, lowText] = [high, low].map(rounded.format);
  canvas.ariaLabel = `Between ${lowText} and ${highText} over ticks ${first} to ${last}`;
  const { clientWidth: width, clientHeight: height } = canvas;
  context.scale(devicePixelRatio, devicePixelRatio);
  let isGap = true;
  for (const [tick, value] of points) {
    if (value !== null) {
      const x = ((tick - first) / Math.max(1, last - first)) * width;
      const share = high > low ? (value - low) / (high - low) : 0.5;
      context[isGap ? "moveTo" : "lineTo"](x, height - MARGIN - share * (height - 2 * MARGIN));
    }
    isGap = value === null;
  }
  Object.assign(context, { strokeStyle: getComputedStyle(canvas).color, lineWidth: 1.5, lineJoin: "round" });
  context.stroke();
  Object.assign(context, { fillStyle: getComputedStyle(document.body).color, globalAlpha: 0.65 });
  context.font = "10px Inter, system-ui, sans-serif";
  context.fillText(highText, 5, 12);
  context.fillText(lowText, 5, height - 4);
}
