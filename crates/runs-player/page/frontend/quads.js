// Collects sprites and tiles that follow one another, and has the GPU or the canvas draw them.

/** @import { Sheet } from "./types.js" */
import { NO_TINT, QUAD_ACROSS, QUAD_ALPHA, QUAD_ANGLE, QUAD_DOWN, QUAD_FLOATS, QUAD_MODE, QUAD_TINT, QUAD_X, QUAD_Y, SOURCE_HEIGHT, SOURCE_WIDTH, SOURCE_X, SOURCE_Y } from "./quad-format.js";
import { drawQuadsOnCanvas } from "./quads-canvas.js";
import { WebGlQuads } from "./quads-webgl.js";

/** The canvas draws fewer than this itself, to spare copying a whole layer from WebGL. */
const MIN_WEBGL_QUADS = 256;

export class Quads {
  #floats = new Float32Array(1024 * QUAD_FLOATS);
  /** @type {Sheet[]} One for each quad. */
  #sheets = [];
  /** What the next quad is, but for its place. */
  #next = new Float32Array(QUAD_FLOATS);
  /** @type {Sheet | undefined} */
  #nextSheet;
  /** The canvas can tint only slowly. */
  #hasTint = false;
  /** @type {WebGlQuads | null | undefined} Null if there is no GPU. */
  #webGl;

  /**
   * @param {Sheet} sheet
   * @param {number} tint
   * @param {number} alpha
   * @param {boolean} isCrisp
   */
  setStyle(sheet, tint, alpha, isCrisp) {
    this.#nextSheet = sheet;
    this.#next[QUAD_TINT] = tint & 0xffffff;
    this.#next[QUAD_ALPHA] = alpha;
    this.#next[QUAD_MODE] = isCrisp ? 1 : 0;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  setSource(x, y, width, height) {
    const next = this.#next;
    next[SOURCE_X] = x;
    next[SOURCE_Y] = y;
    next[SOURCE_WIDTH] = width;
    next[SOURCE_HEIGHT] = height;
  }

  /**
   * Adds a quad with the last style and source.
   * @param {number} x
   * @param {number} y
   * @param {number} across
   * @param {number} down
   * @param {number} angle
   */
  add(x, y, across, down, angle) {
    const next = this.#next, at = this.#sheets.length * QUAD_FLOATS;
    next[QUAD_X] = x;
    next[QUAD_Y] = y;
    next[QUAD_ACROSS] = across;
    next[QUAD_DOWN] = down;
    next[QUAD_ANGLE] = angle;
    if (at === this.#floats.length) {
      const old = this.#floats;
      (this.#floats = new Float32Array(2 * at)).set(old);
    }
    this.#floats.set(next, at);
    this.#sheets.push(/** @type {Sheet} */ (this.#nextSheet));
    this.#hasTint ||= next[QUAD_TINT] !== NO_TINT;
  }

  /**
   * Draws the quads over what a canvas has, and forgets them.
   * @param {CanvasRenderingContext2D} context
   */
  flushTo(context) {
    if (this.#sheets.length === 0) return;
    const webGl = this.#sheets.length >= MIN_WEBGL_QUADS || this.#hasTint ? this.#openWebGl() : null;
    context.save();
    if (webGl) {
      context.globalAlpha = 1;
      context.drawImage(webGl.draw(this.#floats, this.#sheets, context.canvas), 0, 0);
    } else {
      drawQuadsOnCanvas(context, this.#floats, this.#sheets);
    }
    context.restore();
    this.#sheets.length = 0;
    this.#hasTint = false;
  }

  /** A browser may take a context away at any time, as when the machine wakes. */
  #openWebGl() {
    if (this.#webGl === undefined || this.#webGl?.isLost()) this.#webGl = WebGlQuads.open();
    return this.#webGl;
  }
}
