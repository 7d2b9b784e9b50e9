// Sends the game's controls to it, lists them, and handles the page's own keys.

/** @import { InputListener } from "./frontend/types.js" */
/** @import { Notes, Send } from "./protocol.js" */
import { find, make } from "./dom.js";

/** The button that each key presses, unless the game uses that key. */
const SHORTCUTS = new Map([["KeyP", "pause"], ["Comma", "back"], ["Period", "step"]]);
const ARROWS = new Map([["ArrowLeft", "←"], ["ArrowRight", "→"], ["ArrowUp", "↑"], ["ArrowDown", "↓"]]);

/**
 * @param {Send} send
 * @returns {InputListener}
 */
export function listenForControls(send) {
  // No game has the function keys, and an editor that frames this page has uses for them.
  addEventListener("keydown", (event) => {
    if (parent === window || !/^F\d+$/.test(event.code)) return;
    event.preventDefault();
    const held = [(event.ctrlKey || event.metaKey) && "Ctrl", event.shiftKey && "Shift"];
    parent.postMessage({ key: [...held, event.code].filter(Boolean).join("+") }, "*");
  });
  // After a click, Space is for the game and not for the button that was clicked.
  addEventListener("click", ({ detail }) => {
    const isTyping = document.activeElement?.matches("select, input:not([type=range])");
    if (detail > 0 && !isTyping) find("stage").focus({ preventScroll: true });
  });
  return {
    button: (name, down) => send({ button: { name, down } }),
    analog: (name, value) => send({ analog: { name, value } }),
    pointer: (pointer) => send({ pointer }),
    unboundKey(code) {
      const shortcut = SHORTCUTS.get(code);
      if (shortcut) find(shortcut).click();
    },
  };
}

/** @param {Notes["controls"]} controls */
export function showControls(controls) {
  find("keys-panel").hidden = controls.length === 0;
  const key = (/** @type {string} */ name) => make("kbd", { title: name }, keycap(name));
  const rows = controls.map(({ path, names }) => [
    make("dt", {}, path),
    make("dd", {}, ...(names.length > 0 ? names : ["Pointer"]).map(key)),
  ]);
  find("keys").replaceChildren(...rows.flat());
}

/** @param {string} name */
function keycap(name) {
  return ARROWS.get(name) ?? name.replace(/^(Key|Digit)/, "").replace(/^Gamepad(\d)/, "Pad $1 ");
}
