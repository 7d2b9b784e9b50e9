// An anti-aliasing software rasterizer for long runs of small shapes. A canvas takes microseconds to
// start on any shape, which is far longer than it takes to colour a few pixels here.
//
// Each shape gets a coverage mask, which is then blended into a layer. Circles and strokes take their
// coverage from distances, and filled polygons from a signed-area accumulation buffer.

/** @import { Shape } from "./shape.js" */
import { CIRCLE, FILLED, POLYGON } from "./shape.js";

/** The most pixels in a small shape's box. */
const MAX_PIXELS = 128 * 128;

/** How much of each pixel in its box the shape covers, row by row. */
const coverage = new Float32Array(MAX_PIXELS + 1);

/** By alpha, with 16 bits of fraction. */
const UNPREMULTIPLYING_GAINS = Int32Array.from({ length: 256 }, (_, alpha) => (65536 * 255.49) / alpha);

/** @param {Shape} shape */
export function isSmall({ box }) {
  return box.across * box.down <= MAX_PIXELS;
}

export class Rasterizer {
  #canvas = document.createElement("canvas");
  #image = new ImageData(1, 1);
  // The image's own are slow to read.
  #width = 1;
  #height = 1;
  /** The image's pixels as `0xAABBGGRR`, with each colour multiplied by the alpha. */
  #pixels = new Int32Array(this.#image.data.buffer);

