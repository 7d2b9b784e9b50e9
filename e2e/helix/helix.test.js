// One sitting in Helix.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";

import { Home, step, until } from "../editors/rig.js";
import { Helix } from "./helix.js";

const home = new Home();
/** Where the stand-in for a browser leaves the address that it was given. */
const opened = join(home.folder, "opened");
let helix;

before(async () => {
  await home.fetchGame();
  const settings = join(home.folder, ".config/helix");
  mkdirSync(join(settings, "themes"), { recursive: true });
  writeFileSync(join(settings, "config.toml"), 'theme = "marks"\n[editor]\nend-of-line-diagnostics = "hint"\n');
  const marks = ["keyword", "type", "function", "variable.parameter", "string"];
  const colours = marks.map((scope, index) => `"${scope}" = "#00000${index + 1}"\n`);
  writeFileSync(join(settings, "themes/marks.toml"), `"ui.selection" = "red"\n${colours.join("")}`);
  // With no compiler, and no other program, to be found.
  home.runs(["setup", "helix"], { env: { ...home.env, PATH: "" } });
  writeFileSync(join(home.folder, "xdg-open"), '#!/bin/sh\necho "$1" >"$HOME/opened"\n', { mode: 0o755 });
  home.env.PATH = `${home.folder}:${home.env.PATH}`;
  helix = new Helix(home);
});
after(() => home.remove());

/** The pattern of a word in the colour of that one of the theme's scopes, from 1. */
const painted = (word, mark) => new RegExp(`38;2;0;0;${mark}m(\\x1b\\[[\\d;]*m)*${word}\\b`);

async function revert() {
  await helix.escape();
  helix.command("reload");
  await helix.shows(/ NOR +game\.runs +1 sel/);
}

async function endDebugging() {
  helix.type(" Gt");
  await helix.shows(/Debug \(experimental\)/);
  helix.press("Escape");
  await helix.hides(/▶|Debug \(experimental\)/);
}

step("source is highlighted", async () => {
  await helix.paints(painted("network", 1));
  await helix.paints(painted("vec2", 2));
  await helix.paints(painted("drift", 3));
  await helix.paints(new RegExp(`total[^\\n]*${painted("score", 4).source}[^\\n]*step`));
});

step("new lines are indented, and a declaration is a text object", async () => {
  helix.type("geo");
  helix.press("C-u", "network n", "Enter", "phases:", "Enter");
  helix.type("- guard: true");
  helix.press("Enter", "processor: count", "Enter");
  helix.type("- next");
  await helix.shows(/ {2}network n\n.*\d {4}phases:\n.*\d {6}- guard: true\n.*\d {8}processor: count.*\n.*\d {6}- next/);
  await helix.escape();
  helix.type("29Gmafd");
  await helix.shows(/push\(probe\).*\n(\W*\d+\s*\n)+.*processor push/);
  await revert();
});

step("a shape error is shown, and has a fix", async () => {
  helix.type("5Gxd");
  await helix.shows(/physics:drift.*`velocity: runs:vec2` is missing/);
  helix.type("gg]d a");
  await helix.shows(/Add `velocity` to/);
  helix.press("Enter");
  await helix.shows(/velocity: vec2 = /);
  await revert();
});

step("a field is completed", async () => {
  helix.type("39Goprobe.pos");
  await helix.shows(/position +field/);
  helix.press("Tab", "Enter");
  await helix.shows(/40 +probe\.position/);
  await revert();
});

step("a jump leads into the fetched dependency", async () => {
  helix.type("17Gfdgd");
  await helix.shows(/Moves a body along its velocity[^]* NOR +~\/runs\/.*motion\.runs/);
  helix.command("buffer-close");
  await helix.shows(/ NOR +game\.runs/);
});

