// The box on the card in which a class is typed: to add one, or to find one among very many.

import { el } from "../kit/browser/dom.js";
import { form, textBox } from "./session.js";

/** @import { Session } from "./session.js" */

const MOST_KEYS = 32; // with more classes than this, they are typed
const MOST_OFFERED = 8;

/** @param {string} name */
const plain = (name) => name.toLowerCase().replaceAll("_", " ").trim();

export class ClassBox {
  /** The classes on offer by their numbers, and last perhaps a new one. @type {(number | string)[]} */
  offers = [];
  /** The offer that Enter takes, or -1. */
  selected = 0;
  #isAdding = false;
  /** The likeliest classes, as first shown. They must not move under the reader. @type {number[]} */
  #ranked = [];

  /** @param {Session} session @param {(offer: number | string) => void} take */
  constructor(session, take) {
    this.session = session;
    const { app } = session;
    const oninput = () => {
      this.#offer();
      app.redraw();
    };
    this.box = textBox("class", { autocapitalize: "none", oninput });
    this.hint = el("span", { class: "alviz-aside" });
    const enter = () => this.selected in this.offers && take(this.offers[this.selected]);
    this.node = form("alviz-entry alviz-class-box", enter, this.box, this.hint);
    // Before the widget's own shortcuts, so that the first letter of "unpaid" undoes nothing.
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      if (!this.isOpen || !this.#onKey(event, enter)) return;
      event.stopPropagation();
      app.redraw();
    };
    app.root.addEventListener("keydown", onKey, { capture: true });
  }

  /** Whether there are too many classes to give each a key. */
  get findsClasses() {
    return this.session.scene.classes.length > MOST_KEYS;
  }

  get isOpen() {
    const { scene, takesAnswers, app } = this.session;
    const asksForClass = scene?.question && !scene.question.match;
    const isOnShow = takesAnswers && asksForClass && app.stage.shown.includes("question");
    return Boolean(isOnShow) && (this.#isAdding || this.findsClasses);
  }

  /** Open the box for the name of a new class. */
  beginAdding() {
    this.#isAdding = true;
    this.update();
    this.box.focus();
    this.session.app.redraw();
  }

  /** Empty the box, as for a new question. */
  reset() {
    if (this.box.matches(":focus")) this.session.app.focus();
    this.#isAdding = false;
    this.box.value = "";
    this.#ranked = [];
    this.#offer();
  }

  update() {
    const { findsClasses, session } = this;
    const ranked = session.app.covered ? [] : (session.scene.question?.ranked ?? []);
    if (this.#ranked.length === 0 && ranked.length > 0 && !this.box.value) {
      this.#ranked = ranked;
      this.#offer();
    }
    this.node.hidden = !this.isOpen;
    this.box.placeholder = findsClasses
      ? `type to find among ${session.scene.classes.length} classes`
      : "name of the new class";
    const likeliest = this.offers.length > 0 && !this.box.value ? "The likeliest are below. " : "";
    this.hint.textContent = findsClasses
      ? `${likeliest}↑ ↓ choose, Enter answers.`
      : "Enter adds it and answers; Esc goes back.";
  }

  #offer() {
    const { app, scene } = this.session;
    const [name, typed] = [this.box.value.trim(), plain(this.box.value)];
    const names = scene.classes.map(plain);
    const exact = names.indexOf(typed);
    const holdsTyped = (/** @type {number} */ code) =>
      typed.split(/\s+/).every((part) => names[code].includes(part));
    const matches = typed ? [...this.#ranked, ...names.keys()].filter(holdsTyped) : this.#ranked;
    const found = new Set([...(exact < 0 ? [] : [exact]), ...(this.findsClasses ? matches : [])]);
    const isNew = app.live && typed !== "" && exact < 0;
    this.offers = [...[...found].slice(0, MOST_OFFERED), ...(isNew ? [name] : [])];
    // In a search, a slip of the finger and Enter must not make a class.
    this.selected = this.findsClasses && found.size === 0 ? -1 : 0;
  }

  /** Act on a key, and say whether it was meant for the box. @param {KeyboardEvent} event @param {() => void} enter */
  #onKey(event, enter) {
    const { key, target, ctrlKey, metaKey, repeat, isComposing } = event;
    const isInBox = target === this.box;
    const isOnControl = target instanceof Element && target.matches("input, select, button");
    if ((isOnControl && !isInBox) || ctrlKey || metaKey || isComposing) return false;
    const count = this.offers.length;
    if (key === "ArrowDown") this.selected = Math.min(this.selected + 1, count - 1);
    else if (key === "ArrowUp") this.selected = Math.max(this.selected - 1, 0);
    else if (key === "Enter") repeat || enter();
    else if (key === "Escape" && isInBox) this.reset();
    else {
      const isTyped = key.length === 1 && !"/? ".includes(key);
      if (isTyped) this.box.focus(); // the browser then puts the letter there
      return isTyped;
    }
    event.preventDefault();
    return true;
  }
}
