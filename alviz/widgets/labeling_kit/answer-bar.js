// The buttons and keys that answer, undo and redo. None can answer a question that was not seen.

import { button, el } from "../kit/browser/dom.js";
import { className, NO_CLASS, Part } from "./session.js";

/** @import { Session } from "./session.js" */

/** The model's question takes no answer until it has been on screen for this long. */
const GLANCE_MS = 300;
/** In the order of the classes. U undoes, R redoes, and S is "don't know" where 0 is a class. */
const CLASS_KEYS = "123456789abcdefghijklmnopqtvwxyz";
const MOST_LARGE_BUTTONS = 5;

/** A button that shows its key. @param {string} key @param {Node | string} label @param {string} name @param {() => void} onclick */
function keyed(key, label, name, onclick) {
  const shown = key.toUpperCase();
  const hint = key && key !== name && el("kbd", { "data-key": shown });
  const attributes = { "aria-label": name, "aria-keyshortcuts": shown || null, title: name };
  return button(el("span", {}, hint, label), onclick, attributes);
}

export class AnswerBar {
  #buttons = new Part(el("div", { class: "alviz-answers" }));
  /** The question on screen. @type {string | null} */
  #token = null;
  #isSeen = false;
  #isWaiting = false;
  #timer = 0;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    this.node = this.#buttons.node;
    const { app } = session;
    const shortcuts = { u: "undo", "Ctrl+z": "undo", r: "redo", "Ctrl+Shift+z": "redo" };
    for (const [key, action] of Object.entries(shortcuts)) {
      app.keys[key] = ({ repeat }) => repeat || this.send(action);
    }
    this.undo = keyed("u", "Undo", "Undo", () => this.send("undo"));
    this.redo = keyed("r", "Redo", "Redo", () => this.send("redo"));
    app.bar.prepend(this.undo, this.redo);
    // Enter that is held on a button would press it again and again.
    for (const node of [this.node, this.undo, this.redo]) {
      node.addEventListener("keydown", (event) => {
        if (!event.repeat) return;
        event.preventDefault();
        event.stopPropagation();
      });
    }
  }

  /** Act, and take no answer until the result is drawn. @param {string} action @param {object} [values] */
  async send(action, values) {
    if (this.#isWaiting || !this.session.takesAnswers) return null;
    this.#isWaiting = true;
    this.#markReadiness();
    const result = await this.session.act(action, values);
    // The reply can come before the next question is drawn.
    requestAnimationFrame(() => {
      this.#isWaiting = false;
      this.#markReadiness();
    });
    return result;
  }

  /** @param {number} code */
  answer(code) {
    if (this.#isSeen && this.#token !== null) this.send("answer", { token: this.#token, code });
  }

  /** Follow the scene. A question that is not on show takes no answer. */
  update() {
    const { app, scene, takesAnswers } = this.session;
    const question = app.stage.shown.includes("question") ? scene.question : null;
    if ((question?.token ?? null) !== this.#token) {
      this.#token = question?.token ?? null;
      this.#isSeen = question?.isChosen ?? false;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => {
        this.#isSeen = true;
        this.#markReadiness();
      }, GLANCE_MS);
      this.#markReadiness();
    }
    this.undo.disabled = !takesAnswers || !scene.canUndo;
    this.redo.hidden = !takesAnswers || !scene.canRedo;
    this.#buttons.show([scene.classes, app.theme.paper], () => this.#bind(scene.classes));
    this.node.toggleAttribute("data-many", scene.classes.length > MOST_LARGE_BUTTONS);
    for (const each of this.node.children) {
      each.toggleAttribute("disabled", !takesAnswers || !question);
    }
  }

  /** Give the classes their keys, and return their buttons. @param {string[]} classes */
  #bind(classes) {
    const { keys } = this.session.app;
    // A digit never reaches JupyterLab or a slide deck, even if no class has it.
    for (const key of `0s${CLASS_KEYS}`) {
      if (/\d/.test(key)) keys[key] = () => {};
      else delete keys[key];
    }
    // Classes named by digits keep them as keys: pressing 1 for the class 0 would invite mistakes.
    const areDigits = classes.every((name) => /^\d$/.test(name));
    return [...classes.keys(), NO_CLASS].map((code) => {
      const own = areDigits ? classes[code] : CLASS_KEYS[code];
      const key = code === NO_CLASS ? (areDigits ? "s" : "0") : (own ?? "");
      if (key) keys[key] = ({ repeat }) => repeat || this.answer(code);
      const label = className(this.session, code);
      return keyed(key, label, classes[code] ?? "don’t know", () => this.answer(code));
    });
  }

  #markReadiness() {
    this.node.dataset.ready = `${this.#isSeen && !this.#isWaiting && this.#token !== null}`;
  }
}
