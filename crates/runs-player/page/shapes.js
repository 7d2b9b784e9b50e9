// Drawing a scene's shapes. `src/scene.rs` says what the words mean.

/** @import { Scene } from "./protocol.js" */

const [LINE, CIRCLE, POLYGON, TEXT] = [0, 1, 2, 3];
const FILLED = -1;
/** @type {CanvasTextAlign[]} */
const ALIGNMENTS = ["center", "left", "right"];

/** @param {number} rgb */
export function cssColor(rgb) {
  return `#${(rgb & 0xffffff).toString(16).padStart(6, "0")}`;
}

/**
 * @param {CanvasRenderingContext2D} context Its origin is the middle of the screen.
 * @param {Scene} scene
 * @param {number} scale Pixels in one of the game's units.
 */
export function drawShapes(context, { words, texts }, scale) {
  const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  let at = 0;
  const size = () => floats[at++] * scale;
  const x = size;
  const y = () => -size();
  let [paint, lineWidth, textIndex] = [-1, -1, 0];
  context.lineCap = context.lineJoin = "round";
  context.textBaseline = "middle";

  while (at < words.length) {
    const [kind, count] = [words[at] & 0xff, words[at++] >>> 8];
    // Setting a style costs more than drawing a small shape does.
    if (paint !== words[at++]) {
      paint = words[at - 1];
      context.fillStyle = context.strokeStyle = cssColor(paint);
      context.globalAlpha = (paint >>> 24) / 255;
    }
    const thickness = floats[at++];
    context.beginPath();
    switch (kind) {
      case CIRCLE:
        context.arc(x(), y(), size(), 0, 2 * Math.PI);
        break;
      case LINE:
      case POLYGON:
        for (let i = 0; i < count; i++) context.lineTo(x(), y());
        if (kind === POLYGON) context.closePath();
        break;
      case TEXT:
        context.font = `500 ${size()}px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace`;
        context.textAlign = ALIGNMENTS[count];
        context.fillText(texts[textIndex++], x(), y());
        continue;
    }
    if (thickness === FILLED) {
      context.fill();
    } else {
      const wanted = thickness * scale || 1.25 * devicePixelRatio;
      if (lineWidth !== wanted) context.lineWidth = lineWidth = wanted;
      context.stroke();
    }
  }
}
