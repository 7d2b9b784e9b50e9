// What all drawing on a 2D canvas needs.

/** @param {number} rgb */
export function cssColor(rgb) {
  return `#${(rgb & 0xffffff).toString(16).padStart(6, "0")}`;
}

/**
 * An opacity as one of 256 levels.
 * @param {number} opacity
 */
export function alphaOf(opacity) {
  return opacity >= 1 ? 255 : opacity > 0 ? Math.round(opacity * 255) : 0;
}

/**
 * Clears a canvas, and gives it one pixel for each of the screen's.
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLElement} sizedAs
 */
export function clearedContext(canvas, sizedAs = canvas) {
  const width = Math.max(1, Math.round(sizedAs.clientWidth * devicePixelRatio));
  const height = Math.max(1, Math.round(sizedAs.clientHeight * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  return context;
}
