// Reports each change of the keyboard, the pointer and the gamepads.

/** @import { Stage } from "./stage.js" */
/** @import { InputListener } from "./types.js" */
import { Gamepads } from "./gamepads.js";

/** In the order of `PointerEvent.buttons`. */
const POINTER_BUTTONS = ["PointerLeft", "PointerRight", "PointerMiddle"];

export class Input {
  /** @type {Set<string>} */
  #bound = new Set();
  #playerCount = 0;
  /** @type {Map<string, number | boolean>} Each control that is not at rest. */
  #active = new Map();
  #gamepads = new Gamepads();
  #listener;
  #onPress;

  /**
   * @param {Stage} stage
   * @param {InputListener} listener
   * @param {() => void} onPress For a press of anything, bound or not.
   */
  constructor(stage, listener, onPress) {
    const { canvas } = stage;
    this.#listener = listener;
    this.#onPress = onPress;
    for (const type of ["keydown", "pointerup"]) addEventListener(type, onPress, true);
    addEventListener("keydown", (event) => this.#keyDown(event, canvas));
    addEventListener("keyup", (event) => this.#set(event.code, false));
    // The page is not told of a key that is let go elsewhere.
    addEventListener("blur", () => this.#release(/./));
    canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = canvas.onpointerdown = (event) => {
      if (event.type === "pointerdown") canvas.setPointerCapture(event.pointerId);
      const place = stage.locate(event);
      if (place) listener.pointer(place);
      POINTER_BUTTONS.forEach((name, bit) => this.#set(name, (event.buttons & (1 << bit)) !== 0));
    };
    canvas.oncontextmenu = () => !this.#bound.has("PointerRight");
  }

  /** @param {string[]} names */
  bind(names) {
    this.#bound = new Set(names);
    const playerCount = Math.max(0, ...names.map((name) => Number(/^Gamepad(\d)/.exec(name)?.[1] ?? 0)));
    if (playerCount < this.#playerCount) this.#release(/^Gamepad/);
    this.#playerCount = playerCount;
  }

  pollGamepads() {
    if (this.#gamepads.poll(this.#playerCount, (name, value) => this.#set(name, value))) this.#onPress();
  }

  /**
   * @param {KeyboardEvent} event
   * @param {HTMLElement} canvas
   */
  #keyDown(event, canvas) {
    // While Cmd is down, macOS sends `keyup` only for modifiers, so any other key would stick.
    if (event.metaKey) return this.#release(/^(?!Pointer|Gamepad|Shift|Control|Alt)/);
    if (event.target !== canvas && event.target !== document.body) return;
    const holds = (/** @type {string} */ key) => this.#bound.has(`${key}Left`) || this.#bound.has(`${key}Right`);
    if ((event.ctrlKey && !holds("Control")) || (event.altKey && !holds("Alt"))) return;
    if (!this.#bound.has(event.code)) return this.#listener.unboundKey(event.code);
    event.preventDefault();
    this.#set(event.code, true);
  }

  /** @param {RegExp} names */
  #release(names) {
    for (const [name, value] of this.#active) {
      if (names.test(name)) this.#set(name, typeof value === "number" ? 0 : false);
    }
  }

  /**
   * @param {string} name
   * @param {number | boolean} value
   */
  #set(name, value) {
    if (Number(value) === Number(this.#active.get(name) ?? 0)) return;
    if (value) this.#active.set(name, value);
    else this.#active.delete(name);
    if (typeof value === "number") this.#listener.analog(name, value);
    else this.#listener.button(name, value);
  }
}
