// One sitting in VS Code.

import assert from "node:assert/strict";
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before } from "node:test";

import { Home, step, until } from "../editors/rig.js";
import { openCode, retry, SOON } from "./code.js";

const CODE = ".editor-instance .view-line";
const CONFIGURATIONS = ".start-debug-action-item .configuration";
const PROBLEMS = "#status\\.problems";
/** VS Code leaves the old text in this badge when it hides it. */
const STATE = ".debug-pane .call-stack-state-message:visible";
const TESTS = ".test-explorer-tree .monaco-list-row";
const SERVER_RUNS = ".statusbar-item[id^='runs.'] .codicon-check";
const NO_PROBLEMS = /^\s*0\s+0\s*$/;

const CLIMB = `processor climb(inout height: int)
  height += 7

test "reaches the top"
  advance 2
  expect height == 15
`;

const home = new Home();
const inGame = (path) => join(home.game, path);
const chooseBinary = (path) => writeFileSync(inGame(".vscode/settings.json"), JSON.stringify({ "runs.path": path }));
const onPath = join(home.folder, "bin");
/** It leaves a file beside itself when it is run, and waits while there is one that holds it. */
const WRAPPER = `#!/bin/sh
touch "$0.ran"
while [ -e "$0.held" ]; do sleep 0.1; done
exec "${process.env.RUNS}" "$@"
`;
const writeBinary = (path) => writeFileSync(path, WRAPPER, { mode: 0o755 });
let code, graph, player;

before(async () => {
  await home.fetchGame();
  mkdirSync(inGame(".vscode"));
  writeBinary(inGame("own"));
  chooseBinary(inGame("own"));
  mkdirSync(onPath);
  home.env.PATH = `${onPath}:/usr/bin:/bin`;
  // VS Code also asks a login shell.
  writeFileSync(join(home.folder, ".profile"), `PATH=${home.env.PATH}\n`);
  code = await openCode(home);
});
afterEach(({ name }) => code?.screenshot(name));
after(() => home.remove());

step("an untrusted workspace is edited with the bundled binary, and cannot run", async () => {
  await code.open("game.runs");
  await code.shows(".codelens-decoration", /Play.*Debug.*Graph/);
  await code.command("Testing: Focus on Test Explorer View");
  await code.shows(".test-explorer-tree", /mon jeu/);
  await code.command("Test: Run All Tests");
  await code.answer(/Do you trust/, "Cancel");
  await code.command("RUNS: Play");
  await code.answer(/Do you trust/, "Cancel");
  await code.focused("game.runs").waitFor();
  assert.ok(!existsSync(inGame("own.ran")));
});

step("once it is trusted its tests run, and a failure says why", async () => {
  await code.command("Test: Run All Tests");
  await code.answer(/Do you trust/, "Trust Folder & Continue");
  await code.shows(".result-summary", /1\/2/);
  await code.shows(".test-output-peek-tree", /wrong on purpose[^]*outputs\.score: expected 100, got 8/);
  await code.screenshot("tests");
  await code.command("View: Toggle Panel Visibility");
});

step("the list of tests follows folders that are added, renamed and deleted", async () => {
  await code.page.locator(TESTS, { hasText: "mon jeu" }).locator(".monaco-tl-twistie").click();
  mkdirSync(inGame("tests/deep"));
  writeFileSync(inGame("tests/deep/Idle.JSON"), '{"ticks": 1, "expected_state": {"score": 7}}');
  await code.shows(TESTS, /deep\/Idle/);
  renameSync(inGame("tests/deep"), inGame("tests/deeper"));
  await code.shows(TESTS, /^(?![^]*deep\/)[^]*deeper\/Idle/);
  await code.command("Test: Run All Tests");
  await code.shows(".result-summary", /2\/3/);
  await code.screenshot("tests in a subfolder");
  await code.command("View: Toggle Panel Visibility");
  rmSync(inGame("tests/deeper"), { recursive: true });
  await code.shows(TESTS, /^(?![^]*Idle)[^]*count/);
});

