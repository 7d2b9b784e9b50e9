// The game's screen: its camera fitted to the canvas, and a replay's ghost.

/** @import { Camera, Scene } from "./protocol.js" */
import { clearedContext, make } from "./dom.js";
import { cssColor, drawShapes } from "./shapes.js";

const GHOST_OPACITY = 0.35;

export class Stage {
  /** @type {Scene[]} */
  #scenes = [];
  #ghostLayer = make("canvas");

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => this.show(this.#scenes)).observe(canvas);
  }

  /** @param {Scene[]} scenes The game, then its ghost if there is one. */
  show(scenes) {
    this.#scenes = scenes;
    const context = clearedContext(this.canvas);
    const [scene, ghost] = scenes;
    if (!scene) return;
    const { width, height } = this.canvas;
    const scale = this.#scale(scene.camera);
    const [across, down] = [scene.camera.width * scale, scene.camera.height * scale];
    context.rect((width - across) / 2, (height - down) / 2, across, down);
    context.fillStyle = cssColor(scene.camera.background);
    context.fill();
    context.clip();
    context.save();
    drawShapes(context, scene, scale);
    context.restore();
    if (ghost) {
      // It fades as a whole and lies on top, so a game's own backdrop cannot hide it.
      const layer = clearedContext(this.#ghostLayer, this.canvas);
      drawShapes(layer, ghost, this.#scale(ghost.camera));
      context.globalAlpha = GHOST_OPACITY;
      context.drawImage(this.#ghostLayer, 0, 0);
    }
  }

  /**
   * Where an event is in the game's units, if anything is shown.
   * @param {PointerEvent} event
   */
  locate({ clientX, clientY }) {
    if (this.#scenes.length === 0) return null;
    const { camera } = this.#scenes[0];
    const box = this.canvas.getBoundingClientRect();
    const scale = (this.#scale(camera) * box.width) / this.canvas.width;
    return {
      x: camera.x + (clientX - box.left - box.width / 2) / scale,
      y: camera.y - (clientY - box.top - box.height / 2) / scale,
    };
  }

  /** @param {Camera} camera */
  #scale(camera) {
    return Math.min(this.canvas.width / camera.width, this.canvas.height / camera.height);
  }
}
