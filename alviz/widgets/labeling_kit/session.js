// What the labelling widgets' parts share: the scene's shape, class names, and a way to act.

import { el, fill } from "../kit/browser/dom.js";
import { classStyle } from "../kit/browser/theme.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Child } from "../kit/browser/dom.js" */
/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Theme } from "../kit/browser/theme.js" */
/** @import { Curve } from "./panels.js" */
/**
 * @typedef {object} Question
 * @property {string} token  Names it, so that an answer can say which question it is for.
 * @property {string} kind  word, document, row or test.
 * @property {number | null} past  The position of its answer, if it is being looked at again.
 * @property {boolean} isChosen  Whether the user chose it, rather than the model.
 * @property {string} [name]
 * @property {{name: string, code: number} | null} [match]  A set-aside answer that may be about this row.
 * @property {number | null} [suggested]  The class that the other answers suggest for a doubtful one.
 * @property {number[]} [ranked]  The likeliest classes.
 * @property {string} [text]
 * @property {[text: string, code: number][]} [pieces]  The text, cut around its labelled words.
 * @property {[string, string, string][]} [contexts]
 * @property {string} [picture]
 * @property {boolean} [isCoarse]
 * @property {[string, string][]} [fields]
 * @property {string} [problem]
 * @property {string} [reason]
 * @property {[code: number, probability: number][]} [likeliest]
 */
/**
 * @typedef {object} Journal
 * @property {string | null} path
 * @property {string[]} notices
 * @property {boolean} stopped
 * @property {boolean} [awaitsVisitor]  On a page for many people, until the browser has said whose.
 * @property {{name: string, title: string, time: number | null, canOpen: boolean}[]} earlier
 */
/**
 * Classes go by their numbers, and "don't know" is `NO_CLASS`.
 * @typedef {object} Scene
 * @property {string} name
 * @property {number} size
 * @property {string} noun
 * @property {boolean | null} readsMeaning  Whether the model has an encoder; null if it can use none.
 * @property {string} summary
 * @property {string[]} classes
 * @property {number[]} keys  Each class's place in the row of keys.
 * @property {boolean[]} isUsed
 * @property {{count: number, nLikely: number}} setAside
 * @property {Question | null} question
 * @property {string[]} answers  What was asked, oldest first.
 * @property {Numbers} codes  What was answered.
 * @property {{title: string, codes: Numbers}} reference  What the first answers are compared with.
 * @property {[string, number][]} [start]  Words whose labels were given at the start.
 * @property {[answer: number, suggested: number][] | null} doubts  Null until they are looked for.
 * @property {boolean} canTest  Whether a held-out row still lacks an answer.
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {Record<"answers" | "recall" | "tested", Numbers> & {predicted: Numbers | null, intervals?: (number | null)[][], nTested: number, caution: string}} byClass
 * @property {Curve} curve
 * @property {Journal} journal
 * @property {string[]} panels
 */
/**
 * Where the scene comes from and the answers go: Python, or a saved page's own player.
 * @typedef {object} Session
 * @property {App} app
 * @property {Scene} scene
 * @property {(action: string, values?: object) => Promise<any>} act
 * @property {boolean} takesAnswers
 */

export const NO_CLASS = -1;
/** @type {Record<string, string>} */
export const GLYPHS = {
  triangle: "▼",
  circle: "●",
  square: "■",
  diamond: "◆",
  plus: "✚",
  cross: "✖",
};

/** A name that nobody can guess. A page on plain http has no `crypto.randomUUID`. */
export const randomName = () =>
  crypto.getRandomValues(new BigUint64Array(1))[0].toString(16).padStart(16, "0");

/** @param {App} app @returns {Session} */
export const pythonSession = (app) => ({
  app,
  get scene() {
    return app.scene;
  },
  get takesAnswers() {
    return app.live && !app.scene?.journal.stopped;
  },
  act: (action, values) => app.ask(action, values),
});

/** A class's colour and mark, which it keeps along with its key. @param {Theme} theme @param {Scene} scene @param {number} code */
export const lookOf = (theme, { keys }, code) => classStyle(theme, keys[code]);

/** A class's name behind its mark. @param {Session} session @param {number} code */
export function className({ app, scene }, code) {
  if (code === NO_CLASS) return el("span", {}, "don’t know");
  const { color, shape } = lookOf(app.theme, scene, code);
  const mark = el("span", { style: `color: ${color}`, "aria-hidden": "true" }, `${GLYPHS[shape]} `);
  return el("span", {}, mark, scene.classes[code]);
}

/** "1 word", "2 words". @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A form that stays on the page. @param {string} name @param {() => void} submit @param {Child[]} children */
export function form(name, submit, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return el("form", { class: `alviz-row ${name}`, onsubmit }, ...children);
}

/** @param {string} label @param {Record<string, unknown>} [attributes] */
export const textBox = (label, attributes = {}) =>
  el("input", { type: "text", "aria-label": label, autocomplete: "off", ...attributes });

/** A node that is refilled only when what it shows has changed, so that focus and scrolling survive. */
export class Part {
  #shown = "";

  /** @param {HTMLElement} node */
  constructor(node) {
    this.node = node;
  }

  /** @param {unknown} content  What it depends on. @param {() => Child[]} make */
  show(content, make) {
    const key = JSON.stringify(content);
    if (key === this.#shown) return;
    this.#shown = key;
    fill(this.node, ...make());
  }
}
