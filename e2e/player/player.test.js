import assert from "node:assert/strict";
import { after, test } from "node:test";
import { png, spyOnVoices, wav } from "./media.js";
import { launchBrowser, play } from "./rig.js";

const [BACKDROP, DOT] = [0x000040, 0x00ff00];
const [RED, GREEN, BLUE, CYAN, WHITE] = [0xff0000, 0x00ff00, 0x0000ff, 0x00ffff, 0xffffff];
const browser = await launchBrowser();
after(() => browser.close());

async function easel(t, options) {
  const game = await play(t, browser, "easel", options);
  await game.pauseAtStart();
  await game.row("dot").click();
  return game;
}

/** Three cells. The first has a colour in each corner but the bottom right, and the others are plain. */
function sheet(topLeft) {
  const corners = [topLeft, GREEN, BLUE].map((rgb) => rgb * 256 + 255);
  return png(12, 4, (x, y) => (x < 4 ? (corners[(x >> 1) + (y & 2)] ?? 0) : (x < 8 ? CYAN : WHITE) * 256 + 255));
}

async function gallery(t, prepare) {
  const files = { "sheet.png": sheet(RED), "theme.wav": wav(20), "bell.wav": wav(9) };
  const game = await play(t, browser, "gallery", { prepare, files });
  await game.pauseAtStart();
  await game.page.evaluate(() => window.voices?.splice(0));
  return game;
}

/** Two ticks at rest, and then three strides to the right. */
async function stroll(game) {
  await game.step(2);
  await game.page.keyboard.down("d");
  await game.step(3);
  await game.page.keyboard.up("d");
}

test("each kind of shape is where the view put it, at any size of window", async (t) => {
  const game = await easel(t);
  const pixels = [
    [-80, 40, 0xff0000],
    [-80, -40, BACKDROP],
    [-40, 43, 0x8080a0],
    [-48, 35, BACKDROP],
    [8, 35, 0xffff00],
    [0, 35, BACKDROP],
    [34, 29, 0xff00ff],
    [46, 41, BACKDROP],
    [0, 0, DOT],
  ];
  for (const width of [1200, 500]) {
    await game.page.setViewportSize({ width, height: 760 });
    for (const pixel of pixels) await game.paints(...pixel);
    assert.equal(await game.page.evaluate(() => document.documentElement.scrollWidth), width);
  }
});

test("keys, the pointer and a gamepad move the game, and each tone plays once", async (t) => {
  const prepare = () => {
    Object.assign(window, { pads: [], tones: 0 });
    navigator.getGamepads = () => window.pads;
    for (const { prototype } of [AudioScheduledSourceNode, AudioBufferSourceNode]) {
      const { start } = prototype;
      prototype.start = function (when) {
        window.tones++;
        start.call(this, when);
      };
    }
  };
  const game = await easel(t, { prepare });
  const { page } = game;
  await stroll(game);
  await game.paints(30, 0, DOT);

  // The game is paused, so a tap is dropped, and a key counts only while it is held.
  await page.keyboard.press("Space");
  await game.step();
  await page.keyboard.down("Space");
  await game.step(2);
  await page.keyboard.up("Space");
  await game.holds("beeps", "1");

  await page.hover("#stage", { position: await game.onStage(-50, -10) });
  await page.mouse.down();
  await game.step();
  await page.mouse.up();
  await game.paints(-50, -10, DOT);

  await page.evaluate(() => {
    window.pads = [{ connected: true, mapping: "standard", buttons: [{ pressed: true }], axes: [1] }];
    return new Promise((polled) => (navigator.getGamepads = () => (polled(), window.pads)));
  });
  await game.step(2);
  await game.paints(-30, -10, DOT);
  await game.holds("beeps", "2");
  assert.equal(await page.evaluate(() => window.tones), 2);
});

