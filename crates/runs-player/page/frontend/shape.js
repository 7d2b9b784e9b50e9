// Reads lines, circles, rectangles and polygons from memory, in a canvas's pixels.

/** @import { Fields, ListLayout, ShapeKind, Viewport } from "./types.js" */
import { alphaOf } from "./canvas.js";
import { lengthOf, offsetsOf } from "./memory.js";

export const [LINE, CIRCLE, POLYGON] = [0, 1, 2];
export const FILLED = -1;

/**
 * Reads the record at an address into a shape, and says whether it may be seen.
 * @typedef {(shape: Shape, address: number) => boolean} ShapeReader
 */

/** One shape after another, so that reading allocates nothing. */
export class Shape {
  kind = LINE;
  /** How many points it has. */
  count = 0;
  /** `0xRRGGBB` */
  color = 0;
  /** From 0 to 255. */
  alpha = 0;
  /** Of the stroke, or else `FILLED`. */
  width = FILLED;
  /** A circle's radius. */
  size = 0;
  /** x and y, in turn. */
  points = new Float64Array(32);
  /** The whole pixels that it may touch. */
  box = { left: 0, top: 0, across: 0, down: 0 };

  /** @param {Viewport} viewport */
  constructor(viewport) {
    this.viewport = viewport;
    this.fineWidth = 1.25 * devicePixelRatio;
  }

  /**
   * @param {number} kind
   * @param {number} count
   * @param {number} radius
   */
  begin(kind, count, radius) {
    this.kind = kind;
    this.count = count;
    this.size = Math.abs(radius) * this.viewport.scale;
    if (2 * count > this.points.length) this.points = new Float64Array(2 * count);
  }

  /**
   * @param {number} index
   * @param {number} x In the game's units.
   * @param {number} y
   */
  setPoint(index, x, y) {
    const { center, scale, width, height } = this.viewport;
    this.points[2 * index] = width / 2 + (x - center.x) * scale;
    this.points[2 * index + 1] = height / 2 - (y - center.y) * scale;
  }

  /** Works out the box, and says whether it is finite and reaches the canvas. */
  finish() {
    const { points, box, viewport } = this;
    let left = Infinity, right = -Infinity, top = Infinity, bottom = -Infinity;
    for (let i = 0; i < 2 * this.count; i += 2) {
      left = Math.min(left, points[i]);
      right = Math.max(right, points[i]);
      top = Math.min(top, points[i + 1]);
      bottom = Math.max(bottom, points[i + 1]);
    }
    const reach = this.size + (this.width === FILLED ? 0 : this.width / 2);
    left = Math.floor(left - reach);
    top = Math.floor(top - reach);
    right = Math.floor(right + reach) + 1;
    bottom = Math.floor(bottom + reach) + 1;
    if (!(left < viewport.width && top < viewport.height && right > 0 && bottom > 0)) return false;
    if (!Number.isFinite(right - left + bottom - top)) return false;
    box.left = left;
    box.top = top;
    box.across = right - left;
    box.down = bottom - top;
    return true;
  }
}

/** @type {Record<ShapeKind, (data: DataView, fields: Fields) => ShapeReader>} */
export const SHAPE_READERS = {
  line(data, fields) {
    const [[x0, y0], [x1, y1]] = [offsetsOf(fields.start), offsetsOf(fields.end)];
    const readStyle = styleReader(data, fields);
    return (shape, at) => {
      shape.begin(LINE, 2, 0);
      shape.setPoint(0, data.getFloat64(at + x0, true), data.getFloat64(at + y0, true));
      shape.setPoint(1, data.getFloat64(at + x1, true), data.getFloat64(at + y1, true));
      return readStyle(shape, at) && shape.finish();
    };
  },

  circle(data, fields) {
    const [[x, y], radius] = [offsetsOf(fields.center), fields.radius.at];
    const readStyle = styleReader(data, fields);
    return (shape, at) => {
      shape.begin(CIRCLE, 1, data.getFloat64(at + radius, true));
      shape.setPoint(0, data.getFloat64(at + x, true), data.getFloat64(at + y, true));
      return readStyle(shape, at) && shape.finish();
    };
  },

  rectangle(data, fields) {
    const [[centerX, centerY], { width, height, angle }] = [offsetsOf(fields.center), fields];
    const readStyle = styleReader(data, fields);
    return (shape, at) => {
      const x = data.getFloat64(at + centerX, true), y = data.getFloat64(at + centerY, true);
      const across = data.getFloat64(at + width.at, true) / 2, up = data.getFloat64(at + height.at, true) / 2;
      const turn = data.getFloat64(at + angle.at, true), sin = Math.sin(turn), cos = Math.cos(turn);
      shape.begin(POLYGON, 4, 0);
      for (let corner = 0; corner < 4; corner++) {
        const u = corner === 1 || corner === 2 ? across : -across, v = corner < 2 ? -up : up;
        shape.setPoint(corner, x + u * cos - v * sin, y + u * sin + v * cos);
      }
      return readStyle(shape, at) && shape.finish();
    };
  },

  polygon(data, fields) {
    const [[positionX, positionY], { angle, scale }] = [offsetsOf(fields.position), fields];
    const points = /** @type {ListLayout} */ (fields.points);
    const [pointX, pointY] = offsetsOf(points.element);
    const readStyle = styleReader(data, fields);
    return (shape, at) => {
      const x = data.getFloat64(at + positionX, true), y = data.getFloat64(at + positionY, true);
      const turn = data.getFloat64(at + angle.at, true), factor = data.getFloat64(at + scale.at, true);
      const sin = Math.sin(turn) * factor, cos = Math.cos(turn) * factor;
      shape.begin(POLYGON, lengthOf(data, points, at + points.at), 0);
      for (let i = 0, point = at + points.at; i < shape.count; i++, point += points.stride) {
        const u = data.getFloat64(point + pointX, true), v = data.getFloat64(point + pointY, true);
        shape.setPoint(i, x + u * cos - v * sin, y + u * sin + v * cos);
      }
      return readStyle(shape, at) && shape.finish();
    };
  },
};

/**
 * @param {DataView} data
 * @param {Fields} fields A line's have no `filled`.
 * @returns {ShapeReader}
 */
function styleReader(data, fields) {
  const [color, opacity, thickness, filled] = ["color", "opacity", "thickness", "filled"].map((name) => fields[name]?.at ?? -1);
  return (shape, at) => {
    const share = data.getFloat64(at + opacity, true), stroke = data.getFloat64(at + thickness, true);
    const isFilled = filled >= 0 && data.getUint8(at + filled) !== 0;
    shape.color = data.getInt32(at + color, true) & 0xffffff;
    shape.alpha = alphaOf(share);
    shape.width = isFilled ? FILLED : Math.abs(stroke) * shape.viewport.scale || shape.fineWidth;
    return Number.isFinite(share + stroke);
  };
}
