// The audio output, and what a pause or a jump in the game's time does to it.

/** @import { Clock, Music, Sound, Tone } from "./types.js" */
import { MusicPlayer } from "./music.js";
import { SoundPlayer } from "./sounds.js";
import { Synthesizer } from "./tones.js";

/** With no frame for this long, the page is hidden or the game is gone, and samples stop. */
const STALL_SECONDS = 1;

/**
 * It needs no `AudioContext`, so samples are ready before the page may make sound.
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function decodeSample(bytes) {
  // Decoding takes over the buffer, which may hold more than this file.
  return new OfflineAudioContext({ length: 1, sampleRate: 48_000 }).decodeAudioData(bytes.slice().buffer);
}

export class Mixer {
  /** @type {{ context: AudioContext, master: GainNode, limiter: AudioNode, synthesizer: Synthesizer } | null} */
  #audio = null;
  #isMuted = false;
  /** @type {Clock | null} That of the last frame. */
  #clock = null;
  #stallTimer = 0;
  #sounds;
  #music;

  /** @param {Map<string, AudioBuffer>} samples By handle. */
  constructor(samples) {
    this.#sounds = new SoundPlayer(samples);
    this.#music = new MusicPlayer(samples);
  }

  get muted() {
    return this.#isMuted;
  }

  set muted(muted) {
    this.#isMuted = muted;
    if (this.#audio) this.#audio.master.gain.value = muted ? 0 : 1;
  }

  /** To be called at each press of anything, since a browser lets a page make sound only after one. */
  unlock() {
    if (!this.#audio) {
      const context = new AudioContext();
      const master = new GainNode(context, { gain: this.#isMuted ? 0 : 1 });
      // Samples keep their own dynamics, until their sum would clip.
      const limiter = new DynamicsCompressorNode(context, { threshold: -3, knee: 0, ratio: 20 });
      limiter.connect(master).connect(context.destination);
      this.#audio = { context, master, limiter, synthesizer: new Synthesizer(master) };
    }
    if (this.#audio.context.state !== "running") this.#audio.context.resume();
  }

  /**
   * @param {Clock} clock
   * @param {Tone[]} tones
   * @param {Sound[]} sounds
   * @param {Music[]} music
   */
  play(clock, tones, sounds, music) {
    const [before, ticksPerSecond] = [this.#clock, clock.tickRate * clock.speed];
    const isContinuous = before !== null && playsOn(before, clock);
    this.#clock = clock;
    clearTimeout(this.#stallTimer);
    this.#stallTimer = setTimeout(() => this.#stall(), 1000 * STALL_SECONDS);

    // A context that is not allowed to start would save everything up, and play it all at once.
    const mayStart = this.#audio?.context.state === "running" || navigator.userActivation.hasBeenActive;
    const audio = mayStart ? this.#audio : null;
    const output = audio?.limiter ?? null;
    // What several ticks produced keeps its distances in time.
    const first = Math.min(tones[0]?.tick ?? Infinity, sounds[0]?.tick ?? Infinity);
    const delayOf = (/** @type {number} */ tick) => Math.min(Math.max(0, tick - first) / ticksPerSecond, 1);
    for (const tone of tones) audio?.synthesizer.play(tone, audio.context.currentTime + delayOf(tone.tick));

    const present = sounds.filter(({ tick }) => tick <= clock.tick);
    if (!isContinuous) {
      if (before?.isPlaying || clock.isPlaying || before?.tick !== clock.tick) this.#sounds.stop();
      if (clock.isPlaying || present.length > 0) this.#sounds.forgetFrom(present[0]?.tick ?? clock.tick + 1);
      if (clock.isPlaying && output) this.#sounds.resume(clock, output);
    }
    // A step is heard, but not the last ticks before a pause.
    const hasJustPaused = before?.isPlaying && !clock.isPlaying;
    for (const sound of present) this.#sounds.add(sound, hasJustPaused ? null : output, delayOf(sound.tick));
    this.#music.play(clock, isContinuous, music, output);
  }

  #stall() {
    this.#clock = null;
    this.#sounds.stop();
    this.#music.stop();
  }
}

/**
 * Whether the game has played from one frame to the next, with no jump and at one pace.
 * @param {Clock} before
 * @param {Clock} after
 */
function playsOn(before, after) {
  const ticks = after.tick - before.tick;
  const isSteady = before.speed === after.speed && before.tickRate === after.tickRate;
  const isNear = ticks >= 0 && ticks <= 1 + STALL_SECONDS * after.tickRate * after.speed;
  return before.isPlaying && after.isPlaying && isSteady && isNear;
}
