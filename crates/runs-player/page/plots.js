// Line charts of numbers over time.

/** @import { Plot, Point } from "./protocol.js" */
import { find, iconButton, make, setText } from "./dom.js";
import { clearedContext } from "./frontend/canvas.js";

const MAX_PLOTS = 8;
const MARGIN = 15;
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
      if (this.#figures.size === MAX_PLOTS) this.toggle(this.paths()[0]);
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
    for (const plot of plots) {
      const shown = this.#figures.get(plot.path);
      if (!shown) continue;
      const [now, was] = [plot.points, plot.ghost].map((points) => points.find(([tick]) => tick === plot.tick)?.[1]);
      const text = (/** @type {number | null} */ value = null) => (value === null ? "no value" : rounded.format(value));
      setText(shown.value, was === undefined || was === now ? text(now) : `${text(now)}, was ${text(was)}`);
      draw(shown.canvas, plot);
    }
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Plot} plot
 */
function draw(canvas, { tick, points, ghost }) {
  const context = clearedContext(canvas);
  const values = [...points, ...ghost].flatMap(([, value]) => value ?? []);
  if (values.length === 0) return;
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [first, last] = [points[0][0], points[points.length - 1][0]];
  const [highText, lowText] = [high, low].map(rounded.format);
  canvas.ariaLabel = `Between ${lowText} and ${highText} over ticks ${first} to ${last}`;
  const { clientWidth: width, clientHeight: height } = canvas;
  const [accent, ink] = [canvas, document.body].map((element) => getComputedStyle(element).color);
  const xOf = (/** @type {number} */ tick) => ((tick - first) / Math.max(1, last - first)) * width;
  const yOf = (/** @type {number} */ value) =>
    height - MARGIN - (high > low ? (value - low) / (high - low) : 0.5) * (height - 2 * MARGIN);

  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { lineWidth: 1.5, lineJoin: "round", strokeStyle: ink, fillStyle: ink, globalAlpha: 0.3 });
  context.stroke(curve(ghost, xOf, yOf));
  if (tick < last) context.fillRect(xOf(tick), 0, 1, height);
  Object.assign(context, { strokeStyle: accent, globalAlpha: 1 });
  context.stroke(curve(points, xOf, yOf));
  Object.assign(context, { globalAlpha: 0.65, font: "10px Inter, system-ui, sans-serif" });
  context.fillText(highText, 5, 11);
  context.fillText(lowText, 5, height - 3);
}

/**
 * @param {Point[]} points
 * @param {(tick: number) => number} xOf
 * @param {(value: number) => number} yOf
 */
function curve(points, xOf, yOf) {
  const path = new Path2D();
  let isGap = true;
  for (const [tick, value] of points) {
    if (value !== null) path[isGap ? "moveTo" : "lineTo"](xOf(tick), yOf(value));
    isGap = value === null;
  }
  return path;
}
