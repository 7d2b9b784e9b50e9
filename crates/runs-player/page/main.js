// Wires the page's parts to the connection.

/** @import { Fault, Frame, Notes, Scene, Send } from "./protocol.js" */
import { connect } from "./connection.js";
import { Controls } from "./controls.js";
import { find, setText } from "./dom.js";
import { Inspector } from "./inspector.js";
import { showFault, showProblems, showRefusal, showWarning } from "./notices.js";
import { showPhases } from "./phases.js";
import { showLosses, showNewDefaults, showReload } from "./reloads.js";
import { showReplayBar } from "./replay-bar.js";
import { Sound } from "./sound.js";
import { Stage } from "./stage.js";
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
const stage = new Stage(/** @type {HTMLCanvasElement} */ (find("stage")));
const sound = new Sound();
const controls = new Controls(send, stage);
const transport = new Transport(send);
const timeline = new Timeline(send);
const inspector = new Inspector(ask, send);

/** @type {Notes} The first frame has them. */
let notes;
/** @type {Fault | null} It comes with the scenes. */
let viewFault = null;
/** A page that becomes visible again does not play what it missed. */
let wasHidden = false;

document.addEventListener("visibilitychange", () => (wasHidden = true));
find("mute").onclick = () => {
  sound.muted = !sound.muted;
  find("mute").ariaPressed = String(sound.muted);
};

function requestFrame() {
  controls.pollGamepads();
  timeline.sendSeek();
  ask("frame");
}

/**
 * @param {Frame} frame
 * @param {Scene[] | null} scenes
 */
function showFrame({ status, notes: newNotes, tones, view_fault }, scenes) {
  requestAnimationFrame(requestFrame);
  const isRunning = status.mode !== "broken";
  if (newNotes) showNotes((notes = newNotes), isRunning);
  if (!wasHidden) sound.play(tones, notes.tick_rate * status.speed);
  wasHidden = document.hidden;
  if (scenes) {
    stage.show(scenes);
    viewFault = view_fault;
    find("blank").hidden = scenes.length > 0 || !isRunning || (notes.fault ?? view_fault) !== null;
  }
  showFault(status, notes, viewFault);
  transport.show(status, notes);
  timeline.show(status, notes);
}

/**
 * @param {Notes} notes
 * @param {boolean} isRunning
 */
function showNotes(notes, isRunning) {
  document.title = `${notes.title} · runs play`;
  setText(find("title"), notes.title);
  setText(find("seed"), notes.seed === null ? "" : `seed ${notes.seed}`);
  controls.bind(notes.controls);
  timeline.setMarks(notes);
  showProblems(notes, isRunning);
  showReload(notes, send);
  showNewDefaults(notes.new_defaults, send);
  showLosses(notes.losses, send);
  showWarning(notes.warning);
  showReplayBar(notes.replay, send);
}