step("it may then choose its binary, and is told if that is missing", async () => {
  await until(() => existsSync(inGame("own.ran")), /true/);
  chooseBinary("/no/such/runs");
  await code.shows(".notification-toast", /runs\.path is "\/no\/such\/runs", and there is no such program/);
  await code.status(/RUNS: no server/);
  chooseBinary("");
  await code.page.waitForSelector(SERVER_RUNS);
});

step("with no binary inside, it says what to do, and then finds one on PATH", async () => {
  rmSync(join(code.extension, "dist/runs"));
  await code.command("RUNS: Restart Language Server");
  await code.shows(".notification-toast", /The runs program was not found\. Put it on PATH/);
  await code.status(/RUNS: no server/);
  await code.screenshot("no binary");
  writeBinary(join(onPath, "runs"));
  await code.page.click(".statusbar-item[id^='runs.']");
  await code.page.waitForSelector(SERVER_RUNS);
  assert.ok(existsSync(join(onPath, "runs.ran")));
  await code.command("Notifications: Clear All Notifications");
});

step("a missing dependency is fetched by its quick fix, or by the command", async () => {
  const lose = async () => {
    rmSync(inGame("runs.lock"));
    await code.shows(PROBLEMS, /^\s*1\s+0\s*$/);
  };
  await lose();
  await code.open("runs.toml");
  await code.keys.press("F8");
  await code.shows(".marker-widget", /`physics` has not been fetched/);
  await code.screenshot("not fetched");
  await code.keys.press("Escape");
  await code.quickFix(/Fetch dependencies/);
  await code.shows(PROBLEMS, NO_PROBLEMS);
  await lose();
  await code.command("RUNS: Fetch Dependencies");
  await code.shows(PROBLEMS, NO_PROBLEMS);
});

step("a test file has a schema", async () => {
  writeFileSync(inGame("tests/bad.json"), '{"ticks": 1, "expected_fault": "oops"}');
  await code.open("bad.json");
  await code.shows(PROBLEMS, /^\s*0\s+1\s*$/);
  await code.command("View: Close Editor");
  await code.shows(PROBLEMS, NO_PROBLEMS);
});

step("a mistake in the manifest or in a Score shows before it is saved", async () => {
  for (const file of ["runs.toml", "burn.maps.yaml"]) {
    await code.open(file);
    await code.keys.insertText("[");
    await code.shows(PROBLEMS, /^\s*[1-9]/);
    await code.command("View: Revert and Close Editor");
    await code.shows(PROBLEMS, NO_PROBLEMS);
  }
});

step("a shape error has a fix", async () => {
  await code.goTo(5);
  await code.keys.press("Control+Shift+K");
  await code.shows(PROBLEMS, /^\s*[1-9]/);
  await code.keys.press("F8");
  await code.shows(".marker-widget", /velocity[^]*shape-mismatch/);
  await code.screenshot("shape error");
  await code.keys.press("Escape");
  await code.quickFix(/Add `?velocity`? to/);
  await code.shows(CODE, /velocity: vec2 = /);
  await code.shows(PROBLEMS, NO_PROBLEMS);
  await code.revert();
});

step("a field is completed", async () => {
  await code.goTo(39, 99);
  await code.keys.type("\nprobe.pos");
  await code.shows(".suggest-widget .focused", /^position/);
  await code.keys.press("Tab");
  await code.shows(CODE, /^\s*probe\.position$/m);
  await code.revert();
});

step("a line under a guard is indented", async () => {
  // VS Code applies its rules only once it has coloured the lines above, and shows no sign of that.
  const columnAfterEnter = async () => {
    await code.goTo(19, 99);
    await code.keys.press("Enter");
    const [position] = await code.status(/Ln 20, Col \d+/);
    await code.revert();
    return position;
  };
  await until(columnAfterEnter, /Col 7$/);
});

