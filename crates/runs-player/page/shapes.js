// Draws a scene's shapes. A run of small ones goes to the rasterizer, if a cost estimate favours that.

/** @import { Scene } from "./protocol.js" */
import { CIRCLE, FILLED, POLYGON, Shape, TEXT } from "./shape.js";
import { Rasterizer, isSmall } from "./rasterizer.js";

/** What the canvas takes for one shape, and for drawing the rasterizer's layer, in rasterized pixels. */
const [SHAPE_COST, LAYER_COST] = [400, 400_000];
/** @type {CanvasTextAlign[]} */
const ALIGNMENTS = ["center", "left", "right"];

const rasterizer = new Rasterizer();

/** @param {number} rgb */
export function cssColor(rgb) {
  return `#${(rgb & 0xffffff).toString(16).padStart(6, "0")}`;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {number} scale Pixels in one of the game's units.
 */
export function drawShapes(context, { words, texts }, scale) {
  const shape = new Shape(words, scale, context.canvas);
  const drawOnCanvas = canvasDrawer(context, texts);
  for (let at = 0; at < words.length; ) {
    let [end, saving] = [at, 0];
    for (; end < words.length && isSmall(shape.read(end)); end = shape.next) {
      saving += SHAPE_COST - shape.box.across * shape.box.down;
    }
    if (saving > LAYER_COST) {
      rasterizer.fit(context.canvas);
      for (; at < end; at = shape.next) rasterizer.add(shape.read(at));
      rasterizer.flushTo(context);
    }
    for (; at <= end && at < words.length; at = shape.next) drawOnCanvas(shape.read(at));
  }
}

/**
 * Returns a function that has the canvas draw one shape.
 * @param {CanvasRenderingContext2D} context
 * @param {string[]} texts
 */
function canvasDrawer(context, texts) {
  let [lastPaint, lastWidth, textIndex] = [-1, -1, 0];
  context.lineCap = context.lineJoin = "round";
  context.textBaseline = "middle";

  return (/** @type {Shape} */ { kind, count, paint, width, size, points }) => {
    // Setting a style costs more than drawing a small shape does.
    if (paint !== lastPaint) {
      lastPaint = paint;
      context.fillStyle = context.strokeStyle = cssColor(paint);
      context.globalAlpha = (paint >>> 24) / 255;
    }
    if (kind === TEXT) {
      context.font = `500 ${size}px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace`;
      context.textAlign = ALIGNMENTS[count];
      return context.fillText(texts[textIndex++], points[0], points[1]);
    }
    context.beginPath();
    if (kind === CIRCLE) context.arc(points[0], points[1], size, 0, 2 * Math.PI);
    else for (let i = 0; i < 2 * count; i += 2) context.lineTo(points[i], points[i + 1]);
    if (kind === POLYGON) context.closePath();
    if (width === FILLED) return context.fill();
    if (width !== lastWidth) context.lineWidth = lastWidth = width;
    context.stroke();
  };
}
