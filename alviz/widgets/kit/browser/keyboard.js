// Keys and focus: the widget's shortcuts, the clicker, and what JupyterLab or a slide deck needs.

/** @import { App } from "./app.js" */

/** @type {Record<string, number>} */
const STEP_KEYS = { PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1 };
const TYPED_INTO = "textarea, input:not([type=range], [type=checkbox], [type=radio])";

/** The key's name in `app.keys`: "u" for either case, "Ctrl+Shift+z". @param {KeyboardEvent} event */
function keyName({ key, ctrlKey, metaKey, shiftKey }) {
  const plain = key.length === 1 ? key.toLowerCase() : key;
  return ctrlKey || metaKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${plain}` : plain;
}

/** Whether the focused control has its own use for the key. @param {Element} target @param {string} key */
function belongsTo(target, key) {
  if (key.startsWith("Page") || key === "Ctrl+s") return false;
  if (target.matches(TYPED_INTO)) return true;
  if (target.matches("select")) return !/^\d$/.test(key);
  if (target.matches("[type=range], [type=radio]") && /^(Arrow|Home|End)/.test(key)) return true;
  return target.matches("button, summary, input") && key === " ";
}

/** Do what Enter does on a plain page. JupyterLab cancels it inside a cell. @param {Element} target */
function pressEnter(target) {
  if (target instanceof HTMLTextAreaElement) document.execCommand("insertText", false, "\n");
  else if (target instanceof HTMLInputElement) {
    target.dispatchEvent(new Event("change", { bubbles: true }));
    target.form?.requestSubmit();
  } else if (target instanceof HTMLElement) target.click();
}

export class Keyboard {
  /** What last had the focus or the pointer, unless the user has left. @type {Element | null} */
  lastUsed = null;
  #usesPointer = false;

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    const { root, lifetime } = app;
    root.addEventListener("keydown", (event) => this.#onKey(event));
    for (const type of ["focusin", "pointerdown"]) {
      const note = (/** @type {Event} */ { target }) => {
        this.#usesPointer ||= type === "pointerdown";
        this.lastUsed = target instanceof Element && root.contains(target) ? target : null;
      };
      document.addEventListener(type, note, { capture: true, signal: lifetime.signal });
    }
    // After a control was used with the pointer, the next key is meant for the widget.
    const giveBack = (/** @type {string} */ controls) => () => {
      const active = document.activeElement;
      if (this.#usesPointer && root.contains(active) && active?.matches(controls)) app.focus();
      app.redraw();
    };
    root.addEventListener("click", giveBack("button, [type=checkbox], [type=range]"));
    root.addEventListener("change", giveBack("select, [type=range]"));
  }

  /** If the control that had the focus has gone, as Cancel does, give the focus to the widget. */
  rescueFocus() {
    const last = this.lastUsed;
    const isGone = last && (!last.isConnected || last.closest("[hidden], :disabled"));
    const active = document.activeElement;
    if (isGone && (active === last || active === document.body)) this.app.focus();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    this.#usesPointer = false;
    if (event.altKey || event.isComposing || !this.#handle(event)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** Act on a key, and say whether it was taken. @param {KeyboardEvent} event */
  #handle(event) {
    const { app } = this;
    const [key, target] = [keyName(event), /** @type {Element} */ (event.target)];
    if (key === "Enter" && target.matches(`${TYPED_INTO}, button, summary, a`)) {
      pressEnter(target);
      if (target.matches("[type=number]")) app.focus();
      return true;
    }
    if (event.defaultPrevented && key !== "Enter") return false;
    if (key === "Escape" && app.get("presentation")) {
      app.set({ presentation: false });
      return true;
    }
    if (belongsTo(target, key)) return false;
    if (app.covered && STEP_KEYS[key] > 0) {
      app.set({ reveal: true });
      return true;
    }
    if (key in app.keys) return app.keys[key](event) !== false;
    if (key in STEP_KEYS) {
      const by = STEP_KEYS[key];
      return (!app.covered && app.onStep(by, event) !== false) || this.#passToSlides(by);
    }
    return key === "Ctrl+s" && app.live && this.#passToNotebook(event);
  }

  /** Turn the slide of a reveal.js deck that holds this page in a frame. @param {number} by */
  #passToSlides(by) {
    if (this.app.live || !window.parent || window === window.parent) return false;
    window.parent.postMessage(JSON.stringify({ method: by > 0 ? "next" : "prev" }), "*");
    window.parent.focus();
    return true;
  }

  /** JupyterLab ignores keys from inside the widget, so repeat this one outside. @param {KeyboardEvent} event */
  #passToNotebook(event) {
    this.app.root.parentElement?.dispatchEvent(new KeyboardEvent("keydown", event));
    return true;
  }
}
