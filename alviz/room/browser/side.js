// What the activities write beside the widget.

import { el } from "../../widgets/kit/browser/dom.js";

/** A number or a word for the back row, and what it is. @param {string | number} figure @param {string} caption */
export const large = (figure, caption) =>
  el("p", {}, el("span", { class: "room-large" }, `${figure}`), caption);

/** @param {string} text */
export const line = (text) => el("p", {}, text);

/** @param {Iterable<number>} counts */
export const total = (counts) => [...counts].reduce((sum, count) => sum + count, 0);
