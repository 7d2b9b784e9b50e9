// Draws shapes in order. A run of small ones goes to the rasterizer, if a cost estimate favours that.

/** @import { ShapeReader } from "./shape.js" */
/** @import { Layout, Scene, ShapeKind, Viewport } from "./types.js" */
import { cssColor } from "./canvas.js";
import { fieldsOf, forEachRecord } from "./memory.js";
import { Rasterizer, isSmall } from "./rasterizer.js";
import { CIRCLE, FILLED, POLYGON, SHAPE_READERS, Shape } from "./shape.js";

/** What the canvas takes for one shape, and for drawing the rasterizer's layer, in rasterized pixels. */
const [SHAPE_COST, LAYER_COST] = [400, 400_000];

const rasterizer = new Rasterizer();

export class ShapeBatch {
  /** @type {{ read: ShapeReader, address: number }[]} Small shapes, until it is known what draws them. */
  #pending = [];
  #isRasterizing = false;
  /** What the rasterizer saves on this run. It stops at `LAYER_COST`, so that larger shapes can end the run. */
  #saving = 0;
  /** The canvas's style, since setting one costs more than drawing a small shape does. */
  #style = { color: -1, alpha: -1, width: -1 };
  #context;
  #shape;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Viewport} viewport
   */
  constructor(context, viewport) {
    this.#context = context;
    this.#shape = new Shape(viewport);
    context.lineCap = context.lineJoin = "round";
  }

  /**
   * @param {Scene} scene
   * @param {ShapeKind} kind
   * @param {Layout} layout
   */
  addAll({ data, base }, kind, layout) {
    const [shape, read] = [this.#shape, SHAPE_READERS[kind](data, fieldsOf(layout))];
    forEachRecord(data, layout, base, (address) => {
      if (!read(shape, address)) return;
      this.#saving += SHAPE_COST - shape.box.across * shape.box.down;
      if (!isSmall(shape) || this.#saving < 0) {
        if (this.#endRun()) read(shape, address);
        this.#drawOnCanvas();
      } else if (this.#isRasterizing) {
        this.#saving = Math.min(this.#saving, LAYER_COST);
        rasterizer.add(shape);
      } else {
        this.#pending.push({ read, address });
        if (this.#saving > LAYER_COST) this.#startRasterizing();
      }
    });
  }

  /** Draws all that has been added, so that something else can be drawn over it. */
  flush() {
    this.#endRun();
    this.#style = { color: -1, alpha: -1, width: -1 };
  }

  #startRasterizing() {
    this.#isRasterizing = true;
    rasterizer.fit(this.#context.canvas);
    for (const { read, address } of this.#pending.splice(0)) {
      read(this.#shape, address);
      rasterizer.add(this.#shape);
    }
  }

  /** Says whether that has overwritten the current shape. */
  #endRun() {
    if (this.#isRasterizing) rasterizer.flushTo(this.#context);
    this.#isRasterizing = false;
    this.#saving = 0;
    if (this.#pending.length === 0) return false;
    for (const { read, address } of this.#pending.splice(0)) {
      read(this.#shape, address);
      this.#drawOnCanvas();
    }
    return true;
  }

  #drawOnCanvas() {
    const context = this.#context, style = this.#style;
    const { kind, count, color, alpha, width, size, points } = this.#shape;
    if (color !== style.color) context.fillStyle = context.strokeStyle = cssColor((style.color = color));
    if (alpha !== style.alpha) context.globalAlpha = (style.alpha = alpha) / 255;
    context.beginPath();
    if (kind === CIRCLE) context.arc(points[0], points[1], size, 0, 2 * Math.PI);
    else for (let i = 0; i < 2 * count; i += 2) context.lineTo(points[i], points[i + 1]);
    if (kind === POLYGON) context.closePath();
    if (width === FILLED) return context.fill();
    if (width !== style.width) context.lineWidth = style.width = width;
    context.stroke();
  }
}
