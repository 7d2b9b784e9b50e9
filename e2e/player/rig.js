// A copy of a game, `runs play` on it, and its page in a headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

/** Only a hang takes this long. */
const DEADLINE = 60_000;
const { RUNS, CHROMIUM, SCREENSHOTS } = process.env;

export function launchBrowser() {
  return chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Plays one of `examples/` or of `games/`, or the sample `kitchen`, until the test ends. The test
 * fails if the page logs an error, or asks anything of another server. `files` are added to it. With
 * `record`, `runs run` is recorded with its `args`, its `edit` is made, and the recording is then played.
 */
export async function play(test, browser, name, { prepare, record, files = {}, ...options } = {}) {
  const scratch = mkdtempSync(join(tmpdir(), "runs-player-"));
  for (const games of ["../../examples", "games"]) {
    cpSync(join(import.meta.dirname, games), scratch, { recursive: true });
  }
  cpSync(join(import.meta.dirname, "../../test-data/formats/kitchen"), join(scratch, "kitchen"), { recursive: true });
  const folder = join(scratch, name);
  for (const [file, content] of Object.entries(files)) save(folder, file, content);
  const env = { ...process.env, RUNS_HOME: join(scratch, "home") };
  if (record) execFileSync(RUNS, ["run", "--record", "run.jsonl", ...record.args], { cwd: folder, env });
  if (record) edit(folder, ...record.edit);
  const args = ["play", "--no-open", ...(record ? ["--replay", "run.jsonl"] : ["--seed", "1"])];
  const server = spawn(RUNS, args, { cwd: folder, env, stdio: ["ignore", "pipe", "pipe"] });
  const ended = once(server, "exit");
  const page = await browser.newPage({ viewport: { width: 1200, height: 760 }, ...options });
  const complaints = [];
  test.after(async () => {
    await page.close();
    server.kill();
    await ended;
    rmSync(scratch, { recursive: true });
    assert.deepEqual(complaints, []);
  });

  const { value: url } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  page.setDefaultTimeout(DEADLINE);
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));
  if (prepare) await page.addInitScript(prepare);
  await page.goto(url);
  const game = new Game(page, folder, server);
  await game.shows("#mode", record ? "Replaying" : "Playing");
  return game;
}

/** Saves a file by renaming a new one over it. */
function save(folder, file, content) {
  const path = join(folder, file);
  writeFileSync(`${path}.tmp`, content);
  renameSync(`${path}.tmp`, path);
}

/** Saves a file with one piece of its text replaced. */
function edit(folder, file, old, replacement) {
  const text = readFileSync(join(folder, file), "utf8");
  assert.ok(text.includes(old), `${file} has no ${old}`);
  save(folder, file, text.replace(old, replacement));
}

class Game {
  constructor(page, folder, server) {
    Object.assign(this, { page, folder, server, terminal: "" });
    server.stderr.setEncoding("utf8").on("data", (text) => (this.terminal += text));
  }

  save(file, content) {
    save(this.folder, file, content);
  }

  edit(file, old, replacement) {
    edit(this.folder, file, old, replacement);
  }

  /** Waits until the terminal has text that matches. */
  async prints(pattern) {
    const signal = AbortSignal.timeout(DEADLINE);
    while (!pattern.test(this.terminal)) {
      await once(this.server.stderr, "data", { signal }).catch(() => assert.match(this.terminal, pattern));
    }
  }

  /** Waits until an element is visible, with this very text or text that matches. */
  async shows(selector, text) {
    const hasText = text instanceof RegExp ? text : new RegExp(`^${text.replace(/\W/g, "\\$&")}$`);
    const element = this.page.locator(selector);
    await element.filter({ hasText }).first().waitFor().catch(async () => {
      assert.fail(`${selector} never showed ${text}, only ${await element.allTextContents()}`);
    });
  }

  hides(selector) {
    return this.page.locator(selector).waitFor({ state: "hidden" });
  }

  row(path) {
    return this.page.locator(`[data-path="${path}"]`);
  }

  holds(path, text) {
    return this.shows(`[data-path="${path}"] .value`, text);
  }

  async set(path, text) {
    await this.row(path).locator(".value").click();
    await this.page.keyboard.type(text);
    await this.page.keyboard.press("Enter");
  }

  async tick() {
    return Number(await this.page.textContent("#tick"));
  }

  passes(tick) {
    return this.page.waitForFunction((tick) => Number(document.getElementById("tick").textContent) > tick, tick);
  }

  async pauseAtStart() {
    await this.page.click("#pause");
    await this.shows("#mode", "Paused");
    await this.page.click("#restart");
    await this.shows("#tick", "0");
  }

  async step(ticks = 1) {
    const from = await this.tick();
    for (let i = 0; i < ticks; i++) await this.page.keyboard.press(".");
    await this.shows("#tick", String(from + ticks));
  }

  /** Where a place in the game is on the stage, for a camera of 200 by 100 at the origin. */
  async onStage(x, y) {
    const box = await this.page.locator("#stage").boundingBox();
    const scale = Math.min(box.width / 200, box.height / 100);
    return { x: box.width / 2 + x * scale, y: box.height / 2 - y * scale };
  }

  /** Waits until a place in the game has nearly this colour. */
  async paints(x, y, rgb) {
    // The place is worked out at each poll, since a bar that comes or goes resizes the stage.
    const hasColor = ({ x, y, rgb }) => {
      const stage = document.getElementById("stage");
      const { width, height } = stage.getBoundingClientRect();
      const scale = Math.min(width / 200, height / 100);
      const { data } = stage.getContext("2d").getImageData(width / 2 + x * scale, height / 2 - y * scale, 1, 1);
      return [16, 8, 0].every((shift, i) => Math.abs(data[i] - ((rgb >> shift) & 255)) <= 3);
    };
    await this.page.waitForFunction(hasColor, { x, y, rgb }).catch(() => {
      assert.fail(`(${x}, ${y}) never became ${rgb.toString(16)}`);
    });
  }

  /** The page asks for each frame at an animation frame, once it has drawn the last. */
  framesInASecond() {
    return this.page.evaluate(async () => {
      const { requestAnimationFrame } = window;
      let frames = 0;
      window.requestAnimationFrame = (callback) => (frames++, requestAnimationFrame(callback));
      await new Promise((done) => setTimeout(done, 1000));
      return frames;
    });
  }

  /** Keeps a picture in light and one in dark, if SCREENSHOTS names a folder. */
  async screenshot(name) {
    for (const colorScheme of SCREENSHOTS ? ["light", "dark"] : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.screenshot({ path: join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
    }
  }
}
