// A game's drawing, sound and input. It knows nothing of where the game runs, and fetches nothing.
//
// A page from `file://` cannot import modules. So the files of this folder import only each other,
// by single lines, and their top-level names differ: joined in the order that they import each other
// and less those lines, they are one script.

/** @import { Clock, InputListener, Music, Scene, Sheet, Sound, Tone } from "./types.js" */
import { Input } from "./input.js";
import { readAll } from "./memory.js";
import { Mixer, decodeSample } from "./mixer.js";
import { Stage } from "./stage.js";

export class Frontend {
  /** @type {Map<string, Sheet>} */
  #sheets = new Map();
  /** @type {Map<string, AudioBuffer>} */
  #samples = new Map();
  /** @type {Map<string, Uint8Array>} The newest file of each handle, while it is being decoded. */
  #decoding = new Map();
  /** @type {Music[]} */
  #music = [];
  #mixer = new Mixer(this.#samples);
  #stage;
  #input;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {InputListener} listener
   */
  constructor(canvas, listener) {
    this.#stage = new Stage(canvas, this.#sheets);
    this.#input = new Input(this.#stage, listener, () => this.#mixer.unlock());
  }

  /**
   * Gives a handle its file. What the handle had stays in use until this is decoded, and also if
   * that fails.
   * @param {string} handle
   * @param {string} mediaType
   * @param {Uint8Array<ArrayBuffer>} bytes
   */
  async setAsset(handle, mediaType, bytes) {
    this.#decoding.set(handle, bytes);
    const decoded = mediaType.startsWith("image/")
      ? await createImageBitmap(new Blob([bytes], { type: mediaType }), { premultiplyAlpha: "premultiply" })
      : await decodeSample(bytes);
    if (this.#decoding.get(handle) !== bytes) return;
    this.#decoding.delete(handle);
    if (decoded instanceof AudioBuffer) {
      this.#samples.set(handle, decoded);
    } else {
      this.#sheets.set(handle, { bitmap: decoded, width: decoded.width, height: decoded.height });
      this.#stage.redrawSoon();
    }
  }

  /** @param {string[]} names The controls that the game uses. */
  bind(names) {
    this.#input.bind(names);
  }

  /** To be called once a frame, since gamepads send no events. */
  pollGamepads() {
    this.#input.pollGamepads();
  }

  /** @param {Scene[]} scenes The game, then its ghost if there is one. */
  show(scenes) {
    this.#stage.show(scenes);
    this.#music = scenes.length > 0 ? readAll(scenes[0], "music") : [];
  }

  /**
   * To be called once a frame, after `show`, with what the ticks since the last call produced.
   * @param {Clock} clock
   * @param {Tone[]} tones
   * @param {Sound[]} sounds
   */
  play(clock, tones, sounds) {
    this.#mixer.play(clock, tones, sounds, this.#music);
  }

  get muted() {
    return this.#mixer.muted;
  }

  set muted(muted) {
    this.#mixer.muted = muted;
  }
}
