// The frontend with no server: one file, opened from `file://`, that shows a WebAssembly memory.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const FRONTEND = join(import.meta.dirname, "../../crates/runs-player/page/frontend");

/**
 * The page has a canvas of 600 by 400, and as globals `frontend`, `controls` (what it has reported),
 * `sceneOf` and `pixelsOf`. The test fails if the page logs an error.
 */
export async function openStaticPage(test, browser, prepare) {
  const folder = mkdtempSync(join(tmpdir(), "runs-frontend-"));
  const script = `${joined("frontend.js", new Set())}\n(${start})(Frontend, ${sceneOf});`;
  const html = `<!doctype html><meta charset="utf-8"><canvas style="width: 600px; height: 400px"></canvas>`;
  writeFileSync(join(folder, "index.html"), `${html}<script type="module">${script}</script>`);
  const [page, complaints] = [await browser.newPage(), []];
  test.after(async () => {
    await page.close();
    rmSync(folder, { recursive: true });
    assert.deepEqual(complaints, []);
  });
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  if (prepare) await page.addInitScript(prepare);
  await page.goto(pathToFileURL(join(folder, "index.html")).href);
  return page;
}

/** A module's text, with each import replaced by that module's the first time. */
function joined(name, seen) {
  if (seen.has(name)) return "";
  seen.add(name);
  const text = readFileSync(join(FRONTEND, name), "utf8");
  return text.replace(/^import .* from "\.\/(.*)";$/gm, (_, imported) => joined(imported, seen));
}

/** Runs in the page. */
function start(Frontend, sceneOf) {
  const [canvas, controls] = [document.querySelector("canvas"), {}];
  const report = (name, value) => (value ? (controls[name] = value) : delete controls[name]);
  const frontend = new Frontend(canvas, { button: report, analog: report, pointer() {}, unboundKey() {} });
  const pixelsOf = (...outputs) => {
    frontend.show([sceneOf(["camera", [{ width: 600, height: 400 }]], ...outputs)]);
    return canvas.getContext("2d").getImageData(0, 0, 600, 400).data;
  };
  Object.assign(window, { frontend, controls, sceneOf, pixelsOf });
}

/** Runs in the page. Each output is a kind and some records, whose lists are as long as the first one's. */
function sceneOf(...outputs) {
  const origin = { x: 0, y: 0 };
  const shape = { filled: true, thickness: 0, color: 0xffffff, opacity: 1 };
  const sheet = { cell_width: 0, cell_height: 0, margin: 0, spacing: 0, crisp: true, tint: 0xffffff, opacity: 1 };
  const defaults = {
    camera: { center: origin, background: 0 },
    line: { thickness: 0, color: 0xffffff, opacity: 1 },
    circle: shape,
    rectangle: { ...shape, angle: 0 },
    polygon: { ...shape, position: origin, angle: 0, scale: 1 },
    text: { position: origin, text: "{}", numbers: [], decimals: 0, size: 10, align: 0, color: 0xffffff, opacity: 1 },
    sprite: { ...sheet, center: origin, cell: 0, width: 0, height: 0, angle: 0, flip_x: false, flip_y: false },
    tilemap: sheet,
    music: { volume: 1 },
  };
  const types = [
    ["String", /^(image|sample|text|strings)$/],
    ["Uint32", /^(color|background|tint)$/],
    ["Uint8", /^(filled|crisp|flip_.|align)$/],
    ["Int64", /^(cell.*|margin|spacing|decimals|tiles|first_tile)$/],
  ];
  const layoutOf = (value, name, at) => {
    if (Array.isArray(value)) {
      const element = layoutOf(value[0] ?? 0, name, 0);
      return { at, length: value.length, stride: element.size, element, size: value.length * element.size };
    }
    if (typeof value !== "object") return { at, type: types.find(([, it]) => it.test(name))?.[0] ?? "Float64", size: 8 };
    const record = { at, fields: {}, size: 0 };
    for (const key in value) record.size += (record.fields[key] = layoutOf(value[key], key, record.size)).size;
    return record;
  };
  const lists = outputs.map(([kind, records]) => records.map((record) => ({ ...defaults[kind], ...record })));
  const [whole, base, strings] = [layoutOf({ ...lists }, "", 0), 1000, [""]];
  const data = new DataView(new WebAssembly.Memory({ initial: 1 + Math.ceil(whole.size / 65536) }).buffer);
  const write = (value, { at, fields, element, stride, type }, parent) => {
    if (fields) for (const key in fields) write(value[key], fields[key], parent + at);
    else if (element) value.forEach((it, i) => write(it, element, parent + at + i * stride));
    else if (type === "String") data.setUint32(parent + at, strings.includes(value) ? strings.indexOf(value) : strings.push(value) - 1, true);
    else if (type === "Int64") data.setBigInt64(parent + at, BigInt(value), true);
    else data[`set${type}`](parent + at, value, true);
  };
  write(lists, whole, base);
  return { data, base, strings, outputs: outputs.map(([kind], i) => ({ kind, layout: whole.fields[i] })) };
}