test("values are edited, paged and plotted, and a game's text stays text", async (t) => {
  const prepare = () => {
    window.written = new Set();
    CanvasRenderingContext2D.prototype.fillText = (text) => window.written.add(text);
  };
  const game = await easel(t, { prepare });
  const { page } = game;
  await stroll(game);
  await page.getByLabel("Plot dot.x").click();
  await page.getByLabel("Between 0 and 30 over ticks 0 to 5").waitFor();
  await game.set("dot.x", "-12.25");
  await game.paints(-12, 0, DOT);
  await game.shows("#plots output", "-12.25");

  await game.row("is_lit").locator(".value").click();
  await game.holds("is_lit", "true");
  await game.row("mood").locator(".value").click();
  await game.row("mood").locator("select").selectOption("wild");
  await game.holds("mood", "wild");
  for (const [path, value] of [["whim", "none"], ["whim", "calm"], ["vote", "true"], ["vote", "none"]]) {
    await game.row(path).locator(".value").click();
    await game.row(path).locator("select").selectOption(value);
    await game.holds(path, value);
  }
  await game.set("goal", "{ x = .5, y = -2. }");
  await game.holds("goal", "x 0.500, y -2.000");
  await page.getByLabel("Set goal to none").click();
  await game.holds("goal", "none");
  await game.set("title", "<i>é</i>");
  await game.holds("title", '"<i>é</i>"');
  await page.waitForFunction(() => window.written.has("<i>é</i>") && window.written.has("x is 30.0"));

  await game.set("beeps", "<i>");
  await game.shows("#refusal", /`beeps`/);
  await game.row("title").locator(".value").click();
  await page.keyboard.insertText("é".repeat(40_000));
  await page.keyboard.press("Enter");
  await game.shows("#refusal", /longer than 64 KiB/);
  await game.row("trail").click();
  await page.getByLabel("Next page of trail").click();
  await game.set("trail[39]", "7");
  await game.holds("trail[39]", "7");
  await game.shows("#phases code", "move");
  assert.equal(await page.locator("i:not(.phase > i)").count(), 0);
});

test("a member is chosen from a menu, and its fields and a table's elements are edited", async (t) => {
  const game = await play(t, browser, "kitchen");
  await game.page.click("#pause");
  const choose = async (member) => {
    await game.row("task").locator(".value").click();
    await game.row("task").locator("select").selectOption(member);
  };
  await choose("cook");
  await game.holds("task", "cook(dish soup, minutes 2)");
  await game.row("task").locator(".name").click();
  await game.set("task.minutes", "9");
  await game.holds("task.minutes", "9");
  await game.row("task").locator(".value").click();
  await game.page.keyboard.press("Enter");
  await game.row("served").click();
  await game.set("served.pie", "7");
  await game.holds("served.pie", "7");
  await game.holds("task.minutes", "9");
  await game.screenshot("members");
  await choose("idle");
  await game.holds("task", "idle");
});

test("a broken save, a fault and a loss are shown, and the timeline goes back to them", async (t) => {
  const game = await easel(t);
  const { page } = game;
  await stroll(game);
  await game.set("divisor", "0");
  await page.keyboard.press("p");
  game.edit("game.runs", "pad.grab", "pad.grip");
  await game.shows("#problems", /no field called `grip`.*game.runs:\d+/s);
  await game.passes(await game.tick());

  await page.keyboard.press("Space");
  await game.shows("#fault mark", "1 / divisor");
  await game.shows("#fault p", /Fix and save, and play goes on/);
  await game.shows("#mode", "Faulted");
  await game.screenshot("trouble");
  const faulted = await game.tick();
  game.edit("game.runs", "1 / divisor", "1");
  game.edit("game.runs", "pad.grip", "pad.grab");
  await game.passes(faulted);
  await game.holds("beeps", "1");
  await Promise.all([game.hides("#fault"), game.hides("#problems")]);

  game.edit("game.runs", "    trail: int[50]\n", "    lives: int = 3\n");
  await game.shows("#changes li", /^trail.*value lost$/);
  await game.holds("lives", "3");
  await game.screenshot("loss");
  await page.locator("#marks .reload").last().dispatchEvent("click");
  await game.holds("trail", "50 items");
  assert.equal(await page.locator("#marks .fault").count(), 1);

  await page.locator("#scrubber").fill("4");
  await game.paints(20, 0, DOT);
  await page.click("#back");
  await game.paints(10, 0, DOT);
  await page.selectOption("#speed", "16");
  await page.click("#pause");
  await game.hides("#marks .fault");
  await game.holds("beeps", "0");
});

test("a notice of loss stays until it is dismissed, or the value is restored", async (t) => {
  const game = await easel(t);
  const { page } = game;
  await stroll(game);
  const fields = "    is_lit: bool\n    mood: mood\n";
  game.edit("game.runs", fields, "");
  await game.shows("#losses", /2 values lost.*is_lit.*mood.*by the reload at tick 5/);
  await game.step();
  game.edit("game.runs", "STRIDE = 10.0", "STRIDE = 5.0");
  await game.shows("#changes", /No value of the state changed/);
  await page.reload();
  await game.shows("#losses h2", "2 values lost");
  await page.getByLabel("Reload at tick 5, which lost is_lit, mood").waitFor();
  await game.screenshot("losses");

  await page.locator("#losses .link").first().click();
  await game.holds("mood", "calm");
  await page.getByLabel("Dismiss the lost values").click();
  await game.hides("#losses");
  await page.click("#pause");
  await game.shows("#losses", /2 values lost.*by playing on at tick 5/);
  await game.shows("#changes li", /^mood.*value lost$/);
  await game.prints(/playing on lost a value at `mood`/);

  game.edit("game.runs", "    whim:", `${fields}    whim:`);
  await game.shows("#changes li", /^mood.*value restored$/);
  await game.hides("#losses");
});

