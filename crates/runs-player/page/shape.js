// Reading a scene's words, whose meaning `src/scene.rs` gives.

export const [LINE, CIRCLE, POLYGON, TEXT] = [0, 1, 2, 3];
export const FILLED = -1;

/** One shape after another, in the canvas's pixels. Reading allocates nothing. */
export class Shape {
  kind = LINE;
  /** How many points a line or a polygon has, or a text's alignment. */
  count = 0;
  /** `0xAARRGGBB` */
  paint = 0;
  /** Of the stroke, or else `FILLED`. */
  width = FILLED;
  /** A circle's radius, or a text's height. */
  size = 0;
  /** x and y, in turn. */
  points = new Float64Array(32);
  /** The whole pixels that it may touch, unless it is a text. */
  box = { left: 0, top: 0, across: 0, down: 0 };
  /** Where the next shape's words start. */
  next = 0;

  /**
   * @param {Uint32Array} words
   * @param {number} scale Pixels in one of the game's units.
   * @param {HTMLCanvasElement} canvas
   */
  constructor(words, scale, { width, height }) {
    this.words = words;
    this.floats = new Float32Array(words.buffer, words.byteOffset, words.length);
    this.scale = scale;
    this.origin = { x: width / 2, y: height / 2 };
    this.fineWidth = 1.25 * devicePixelRatio;
  }

  /** @param {number} at */
  read(at) {
    const { words, floats, scale, origin, box } = this;
    this.kind = words[at] & 0xff;
    this.count = words[at++] >>> 8;
    this.paint = words[at++];
    const thickness = floats[at++];
    this.width = thickness === FILLED ? FILLED : thickness * scale || this.fineWidth;
    const hasSize = this.kind === CIRCLE || this.kind === TEXT;
    this.size = hasSize ? floats[at++] * scale : 0;

    const numbers = hasSize ? 2 : 2 * this.count;
    if (numbers > this.points.length) this.points = new Float64Array(numbers);
    let left = Infinity, right = -Infinity, top = Infinity, bottom = -Infinity;
    for (let i = 0; i < numbers; i += 2) {
      const x = (this.points[i] = origin.x + floats[at++] * scale);
      const y = (this.points[i + 1] = origin.y - floats[at++] * scale);
      if (x < left) left = x;
      if (x > right) right = x;
      if (y < top) top = y;
      if (y > bottom) bottom = y;
    }
    const reach = this.size + (this.width === FILLED ? 0 : this.width / 2);
    box.left = Math.floor(left - reach);
    box.top = Math.floor(top - reach);
    box.across = Math.max(0, Math.floor(right + reach) + 1 - box.left);
    box.down = Math.max(0, Math.floor(bottom + reach) + 1 - box.top);
    this.next = at;
    return this;
  }
}
