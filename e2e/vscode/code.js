// VS Code with the packaged extension, as code-server serves it to a headless Chromium.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium, errors } from "playwright-core";

import { DEADLINE, until } from "../editors/rig.js";

const { CHROMIUM, CODE_SERVER, SCREENSHOTS, VSIX } = process.env;

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.colorTheme": "Dark Modern",
  "workbench.enableExperiments": false,
  // A panel that is being revealed may take the focus late.
  "workbench.quickOpen.closeOnFocusLost": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** Runs in the window. While `heldMessages` is a list, what the server sends waits there. */
const HOLD_MESSAGES = `if (window === top) {
  const listen = WebSocket.prototype.addEventListener;
  WebSocket.prototype.addEventListener = function (type, listener, options) {
    const hold = (event) => (window.heldMessages ? heldMessages.push(() => listener(event)) : listener(event));
    listen.call(this, type, type === "message" ? hold : listener, options);
  };
}`;

/** How long an action that VS Code may drop gets to show its effect, before it is repeated. */
export const SOON = { timeout: 5000 };

/** Repeats an action until it no longer times out. */
export function retry(action) {
  const attempt = () => action().then(() => "done", ignoreTimeout);
  return until(attempt, /^done$/);
}

function ignoreTimeout(error) {
  if (error instanceof errors.TimeoutError) return error.message;
  throw error;
}

/** Opens the game's folder, which is not trusted yet. */
export async function openCode(home) {
  const data = join(home.folder, "code");
  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User/settings.json"), JSON.stringify(SETTINGS));
  const node = join(CODE_SERVER, "bin/node");
  const args = [join(CODE_SERVER, "share/code-server/out/node/entry.js"), "--user-data-dir", data];
  const env = { ...home.env, EXTENSIONS_GALLERY: "{}" };
  execFileSync(node, [...args, "--install-extension", VSIX], { env, stdio: "pipe" });

  args.push("--bind-addr", "127.0.0.1:0", "--auth", "none");
  args.push(...["telemetry", "update-check", "getting-started-override", "proxy"].map((it) => `--disable-${it}`));
  const server = home.start(node, args, env);
  const [url] = await until(() => server.lines.join("\n"), /http:\/\/127\.0\.0\.1:\d+\//);
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  home.endings.push(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme: "dark" });
  page.setDefaultTimeout(DEADLINE);
  await page.addInitScript(HOLD_MESSAGES);
  await page.goto(`${url}?folder=${encodeURIComponent(home.game)}`);
  const installed = readdirSync(join(data, "extensions")).find((name) => name.startsWith("runs.runs-"));
  const code = new Code(page, join(data, "extensions", installed));
  await code.status(/Restricted Mode/);
  return code;
}

class Code {
  constructor(page, extension) {
    this.page = page;
    /** The folder in which ours is installed. */
    this.extension = extension;
    this.keys = page.keyboard;
  }

  /** Waits until the text of what a selector finds, in the window or in a frame, matches. */
  shows(selector, pattern, frame = this.page) {
    const read = async () => (await frame.locator(selector).allTextContents()).join("\n");
    return until(async () => (await read()).replaceAll("\u00a0", " "), pattern);
  }

  status(pattern) {
    return this.shows(".statusbar-item", pattern);
  }

  /** Runs a command from the palette, by its whole title. */
  command(title) {
    return this.#pick(`>${title}`, title);
  }

  /** It asks again if a panel that is still being revealed takes the focus back. */
  open(file) {
    return retry(async () => {
      await this.#pick(file, file);
      await this.focused(file).waitFor(SOON);
    });
  }

  async save() {
    await this.keys.press("Control+S");
    await this.allSaved();
  }

  async revert() {
    await this.command("File: Revert File");
    await this.allSaved();
  }

  allSaved() {
    return until(() => this.page.locator(".tab.dirty").count(), /^0$/);
  }

  /** New diagnostics cancel the request for fixes, so it may have to ask again. */
  async quickFix(title) {
    const fix = this.page.locator(".action-widget .focused", { hasText: title });
    await retry(async () => {
      if (!(await fix.isVisible())) await this.keys.press("Control+.");
      await fix.waitFor(SOON);
    });
    await this.keys.press("Enter");
  }

  /** Puts the cursor there in the game's source, or at the end of a shorter line. */
  async goTo(line, column = 1) {
    await retry(async () => {
      if (!(await this.focused("game.runs").count())) await this.open("game.runs");
      await this.#pick(`:${line}:${column}`, `Go to line ${line}`);
      await this.focused("game.runs").waitFor(SOON);
    });
    await this.status(new RegExp(`Ln ${line},`));
  }

  /** The frame of a panel that has this element. Panels are frames within frames. */
  async frameWith(selector) {
    let found;
    const search = async () => {
      for (const frame of this.page.frames()) {
        if (await frame.locator(selector).count().catch(() => 0)) found = frame;
      }
      return found ? "found" : `no frame has ${selector}`;
    };
    await until(search, /^found$/);
    return found;
  }

  /** The window hears nothing from the extension until the actions are done, as on a slow link. */
  async withLag(actions) {
    await this.page.evaluate("window.heldMessages = []");
    await actions();
    await this.page.evaluate("heldMessages.forEach((deliver) => deliver()); heldMessages = undefined");
  }

  /** Presses a button of the debugger's toolbar. */
  tool(label) {
    return this.page.click(`.debug-toolbar .action-label:not(.disabled)[aria-label^="${label}"]`);
  }

  /** Picks from the list that VS Code has put up. */
  async choose(question, label) {
    const [title, box] = [".quick-input-title", ".quick-input-box input"].map((it) => this.page.locator(it));
    await until(async () => `${await title.allTextContents()} ${await box.getAttribute("placeholder")}`, question);
    await this.screenshot(label);
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
  }

  async answer(question, button) {
    await this.shows(".dialog-message-container", question);
    await this.page.getByRole("button", { name: button, exact: true }).click();
  }

  async screenshot(name) {
    if (SCREENSHOTS) await this.page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
  }

  /** The file's editor, while it has the keyboard. */
  focused(file) {
    return this.page.locator(`.editor-group-container.active .monaco-editor.focused[data-uri$="${file}"]`);
  }

  /** The list is made once for each query, so it asks again while the choice is not on offer yet. */
  async #pick(typed, label) {
    const input = this.page.locator(".quick-input-box input");
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first();
    await retry(async () => {
      if (await input.isVisible()) await input.press("Escape", SOON);
      await this.page.click(".command-center-center");
      await input.fill(typed, SOON);
      await row.waitFor(SOON);
    });
    await row.click();
  }
}