test("a changed default is offered, and taking it is an edit", async (t) => {
  const game = await easel(t);
  game.edit("game.runs", "divisor: int = 1", "divisor: int = 7");
  await game.shows("#defaults", /1 default changed.*divisor.*still has its old value/);
  await game.prints(/the default of `divisor` has changed/);
  await game.holds("divisor", "1");
  await game.screenshot("new-default");
  await game.page.getByLabel("Take the new value of divisor").click();
  await game.holds("divisor", "7");
  await game.hides("#defaults");
  await game.page.getByLabel("Edit at tick 0").waitFor();
});

test("an error in code that nothing calls is shown, and the game reloads", async (t) => {
  const game = await easel(t);
  game.edit("game.runs", "const STRIDE = 10.0", "const STRIDE = 20.0\nconst SPARE = 1 +* 2");
  await game.shows("#problems", /does not use that code.*error\[syntax\].*game.runs:4/s);
  assert.deepEqual(await game.page.$eval("#toast", (it) => [it.textContent, it.className]), ["Reloaded, with 1 error", "flawed"]);
  await game.prints(/error\[syntax\].*game.runs:4.*code that it does not use has 1 error/s);
  await game.screenshot("unused-error");
  await game.page.getByLabel("Dismiss the errors").click();
  await stroll(game);
  await game.paints(60, 0, DOT);
  await game.hides("#problems");
});

test("a recording says what it replays, and where this code parts from it", async (t) => {
  const record = { args: ["--ticks", "30"], edit: ["game.runs", "* STRIDE", "* STRIDE + 1"] };
  const game = await play(t, browser, "easel", { record });
  await game.shows("#stretch-name", "Ticks 0 to 30 of run.jsonl");
  await game.shows("#difference", /^First differs from the recording at tick 1\. [^N]*not the recorded run\. $/);
  await game.prints(/Replaying ticks 0 to 30 of `run.jsonl`.*first differs at tick 1/s);
  await game.screenshot("recording");

  game.edit("game.runs", "STRIDE + 1", "STRIDE + (1 / (dot.y as int)) as float");
  await game.shows("#fault", /Fault in tick 0 of the replay.*game.runs:\d+/s);
  await game.shows("#skipped", /^Skipped ticks 0 to 30/);
  await game.prints(/in easel:move, at game.runs:\d+/);
  await game.screenshot("recording-fault");
  game.edit("game.runs", " + (1 / (dot.y as int)) as float", "");
  await game.shows("#difference", /^Nothing differs from the recording/);
  await Promise.all([game.hides("#warning"), game.hides("#fault"), game.hides("#skipped")]);
});

test("a stretch is replayed under each save, with what happened as a ghost", async (t) => {
  const game = await easel(t);
  const { page } = game;
  await stroll(game);
  const lane = await page.locator("#lane").boundingBox();
  await page.mouse.move(lane.x + lane.width / 5, lane.y + 5);
  await page.mouse.down();
  await page.mouse.move(lane.x + lane.width + 5, lane.y + 5);
  await page.mouse.up();
  await game.shows("#stretch-name", "Ticks 1 to 5");
  await game.shows("#difference", /^Nothing differs/);

  game.edit("game.runs", "STRIDE = 10.0", "STRIDE = -100.0 / 3");
  await game.shows("#difference", "First differs at tick 3: dot.x was 10, now -33.33. ");
  await page.click("#difference .link");
  await game.paints(-33, 0, DOT);
  await game.paints(10, 0, 0x00592a);
  await page.locator("#scrubber").fill("0");
  await game.shows("#tick", "1");

  game.edit("game.runs", "-100.0 / 3", "10.0");
  game.edit("game.runs", "dot.x += pad", "dot.y = (0 / (10 - dot.x as int)) as float\n  dot.x += pad");
  await game.shows("#difference", /^Faults in tick 3 at game.runs:\d+: division by zero/);
  await game.prints(/fault\[division-by-zero\] in tick 3.*game.runs:\d+/s);
  await page.click("#end-replay");
  await game.paints(30, 0, DOT);
});

test("a view draws forty thousand shapes", async (t) => {
  const game = await play(t, browser, "swarm");
  await game.paints(99, 47, 0xff0000);
  await game.screenshot("swarm");
  t.diagnostic(`${await game.framesInASecond()} frames a second`);
});

