// The drawing, sound and input by themselves, where a test decides each frame.

/* global frontend, controls, sceneOf, pixelsOf, voices, audible */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { png, spyOnVoices, wav } from "./media.js";
import { launchBrowser } from "./rig.js";
import { openStaticPage } from "./static-page.js";

const browser = await launchBrowser();
after(() => browser.close());

function setAsset(page, handle, type, bytes) {
  const set = ([handle, type, bytes]) => frontend.setAsset(handle, type, Uint8Array.from(atob(bytes), (it) => it.charCodeAt(0)));
  return page.evaluate(set, [handle, type, bytes.toString("base64")]);
}

/** Runs in the page. It takes the browser's software WebGL for a GPU, and counts the calls that draw. */
function pretendGpu() {
  const [{ getContext }, { drawArraysInstanced, getParameter }] = [HTMLCanvasElement.prototype, WebGL2RenderingContext.prototype];
  window.draws = [];
  HTMLCanvasElement.prototype.getContext = function (type, options) {
    if (type !== "webgl2") return getContext.call(this, type, options);
    return (window.gl = getContext.call(this, type, { ...options, failIfMajorPerformanceCaveat: false }));
  };
  WebGL2RenderingContext.prototype.getParameter = function (name) {
    const value = getParameter.call(this, name);
    return typeof value === "string" ? "A GPU" : value;
  };
  WebGL2RenderingContext.prototype.drawArraysInstanced = function (...all) {
    window.draws.push(all[3]);
    drawArraysInstanced.apply(this, all);
  };
}

test("a crowd of small shapes looks as the canvas would draw it", async (t) => {
  const page = await openStaticPage(t, browser);
  const results = await page.evaluate(() => {
    let [seed, layers] = [1, 0];
    const random = (most) => (most * (seed = (seed * 16807) % 2147483647)) / 2147483647;
    const { drawImage } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.drawImage = function (...all) {
      layers++;
      drawImage.apply(this, all);
    };
    const outline = { filled: false, thickness: 1.5 };
    const kinds = [
      ["circle", (center, size) => ({ center, radius: size })],
      ["circle", (center, size) => ({ center, radius: size + 1, ...outline })],
      ["line", ({ x, y }, size) => ({ start: { x, y }, end: { x: x + 2 * size, y: y + random(16) - 8 }, thickness: random(3) })],
      ["rectangle", (center, size) => ({ center, width: 2 * size, height: 6, angle: random(6) })],
      ["rectangle", (center, size) => ({ center, width: 2 * size, height: 6, angle: random(6), ...outline })],
    ];
    return kinds.map(([kind, make]) => {
      // Some lie across an edge of the canvas, and some beyond it.
      const shapes = Array.from({ length: 2500 }, () => ({
        ...make({ x: random(640) - 320, y: random(440) - 220 }, 1 + random(5)),
        color: random(2 ** 24),
        opacity: random(1),
      }));
      // A text ends a run, so each of these is too short for a layer.
      const lots = Array.from({ length: 25 }, (_, i) => [[kind, shapes.slice(100 * i, 100 * i + 100)], ["text", []]]);
      const [whole, parts] = [[[kind, shapes]], lots.flat()].map((outputs) => {
        layers = 0;
        return { light: pixelsOf(...outputs).filter((_, i) => i % 4 < 3), layers };
      });
      const wrong = parts.light.reduce((sum, value, i) => sum + Math.abs(value - whole.light[i]), 0);
      return { kind, layers: [whole.layers, parts.layers], difference: wrong / parts.light.reduce((a, b) => a + b) };
    });
  });
  for (const { kind, layers, difference } of results) {
    assert.deepEqual(layers, [1, 0], kind);
    // The two smooth edges differently. A shift of half a pixel would be over this.
    assert.ok(difference < 0.14, `${kind}: ${difference} of the light is in the wrong place`);
  }
});

