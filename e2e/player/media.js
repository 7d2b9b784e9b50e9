// Images and samples for the tests, and spies on what a page does with them.

import { crc32, deflateSync } from "node:zlib";

/** `colorAt(x, y)` gives `0xRRGGBBAA`. */
export function png(width, height, colorAt) {
  const word = (number) => Buffer.from([24, 16, 8, 0].map((shift) => (number >>> shift) & 255));
  const chunk = (type, ...parts) => {
    const body = Buffer.concat([Buffer.from(type), ...parts]);
    return Buffer.concat([word(body.length - 4), body, word(crc32(body))]);
  };
  const row = (y) => Buffer.concat([Buffer.of(0), ...Array.from({ length: width }, (_, x) => word(colorAt(x, y)))]);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", word(width), word(height), Buffer.of(8, 6, 0, 0, 0)),
    chunk("IDAT", deflateSync(Buffer.concat(Array.from({ length: height }, (_, y) => row(y))))),
    chunk("IEND"),
  ]);
}

/** A hum in 8-bit mono. The tests tell samples apart by their lengths. */
export function wav(seconds) {
  const rate = 8000;
  const samples = Buffer.from(Array.from({ length: seconds * rate }, (_, i) => 128 + 40 * Math.sin(i / 5)));
  const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer);
  const format = words(16, 1 | (1 << 16), rate, rate, 1 | (8 << 16));
  const parts = ["RIFF", words(36 + samples.length), "WAVEfmt ", format, "data", words(samples.length), samples];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

/** Runs in the page. `voices` gets each sample that starts, and `audible()` gives those not stopped since. */
export function spyOnVoices() {
  const { prototype } = AudioBufferSourceNode;
  const [{ start, stop }, voices] = [prototype, new Map()];
  const rounded = (number) => Math.round(number * 1000) / 1000;
  prototype.start = function (when, offset) {
    const { buffer, loop, playbackRate } = this;
    const voice = { seconds: rounded(buffer.duration), loop, rate: playbackRate.value, offset: rounded(offset) };
    window.voices.push(voice);
    voices.set(this, voice);
    start.call(this, when, offset);
  };
  prototype.stop = function (when) {
    voices.delete(this);
    stop.call(this, when);
  };
  Object.assign(window, { voices: [], audible: () => [...voices.values()] });
}
