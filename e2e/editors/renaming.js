// Renames in an editor that shares no JSON with the language server, as Helix and Neovim do not.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Home, until } from "./rig.js";

const ORIGINAL = join(import.meta.dirname, "match");
const OTHERS = ["runs.toml", "left.json", "tests/point.json", "tests/deep/idle.JSON"];
const TWO = { score: "points_won", human: "is_person" };

/**
 * `start` sets the editor up in a home, and gives it with `game.runs` open and the server ready. It has
 * `rename(old, name)`, `cancelRename(old)`, `undo(pattern)`, `open(file)` and `insertLine(text)`.
 */
export function testRenaming(start) {
  const sitting = (name, body) =>
    test(name, async (context) => {
      const home = new Home();
      context.after(() => home.remove());
      // Helix leaves these characters unencoded in a URI.
      const folder = join(home.folder, "[jam] a|b^c");
      cpSync(ORIGINAL, folder, { recursive: true });
      home.game = join(folder, "game");
      await body(await start(home), new Files(home));
    });

  sitting("renames in a row, and then save-all", async (editor, files) => {
    for (const [old, name] of Object.entries({ ...TWO, serve: "go" })) await editor.rename(old, name);
    await files.have({});
    editor.command("wa");
    await files.have({ ...TWO, serve: "go" });
    assert.match(files.read("game.runs"), /points_won: int\n {4}was: score\n/);
    assert.match(files.read("../rules/rules.runs"), /points_won: int\n {2}is_person: bool\n/);
  });

  sitting("a save between renames, and save-and-quit after", async (editor, files) => {
    await editor.rename("score", "goals");
    editor.command("wa");
    await files.have({ score: "goals" });
    await editor.rename("goals", TWO.score);
    await editor.rename("human", TWO.human);
    editor.command("wqa");
    await editor.hasEnded();
    await files.have(TWO);
  });

  sitting("a rename that is cancelled, undone, or undone after a save", async (editor, files) => {
    await editor.cancelRename("left");
    await editor.rename("score", "undone");
    await editor.undo(/undone/);
    await editor.rename("human", TWO.human);
    editor.command("wa");
    await files.have({ human: TWO.human });
    await editor.undo(/is_person/);
    editor.command("wa");
    await files.have({});
  });

  sitting("quitting without a save changes nothing", async (editor, files) => {
    await editor.rename("score", TWO.score);
    editor.command("qa!");
    await editor.hasEnded();
    await files.have({});
  });

  sitting("unsaved text in a test and in another package is kept", async (editor, files) => {
    await editor.open("tests/point.json");
    await editor.insertLine("");
    await editor.open("../rules/rules.runs");
    await editor.insertLine("# Mine.");
    await editor.open("game.runs");
    for (const [old, name] of Object.entries(TWO)) await editor.rename(old, name);
    editor.command("wqa");
    await editor.hasEnded();
    await files.have(TWO, { "tests/point.json": "\n" });
    assert.match(files.read("../rules/rules.runs"), /# Mine\.\s+record tally\n {2}points_won: int\n/);
  });

  sitting("the manifest is opened between a rename and its save", async (editor, files) => {
    await editor.rename("serve", "go");
    await editor.open("runs.toml");
    await editor.open("game.runs");
    await editor.rename("go", "launch");
    editor.command("wa");
    await files.have({ serve: "launch" });
  });
}

class Files {
  constructor(home) {
    this.home = home;
  }

  read(name) {
    return readFileSync(join(this.home.game, name), "utf8");
  }

  /** Waits until the files that are not source differ by just these names and first lines, and the tests pass. */
  async have(renames, firstLines = {}) {
    const rename = (word) => renames[word] ?? word;
    for (const name of OTHERS) {
      const original = readFileSync(join(ORIGINAL, "game", name), "utf8");
      const expected = (firstLines[name] ?? "") + original.replace(/\w+/g, rename);
      await until(() => (this.read(name) === expected ? "same" : this.read(name)), /^same$/);
    }
    await until(() => this.#test(), /2 passed/);
  }

  /** The editor may still be writing a source. */
  #test() {
    try {
      return this.home.runs(["test"]);
    } catch (failure) {
      return failure.stderr;
    }
  }
}