test("sprites and tiles look the same with a GPU, which draws ten thousand in one call", async (t) => {
  const pictures = [];
  for (const prepare of [null, pretendGpu]) {
    const page = await openStaticPage(t, browser, prepare);
    for (let i = 0; i < 20; i++) {
      const colorAt = (x, y) => ((x * 13) << 24) | ((y * 13) << 16) | ((i * 12) << 8) | ((x + y) % 5 ? 255 : 100);
      await setAsset(page, `sheet${i}`, "image/png", png(19, 19, colorAt));
    }
    const drawn = await page.evaluate(() => {
      const sheet = { cell_width: 8, cell_height: 8, margin: 1, spacing: 1 };
      const sprites = Array.from({ length: 300 }, (_, i) => ({
        ...sheet,
        image: `sheet${i % 20}`,
        center: { x: (i % 20) * 30 - 285, y: Math.floor(i / 20) * 26 - 182 },
        cell: i % 4,
        width: 24,
        angle: i % 7 === 0 ? i : 0,
        flip_x: i % 2 === 0,
        flip_y: i % 3 === 0,
        crisp: i % 5 > 0,
        tint: i % 11 === 0 ? 0xff8040 : 0xffffff,
        opacity: i % 13 === 0 ? 0.5 : 1,
      }));
      const tiles = Array.from({ length: 9 }, (_, row) => Array.from({ length: 20 }, (_, column) => (row + column) % 6));
      const map = { ...sheet, image: "sheet3", tiles, position: { x: -310, y: 100 }, tile_width: 32 };
      window.picture = () => Uint8Array.from(pixelsOf(["tilemap", [map]], ["sprite", sprites])).toBase64();
      return window.picture();
    });
    pictures.push(Buffer.from(drawn, "base64").filter((_, i) => i % 4 < 3));
    if (!prepare) continue;

    // Twenty sheets in turn are more than the GPU holds at once.
    assert.equal(await page.evaluate(() => window.draws.splice(0).length), 19);
    await page.evaluate(() => window.gl.getExtension("WEBGL_lose_context").loseContext());
    assert.ok((await page.evaluate(() => window.picture())) === drawn, "a lost context is replaced");
    const { draws, milliseconds } = await page.evaluate(() => {
      const sprite = (_, i) => ({ image: `sheet${i % 16}`, center: { x: i % 100, y: i / 100 }, width: 2, angle: i, tint: i });
      const half = ["sprite", Array.from({ length: 5000 }, sprite)];
      const scene = sceneOf(half, half);
      window.draws = [];
      frontend.show([scene]);
      // What is left is the page's own share of a frame.
      WebGL2RenderingContext.prototype.drawArraysInstanced = CanvasRenderingContext2D.prototype.drawImage = () => {};
      const times = Array.from({ length: 30 }, () => {
        const start = performance.now();
        frontend.show([scene]);
        return performance.now() - start;
      });
      return { draws: window.draws, milliseconds: Math.min(...times) };
    });
    assert.deepEqual(draws, [10_000]);
    t.diagnostic(`10,000 sprites are ready for the GPU in ${milliseconds.toFixed(1)} ms`);
  }
  const [canvas, gpu] = pictures;
  const difference = canvas.reduce((sum, value, i) => sum + Math.abs(value - gpu[i]), 0) / canvas.reduce((a, b) => a + b);
  // Only the canvas smooths the edge of a turned sprite, so none at all would mean that it was not used.
  assert.ok(difference > 0 && difference < 0.02, `${difference} of the light is in the wrong place`);
});

test("tiles have no seams at any scale, and what is not a number or not a cell is not drawn", async (t) => {
  const page = await openStaticPage(t, browser);
  await setAsset(page, "sheet", "image/png", png(8, 4, (x) => (x < 4 ? 0x00ff00ff : 0xff0000ff)));
  const colors = await page.evaluate(() => {
    const colorsOf = (...outputs) => [...new Set(new Uint32Array(pixelsOf(...outputs).buffer))].map((it) => it.toString(16));
    const sheet = { image: "sheet", cell_width: 4, cell_height: 4 };
    const map = { ...sheet, tiles: Array(70).fill(Array(99).fill(1)), position: { x: -333.3, y: 222.2 }, tile_width: 7.3 };
    const unseen = [{ cell: 2 }, { cell: -1 }, { cell_width: -4 }, { cell_height: 5 }, { image: "" }, { angle: NaN }, { width: Infinity }, { opacity: NaN }];
    return [
      colorsOf(["tilemap", [map]]),
      colorsOf(["tilemap", [{ ...map, crisp: false, opacity: 0.2 }]]),
      colorsOf(["tilemap", [{ ...map, first_tile: 0 }]]),
      colorsOf(["tilemap", [{ tile_width: NaN }, { tile_width: 1e-300 }, { cell_width: 9 }].map((it) => ({ ...map, ...it }))]),
      colorsOf(["sprite", unseen.map((it) => ({ ...sheet, ...it }))]),
      colorsOf(["circle", [{ radius: NaN }, { radius: Infinity }, { thickness: NaN }].map((it) => ({ center: { x: 0, y: 0 }, radius: 9, ...it }))]),
    ];
  });
  assert.deepEqual(colors, [["ff00ff00"], ["ff003300"], ["ff0000ff"], ["ff000000"], ["ff000000"], ["ff000000"]]);
});