step("the manifest is highlighted, and checked before it is saved", async () => {
  helix.command("open runs.toml");
  await helix.paints(painted('"voyage', 5));
  helix.type("6Gf\"ax");
  await helix.shows(/"xtick".*did you mean|"xtick".*`xtick`/);
  await helix.escape();
  helix.command("buffer-close!");
  await helix.shows(/ NOR +game\.runs/);
});

step("a missing dependency is fetched by a code action", async () => {
  const lock = join(home.game, "runs.lock");
  rmSync(lock);
  helix.command("open runs.toml");
  await helix.shows(/● 1/);
  helix.type(" a");
  await helix.shows(/Fetch dependencies/);
  helix.press("Enter");
  await until(() => existsSync(lock), /true/);
  await helix.hides(/● 1/);
  helix.command("buffer-close");
  await helix.shows(/ NOR +game\.runs/);
});

step("a Score is highlighted and checked too", async () => {
  helix.command("open burn.maps.yaml");
  await helix.paints(painted("adrift", 5));
  helix.type("11Gfvax");
  await helix.shows(/movxing.*`movxing`/);
  await helix.escape();
  helix.command("buffer-close!");
  await helix.shows(/ NOR +game\.runs/);
});

step("a save is formatted, and reloads a running game", async () => {
  const game = home.start(process.env.RUNS, ["run", "--stdio", "--watch"]);
  const prints = (pattern) => until(() => game.lines.join("\n"), pattern);
  await prints(/ready/);
  game.stdin.write("{}\n");
  await prints(/"score":7,/);
  helix.type("ggA+3");
  await helix.escape();
  helix.command("write");
  await prints(/"reloaded"/);
  game.stdin.end("{}\n");
  await prints(/"score":17,/);
  assert.match(readFileSync(join(home.game, "game.runs"), "utf8"), /BONUS = 7 \+ 3\n/);
});

step("a breakpoint stops the game, which steps forwards and back", async () => {
  helix.type("29G Gb");
  await helix.shows(/[●◯] *29/);
  helix.press("Escape");
  await helix.hides(/Debug \(experimental\)/);
  helix.command("debug-start play");
  await until(() => existsSync(opened) && readFileSync(opened, "utf8"), /^http:\/\/127\.0\.0\.1:/);
  await helix.shows(/▶ *29/);
  helix.type(" Gn");
  await helix.shows(/▶ *30/);
  helix.type("v");
  await helix.shows(/step: .*10[^]*total: .*10/);
  helix.press("Escape");
  await helix.hides(/total: .*10/);
  helix.press("Escape");
  await helix.hides(/Debug \(experimental\)/);
  helix.command("debug-eval :back");
  await helix.shows(/▶ *29/);
  helix.command('debug-eval "step * 123"');
  await helix.shows(/^1230/m);
});

step("a game is stepped from its start, with no player", async () => {
  await endDebugging();
  rmSync(opened);
  helix.command("debug-start step");
  await helix.shows(/▶ *17/);
  helix.command("debug-eval tick");
  await helix.shows(/^0 *$/m);
  assert.ok(!existsSync(opened));
});

step("a package in another folder is played, and paused", async () => {
  await endDebugging();
  home.runs(["new", "rally"], { cwd: home.folder });
  helix.command("debug-start play-folder ../rally");
  const [url] = await until(() => existsSync(opened) && readFileSync(opened, "utf8"), /^http:\S+/);
  await helix.shows(new RegExp(`The game is at ${url}`));
  assert.equal((await fetch(url)).status, 200);
  helix.type(" Gh");
  await helix.shows(/▶[^]* NOR +\S*rally\/\w+\.runs/);
  helix.press("Escape");
  await helix.hides(/Debug \(experimental\)/);
  helix.command("buffer-close");
  await helix.shows(/ NOR +game\.runs/);
});

step("a game in another terminal is joined", async () => {
  await endDebugging();
  const player = home.start(process.env.RUNS, ["play", "--no-open"]);
  await until(() => player.lines.join("\n"), /Playing/);
  helix.command("debug-start attach");
  await helix.shows(/▶ *29/);
});
