// Making and finding elements. Strings only ever become text nodes, never markup.

/** @type {Map<HTMLElement, number>} */
const timers = new Map();

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} properties
 * @param {(Node | string)[]} children
 * @returns {NoInfer<HTMLElementTagNameMap[Tag]>}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} id */
export function find(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} icon A symbol of `icons.svg`.
 * @param {string} label
 * @param {() => void} onclick
 */
export function iconButton(icon, label, onclick) {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  use.setAttribute("href", `icons.svg#${icon}`);
  svg.append(use);
  return make("button", { className: `icon ${icon}`, title: label, ariaLabel: label, onclick }, svg);
}

/**
 * Leaves unchanged text alone, so that it stays selected and is not read aloud again.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * A message, with what it has in backticks as code.
 * @param {string} text
 */
export function withCode(text) {
  return text.split("`").map((part, i) => (i % 2 === 1 ? make("code", {}, part) : part));
}

/**
 * Such as "1 error" or "2 errors".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {HTMLElement} element
 * @param {number} milliseconds
 */
export function showFor(element, milliseconds) {
  element.hidden = false;
  clearTimeout(timers.get(element));
  timers.set(element, setTimeout(() => (element.hidden = true), milliseconds));
}

/**
 * Gives a parent these children. Those that it has already are not moved, so they keep the focus.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children In the order that they had.
 */
export function setChildren(parent, children) {
  /** @type {Set<Element>} */
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, i) => {
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
  });
}