test("a text has its numbers and strings, and is broken into lines", async (t) => {
  const page = await openStaticPage(t, browser);
  const linesOf = (label) =>
    page.evaluate((label) => {
      const lines = [];
      CanvasRenderingContext2D.prototype.fillText = (text, x, y) => lines.push([text, y]);
      pixelsOf(["text", [label]]);
      return lines;
    }, label);
  for (const [label, ...expected] of [
    [{ text: "{} {} {} {}", numbers: [0.5, 1.5, -2.5, -0.4] }, "0 2 -2 0"],
    [{ text: "{} {} {}", numbers: [0.125, 0.375, 1e21], decimals: 2 }, "0.12 0.38 1000000000000000000000.00"],
    [{ text: "{.1} {} {.99}", numbers: [1, 2, 3], decimals: -1 }, "1.0 2 3.000000000000000"],
    [{ text: "{s}: {} {s} {} {s} {x}", numbers: [7], strings: ["{}", "$&"] }, "{}: 7 $& {} {s} {x}"],
    [{ numbers: [NaN] }],
    [{ text: "one\n\n{s}", strings: ["two\r\nthree"] }, "one", "", "two", "three"],
    [{ text: "  a b  cd efghij\nk", wrap_width: 51 }, "  a b", "cd", "efghij", "k"],
    [{ text: "a bcdefghie\u0301jk l", wrap_width: 27 }, "a", "bcde", "fghi", "e\u0301jk", "l"],
    [{ text: "ab", wrap_width: 1 }, "a", "b"],
  ]) {
    assert.deepEqual((await linesOf(label)).map(([text]) => text), expected);
  }
  assert.deepEqual(await linesOf({ text: "a\nb" }), [["a", 200], ["b", 212]]);
  assert.deepEqual(await linesOf({ text: "a\nb", line_spacing: 2 }), [["a", 200], ["b", 220]]);
});

test("samples keep the game's time through pauses, jumps and a new file", async (t) => {
  const page = await openStaticPage(t, browser, spyOnVoices);
  for (const [handle, seconds] of [["theme", 4], ["boss", 3], ["speech", 2]]) {
    await setAsset(page, handle, "audio/wav", wav(seconds));
  }
  await page.keyboard.press("a");
  await page.evaluate(() => {
    // The test decides when frames have stopped coming.
    window.setTimeout = (callback) => void (window.stall = callback);
  });
  /** A frame at ten ticks a second. Gives the length and the offset of each sample that it starts. */
  const frame = (tick, music, { isPlaying = true, speed = 1, speaks = false } = {}) =>
    page.evaluate(([clock, sample, speaks]) => {
      frontend.show([sceneOf(["music", sample ? [{ sample }] : []])]);
      frontend.play(clock, [], speaks ? [{ tick: clock.tick, sample: "speech", volume: 1, pitch: 1, pan: 0 }] : []);
      return voices.splice(0).map(({ seconds, offset }) => `${offset} of ${seconds}`);
    }, [{ tick, isPlaying, speed, tickRate: 10 }, music, speaks]);
  const heard = () => page.evaluate(() => audible().map(({ seconds, rate }) => [seconds, rate]));
  const paused = { isPlaying: false };

  assert.deepEqual(await frame(50, "theme"), ["1 of 4"]);
  assert.deepEqual(await frame(55, "theme", { speaks: true }), ["0 of 2"]);
  assert.deepEqual([await frame(60, "theme", paused), await heard()], [[], []]);
  assert.deepEqual(await frame(60, "theme"), ["0.5 of 2", "2 of 4"]);
  assert.deepEqual([await frame(65, "boss"), await heard()], [["0 of 3"], [[2, 1], [3, 1]]]);

  // Scrubbing is silent, and does not move the start of the music.
  for (const [tick, music] of [[10, "theme"], [90, "boss"]]) assert.deepEqual(await frame(tick, music, paused), []);
  assert.deepEqual(await frame(90, "boss"), ["2.5 of 3"]);
  // A replay starts over, and its new code brings the boss sooner.
  assert.deepEqual(await frame(52, "theme"), ["1.2 of 4"]);
  assert.deepEqual(await frame(58, "boss"), ["0 of 3"]);
  assert.deepEqual(await frame(66, "boss"), []);
  assert.deepEqual([await frame(68, "boss", { speed: 2 }), await heard()], [["1 of 3"], [[3, 2]]]);

  await setAsset(page, "boss", "audio/wav", wav(5));
  await assert.rejects(setAsset(page, "boss", "audio/wav", Buffer.from("RIFF")));
  assert.deepEqual([await frame(70, "boss", { speed: 2 }), await heard()], [["1.2 of 5"], [[5, 2]]]);
  await page.evaluate(() => window.stall());
  assert.deepEqual(await heard(), []);
  assert.deepEqual(await frame(71, null, { ...paused, speaks: true }), ["0 of 2"], "a step is heard");

  for (const name of ["tune.ogg", "cry.opus"]) {
    const file = new URL(`../../test-data/formats/gallery/sound/${name}`, import.meta.url);
    await setAsset(page, name, "audio/ogg", readFileSync(file));
    assert.equal((await frame(0, name)).length, 1, name);
  }
});

