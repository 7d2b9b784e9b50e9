// One sample that is playing.

/** Changes of volume are spread over about this long, since a sudden one clicks. */
const FADE_SECONDS = 0.005;

export class Voice {
  #source;
  #gain;
  #volume;

  /**
   * @param {AudioNode} output
   * @param {AudioBuffer} buffer
   * @param {object} options
   * @param {number} options.volume
   * @param {number} options.rate
   * @param {number} options.offset Seconds into the sample.
   * @param {number} [options.start] On the context's clock.
   * @param {number} [options.pan]
   * @param {boolean} [options.loop]
   * @param {() => void} [options.onEnded]
   */
  constructor(output, buffer, { volume, rate, offset, start = 0, pan = 0, loop = false, onEnded }) {
    const { context } = output;
    this.buffer = buffer;
    this.#source = new AudioBufferSourceNode(context, { buffer, loop, playbackRate: rate });
    this.#source.onended = onEnded ?? null;
    this.#volume = offset > 0 ? 0 : gainOf(volume);
    this.#gain = new GainNode(context, { gain: this.#volume });
    this.setVolume(volume);
    const panner = new StereoPannerNode(context, { pan: Math.max(-1, Math.min(pan, 1)) });
    this.#source.connect(this.#gain).connect(panner).connect(output);
    this.#source.start(start, offset);
  }

  /** @param {number} volume */
  setVolume(volume) {
    if (gainOf(volume) === this.#volume) return;
    this.#volume = gainOf(volume);
    this.#gain.gain.setTargetAtTime(this.#volume, this.#gain.context.currentTime, FADE_SECONDS);
  }

  stop() {
    this.setVolume(0);
    this.#source.stop(this.#source.context.currentTime + 6 * FADE_SECONDS);
  }
}

/** @param {number} volume */
function gainOf(volume) {
  return Math.max(0, Math.min(volume, 1));
}
