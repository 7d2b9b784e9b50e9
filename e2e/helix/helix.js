// Helix, set up by nothing but `runs setup helix`.

import { TerminalEditor } from "../editors/terminal.js";

export class Helix extends TerminalEditor {
  constructor(home) {
    super(home, process.env.HX);
  }

  /** A key that came too soon after Escape would be read with it, as Alt. */
  async escape() {
    this.press("Escape");
    await this.shows(/ NOR /);
  }
}