test("the first pad is player one, an unmapped one has only its main controls, and a press starts the sound", async (t) => {
  const page = await openStaticPage(t, browser, () => {
    window.contexts = 0;
    window.AudioContext = class extends AudioContext {
      number = ++window.contexts;
    };
  });
  const pad = (mapping, axes, ...down) => {
    const buttons = Array.from({ length: 16 }, (_, i) => ({ pressed: down.includes(i) }));
    return { connected: true, mapping, axes, buttons };
  };
  const poll = (...pads) =>
    page.evaluate((pads) => {
      navigator.getGamepads = () => pads;
      frontend.pollGamepads();
      return controls;
    }, pads);
  const [left, right, mouse] = [pad("standard", [-1]), pad("standard", [1]), pad("", [1, 1])];

  await page.evaluate(() => frontend.bind(["Gamepad1A", "Gamepad2A"]));
  assert.deepEqual(await poll(mouse, null, right), { Gamepad1LeftX: 1 });
  assert.deepEqual(await poll(mouse, left, right), { Gamepad1LeftX: 1, Gamepad2LeftX: -1 });
  assert.deepEqual(await poll(mouse, left, { ...right, connected: false }), { Gamepad2LeftX: -1 });
  await page.evaluate(() => frontend.bind(["Gamepad1A"]));
  assert.deepEqual(await poll(mouse, left), { Gamepad1LeftX: -1 });

  assert.equal(await page.evaluate(() => window.contexts), 0);
  assert.deepEqual(await poll(pad("", [0.1, -1, -1, -1], 1, 9)), { Gamepad1B: true, Gamepad1LeftY: 1 });
  assert.equal(await page.evaluate(() => window.contexts), 1);
  assert.deepEqual(await poll(null, pad("standard", [0, 0, -1], 9)), { Gamepad1Start: true, Gamepad1RightX: -1 });
});

test("a key is released by Cmd, under which macOS would not report it, and by leaving the page", async (t) => {
  const page = await openStaticPage(t, browser);
  const held = () => page.evaluate(() => Object.keys(controls));
  await page.evaluate(() => frontend.bind(["KeyD", "KeyW", "ShiftLeft"]));
  for (const key of ["d", "Shift"]) await page.keyboard.down(key);
  assert.deepEqual(await held(), ["KeyD", "ShiftLeft"]);
  for (const key of ["Meta", "w"]) await page.keyboard.down(key);
  await page.keyboard.up("Meta");
  assert.deepEqual(await held(), ["ShiftLeft"]);
  await page.evaluate(() => dispatchEvent(new Event("blur")));
  assert.deepEqual(await held(), []);
});