  /** @param {HTMLCanvasElement} canvas */
  fit({ width, height }) {
    if (this.#width === width && this.#height === height) return;
    [this.#width, this.#height] = [width, height];
    Object.assign(this.#canvas, { width, height });
    this.#image = new ImageData(width, height);
    this.#pixels = new Int32Array(this.#image.data.buffer);
  }

  /** @param {Shape} shape */
  add(shape) {
    const left = shape.box.left | 0, top = shape.box.top | 0, across = shape.box.across | 0, down = shape.box.down | 0;
    const width = this.#width, height = this.#height;
    if (shape.kind === CIRCLE) coverCircle(shape);
    else if (shape.width === FILLED) coverPolygon(shape);
    else coverStroke(shape);

    const pixels = this.#pixels, color = shape.color;
    const blueRed = ((color & 0xff) << 16) | (color >> 16);
    const alphaGreen = 0xff0000 | ((color >> 8) & 0xff);
    const opacity = (shape.alpha * 256) / 255;
    const from = Math.max(0, left) | 0, to = Math.min(width, left + across) | 0;
    for (let y = Math.max(0, top) | 0, end = Math.min(height, top + down) | 0; y < end; y++) {
      let source = ((y - top) * across + from - left) | 0;
      for (let at = y * width + from, last = y * width + to; at < last; at++) {
        const share = (coverage[source++] * opacity + 0.5) | 0;
        if (share <= 0) continue;
        // Two channels are blended at once, each in half of a word.
        const old = pixels[at], rest = 256 - share;
        const low = (Math.imul(blueRed, share) + Math.imul(old & 0xff00ff, rest) + 0x800080) | 0;
        const high = (Math.imul(alphaGreen, share) + Math.imul((old >> 8) & 0xff00ff, rest) + 0x800080) | 0;
        pixels[at] = ((low >> 8) & 0xff00ff) | (high & 0xff00ff00);
      }
    }
  }

  /**
   * Draws the layer over what a canvas has, and clears it.
   * @param {CanvasRenderingContext2D} context
   */
  flushTo(context) {
    const pixels = this.#pixels;
    // An image's colours are not multiplied by its alpha.
    for (let at = 0; at < pixels.length; at++) {
      const pixel = pixels[at], alpha = pixel >>> 24;
      if (alpha === 0 || alpha === 255) continue;
      const gain = UNPREMULTIPLYING_GAINS[alpha];
      const red = Math.imul(pixel & 0xff, gain) >> 16, green = Math.imul((pixel >> 8) & 0xff, gain) >> 16;
      const blue = Math.imul((pixel >> 16) & 0xff, gain) >> 16;
      pixels[at] = (alpha << 24) | (blue << 16) | (green << 8) | red;
    }
    this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0);
    pixels.fill(0);
    context.save();
    context.globalAlpha = 1;
    context.drawImage(this.#canvas, 0, 0);
    context.restore();
  }
}

/** @param {number} x */
function clamp(x) {
  return x < 0 ? 0 : x > 1 ? 1 : x;
}

/**
 * How much of a pixel a stroke covers, from how far the middle of one is from that of the other.
 * @param {number} distance
 * @param {number} width
 */
function stroked(distance, width) {
  return clamp(0.5 + width / 2 - distance) - clamp(0.5 - width / 2 - distance);
}

/** @param {Shape} circle */
function coverCircle({ points, size, width, box: { left, top, across, down } }) {
  // A soft edge adds to a disc's area, so it is dimmed to give the light that it should.
  const radius = Math.max(size, 0.5);
  const dimming = radius < 2 ? (size * size) / (radius * radius + 1 / 12) : 1;
  for (let row = 0, at = 0; row < down; row++) {
    const y = top + row + 0.5 - points[1];
    for (let column = 0; column < across; column++) {
      const x = left + column + 0.5 - points[0];
      const distance = Math.sqrt(x * x + y * y);
      coverage[at++] = width === FILLED ? dimming * clamp(0.5 + radius - distance) : stroked(Math.abs(distance - size), width);
    }
  }
}

/** @param {Shape} shape A line, or a polygon's outline. */
function coverStroke({ kind, count, points, width, box: { left, top, across, down } }) {
  const pixels = across * down;
  // At first it holds the square of each pixel's distance from the nearest side.
  for (let at = 0; at < pixels; at++) coverage[at] = Infinity;
  for (let side = 0; side < (kind === POLYGON ? count : 1); side++) {
    const end = 2 * ((side + 1) % count);
    const x0 = points[2 * side], y0 = points[2 * side + 1];
    const dx = points[end] - x0, dy = points[end + 1] - y0;
    const inverse = 1 / (dx * dx + dy * dy || 1);
    for (let row = 0, at = 0; row < down; row++) {
      const y = top + row + 0.5 - y0;
      for (let column = 0; column < across; column++, at++) {
        const x = left + column + 0.5 - x0;
        const along = clamp((x * dx + y * dy) * inverse);
        const square = (x - along * dx) ** 2 + (y - along * dy) ** 2;
        if (square < coverage[at]) coverage[at] = square;
      }
    }
  }
  for (let at = 0; at < pixels; at++) coverage[at] = stroked(Math.sqrt(coverage[at]), width);
}

/**
 * Each side adds how it changes the coverage from one pixel to the next, and a prefix sum of those
 * changes is then the exact area.
 * @param {Shape} polygon
 */
function coverPolygon({ count, points, box: { left, top, across, down } }) {
  const pixels = across * down;
  for (let at = 0; at <= pixels; at++) coverage[at] = 0;
  for (let side = 0; side < count; side++) {
    const end = 2 * ((side + 1) % count);
    const x0 = points[2 * side] - left, y0 = points[2 * side + 1] - top;
    const x1 = points[end] - left, y1 = points[end + 1] - top;
    const slope = (x1 - x0) / (y1 - y0), sign = Math.sign(y1 - y0);
    for (let y = Math.min(y0, y1), last = Math.max(y0, y1); y < last; ) {
      const row = y | 0, next = Math.min(row + 1, last);
      const a = x0 + (y - y0) * slope, b = x0 + (next - y0) * slope;
      accumulateEdge(row * across, Math.min(a, b), Math.max(a, b), sign * (next - y));
      y = next;
    }
  }
  for (let at = 0, sum = 0; at < pixels; at++) coverage[at] = Math.min(1, Math.abs((sum += coverage[at])));
}

/**
 * @param {number} row Where a row starts in `coverage`.
 * @param {number} from The least x of a side within that row.
 * @param {number} to The greatest.
 * @param {number} height How much of the row it spans, with a sign for its direction.
 */
function accumulateEdge(row, from, to, height) {
  let x = from;
  do {
    const column = x | 0, next = Math.min(column + 1, to);
    const part = to > from ? (height * (next - x)) / (to - from) : height;
    const middle = (x + next) / 2 - column;
    coverage[row + column] += part * (1 - middle);
    coverage[row + column + 1] += part * middle;
    x = next;
  } while (x < to);
}
