// The socket to `runs play`. The page asks for each frame and each inspection once it has shown the
// last, so a slow page gets fewer of them and nothing queues up.

/** @import { Scene } from "./frontend/types.js" */
/** @import { AssetFile, Frame, Inspection, Phase, Request } from "./protocol.js" */
import { readFrame } from "./frames.js";

/**
 * @typedef {object} Listener
 * @property {() => void} opened
 * @property {(frame: Frame, scenes: Scene[] | null, assets: AssetFile[]) => void} frame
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
