// Loops the samples that a view asks for, each at the place where the game's time has it.

/** @import { Clock, Music } from "./types.js" */
import { Voice } from "./voice.js";

export class MusicPlayer {
  /** @type {Map<string, Voice>} */
  #voices = new Map();
  /** @type {Map<string, number[]>} The ticks at which each sample has appeared, in order. */
  #starts = new Map();
  /** @type {{ tick: number, samples: Set<string> } | null} */
  #lastFrame = null;
  #samples;

  /** @param {Map<string, AudioBuffer>} samples */
  constructor(samples) {
    this.#samples = samples;
  }

  /**
   * @param {Clock} clock
   * @param {boolean} isContinuous Whether the game has simply played on since the last frame.
   * @param {Music[]} music
   * @param {AudioNode | null} output Null while nothing can be heard.
   */
  play({ tick, isPlaying, tickRate, speed }, isContinuous, music, output) {
    const wanted = new Map(music.filter(({ volume }) => Number.isFinite(volume)).map((it) => [it.sample, it.volume]));
    for (const [sample, voice] of this.#voices) {
      if (isContinuous && wanted.has(sample) && voice.buffer === this.#samples.get(sample)) continue;
      voice.stop();
      this.#voices.delete(sample);
    }
    for (const [sample, volume] of wanted) {
      const [start, buffer] = [this.#startOf(sample, tick, isContinuous), this.#samples.get(sample)];
      if (output && buffer && isPlaying && !this.#voices.has(sample)) {
        const offset = ((tick - start) / tickRate) % buffer.duration;
        this.#voices.set(sample, new Voice(output, buffer, { volume, rate: speed, offset, loop: true }));
      }
      this.#voices.get(sample)?.setVolume(volume);
    }
    this.#lastFrame = { tick, samples: new Set(wanted.keys()) };
  }

  stop() {
    this.#voices.forEach((voice) => voice.stop());
    this.#voices.clear();
  }

  /**
   * The tick at which a sample that is wanted now began. One that was not seen to begin counts from 0.
   * @param {string} sample
   * @param {number} tick
   * @param {boolean} isContinuous
   */
  #startOf(sample, tick, isContinuous) {
    const last = this.#lastFrame;
    let starts = this.#starts.get(sample) ?? [];
    if (last && last.tick <= tick) {
      const isBetweenFrames = (/** @type {number} */ start) => start > last.tick && start <= tick;
      // Those are of a future that playing on from the past has replaced.
      if (isContinuous) starts = starts.filter((start) => !isBetweenFrames(start));
      if (!last.samples.has(sample) && !starts.some(isBetweenFrames)) starts = [...starts, tick].sort((a, b) => a - b);
      this.#starts.set(sample, starts);
    }
    return starts.findLast((start) => start <= tick) ?? 0;
  }
}
