// Building elements. Strings only ever become text nodes, so users' text stays text.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, unknown>} Attributes  A function under "onclick" etc. is a listener. */

const OPEN = "\u{e000}";
const CLOSE = "\u{e001}";
const SUBSCRIPT = new RegExp(`${OPEN}(.*?)${CLOSE}`, "u");

/** Mark part of a label as a subscript. @param {string} text */
export const sub = (text) => OPEN + text + CLOSE;

/** Drop the subscript marks, for screen readers and for measuring. @param {string} text */
export const flat = (text) => text.replaceAll(OPEN, "").replaceAll(CLOSE, "");

/** Split a label into pieces, of which every second is a subscript. @param {string} text */
export const pieces = (text) => text.split(SUBSCRIPT);

/** @param {Element} node @param {Attributes} attributes */
function assign(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      node.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    } else if (value !== undefined && value !== null && value !== false) {
      node.setAttribute(name, value === true ? "" : String(value));
    }
  }
}

/** The text of the nodes that hold nothing else. @type {WeakMap<Element, string | null>} */
const texts = new WeakMap();

/**
 * Replace a node's content. The same text is left alone, or the page would be laid out again.
 * @param {Element} node @param {Child[]} children
 */
export function fill(node, ...children) {
  const text = children.every((child) => typeof child === "string") ? children.join("") : null;
  if (text !== null && texts.get(node) === text) return;
  texts.set(node, text);
  node.replaceChildren(
    ...children.flatMap((child) => {
      if (typeof child !== "string") return child ? [child] : [];
      return pieces(child).map((piece, i) => {
        return i % 2 ? el("sub", {}, piece) : document.createTextNode(piece);
      });
    }),
  );
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  assign(node, attributes);
  // Without this on every focusable element, keys would also run JupyterLab's commands.
  if (node.tabIndex >= 0 || "tabindex" in attributes) node.dataset.lmSuppressShortcuts = "true";
  fill(node, ...children);
  return node;
}

/** @param {string} tag @param {Attributes} [attributes] */
export function svg(tag, attributes = {}) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  assign(node, attributes);
  return node;
}

/** @param {Child} label @param {() => void} onclick @param {Attributes} [attributes] */
export const button = (label, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, label);

/** An id that no other view on the page has. */
export const uniqueId = () => `alviz-${Math.random().toString(36).slice(2)}`;

/** Hand a file to the browser's downloads. @param {string} name @param {Blob} content */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  // VS Code's output frame saves a file only when the click on its link reaches the body.
  const link = document.body.appendChild(el("a", { href, download: name, hidden: true }));
  link.click();
  link.remove();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