step("renames reach a test that has unsaved text", async () => {
  const test = inGame("tests/count.json");
  const [source, cases] = [inGame("game.runs"), test].map((path) => readFileSync(path, "utf8"));
  await code.open("count.json");
  await code.keys.press("Control+Home");
  await code.keys.press("Enter");
  for (const name of ["points_won", "tally"]) {
    await code.goTo(24, 6);
    await code.keys.press("F2");
    await code.page.locator(".rename-box input").fill(name);
    await code.keys.press("Enter");
    await code.shows(CODE, new RegExp(`output ${name} = total`));
  }
  await code.command("File: Save All Files");
  await until(() => readFileSync(test, "utf8").split('"tally"').length, /^5$/);
  assert.equal(readFileSync(test, "utf8"), `\n${cases.replaceAll('"score"', '"tally"')}`);
  await code.allSaved();
  writeFileSync(test, cases);
  writeFileSync(inGame("game.runs"), source);
  // VS Code may take a write this soon after a save for its own.
  await code.revert();
  await code.shows(CODE, /output score = total/);
});

step("a jump leads into a fetched or a bundled package, which takes no typing", async () => {
  for (const [line, column, text] of [[17, 27, /Moves a body along its velocity/], [46, 18, /record circle/]]) {
    await code.goTo(line, column);
    await code.keys.press("F12");
    await code.shows(CODE, text);
    const uri = await code.page.getAttribute(".editor-instance .monaco-editor", "data-uri");
    assert.ok(uri.includes(home.env.RUNS_HOME), uri);
    await code.keys.type("w");
    await code.shows(".monaco-editor-overlaymessage", /read-only/);
    await code.command("View: Close Editor");
  }
});

step("the graph follows edits, and leads to the source", async () => {
  await code.command("RUNS: Show Graph");
  graph = await code.frameWith(".runs-graph");
  await code.goTo(18, 99);
  await code.keys.insertText("\n- processor: coun");
  await code.shows("#problem:not([hidden])", /Out of date\. game\.runs:19: .*`coun`/, graph);
  await code.keys.insertText("t");
  await code.shows(".node.processor", /3 voyage:count/, graph);
  await code.revert();
  await code.shows(".node.processor", /3 voyage:push/, graph);
  await graph.locator(".node.processor", { hasText: "drift" }).click();
  await code.status(/Ln 17,/);
  await graph.locator(".node.processor", { hasText: "push" }).click({ modifiers: ["Control"] });
  await code.status(/Ln 33,/);
});

step("a launch that fails closes its panel, and gives the keyboard back", async () => {
  await code.goTo(1, 99);
  await code.keys.insertText(" +");
  await code.save();
  await typeWhileStarting(() => code.command("RUNS: Play"));
  await code.answer(/the source has errors: .*game\.runs:1:/, "Cancel");
  await code.page.locator(".tab", { hasText: "mon jeu" }).waitFor({ state: "detached" });
  await code.focused("game.runs").waitFor();
  await code.keys.press("Backspace");
  await code.keys.press("Backspace");
  await code.shows(CODE, /^const BONUS = 7$/m);
  await code.save();
});

step("F5 plays beside the code, and the game has the keyboard from that key on", async () => {
  await code.goTo(1);
  await typeWhileStarting(async () => {
    await code.keys.press("F5");
    await code.keys.type("wasd");
  });
  player = await code.frameWith("#stage");
  await holds("gain", /^7$/);
  await gameHasKeyboard();
  await thrustUntil(() => player.locator('[data-path="has_thrust"] .value').allTextContents(), /true/);
  await code.keys.up("Space");
  await assertNothingTyped();
});

step("a save changes the running game", async () => {
  await code.goTo(1, 99);
  await code.keys.insertText("1");
  await code.keys.press("Control+S");
  await holds("gain", /^71$/);
  await code.status(/RUNS: reloaded/);
});

step("so does typing, if the user asks for that", async () => {
  await code.command("RUNS: Toggle Reload on Type");
  await code.goTo(1, 99);
  await code.keys.insertText(" +");
  await code.status(/RUNS: not reloaded/);
  await code.keys.insertText(" 4");
  await holds("gain", /^75$/);
  assert.match(readFileSync(inGame("game.runs"), "utf8"), /BONUS = 71\n/);
  await code.revert();
  await holds("gain", /^71$/);
});

