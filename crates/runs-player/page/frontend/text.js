// Draws `view:text`: fills in its placeholders, and breaks it into lines.

/** @import { Layout, Point, Scene, Viewport } from "./types.js" */
import { alphaOf, cssColor } from "./canvas.js";
import { areFinite, fieldsOf, forEachRecord, readRecord } from "./memory.js";

/**
 * A game's own record may lack the last three.
 * @typedef {object} Label
 * @property {Point} position
 * @property {string} text
 * @property {number[]} numbers
 * @property {number} decimals
 * @property {number} size
 * @property {number} align
 * @property {number} color
 * @property {number} opacity
 * @property {string[]} [strings]
 * @property {number} [wrap_width]
 * @property {number} [line_spacing]
 */

/** @type {CanvasTextAlign[]} The members of `view:align`. */
const ALIGNMENTS = ["center", "left", "right"];
const MAX_DECIMALS = 15;
/** Lines are measured at one size, so that they break alike in a window of any size. */
const MEASURING_SIZE = 100;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = fontOf(MEASURING_SIZE);

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Layout} layout
 * @param {Viewport} viewport
 */
export function drawTexts(context, scene, layout, { center, scale, width, height }) {
  const fields = fieldsOf(layout);
  context.textBaseline = "middle";
  forEachRecord(scene.data, layout, scene.base, (address) => {
    /** @type {Label} */
    const label = readRecord(scene, fields, address);
    const { position, opacity, wrap_width = 0, line_spacing = 1.2 } = label;
    const [x, y] = [width / 2 + (position.x - center.x) * scale, height / 2 - (position.y - center.y) * scale];
    const size = Math.abs(label.size) * scale;
    if (size === 0 || !areFinite(x, y, size, opacity, wrap_width, line_spacing, ...label.numbers)) return;
    const limit = (wrap_width * MEASURING_SIZE) / Math.abs(label.size);
    const paragraphs = interpolate(label).split(/\r?\n/);
    const lines = limit > 0 ? paragraphs.flatMap((paragraph) => wrap(paragraph, limit)) : paragraphs;
    context.fillStyle = cssColor(label.color);
    context.globalAlpha = alphaOf(opacity) / 255;
    context.font = fontOf(size);
    context.textAlign = ALIGNMENTS[label.align];
    lines.forEach((line, row) => context.fillText(line, x, y + row * line_spacing * size));
  });
}

/** @param {number} size */
function fontOf(size) {
  return `500 ${size}px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace`;
}

/**
 * What is inserted is not searched for placeholders again.
 * @param {Label} label
 */
function interpolate({ text, numbers, strings = [], decimals }) {
  let [nextNumber, nextString] = [0, 0];
  return text.replace(/\{(?:s|\.(\d+))?\}/g, (placeholder, digits) => {
    if (placeholder === "{s}") return strings[nextString++] ?? placeholder;
    if (nextNumber === numbers.length) return placeholder;
    return formatNumber(numbers[nextNumber++], Math.max(0, Math.min(Number(digits ?? decimals), MAX_DECIMALS)));
  });
}

/**
 * Unlike `toFixed`, it rounds a tie to even, never writes an exponent, and gives zero no sign.
 * @param {number} number
 * @param {number} decimals
 */
function formatNumber(number, decimals) {
  const size = Math.abs(number);
  let digits = size < 1e21 ? size.toFixed(decimals) : BigInt(size) + (0).toFixed(decimals).slice(1);
  // The only ties that a float can hold are the odd multiples of this power of two.
  if ((size * 2 ** (decimals + 1)) % 2 === 1) {
    const truncated = size.toFixed(decimals + 1).replace(/\.?5$/, "");
    if (/[02468]$/.test(truncated)) digits = truncated;
  }
  return number < 0 && /[1-9]/.test(digits) ? `-${digits}` : digits;
}

/**
 * Breaks at spaces, and between the characters of a word that is too wide by itself.
 * @param {string} paragraph
 * @param {number} limit The width of a line at `MEASURING_SIZE`.
 */
function wrap(paragraph, limit) {
  const fits = (/** @type {string} */ line) => ruler.measureText(line).width <= limit;
  const lines = [];
  let line = "";
  for (const [, spaces, word] of paragraph.matchAll(/( *)([^ ]+)/g)) {
    if (fits(line + spaces + word)) {
      line += spaces + word;
      continue;
    }
    if (line !== "") lines.push(line);
    line = fits(word) ? word : "";
    for (const { segment } of line === "" ? new Intl.Segmenter().segment(word) : []) {
      if (line !== "" && !fits(line + segment)) {
        lines.push(line);
        line = "";
      }
      line += segment;
    }
  }
  return [...lines, line];
}
