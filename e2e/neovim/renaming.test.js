// Neovim, set up by nothing but the lines that the manual gives.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import { testRenaming } from "../editors/renaming.js";
import { TerminalEditor } from "../editors/terminal.js";

const MANUAL = readFileSync(join(import.meta.dirname, "../../docs/editors.md"), "utf8");

class Neovim extends TerminalEditor {
  async rename(old, name) {
    await this.#prompt(old);
    this.press("C-u");
    this.type(name);
    this.press("Enter");
    await this.shows(new RegExp(` ${name}: \\w+\n`));
  }

  async cancelRename(old) {
    await this.#prompt(old);
    this.press("Escape");
    await this.hides(/New Name:/);
  }

  /** Undoes a rename, which takes the pattern off the screen. */
  async undo(pattern) {
    this.type("u");
    await this.hides(pattern);
  }

  async open(file) {
    this.command(`edit ${file}`);
    await this.shows(new RegExp(`${basename(file)}.* All`));
  }

  async insertLine(text) {
    this.command(`call append(0, '${text}')`);
    await this.shows(/\[\+\]/);
  }

  async #prompt(name) {
    this.command(`call cursor(1, 1) | call search(' \\zs${name}: ')`);
    this.type("grn");
    await this.shows(new RegExp(`New Name: ${name}`));
  }
}

testRenaming(async (home) => {
  const settings = join(home.folder, ".config/nvim");
  mkdirSync(settings, { recursive: true });
  writeFileSync(join(settings, "init.lua"), /```lua\n([^]*?)```/.exec(MANUAL)[1]);
  home.env.PATH = `${dirname(process.env.RUNS)}:${home.env.PATH}`;
  const neovim = new Neovim(home, process.env.NVIM_BINARY);
  await neovim.shows(/record side/);
  // A diagnostic shows that the server has started, and that Neovim knows the file in its answer.
  await neovim.insertLine("?");
  await neovim.shows(/^E \?/m);
  await neovim.undo(/E \?/);
  return neovim;
});