step("keys stay with the game when a breakpoint hits, and Continue gives it them again", async () => {
  await code.goTo(39);
  await code.keys.press("F9");
  await clickGame();
  await thrustUntil(badge, /Paused on breakpoint/);
  await stopsAt(/probe.velocity.x/);
  await code.shows(".debug-variables", /probe/);
  await code.keys.type("wwww");
  await code.keys.up("Space");
  await gameHasKeyboard();
  await code.goTo(39);
  await assertNothingTyped();
  await code.keys.press("F9");
  await code.tool("Continue");
  await code.shows(STATE, /Running/);
  await gameHasKeyboard();
});

step("so they do at a fault, and through a restart", async () => {
  await code.open("runs.toml");
  await clickGame();
  // Typing and saving would reload twice, and the second could come after the fault and end it.
  const faulty = "probe.velocity.x += 1 + (1 / (0 * (probe.position.y as int))) as float";
  writeFileSync(inGame("game.runs"), readFileSync(inGame("game.runs"), "utf8").replace("probe.velocity.x += 1", faulty));
  await thrustUntil(badge, /division-by-zero/);
  await code.keys.up("Space");
  await stopsAt(/probe.velocity.x/);
  await code.keys.press("Escape");
  await code.keys.press("Control+Shift+F5");
  await until(() => code.keys.press("w").then(() => player.isDetached()), /true/);
  player = await code.frameWith("#stage");
  await gameHasKeyboard();
  await assertNothingTyped();
  await code.open("game.runs");
  await code.shows(CODE, /\+= 1 \+ /);
  writeFileSync(inGame("game.runs"), readFileSync(inGame("game.runs"), "utf8").replace(/\+= 1 \+ .*/, "+= 1"));
  await code.shows(CODE, /\+= 1$/m);
  await code.status(/RUNS: reloaded/);
});

