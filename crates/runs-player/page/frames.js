// Reads a binary frame: the length of the JSON, the JSON, each scene's ranges, and then each asset's file.

/** @import { Scene } from "./frontend/types.js" */
/** @import { AssetFile, Frame } from "./protocol.js" */

/** @type {Uint8Array[]} A copy of the memory of the game's view, and one of the ghost's. */
const mirrors = [];

/**
 * The scenes are overwritten by the next frame that has any.
 * @param {ArrayBuffer} buffer
 * @returns {[Frame, Scene[] | null, AssetFile[]]}
 */
export function readFrame(buffer) {
  let offset = 4;
  const take = (/** @type {number} */ length) => new Uint8Array(buffer, (offset += length) - length, length);
  /** @type {Frame} */
  const frame = JSON.parse(new TextDecoder().decode(take(new DataView(buffer).getUint32(0, true))));
  const scenes = frame.scenes?.map(({ outputs, strings, ranges }, side) => {
    const extent = ranges.reduce((extent, { end }) => Math.max(extent, end), 0);
    // The system gives a large buffer its pages only as they are written.
    if (!mirrors[side] || mirrors[side].length < extent) mirrors[side] = new Uint8Array(extent + (extent >> 3));
    for (const { start, end, period, size } of ranges) {
      if (period === null) mirrors[side].set(take(size), start);
      else decompress(take(size), period, new Int32Array(mirrors[side].buffer, start, (end - start) / 4));
    }
    return { data: new DataView(mirrors[side].buffer), base: 0, outputs, strings };
  });
  return [frame, scenes ?? null, frame.assets.map((asset) => ({ ...asset, bytes: take(asset.size) }))];
}

/**
 * Undoes `compress` of `src/scene.rs`.
 * @param {Uint8Array} bytes
 * @param {number} period
 * @param {Int32Array} words
 */
function decompress(bytes, period, words) {
  // The copy is aligned.
  const source = new Int32Array(bytes.slice().buffer);
  for (let to = 0, from = 0, mask = 0; to < words.length; to++, mask >>= 1) {
    if ((to & 31) === 0) mask = source[from++];
    words[to] = mask & 1 ? source[from++] : words[to - period];
  }
}
