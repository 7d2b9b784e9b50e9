// Hands the keyboard to the game whenever its panel has it, and the debugger's keys back.

import type { FromPlayer } from "./protocol";

declare function acquireVsCodeApi(): { postMessage(message: FromPlayer): void };

const editor = acquireVsCodeApi();
const game = document.querySelector("iframe");

// VS Code moves the focus to this page's body at times that no event tells of.
setInterval(() => {
  if (document.hasFocus() && document.activeElement !== game) game?.focus();
}, 100);

window.addEventListener("message", ({ source, data }: MessageEvent<FromPlayer>) => {
  if (source === game?.contentWindow) editor.postMessage(data);
});
