// Plays sounds once each. A pause cuts them off, and playing on takes up those that are not over by then.

/** @import { Clock, Sound } from "./types.js" */
import { areFinite } from "./memory.js";
import { Voice } from "./voice.js";

/** One more ends the oldest. */
const MAX_VOICES = 64;
const MAX_REMEMBERED_SOUNDS = 256;
const [MIN_PITCH, MAX_PITCH] = [1 / 16, 16];

export class SoundPlayer {
  /** @type {Set<Voice>} Oldest first. */
  #voices = new Set();
  /** @type {Sound[]} */
  #recent = [];
  #samples;

  /** @param {Map<string, AudioBuffer>} samples */
  constructor(samples) {
    this.#samples = samples;
  }

  /**
   * @param {Sound} sound
   * @param {AudioNode | null} output Null if it is only to be remembered.
   * @param {number} delay In seconds.
   */
  add(sound, output, delay) {
    if (!areFinite(sound.volume, sound.pitch, sound.pan) || sound.volume <= 0 || sound.pitch <= 0) return;
    if (this.#recent.push(sound) > MAX_REMEMBERED_SOUNDS) this.#recent.shift();
    if (output) this.#start(sound, output, delay, 0);
  }

  /**
   * Forgets the sounds of ticks that will run again.
   * @param {number} tick
   */
  forgetFrom(tick) {
    this.#recent = this.#recent.filter((sound) => sound.tick < tick);
  }

  /**
   * @param {Clock} clock
   * @param {AudioNode} output
   */
  resume({ tick, tickRate, speed }, output) {
    for (const sound of this.#recent) this.#start(sound, output, 0, (tick - sound.tick) / (tickRate * speed));
  }

  stop() {
    this.#voices.forEach((voice) => voice.stop());
    this.#voices.clear();
  }

  /**
   * @param {Sound} sound
   * @param {AudioNode} output
   * @param {number} delay
   * @param {number} elapsed The seconds of it that are past.
   */
  #start({ sample, volume, pitch, pan }, output, delay, elapsed) {
    const [buffer, rate] = [this.#samples.get(sample), Math.max(MIN_PITCH, Math.min(pitch, MAX_PITCH))];
    if (!buffer || elapsed * rate >= buffer.duration) return;
    if (this.#voices.size === MAX_VOICES) {
      const [oldest] = this.#voices;
      oldest.stop();
      this.#voices.delete(oldest);
    }
    const start = output.context.currentTime + delay;
    const onEnded = () => void this.#voices.delete(voice);
    const voice = new Voice(output, buffer, { volume, rate, pan, start, offset: elapsed * rate, onEnded });
    this.#voices.add(voice);
  }
}
