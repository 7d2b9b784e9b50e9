// The page of the graph's panel.

import type { Line, ToGraph } from "./protocol";

declare function acquireVsCodeApi(): { postMessage(message: Line | "ready"): void };

/** The nodes that are phases or arcs, in the order in which they run. */
const STEPS = ".node:is(.processor, .closed, .action, .network, .phase)";

const editor = acquireVsCodeApi();
const picture = element("picture");
const problem = element("problem");
const zoom = element("zoom");
let shown = "";
let stack: Line[] = [];

window.addEventListener("message", ({ data }: MessageEvent<ToGraph>) => {
  if ("stack" in data) {
    stack = data.stack;
    markStack()?.scrollIntoView({ block: "center", inline: "center" });
    return;
  }
  problem.hidden = "svg" in data;
  if ("problem" in data) {
    problem.textContent = `${shown ? "Out of date" : "Nothing to draw"}. ${data.problem}`;
  } else if (data.svg !== shown) {
    draw(data.svg);
  }
});

picture.addEventListener("click", goToSource);
picture.addEventListener("keydown", (event) => {
  if (event.key === "Enter") goToSource(event);
});
zoom.addEventListener("click", () => {
  zoom.textContent = picture.classList.toggle("whole") ? "Zoom in" : "Show all";
});
new MutationObserver(followTheme).observe(document.body, { attributeFilter: ["class"] });
editor.postMessage("ready");

function draw(svg: string): void {
  shown = svg;
  const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  picture.style.setProperty("--width", `${root.getAttribute("width") ?? "0"}px`);
  picture.replaceChildren(root);
  // As a child, the title would be the tooltip of the whole picture.
  picture.querySelector("title")?.remove();
  picture.querySelectorAll(".node").forEach((node) => node.setAttribute("tabindex", "0"));
  followTheme();
  markStack();
}

/** The picture follows the system's theme, and here it must follow the editor's. */
function followTheme(): void {
  const isDark = !document.body.matches(".vscode-light, .vscode-high-contrast-light");
  for (const rule of picture.querySelector("style")?.sheet?.cssRules ?? []) {
    if (rule instanceof CSSMediaRule) rule.media.mediaText = isDark ? "all" : "not all";
  }
}

/** Marks the node of each frame that has one, and gives the innermost. */
function markStack(): SVGElement | undefined {
  let rest = [...picture.querySelectorAll<SVGElement>(STEPS)];
  rest.forEach((node) => node.classList.remove("running", "current"));
  let current: SVGElement | undefined;
  for (const { file, line } of stack) {
    // A sub-Network is drawn once for each use, and the right copy follows its caller.
    const index = rest.findIndex(({ dataset }) => dataset["file"] === file && Number(dataset["line"]) === line);
    if (index < 0) continue;
    current = rest[index];
    current?.classList.add("running");
    rest = rest.slice(index + 1);
  }
  current?.classList.add("current");
  return current;
}

/** With Ctrl or Cmd, it goes to the declaration of what the node runs. */
function goToSource(event: MouseEvent | KeyboardEvent): void {
  const data = (event.target as Element).closest<SVGElement>(".node")?.dataset ?? {};
  const wantsTarget = (event.ctrlKey || event.metaKey) && "targetFile" in data;
  const file = data[wantsTarget ? "targetFile" : "file"];
  const line = Number(data[wantsTarget ? "targetLine" : "line"]);
  if (file) editor.postMessage({ file, line });
}

function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}
