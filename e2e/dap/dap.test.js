import assert from "node:assert/strict";
import test from "node:test";

import { Adapter } from "./adapter.js";

const PONG = "pong/game.runs";

test("a point in Pong is traced back to the last bounce, and the result is a plain run's", async (t) => {
  const dap = await Adapter.open(t);
  const point = dap.locate(PONG, "paddle.score += 1");
  await dap.hitBreakpoint({ program: "pong", ticks: 20_000 }, point);
  const tick = Number(await dap.value("tick"));
  assert.equal(await dap.value("abs(ball.position.x) > COURT.x"), "true");

  const { scopes } = (await dap.scopesRequest({ frameId: (await dap.go("stepBack", "step"))[0].id })).body;
  const [guard] = await dap.children(scopes.find(({ name }) => name === "Guards"));
  assert.match(guard.value, /^true: ball\.position\.x = -?4\d\d\.\d+/);

  const bounce = dap.locate(PONG, "ball.velocity = launch(-ball");
  const why = await dap.value(":why ball.velocity.x");
  assert.match(why, new RegExp(`by pong:rebound at game.runs:${bounce.line}: .*, which read .*speed = `));
  const { dataId } = (await dap.dataBreakpointInfoRequest({ name: "ball.velocity.x" })).body;
  await dap.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
  const [frame] = await dap.go("reverseContinue", "data breakpoint", bounce);
  assert.ok(why.includes(`in tick ${await dap.value("tick")},`));

  const restarted = dap.assertStoppedLocation("restart", dap.locate(PONG, "let offset = ball"));
  await dap.restartFrameRequest({ frameId: frame.id });
  await restarted;
  await dap.setDataBreakpointsRequest({ breakpoints: [] });
  await dap.go("continue", "breakpoint", point);
  assert.equal(Number(await dap.value("tick")), tick);

  await dap.setBreakpointsRequest({ source: { path: point.path }, breakpoints: [] });
  assert.deepEqual(await dap.finish(), dap.plainRun("pong", "--ticks", "20000"));
});

test("a value is set and code is edited while the game is stopped", async (t) => {
  const dap = await Adapter.open(t);
  await dap.hitBreakpoint({ program: "pong" }, dap.locate(PONG, "let is_outbound"));
  const frames = await dap.go("next", "step");
  const { scopes } = (await dap.scopesRequest({ frameId: frames[0].id })).body;
  const state = await dap.children(scopes.find(({ name }) => name === "State"));
  const { variablesReference } = state.find(({ name }) => name === "left");
  const set = await dap.setVariableRequest({ variablesReference, name: "score", value: "WINNING_SCORE - 1" });
  assert.equal(set.body.value, "4");

  const stopped = dap.assertStoppedLocation("reload", { line: frames[0].line + 1 });
  dap.save(PONG, "  let is_outbound", "  ball.position.y = 12\n  let is_outbound");
  await stopped;
  assert.equal(await dap.value("[ball.position.y, left.score as float]"), "[12.0, 4.0]");
  await dap.go(":tick -1", "goto");
  assert.equal(await dap.value("left.score"), "0");
});

test("a recording of the duel stops in its dependency, and replays to the same hash", async (t) => {
  const dap = await Adapter.open(t);
  const recorded = dap.plainRun("duel", "--inputs", "duel/minute.jsonl", "--ticks", "300", "--record", "run.jsonl");
  await dap.launch({ program: "duel", replay: "run.jsonl" });
  const breakpoints = [{ name: "physics:wrap", condition: "tick > 200", hitCondition: "3" }];
  await dap.setFunctionBreakpointsRequest({ breakpoints });
  const frames = await dap.go("configurationDone", "function breakpoint", { path: /physics.\w+\.runs$/ });
  assert.match(frames.at(-1).name, /^tick 20[1-3]: duel:/);
  assert.ok(frames.some(({ name }) => /^\w+\[\d+\].*: arc /.test(name)));
  assert.deepEqual(await dap.finish(), recorded);
});

test("a debugger attaches to runs play, steps back and detaches", async (t) => {
  const dap = await Adapter.open(t);
  const url = await dap.play("pong");
  await dap.initializeRequest({ adapterID: "runs", supportsRunsEvents: true });
  const [player] = await Promise.all([dap.waitForEvent("runs/player"), dap.attachRequest({ program: "pong" })]);
  assert.equal(player.body.url, url);
  const stopped = dap.assertStoppedLocation("breakpoint", dap.locate(PONG, "pause = max("));
  await dap.configurationDoneRequest();
  await dap.breakAt(dap.locate(PONG, "pause = max("), { condition: "tick > 1" });
  await stopped;
  await dap.go("stepBack", "step", dap.locate(PONG, "processor: count_down"));
  await dap.disconnectRequest();
  assert.equal((await fetch(url)).status, 200);
});

test("Helix's requests, in its order, reach everything through evaluate", async (t) => {
  const dap = await Adapter.open(t);
  const line = dap.locate(PONG, "let limit = COURT.y");
  const initialized = dap.waitForEvent("initialized");
  await dap.initializeRequest({ clientID: "hx", adapterID: "runs", pathFormat: "path", supportsInvalidatedEvent: false });
  await Promise.all([dap.launchRequest({ program: "pong" }), initialized]);
  assert.equal((await dap.breakAt(line)).body.breakpoints[0].line, line.line);

  const seen = [];
  const stopped = new Promise((resolve) => dap.on("stopped", () => resolve(seen.push("stopped"))));
  dap.on("continued", () => seen.push("continued"));
  assert.equal((await dap.send("configurationDone", null)).body, undefined);
  await stopped;
  const [{ id: threadId }] = (await dap.send("threads", null)).body.threads;
  const [{ id: frameId }] = (await dap.stackTraceRequest({ threadId })).body.stackFrames;
  const inputs = (await dap.scopesRequest({ frameId })).body.scopes.find(({ name }) => name === "Inputs");
  const [paddle] = await dap.children(inputs);
  assert.equal(paddle.value, "{ position = { x = -370.0, y = 0.0 }, score = 0, is_human = false }");

  // Helix moves its cursor only if it has been told that the game ran.
  await dap.go(":back", "step", dap.locate(PONG, "let speed = if paddle"));
  assert.deepEqual(seen, ["stopped", "continued", "stopped"]);
  await assert.rejects(dap.send("dance"), /the request `dance` is not supported/);
  await dap.go(":goto 100", "goto");
  await dap.go(":reverse", "breakpoint", line);
  assert.equal(await dap.value("tick"), "99");
});
