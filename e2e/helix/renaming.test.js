import { basename } from "node:path";

import { testRenaming } from "../editors/renaming.js";
import { Helix } from "./helix.js";

class Renamer extends Helix {
  async rename(old, name) {
    await this.#prompt(old);
    this.press("C-u");
    this.type(name);
    this.press("Enter");
    await this.shows(new RegExp(` ${name}: `));
  }

  async cancelRename(old) {
    await this.#prompt(old);
    this.press("Escape");
    await this.hides(/rename-to:/);
  }

  /** Undoes a rename, which takes the pattern off the screen. */
  async undo(pattern) {
    this.type("u");
    await this.hides(pattern);
  }

  async open(file) {
    this.command(`open ${file}`);
    await this.shows(new RegExp(` NOR .*${basename(file)}`));
  }

  async insertLine(text) {
    this.type(`ggO${text}`);
    await this.shows(/ INS /);
    await this.escape();
  }

  async #prompt(name) {
    this.type(`gg/ ${name}: `);
    this.press("Enter");
    this.type("hh r");
    await this.shows(new RegExp(`rename-to:${name}`));
  }
}

testRenaming(async (home) => {
  home.runs(["setup", "helix"], { env: { ...home.env, PATH: "" } });
  const helix = new Renamer(home);
  await helix.shows(/record side/);
  // A diagnostic shows that the server has started, and that Helix knows the file in its answer.
  await helix.insertLine("?");
  await helix.shows(/● 1/);
  helix.type("u");
  await helix.hides(/● 1/);
  return helix;
});