test("sprites, tilemaps and text are drawn, and a repainted image shows at once", async (t) => {
  const game = await gallery(t, () => {
    window.written = new Set();
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
      window.written.add(text);
      fillText.call(this, text, ...place);
    };
  });
  const pixels = {
    "a cell": [[-84, 34, RED], [-76, 34, GREEN], [-84, 26, BLUE], [-76, 26, BACKDROP], [-80.5, 34, RED]],
    "flipped and turned": [[-64, 34, GREEN], [-44, 34, BLUE], [-24, 34, GREEN], [-24, 26, RED]],
    "smooth, with nothing of the next cell": [[7.5, 24, BACKDROP], [-7.5, 37.5, RED]],
    "tinted and faint": [[20, 30, 0xff8000], [40, 30, 0x8080a0]],
    "in order": [[60, 40, 0xff00ff], [60, 36, CYAN], [60, 30, 0]],
    "tiles of ints": [[-85, -5, CYAN], [-75, -5, BACKDROP], [-65, -5, WHITE], [-75, -15, CYAN], [-65, -15, BACKDROP]],
    "tiles of members": [[62, -2, BACKDROP], [66, -2, WHITE], [62, -6, CYAN]],
  };
  for (const pixel of Object.values(pixels).flat()) await game.paints(...pixel);
  const lines = ["7 1.25 200", "cyan is number", "2", "of the ground", "0 rings"];
  assert.deepEqual(await game.page.evaluate(() => [...window.written]), lines);
  await game.screenshot("gallery");

  game.save("sheet.png", sheet(0xffff00));
  await game.paints(-84, 34, 0xffff00);
  game.save("sheet.png", sheet(WHITE).subarray(0, 50));
  await game.shows("#problems", /sheet\.png/);
  await game.page.reload();
  await game.paints(-84, 34, 0xffff00);

  // The state still holds the first image.
  game.save("sheet.png", sheet(0xffff00));
  game.save("other.png", sheet(WHITE));
  game.edit("game.runs", "sheet.png", "other.png");
  await game.paints(-56, 34, WHITE);
  await game.paints(-84, 34, 0xffff00);
});

test("music and sounds follow a pause, the timeline, a replay and a new file", async (t) => {
  const game = await gallery(t, spyOnVoices);
  const { page } = game;
  const hears = (...seconds) =>
    page.waitForFunction((seconds) => String(window.audible().map((it) => it.seconds).sort()) === seconds, String(seconds));
  const started = () => page.evaluate(() => window.voices.splice(0));
  await game.step(30);
  assert.deepEqual(await started(), []);
  await page.keyboard.down("Space");
  await game.step();
  await page.keyboard.up("Space");
  assert.deepEqual(await started(), [{ seconds: 9, loop: false, rate: 0.5, offset: 0 }]);

  await page.locator("#scrubber").fill("15");
  await hears();
  await page.selectOption("#speed", "0.1");
  await page.keyboard.press("p");
  await hears(20);
  const [{ offset, ...music }] = await started();
  assert.deepEqual(music, { seconds: 20, loop: true, rate: Math.fround(0.1) });
  assert.ok(offset >= 15 / 60 && offset <= (1 + (await game.tick())) / 60, `it went on at ${offset}`);

  game.save("theme.wav", wav(21));
  await hears(21);
  await page.selectOption("#speed", "1");
  await page.keyboard.press("Space");
  await hears(21, 9);
  await page.click("#replay-recent");
  await game.shows("#mode", "Replaying");
  await hears(21);
  await hears(21, 9);
  await page.click("#end-replay");
  await hears();
});

test("a game with no view has its inspector, and the page tells when it has ended", async (t) => {
  const game = await play(t, browser, "blind");
  await game.shows("#blank", /draws nothing/);
  await game.holds("count", /^[1-9]/);
  await game.screenshot("blind");
  game.server.kill();
  await game.shows("#ended", /has ended/);
});

test("Pong's paddle is the player's from the first key", async (t) => {
  const game = await play(t, browser, "pong");
  await game.row("left").click();
  await game.row("left.position").click();
  await game.page.keyboard.down("w");
  await game.holds("left.position.y", "174.000");
  await game.screenshot("pong");
});

test("the duel plays itself, and an edit of its physics package is replayed", async (t) => {
  const game = await play(t, browser, "duel");
  await game.row("ships").click();
  await game.row("ships[0]").click();
  await game.page.getByLabel("Plot ships[0].heading").click();
  await game.holds("torpedoes", /^[1-9]/);
  await game.page.click("#replay-recent");
  await game.shows("#difference", /^Nothing differs/);
  game.edit("../physics/motion.runs", "(well.strength /", "(2 * well.strength /");
  await game.shows("#difference", /^First differs at tick \d+: \S+\.position\.[xy]/);
  await game.screenshot("duel");
});
