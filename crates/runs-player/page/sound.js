// Synthesizes tones with the Web Audio API.

/** @import { Tone } from "./protocol.js" */

const MAX_GAIN = 0.3;
const ATTACK_SECONDS = 0.004;

export class Sound {
  muted = false;
  /** @type {{ context: AudioContext, output: AudioNode, noise: AudioBuffer } | null} */
  #audio = null;

  constructor() {
    // A browser lets a page make sound only once someone has touched it.
    for (const type of ["keydown", "pointerup"]) addEventListener(type, () => this.#unlock(), true);
  }

  /**
   * The tones of several ticks keep their distances in time.
   * @param {Tone[]} tones
   * @param {number} ticksPerSecond
   */
  play(tones, ticksPerSecond) {
    if (this.muted || !this.#audio) return;
    const { context, output, noise } = this.#audio;
    for (const tone of tones) {
      const start = context.currentTime + Math.min(Math.max(0, tone.tick - tones[0].tick) / ticksPerSecond, 1);
      const end = start + ATTACK_SECONDS + tone.duration;
      const [source, pitched] =
        tone.wave === "noise"
          ? [new AudioBufferSourceNode(context, { buffer: noise, loop: true }), new BiquadFilterNode(context)]
          : twice(new OscillatorNode(context, { type: tone.wave }));
      const audible = (/** @type {number} */ hertz) =>
        Math.min(Math.max(hertz, 1), context.sampleRate / 2);
      pitched.frequency
        .setValueAtTime(audible(tone.frequency), start)
        .exponentialRampToValueAtTime(audible(tone.frequency * tone.slide), end);
      const envelope = new GainNode(context, { gain: 0 });
      envelope.gain
        .setValueAtTime(0, start)
        .linearRampToValueAtTime(tone.volume * MAX_GAIN, start + ATTACK_SECONDS)
        .linearRampToValueAtTime(0, end);
      if (source !== pitched) source.connect(pitched);
      pitched.connect(envelope).connect(new StereoPannerNode(context, { pan: tone.pan })).connect(output);
      source.start(start);
      source.stop(end);
    }
  }

  #unlock() {
    if (!this.#audio) {
      const context = new AudioContext();
      const output = new DynamicsCompressorNode(context);
      output.connect(context.destination);
      const noise = context.createBuffer(1, context.sampleRate, context.sampleRate);
      noise.copyToChannel(noise.getChannelData(0).map(() => Math.random() * 2 - 1), 0);
      this.#audio = { context, output, noise };
    }
    this.#audio.context.resume();
  }
}

/**
 * An oscillator is both a tone's source and what has its pitch.
 * @param {OscillatorNode} oscillator
 * @returns {[OscillatorNode, OscillatorNode]}
 */
function twice(oscillator) {
  return [oscillator, oscillator];
}
