// Wires the page's parts to the connection.

/** @import { Scene } from "./frontend/types.js" */
/** @import { AssetFile, Fault, Frame, Notes, Send } from "./protocol.js" */
import { connect } from "./connection.js";
import { listenForControls, showControls } from "./controls.js";
import { find, setText } from "./dom.js";
import { Frontend } from "./frontend/frontend.js";
import { Inspector } from "./inspector.js";
import { showFault, showProblems, showRefusal, showWarning } from "./notices.js";
import { showPhases } from "./phases.js";
import { showLosses, showNewDefaults, showReload } from "./reloads.js";
import { showReplayBar } from "./replay-bar.js";
import { Timeline } from "./timeline.js";
import { Transport, showMode } from "./transport.js";

const ask = connect({
  opened() {
    requestFrame();
    inspector.ask();
    ask("time_phases");
  },
  frame: showFrame,
  inspection: (inspection) => inspector.show(inspection),
  phases: (phases) => showPhases(phases, ask),
  refused: showRefusal,
  closed() {
    showMode("disconnected");
    document.body.classList.add("offline");
    find("ended").hidden = false;
  },
});
/** @type {Send} */
const send = (command) => ask({ command });
const frontend = new Frontend(/** @type {HTMLCanvasElement} */ (find("stage")), listenForControls(send));
const transport = new Transport(send);
const timeline = new Timeline(send);
const inspector = new Inspector(ask, send);

/** @type {Notes} The first frame has them. */
let notes;
/** @type {Fault | null} It comes with the scenes. */
let viewFault = null;
/** A page that becomes visible again does not play what it missed. */
let wasHidden = false;
/** @type {Set<string>} The handles whose newest files the browser has refused. */
const undecodable = new Set();

document.addEventListener("visibilitychange", () => (wasHidden = true));
find("mute").onclick = () => {
  frontend.muted = !frontend.muted;
  find("mute").ariaPressed = String(frontend.muted);
};

function requestFrame() {
  frontend.pollGamepads();
  timeline.sendSeek();
  ask("frame");
}

/**
 * @param {Frame} frame
 * @param {Scene[] | null} scenes
 * @param {AssetFile[]} assets
 */
function showFrame({ status, notes: newNotes, tones, sounds, view_fault }, scenes, assets) {
  requestAnimationFrame(requestFrame);
  const isRunning = status.mode !== "broken";
  if (newNotes) showNotes((notes = newNotes), isRunning);
  assets.forEach(loadAsset);
  if (scenes) {
    frontend.show(scenes);
    viewFault = view_fault;
    find("blank").hidden = scenes.length > 0 || !isRunning || (notes.fault ?? view_fault) !== null;
  }
  const clock = { tick: status.tick, isPlaying: status.mode === "playing", tickRate: notes.tick_rate, speed: status.speed };
  frontend.play(clock, wasHidden ? [] : tones, wasHidden ? [] : sounds);
  wasHidden = document.hidden;
  showFault(status, notes, viewFault);
  transport.show(status, notes);
  timeline.show(status, notes);
}

/** @param {AssetFile} asset */
async function loadAsset({ handle, media_type, bytes }) {
  try {
    await frontend.setAsset(handle, media_type, bytes);
    undecodable.delete(handle);
  } catch {
    undecodable.add(handle);
  }
  showWarnings();
}

function showWarnings() {
  const failures = [...undecodable].map((handle) => `This browser cannot decode \`${handle}\`.`);
  showWarning([notes.warning, ...failures].filter(Boolean).join(" ") || null);
}

/**
 * @param {Notes} notes
 * @param {boolean} isRunning
 */
function showNotes(notes, isRunning) {
  document.title = `${notes.title} · runs play`;
  setText(find("title"), notes.title);
  setText(find("seed"), notes.seed === null ? "" : `seed ${notes.seed}`);
  frontend.bind(notes.controls.flatMap(({ names }) => names));
  showControls(notes.controls);
  timeline.setMarks(notes);
  showProblems(notes, isRunning);
  showReload(notes, send);
  showNewDefaults(notes.new_defaults, send);
  showLosses(notes.losses, send);
  showWarnings();
  showReplayBar(notes.replay, send);
}
