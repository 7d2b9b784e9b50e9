// The game's screen: its camera fitted to the canvas, its outputs in order, and a replay's ghost.

/** @import { Camera, Scene, Sheet, Viewport } from "./types.js" */
import { clearedContext, cssColor } from "./canvas.js";
import { areFinite, readAll } from "./memory.js";
import { Quads } from "./quads.js";
import { ShapeBatch } from "./shapes.js";
import { addSprites, addTilemaps } from "./sprites.js";
import { drawTexts } from "./text.js";

const GHOST_OPACITY = 0.35;
/** @type {Camera} */
const DEFAULT_CAMERA = { center: { x: 0, y: 0 }, width: 800, height: 600, background: 0 };

export class Stage {
  /** @type {Scene[]} */
  #scenes = [];
  /** @type {Camera | null} */
  #camera = null;
  #ghostLayer = document.createElement("canvas");
  #quads = new Quads();
  #redrawRequest = 0;
  #sheets;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Map<string, Sheet>} sheets By handle.
   */
  constructor(canvas, sheets) {
    this.canvas = canvas;
    this.#sheets = sheets;
    new ResizeObserver(() => this.show(this.#scenes)).observe(canvas);
  }

  /** @param {Scene[]} scenes The game, then its ghost if there is one. */
  show(scenes) {
    cancelAnimationFrame(this.#redrawRequest);
    const context = clearedContext(this.canvas);
    const [scene, ghost] = (this.#scenes = scenes);
    const camera = (this.#camera = scene ? cameraOf(scene) : null);
    if (!camera) return;
    const viewport = this.#viewport(camera);
    const [across, down] = [camera.width * viewport.scale, camera.height * viewport.scale];
    context.rect((viewport.width - across) / 2, (viewport.height - down) / 2, across, down);
    context.fillStyle = cssColor(camera.background);
    context.fill();
    context.clip();
    this.#draw(context, scene, viewport);
    if (ghost) {
      // It fades as a whole and lies on top, so a game's own backdrop cannot hide it.
      this.#draw(clearedContext(this.#ghostLayer, this.canvas), ghost, this.#viewport(cameraOf(ghost)));
      context.globalAlpha = GHOST_OPACITY;
      context.drawImage(this.#ghostLayer, 0, 0);
    }
  }

  /** For a changed image, since a paused game shows nothing new. */
  redrawSoon() {
    cancelAnimationFrame(this.#redrawRequest);
    this.#redrawRequest = requestAnimationFrame(() => this.show(this.#scenes));
  }

  /**
   * Where an event is in the game's units, if anything is shown.
   * @param {PointerEvent} event
   */
  locate({ clientX, clientY }) {
    if (!this.#camera) return null;
    const box = this.canvas.getBoundingClientRect();
    const scale = (this.#viewport(this.#camera).scale * box.width) / this.canvas.width;
    return {
      x: this.#camera.center.x + (clientX - box.left - box.width / 2) / scale,
      y: this.#camera.center.y - (clientY - box.top - box.height / 2) / scale,
    };
  }

  /**
   * Shapes that follow one another are one batch, and so are sprites and tiles.
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   * @param {Viewport} viewport
   */
  #draw(context, scene, viewport) {
    const [shapes, quads] = [new ShapeBatch(context, viewport), this.#quads];
    for (const { kind, layout } of scene.outputs) {
      if (kind === "camera" || kind === "music") continue;
      if (kind === "sprite" || kind === "tilemap") {
        shapes.flush();
        (kind === "sprite" ? addSprites : addTilemaps)(quads, scene, layout, viewport, this.#sheets);
        continue;
      }
      quads.flushTo(context);
      if (kind === "text") {
        shapes.flush();
        drawTexts(context, scene, layout, viewport);
      } else {
        shapes.addAll(scene, kind, layout);
      }
    }
    shapes.flush();
    quads.flushTo(context);
  }

  /**
   * @param {Camera} camera
   * @returns {Viewport}
   */
  #viewport(camera) {
    const { width, height } = this.canvas;
    return { center: camera.center, scale: Math.min(width / camera.width, height / camera.height), width, height };
  }
}

/**
 * @param {Scene} scene
 * @returns {Camera}
 */
function cameraOf(scene) {
  const isValid = (/** @type {Camera} */ { center, width, height }) =>
    areFinite(center.x, center.y, width, height) && width > 0 && height > 0;
  return readAll(scene, "camera").findLast(isValid) ?? DEFAULT_CAMERA;
}
