// The socket to `runs play`. The page asks for each frame and each inspection once it has shown the
// last, so a slow page gets fewer of them and nothing queues up.

/** @import { Frame, Inspection, Phase, Request, Scene } from "./protocol.js" */

/**
 * @typedef {object} Listener
 * @property {() => void} opened
 * @property {(frame: Frame, scenes: Scene[] | null) => void} frame
 * @property {(inspection: Inspection) => void} inspection
 * @property {(phases: Phase[]) => void} phases
 * @property {(reason: string) => void} refused
 * @property {() => void} closed
 */

/** The server closes the socket at a larger one. */
const MAX_REQUEST_BYTES = 64 << 10;

/** @param {Listener} listener */
export function connect(listener) {
  const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
  socket.binaryType = "arraybuffer";
  socket.onopen = listener.opened;
  socket.onclose = listener.closed;
  socket.onmessage = ({ data }) => {
    if (data instanceof ArrayBuffer) return listener.frame(...readFrame(data));
    const reply = JSON.parse(data);
    if ("refused" in reply) listener.refused(reply.refused);
    else if ("phases" in reply) listener.phases(reply.phases);
    else listener.inspection(reply);
  };
  return (/** @type {Request} */ request) => {
    const text = JSON.stringify(request);
    if (new TextEncoder().encode(text).length > MAX_REQUEST_BYTES) listener.refused("it is longer than 64 KiB");
    else if (socket.readyState === WebSocket.OPEN) socket.send(text);
  };
}

/**
 * The length of the JSON, the JSON padded to whole words, then each scene's words.
 * @param {ArrayBuffer} buffer
 * @returns {[Frame, Scene[] | null]}
 */
function readFrame(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  /** @type {Frame} */
  const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  let offset = 4 + length;
  const scenes = frame.scenes?.map((head) => {
    const words = new Uint32Array(buffer, offset, head.word_count);
    offset += words.byteLength;
    return { ...head, words };
  });
  return [frame, scenes ?? null];
}
