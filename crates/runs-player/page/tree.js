// A live tree of values. The server sends only the rows that are showing.

/** @import { Row, Send } from "./protocol.js" */
/** @import { Plots } from "./plots.js" */
import { iconButton, make, setChildren, setText } from "./dom.js";

/**
 * @typedef {object} Shared
 * @property {Map<string, number>} open The first element shown, for each open branch.
 * @property {Plots} plots
 * @property {Send} send
 * @typedef {{ element: HTMLElement, update: (row: Row) => void }} Line
 */

export class Tree {
  /** @type {Map<string, Line>} */
  #lines = new Map();

  /**
   * @param {HTMLElement} element
   * @param {Shared} shared
   * @param {boolean} isState Only state can be edited.
   */
  constructor(element, shared, isState) {
    this.element = element;
    this.shared = shared;
    this.isState = isState;
  }

  /** @param {Row[]} rows */
  show(rows) {
    const old = this.#lines;
    this.#lines = new Map();
    /** @type {(key: string, row: Row, create: () => Line) => void} */
    const keep = (key, row, create) => {
      const line = old.get(key) ?? create();
      line.update(row);
      this.#lines.set(key, line);
    };
    for (const row of rows) {
      keep(`${row.path} ${row.kind} ${row.type}`, row, () => this.#line(row));
      if (row.page) keep(`${row.path} pager`, row, () => this.#pager(row));
    }
    setChildren(this.element, [...this.#lines.values()].map(({ element }) => element));
  }

  /**
   * @param {Row} row
   * @returns {Line}
   */
  #line(row) {
    const { open, plots, send } = this.shared;
    const { path, kind } = row;
    const isBranch = kind === "branch";
    const name = make(isBranch ? "button" : "span", { className: "name", title: row.type }, row.name);
    // A member with fields is both a branch and a value to choose.
    const isMember = isBranch && row.members.length > 0;
    const isEditable = this.isState && (!isBranch || isMember);
    const value = make(isEditable ? "button" : "span", { className: `value ${isMember ? "member" : kind}` });
    const last = kind === "number"
      ? iconButton("plot", `Plot ${path}`, () => plots.toggle(path))
      : this.isState && isBranch && row.is_optional
        ? iconButton("close", `Set ${path} to none`, () => send({ edit: { path, text: "none" } }))
        : make("span", { className: "icon" });
    const element = indented(row.depth, "row", name, value, last);
    element.dataset.path = path;
    if (isBranch) {
      element.onclick = (event) => {
        const clicked = event.composedPath();
        const isToggle = isEditable ? clicked[0] === element || clicked.includes(name) : !clicked.includes(last);
        if (isToggle && !open.delete(path)) open.set(path, 0);
      };
    }
    if (isEditable) value.onclick = () => this.#edit(row, value);
    const update = (/** @type {Row} */ now) => {
      row = now;
      setText(value, row.shown);
      value.title = row.exact;
      if (isBranch) name.ariaExpanded = String(open.has(path));
      if (kind === "number") last.ariaPressed = String(plots.has(path));
    };
    return { element, update };
  }

  /**
   * @param {Row} row
   * @param {HTMLElement} value
   */
  #edit({ path, kind, is_optional, exact, members }, value) {
    const set = (/** @type {string} */ text) => this.shared.send({ edit: { path, text } });
    if (kind === "bool" && !is_optional) return set(String(exact !== "true"));
    const options = (is_optional ? ["none", ...members] : members).map((member) => make("option", {}, member));
    const editor = members.length > 0 ? make("select", {}, ...options) : make("input", { spellcheck: false });
    const finish = () => document.getElementById("stage")?.focus({ preventScroll: true });
    const commit = () => {
      // Choosing the same member again would reset its fields.
      if (kind !== "branch" || editor.value !== exact) set(editor.value);
      finish();
    };
    editor.value = exact;
    editor.ariaLabel = path;
    editor.onblur = () => editor.replaceWith(value);
    editor.onkeydown = ({ key }) => {
      if (key === "Enter") commit();
      if (key === "Escape") finish();
    };
    value.replaceWith(editor);
    editor.focus();
    if (editor instanceof HTMLInputElement) editor.select();
    else editor.onchange = commit;
  }

  /**
   * @param {Row} row
   * @returns {Line}
   */
  #pager({ path, depth }) {
    const turnTo = (/** @type {number} */ start) =>
      this.shared.open.set(path, Math.min(2 ** 31, Math.max(0, Math.trunc(start) || 0)));
    const previous = make("button", { ariaLabel: `Previous page of ${path}` }, "‹");
    const next = make("button", { ariaLabel: `Next page of ${path}` }, "›");
    const first = make("input", { type: "number", min: "0", ariaLabel: `First shown of ${path}` });
    first.onchange = () => turnTo(first.valueAsNumber);
    const rest = make("span");
    const update = (/** @type {Row} */ { page }) => {
      if (!page) return;
      const { start, size, total } = page;
      if (document.activeElement !== first) first.valueAsNumber = start;
      setText(rest, `to ${Math.min(start + size, total) - 1}`);
      Object.assign(previous, { disabled: start === 0, onclick: () => turnTo(start - size) });
      Object.assign(next, { disabled: start + size >= total, onclick: () => turnTo(start + size) });
    };
    return { element: indented(depth + 1, "row pager", previous, first, rest, next), update };
  }
}

/**
 * @param {number} depth
 * @param {string} className
 * @param {Node[]} children
 */
function indented(depth, className, ...children) {
  const element = make("div", { className }, ...children);
  element.style.setProperty("--depth", String(depth));
  return element;
}
