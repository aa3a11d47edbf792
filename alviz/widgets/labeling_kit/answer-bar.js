// The buttons and keys that answer, undo and redo. None can answer a question that was not seen.

import { button, el } from "../kit/browser/dom.js";
import { ClassBox } from "./class-box.js";
import { className, NO_CLASS, Part } from "./session.js";

/** @import { Child } from "../kit/browser/dom.js" */
/** @import { Session } from "./session.js" */
/** @typedef {{key: string, name: string, label?: Child, choose: () => void, isSelected?: boolean}} Offer */

/** The model's question takes no answer until it has been on screen for this long. */
const GLANCE_MS = 300;
/** A class has its place in this row for good. U undoes, R redoes, and S is "don't know". */
const CLASS_KEYS = "1234567890abcdefghijklmnopqtvwxyz";
const SHORTCUTS = { u: "undo", "Ctrl+z": "undo", r: "redo", "Ctrl+Shift+z": "redo" };
const MOST_LARGE_BUTTONS = 7;

/** A button that shows its key. @param {Offer} offer */
function keyed({ key, name, label = name, choose, isSelected }) {
  const shown = key.toUpperCase();
  const hint = (isSelected || (key && key !== name)) && el("kbd", { "data-key": shown || "↵" });
  const attributes = { "aria-label": name, "aria-keyshortcuts": shown || null, title: name };
  return button(el("span", {}, hint, label), choose, {
    ...attributes,
    "aria-current": isSelected && "true",
  });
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
    this.classBox = new ClassBox(session, (offer) => this.#take(offer));
    const { app } = session;
    for (const [key, action] of Object.entries(SHORTCUTS)) {
      app.keys[key] = ({ repeat }) => repeat || this.send(action);
    }
    this.undo = keyed({ key: "u", name: "Undo", choose: () => this.send("undo") });
    this.redo = keyed({ key: "r", name: "Redo", choose: () => this.send("redo") });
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

  /** Answer the question on the card, if it has been seen. @param {object} values @param {string} [action] */
  answer(values, action = "answer") {
    if (this.#isSeen && this.#token !== null) this.send(action, { token: this.#token, ...values });
  }

  /** Follow the scene. A question that is not on show takes no answer. */
  update() {
    const { app, scene, takesAnswers } = this.session;
    const question = app.stage.shown.includes("question") ? scene.question : null;
    if ((question?.token ?? null) !== this.#token) {
      this.#token = question?.token ?? null;
      this.#isSeen = question?.isChosen ?? false;
      this.classBox.reset();
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => {
        this.#isSeen = true;
        this.#markReadiness();
      }, GLANCE_MS);
      this.#markReadiness();
    }
    this.undo.disabled = !takesAnswers || !scene.canUndo;
    this.redo.hidden = !takesAnswers || !scene.canRedo;
    this.classBox.update();
    app.root.toggleAttribute("data-typing", this.classBox.isOpen);
    const offers = this.#offers();
    this.#buttons.show([offers, scene.classes, app.theme.paper], () => this.#bind(offers));
    this.node.toggleAttribute(
      "data-many",
      this.classBox.findsClasses || offers.length > MOST_LARGE_BUTTONS,
    );
    for (const each of this.node.children) {
      each.toggleAttribute("disabled", !takesAnswers || !question);
    }
  }

  /** Answer with a class's number, or with the name of a new class. @param {number | string} offer */
  #take(offer) {
    if (typeof offer === "number") this.answer({ code: offer });
    else this.answer({ name: offer }, "answer_with_new_class");
  }

  /** @param {number | string} offer @param {string} key @returns {Offer} */
  #offerOf(offer, key) {
    const choose = () => this.#take(offer);
    if (typeof offer === "string") return { key, name: `new class “${offer}”`, choose };
    const name = this.session.scene.classes[offer] ?? "don’t know";
    return { key, name, label: className(this.session, offer), choose };
  }

  /** What can be said to the question on the card. @returns {Offer[]} */
  #offers() {
    const { classBox } = this;
    const { app, scene } = this.session;
    if (scene.question?.match) {
      const reply = (/** @type {boolean} */ same) => () => this.answer({ same }, "answer_match");
      return [
        { key: "y", name: "the same row", choose: reply(true) },
        { key: "n", name: "another row", choose: reply(false) },
      ];
    }
    if (classBox.isOpen || classBox.findsClasses) {
      const offers = classBox.offers.map((offer, i) => {
        return { ...this.#offerOf(offer, ""), isSelected: i === classBox.selected };
      });
      return [...offers, this.#offerOf(NO_CLASS, "?")];
    }
    const keys = scene.keys.map((place) => CLASS_KEYS[place] ?? "");
    const inOrder = [...keys.keys()].sort((a, b) => scene.keys[a] - scene.keys[b]);
    // Where digits name the classes, 0 may be one of them, or have been.
    const areDigits = keys.includes("0") || keys.some((key, code) => key === scene.classes[code]);
    if (keys.includes("0"))
      inOrder.unshift(...inOrder.splice(inOrder.indexOf(keys.indexOf("0")), 1));
    const adding = { key: "+", name: "new class", choose: () => classBox.beginAdding() };
    return [
      ...inOrder.map((code) => this.#offerOf(code, keys[code])),
      this.#offerOf(NO_CLASS, areDigits ? "s" : "0"),
      ...(app.live ? [adding] : []),
    ];
  }

  /** Give the offers their keys, and return their buttons. @param {Offer[]} offers */
  #bind(offers) {
    const { keys } = this.session.app;
    // A digit never reaches JupyterLab or a slide deck, even if no class has it.
    for (const key of `s?+${CLASS_KEYS}`) {
      if (/\d/.test(key)) keys[key] = () => {};
      else delete keys[key];
    }
    for (const { key, choose } of offers) {
      if (key) keys[key] = ({ repeat }) => repeat || choose();
    }
    return offers.map(keyed);
  }

  #markReadiness() {
    this.node.dataset.ready = `${this.#isSeen && !this.#isWaiting && this.#token !== null}`;
  }
}
