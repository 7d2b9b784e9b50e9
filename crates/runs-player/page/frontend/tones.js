// Synthesizes tones with the Web Audio API.

/** @import { Tone } from "./types.js" */
import { areFinite } from "./memory.js";

const MAX_TONE_GAIN = 0.3;
const MAX_TONE_SECONDS = 10;
const ATTACK_SECONDS = 0.004;

export class Synthesizer {
  #context;
  #output;
  #noise;

  /** @param {AudioNode} destination */
  constructor(destination) {
    const context = (this.#context = destination.context);
    this.#output = new DynamicsCompressorNode(context);
    this.#output.connect(destination);
    this.#noise = context.createBuffer(1, context.sampleRate, context.sampleRate);
    this.#noise.copyToChannel(this.#noise.getChannelData(0).map(() => Math.random() * 2 - 1), 0);
  }

  /**
   * @param {Tone} tone
   * @param {number} start On the context's clock.
   */
  play({ frequency, slide, duration, volume, pan, wave }, start) {
    if (!areFinite(frequency, slide, duration, volume, pan) || duration <= 0 || volume <= 0) return;
    const context = this.#context;
    const end = start + ATTACK_SECONDS + Math.min(duration, MAX_TONE_SECONDS);
    const [source, pitched] =
      wave === "noise"
        ? [new AudioBufferSourceNode(context, { buffer: this.#noise, loop: true }), new BiquadFilterNode(context)]
        : twice(new OscillatorNode(context, { type: wave }));
    const audible = (/** @type {number} */ hertz) => Math.min(Math.max(hertz, 1), context.sampleRate / 2);
    pitched.frequency
      .setValueAtTime(audible(frequency), start)
      .exponentialRampToValueAtTime(audible(frequency * slide), end);
    const envelope = new GainNode(context, { gain: 0 });
    envelope.gain
      .setValueAtTime(0, start)
      .linearRampToValueAtTime(Math.min(volume, 1) * MAX_TONE_GAIN, start + ATTACK_SECONDS)
      .linearRampToValueAtTime(0, end);
    if (source !== pitched) source.connect(pitched);
    const panner = new StereoPannerNode(context, { pan: Math.max(-1, Math.min(pan, 1)) });
    pitched.connect(envelope).connect(panner).connect(this.#output);
    source.start(start);
    source.stop(end);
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
