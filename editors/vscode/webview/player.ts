// Hands the keyboard to the game whenever its panel has it, and the debugger's keys back.

import type { FromPlayer } from "./protocol";

declare function acquireVsCodeApi(): { postMessage(message: FromPlayer): void };

const editor = acquireVsCodeApi();
const game = document.querySelector("iframe");
let hasFocus: boolean | undefined;

// VS Code moves the focus to this page's body at times that no event tells of.
setInterval(() => {
  if (document.activeElement !== game) passFocus();
  if (hasFocus === document.hasFocus()) return;
  hasFocus = document.hasFocus();
  editor.postMessage({ hasFocus });
}, 100);
// The frame can also be the active element without having the keyboard.
window.addEventListener("focus", () => setTimeout(passFocus));

window.addEventListener("message", ({ source, data }: MessageEvent<FromPlayer>) => {
  if (source === game?.contentWindow) editor.postMessage(data);
});

function passFocus(): void {
  if (document.hasFocus()) game?.contentWindow?.focus();
}
