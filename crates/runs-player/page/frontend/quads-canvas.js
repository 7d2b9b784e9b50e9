// Draws quads one by one on a 2D canvas, which needs no GPU.

/** @import { Sheet } from "./types.js" */
import { NO_TINT, QUAD_ACROSS, QUAD_ALPHA, QUAD_ANGLE, QUAD_DOWN, QUAD_FLOATS, QUAD_MODE, QUAD_TINT, QUAD_X, QUAD_Y, SOURCE_HEIGHT, SOURCE_WIDTH, SOURCE_X, SOURCE_Y } from "./quad-format.js";

const MAX_CROPPED_CELLS = 1024;

/** @type {WeakMap<Sheet, Uint8ClampedArray>} The pixels of each sheet that has been tinted. */
const sheetPixels = new WeakMap();
/** @type {WeakMap<Sheet, Map<string, HTMLCanvasElement>>} */
const croppedCells = new WeakMap();
const tintedCell = softwareContext(1, 1);

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Float32Array} floats
 * @param {Sheet[]} sheets One for each quad.
 */
export function drawQuadsOnCanvas(context, floats, sheets) {
  let [alpha, mode] = [-1, -1];
  sheets.forEach((sheet, index) => {
    const at = index * QUAD_FLOATS;
    if (floats[at + QUAD_ALPHA] !== alpha) context.globalAlpha = (alpha = floats[at + QUAD_ALPHA]) / 255;
    if (floats[at + QUAD_MODE] !== mode) context.imageSmoothingEnabled = (mode = floats[at + QUAD_MODE]) === 0;
    const across = floats[at + QUAD_ACROSS], down = floats[at + QUAD_DOWN];
    const sin = Math.sin(floats[at + QUAD_ANGLE]), cos = Math.cos(floats[at + QUAD_ANGLE]);
    context.setTransform(across * cos, across * sin, -down * sin, down * cos, floats[at + QUAD_X], floats[at + QUAD_Y]);
    const x = floats[at + SOURCE_X], y = floats[at + SOURCE_Y], tint = floats[at + QUAD_TINT];
    const width = floats[at + SOURCE_WIDTH], height = floats[at + SOURCE_HEIGHT];
    if (tint !== NO_TINT) context.drawImage(tinted(sheet, x, y, width, height, tint), -0.5, -0.5, 1, 1);
    else if (mode === 0) context.drawImage(cropped(sheet, x, y, width, height), -0.5, -0.5, 1, 1);
    else context.drawImage(sheet.bitmap, x, y, width, height, -0.5, -0.5, 1, 1);
  });
}

/**
 * A cell by itself, since smoothing would blend its neighbours into its edges.
 * @param {Sheet} sheet
 * @param {number} left
 * @param {number} top
 * @param {number} width
 * @param {number} height
 */
function cropped(sheet, left, top, width, height) {
  if (width === sheet.width && height === sheet.height) return sheet.bitmap;
  const [cells, key] = [croppedCells.get(sheet) ?? new Map(), `${left} ${top} ${width} ${height}`];
  if (!cells.has(key)) {
    if (cells.size === MAX_CROPPED_CELLS) cells.clear();
    const context = softwareContext(width, height);
    context.drawImage(sheet.bitmap, -left, -top);
    croppedCells.set(sheet, cells.set(key, context.canvas));
  }
  return cells.get(key);
}

/**
 * A canvas's own `multiply` would brighten the pixels that are partly transparent.
 * @param {Sheet} sheet
 * @param {number} left
 * @param {number} top
 * @param {number} width
 * @param {number} height
 * @param {number} tint
 */
function tinted(sheet, left, top, width, height, tint) {
  const [source, cell, { canvas }] = [pixelsOf(sheet), new ImageData(width, height), tintedCell];
  const [{ data }, red, green, blue] = [cell, (tint >> 16) / 255, ((tint >> 8) & 0xff) / 255, (tint & 0xff) / 255];
  for (let row = 0, to = 0; row < height; row++) {
    for (let from = 4 * ((top + row) * sheet.width + left), end = from + 4 * width; from < end; ) {
      data[to++] = source[from++] * red;
      data[to++] = source[from++] * green;
      data[to++] = source[from++] * blue;
      data[to++] = source[from++];
    }
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  tintedCell.putImageData(cell, 0, 0);
  return canvas;
}

/** @param {Sheet} sheet */
function pixelsOf(sheet) {
  let pixels = sheetPixels.get(sheet);
  if (!pixels) {
    const context = softwareContext(sheet.width, sheet.height);
    context.drawImage(sheet.bitmap, 0, 0);
    sheetPixels.set(sheet, (pixels = context.getImageData(0, 0, sheet.width, sheet.height).data));
  }
  return pixels;
}

/**
 * @param {number} width
 * @param {number} height
 */
function softwareContext(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
}