step("a fault that typing causes leaves the cursor, and its mending leaves no trace", async () => {
  await code.goTo(1, 99);
  await code.keys.type(" - 71");
  await holds("gain", /^0$/);
  await code.goTo(30, 99);
  await code.keys.insertText(" / step");
  await code.shows(STATE, /division-by-zero/);
  await stopsAt(/output score/);
  await code.status(/Ln 30, Col 30(?! \()/);
  await code.page.locator(".debug-call-stack .monaco-list-row", { hasText: "voyage:count" }).click();
  await code.shows(".exception-widget", /division by zero/);
  // VS Code may draw the box once more, and it takes the keyboard each time.
  await retry(async () => {
    await code.goTo(1, 99);
    await code.keys.insertText(" + 1");
    await code.page.locator(CODE, { hasText: /71\s\+\s1/ }).waitFor(SOON);
  });
  await code.page.locator(".exception-widget").waitFor({ state: "detached" });
  await code.shows(STATE, /^Paused on reload$/);
  await stopsAt(/output score/);
  await code.screenshot("mended");
  // This reloads, and the stop that follows may cross the request to continue.
  await code.revert();
  await retry(async () => {
    await code.keys.press("F5");
    await player.locator("#mode", { hasText: "Playing" }).waitFor(SOON);
  });
  await holds("gain", /^71$/);
  await code.shows(STATE, /Running/);
  await gameHasKeyboard();
});

step("a Continue that crosses the stop after a reload leaves the debugger running", async () => {
  const source = readFileSync(inGame("game.runs"), "utf8");
  await code.goTo(1);
  writeFileSync(inGame("game.runs"), source.replace("score = total", "score = total / (step - 71)"));
  await code.shows(CODE, /step - 71/);
  await code.shows(STATE, /division-by-zero/);
  await code.shows("#fault p", /Fix and save, and then continue/, player);
  await canContinue();
  await code.withLag(async () => {
    writeFileSync(inGame("game.runs"), source);
    await code.shows("#mode", /Paused/, player);
    await code.keys.press("F5");
    await code.shows("#mode", /Playing/, player);
  });
  await gameHasKeyboard();
  await code.shows(CODE, /score = total$/m);
  // By the end of another reload, VS Code has dealt with all that it had missed.
  await code.goTo(1, 99);
  await code.keys.insertText(" +");
  await code.status(/RUNS: not reloaded/);
  await code.shows(STATE, /Running/);
  await code.revert();
  await code.status(/RUNS: reloaded/);
});

step("a value that a reload loses is shown until it comes back", async () => {
  await code.goTo(14, 99);
  await code.keys.insertText("\nspare: int");
  await holds("spare", /^0$/);
  await code.keys.press("Control+Shift+K");
  await code.status(/RUNS: values lost/);
  await code.keys.press("Control+Z");
  await code.status(/RUNS: reloaded/);
  await code.revert();
  await code.page.getByText("RUNS: values lost").click();
  await code.shows(".dialog-message-detail", /spare: removed/);
  await code.answer(/has lost these values/, "OK");
  await code.status(/RUNS: reloaded/);
});

step("a breakpoint stops it, with values inline and the phase marked", async () => {
  await code.goTo(29);
  await code.keys.press("F9");
  await stopsAt(/let total/);
  await code.shows(CODE, /let step[^=]*= BONUS\s*step = 71/);
  await code.shows(".node.current", /2 voyage:count/, graph);
});

step("a reload at a breakpoint moves neither the cursor nor the focus", async () => {
  await code.goTo(1, 99);
  await code.keys.type("0");
  await code.shows(".debug-variables", /step = ?710/);
  await code.keys.insertText("\nconst MORE = 3");
  await code.keys.press("Control+S");
  await code.keys.press("ArrowUp");
  await code.keys.press("End");
  await code.keys.type(" + MORE");
  await code.shows(".debug-variables", /step = ?713/);
  await code.status(/Ln 1, Col 25(?! \()/);
  await code.save();
  await code.goTo(30);
  await stopsAt(/let total/);
  await code.screenshot("reloaded at a breakpoint");

  await code.open("runs.toml");
  await code.keys.press("Control+Home");
  writeFileSync(inGame("game.runs"), readFileSync(inGame("game.runs"), "utf8").replace("MORE = 3", "MORE = 4"));
  await code.shows(".debug-variables", /step = ?714/);
  await code.keys.type("# ");
  await code.shows(CODE, /# \[package\]/);
  await code.status(/RUNS: not reloaded/);
  await code.command("View: Revert and Close Editor");
  await code.status(/RUNS: reloaded/);
});

step("steps go forwards and back, and so do ticks", async () => {
  await code.tool("Step Over");
  await stopsAt(/output score/);
  await code.tool("Step Back");
  await stopsAt(/let total/);
  await code.command("Remove All Breakpoints");
  const [, tick] = await code.shows(".debug-call-stack", /tick (\d+):/);
  for (const [button, moved] of [["Next Tick", 1], ["Previous Tick", 0], ["Previous Tick", -1]]) {
    await code.tool(button);
    await code.shows(".debug-call-stack", new RegExp(`tick ${Number(tick) + moved}:`));
  }
  await code.shows(".node.current", /1 physics:drift/, graph);
});

step("a data breakpoint stops where the value changes", async () => {
  // For a moment after a stop, the rows are still those of the stop before, and have no such item.
  const { page } = code;
  await retry(async () => {
    if (await page.locator(".monaco-menu").count()) await code.keys.press("Escape");
    await page.locator(".debug-variables .monaco-list-row", { hasText: /^score/ }).click({ button: "right", ...SOON });
    await page.getByRole("menuitem", { name: "Break on Value Change" }).hover(SOON);
    await page.locator(".monaco-menu .focused", { hasText: "Break on Value Change" }).waitFor(SOON);
    await code.keys.press("Enter");
    await page.locator(".debug-breakpoints .monaco-list-row", { hasText: "score" }).first().waitFor(SOON);
  });
  await code.tool("Continue");
  await code.shows(STATE, /`score` changes from/);
  await stopsAt(/output score/);
  await code.command("Remove All Breakpoints");
});

step("the debugger's keys work while the player has the keyboard", async () => {
  const press = async (key) => {
    await clickGame();
    await code.keys.press(key);
  };
  await canContinue();
  await press("F5");
  await code.shows(STATE, /Running/);
  await press("F6");
  await code.shows(STATE, /Paused/);
  await code.shows(".debug-call-stack", /tick \d+:/);
  await press("Shift+F5");
  await gameEnds();
});

step("the player's pause stops the debugger, and a second Play replaces the first", async () => {
  await code.goTo(1);
  await code.keys.press("F5");
  player = await code.frameWith("#stage");
  await code.shows("#mode", /Playing/, player);
  await player.click("#pause");
  await code.shows(STATE, /Paused/);
  await code.open("game.runs");
  await code.status(/Ln 1,/);
  const first = player.url();
  await code.command("RUNS: Play");
  await until(() => fetch(first).then(() => "alive", () => "ended"), /ended/);
  await until(() => player.isDetached(), /true/);
  player = await code.frameWith("#stage");
  await code.shows("#mode", /Playing/, player);
});

step("a reload of the window brings back the graph, and leaves no empty group", async () => {
  await code.command("Developer: Reload Window");
  await until(() => graph.isDetached(), /true/);
  await code.frameWith(".runs-graph");
  await until(() => code.page.locator(".editor-group-container").count(), /^2$/);
  assert.equal(await code.page.locator(".editor-group-container.empty").count(), 0);
});

step("with several packages and no file open, F5 asks which to play", async () => {
  await closeAll();
  for (const name of ["chess", "draughts"]) home.runs(["new", name]);
  for (const name of ["runs.toml", "game.runs", "burn.maps.yaml"]) rmSync(inGame(name));
  await code.keys.press("F5");
  await code.choose(/Select debugger/, "RUNS");
  await code.choose(/Which package/, "draughts");
  player = await code.frameWith("#stage");
  await code.shows(".tab", /draughts/);
  await code.tool("Stop");
  await gameEnds();
});

step("in a dependency's file, F5 plays the game that was played last", async () => {
  mkdirSync(inGame("board"));
  writeFileSync(inGame("board/runs.toml"), '[package]\nprefix = "board"\nversion = "0.1.0"\n');
  writeFileSync(inGame("board/squares.runs"), "const SIDE = 8\n");
  appendFileSync(inGame("chess/runs.toml"), '\n[dependencies]\nboard = { path = "../board" }\n');
  writeFileSync(inGame("chess/rules.runs"), "const RANKS = board:SIDE\n");
  for (const file of ["rules.runs", "squares.runs"]) {
    await code.open(file);
    await code.keys.press("F5");
    player = await code.frameWith("#stage");
    await code.shows("#title", /chess/, player);
    await code.tool("Stop");
    await gameEnds();
  }
});

step("a game that ends by itself keeps its panel, and so the keyboard", async () => {
  const configuration = { type: "runs", request: "launch", name: "Short", program: "chess", play: true };
  Object.assign(configuration, { stopOnEntry: true, ticks: 3 });
  writeFileSync(inGame(".vscode/launch.json"), JSON.stringify({ version: "0.2.0", configurations: [configuration] }));
  await code.open("launch.json");
  await code.shows(CONFIGURATIONS, /Short/);
  await code.keys.press("F5");
  player = await code.frameWith("#stage");
  await code.shows("#mode", /Paused/, player);
  await code.shows(".debug-call-stack", /chess:/);
  await canContinue();
  await clickGame();
  await code.keys.press("F5");
  await code.shows("#mode", /Disconnected/, player);
  await code.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
  await gameHasKeyboard();
  await closeAll();
});

step("launch.json has a schema, and its keys reach the game", async () => {
  const configuration = { type: "runs", request: "launch", name: "Chess", program: "${workspaceFolder}/chess" };
  const launch = (more) => JSON.stringify({ version: "0.2.0", configurations: [{ ...configuration, ...more }] });
  writeFileSync(inGame(".vscode/launch.json"), launch({ stopOnEntry: true, tickz: 9 }));
  await code.open("launch.json");
  await code.shows(PROBLEMS, /^\s*0\s+1\s*$/);
  writeFileSync(inGame(".vscode/launch.json"), launch({ stopOnEntry: true, ticks: 9 }));
  await code.shows(PROBLEMS, NO_PROBLEMS);
  await code.shows(CONFIGURATIONS, /Chess/);
  await code.keys.press("F5");
  await code.shows(".debug-call-stack", /chess:/);
});

step("a test runs from its lens, fails at its line, and is followed as it is typed", async () => {
  await code.tool("Stop");
  await code.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
  await closeAll();
  mkdirSync(inGame("hill"));
  writeFileSync(inGame("hill/runs.toml"), '[package]\nprefix = "hill"\n\n[game]\ntick = "climb"\n');
  writeFileSync(inGame("hill/climb.runs"), CLIMB);
  await code.open("climb.runs");
  await clickLens("Run");
  await code.shows(".editor-instance", /height = 14/);
  await code.command("Testing: Focus on Test Explorer View");
  for (const row of ["hill", "climb.runs"]) {
    await code.page.locator(TESTS, { hasText: row }).locator(".monaco-tl-twistie").click();
  }
  await code.screenshot("a failed expect");
  await code.open("climb.runs");
  await code.keys.press("Control+End");
  await code.keys.insertText('test "starts low"');
  await code.shows(TESTS, /starts low/);
  await code.screenshot("an unsaved test");
  await code.revert();
  await code.shows(TESTS, /^(?![^]*starts low)[^]*reaches the top/);
});

step("its other lens stops at the failed expect, and steps lead back and into a tick", async () => {
  await clickLens("Debug");
  await stopsAt(/height == 15/);
  await code.shows(".exception-widget", /`height == 15` is false: height = 14/);
  await code.screenshot("stopped at an expect");
  await code.tool("Step Back");
  await stopsAt(/advance 2/);
  await code.tool("Step Into");
  await stopsAt(/height \+= 7/);
  await code.command("View: Show Run and Debug");
  await code.shows(".debug-call-stack", /tick 0[^]*test "reaches the top"/);
});

/** One of those above the file's only test. */
function clickLens(title) {
  return code.page.locator(".codelens-decoration", { hasText: /^Run\W+Debug$/ }).getByText(title).click();
}

function holds(path, pattern) {
  return code.shows(`[data-path="${path}"] .value`, pattern, player);
}

function badge() {
  return code.page.locator(STATE).allTextContents();
}

async function assertNothingTyped() {
  assert.equal(await code.page.locator(".tab.dirty").count(), 0, "the game's keys have changed a file");
}

/** Starts a game whose adapter is held up, as by a long build, and presses its keys meanwhile. */
async function typeWhileStarting(start) {
  const [ran, held] = ["ran", "held"].map((it) => join(onPath, `runs.${it}`));
  rmSync(ran);
  writeFileSync(held, "");
  try {
    await start();
    await until(() => existsSync(ran), /true/);
    await code.keys.type("wasd");
    await assertNothingTyped();
    const page = await code.frameWith("#starting");
    await until(() => page.evaluate("document.hasFocus()"), /true/);
    await code.screenshot("starting");
  } finally {
    rmSync(held);
  }
}

/** Leaves the key down. The page lets go of it if VS Code moves the focus while it reveals the panel. */
function thrustUntil(read, pattern) {
  const press = async () => {
    await code.keys.up("Space");
    await code.keys.down("Space");
    return read();
  };
  return until(press, pattern);
}

/** VS Code may count as running until it has the whole stack, and ignores F5 until then. */
function canContinue() {
  return code.page.waitForSelector(".debug-toolbar .codicon-debug-continue");
}

async function gameEnds() {
  await until(() => player.isDetached(), /true/);
  await code.page.locator(".debug-toolbar").waitFor({ state: "hidden" });
}

async function closeAll() {
  await code.command("View: Close All Editors");
  await until(() => code.page.locator(".tab").count(), /^0$/);
}

function gameHasKeyboard() {
  return until(() => player.evaluate("document.hasFocus()"), /true/);
}

/** The panel's page tells the extension at the next turn of its timer. */
async function clickGame() {
  await player.click("#stage");
  await gameHasKeyboard();
  await player.parentFrame().evaluate("new Promise((done) => setTimeout(done, 100))");
}

/** Waits until the debugger points at one line, which has this text. */
function stopsAt(pattern) {
  const read = async () => {
    const marker = code.page.locator(".view-overlays > div:has(.debug-top-stack-frame-line)");
    const top = await marker.evaluateAll((rows) => (rows.length === 1 ? rows[0].style.top : "none"));
    const line = await code.page.locator(`${CODE}[style*="top:${top}"]`).allTextContents();
    return line.join().replaceAll("\u00a0", " ");
  };
  return until(read, pattern);
}
