// Sends the state of the keyboard, the pointer and the gamepads to the game.

/** @import { Notes, Send } from "./protocol.js" */
/** @import { Stage } from "./stage.js" */
import { find, make } from "./dom.js";

// In the order of `PointerEvent.buttons`, and of the standard gamepad mapping.
const POINTER_BUTTONS = ["PointerLeft", "PointerRight", "PointerMiddle"];
const GAMEPAD_BUTTONS = `A B X Y LeftBumper RightBumper LeftTrigger RightTrigger Back Start
  LeftStick RightStick Up Down Left Right`.split(/\s+/);
const GAMEPAD_ANALOGS = ["LeftX", "LeftY", "RightX", "RightY"];
const DEAD_ZONE = 0.15;
/** The button that each key presses, unless the game uses that key. */
const SHORTCUTS = new Map([["KeyP", "pause"], ["Comma", "back"], ["Period", "step"]]);
const ARROWS = new Map([["ArrowLeft", "←"], ["ArrowRight", "→"], ["ArrowUp", "↑"], ["ArrowDown", "↓"]]);

export class Controls {
  /** @type {Set<string>} */
  #bound = new Set();
  /** @type {Map<string, number | boolean>} The last value sent for each control. */
  #lastSent = new Map();
  #send;

  /**
   * @param {Send} send
   * @param {Stage} stage
   */
  constructor(send, stage) {
    this.#send = send;
    const { canvas } = stage;
    addEventListener("keydown", (event) => this.#keyDown(event, canvas));
    addEventListener("keyup", (event) => this.#set(event.code, false));
    // The page is not told of a key that is let go elsewhere.
    addEventListener("blur", () => {
      this.#lastSent.clear();
      send("release");
    });
    canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = canvas.onpointerdown = (event) => {
      if (event.type === "pointerdown") canvas.setPointerCapture(event.pointerId);
      const place = stage.locate(event);
      if (place) send({ pointer: place });
      POINTER_BUTTONS.forEach((name, bit) => this.#set(name, (event.buttons & (1 << bit)) !== 0));
    };
    canvas.oncontextmenu = () => !this.#bound.has("PointerRight");
    // After a click, Space is for the game and not for the button that was clicked.
    addEventListener("click", ({ detail }) => {
      const isTyping = document.activeElement?.matches("select, input:not([type=range])");
      if (detail > 0 && !isTyping) canvas.focus({ preventScroll: true });
    });
  }

  /** @param {Notes["controls"]} controls */
  bind(controls) {
    this.#bound = new Set(controls.flatMap(({ names }) => names));
    find("keys-panel").hidden = controls.length === 0;
    const key = (/** @type {string} */ name) => make("kbd", { title: name }, keycap(name));
    const rows = controls.map(({ path, names }) => [
      make("dt", {}, path),
      make("dd", {}, ...(names.length > 0 ? names : ["Pointer"]).map(key)),
    ]);
    find("keys").replaceChildren(...rows.flat());
  }

  /** Gamepads send no events. */
  pollGamepads() {
    const pads = this.#gamepads();
    for (let number = 1; number <= 4; number++) {
      const pad = pads[number - 1];
      GAMEPAD_BUTTONS.forEach((part, i) =>
        this.#set(`Gamepad${number}${part}`, pad?.buttons[i]?.pressed ?? false),
      );
      GAMEPAD_ANALOGS.forEach((part, i) => {
        const tilt = (pad?.axes[i] ?? 0) * (part.endsWith("Y") ? -1 : 1);
        const beyond = Math.max(0, Math.abs(tilt) - DEAD_ZONE) / (1 - DEAD_ZONE);
        this.#set(`Gamepad${number}${part}`, Math.sign(tilt) * beyond);
      });
    }
  }

  #gamepads() {
    try {
      return navigator.getGamepads();
    } catch {
      // A page that embeds this one may not allow them.
      return [];
    }
  }

  /**
   * @param {KeyboardEvent} event
   * @param {HTMLElement} canvas
   */
  #keyDown(event, canvas) {
    // No game has the function keys, and an editor that frames this page has uses for them.
    if (parent !== window && /^F\d+$/.test(event.code)) {
      event.preventDefault();
      const held = [(event.ctrlKey || event.metaKey) && "Ctrl", event.shiftKey && "Shift"];
      parent.postMessage({ key: [...held, event.code].filter(Boolean).join("+") }, "*");
    }
    if (event.target !== canvas && event.target !== document.body) return;
    const holds = (/** @type {string} */ key) => this.#bound.has(`${key}Left`) || this.#bound.has(`${key}Right`);
    if (event.metaKey || (event.ctrlKey && !holds("Control")) || (event.altKey && !holds("Alt"))) return;
    const shortcut = SHORTCUTS.get(event.code);
    if (this.#bound.has(event.code)) {
      event.preventDefault();
      this.#set(event.code, true);
    } else if (shortcut) {
      find(shortcut).click();
    }
  }

  /**
   * @param {string} name
   * @param {number | boolean} value
   */
  #set(name, value) {
    if (Number(value) === Number(this.#lastSent.get(name) ?? 0)) return;
    this.#lastSent.set(name, value);
    this.#send(typeof value === "number" ? { analog: { name, value } } : { button: { name, down: value } });
  }
}

/** @param {string} name */
function keycap(name) {
  return ARROWS.get(name) ?? name.replace(/^(Key|Digit)/, "").replace(/^Gamepad(\d)/, "Pad $1 ");
}
