// The widget on a slide: loaded when it is first shown, and moved by the slide's steps.

import { render } from "../../widgets/kit/browser/saved.js";

/** @import { App } from "../../widgets/kit/browser/app.js" */
/** @import { Plan } from "./deck.js" */
/** @typedef {number | Record<string, unknown>} Step  So many of the widget's own steps, or settings. */

export class SlideWidget {
  /** @type {Promise<App> | undefined} */
  app;
  /** For each step taken, the step that takes it back. @type {Step[]} */
  #undoing = [];
  /** @type {boolean | undefined} */
  #isCovered;

  /** @param {HTMLElement} node @param {Plan} plan @param {string[]} modules */
  constructor(node, plan, modules) {
    this.node = node;
    this.plan = plan;
    this.module = modules[plan.module ?? 0];
  }

  /** @param {number} nSteps @param {boolean} isCovered */
  async show(nSteps, isCovered) {
    const { state, settings, steps = [] } = this.plan;
    const start = { ...settings, presentation: false, reveal: false };
    this.app ??= render(this.node, this.module, state, start);
    const app = await this.app;
    app.bar.hidden = !app.get("show_controls"); // the clicker does the work of its buttons
    const wanted = Math.min(nSteps, steps.length);
    while (this.#undoing.length > wanted) take(app, this.#undoing.pop() ?? 0);
    if (isCovered !== this.#isCovered)
      app.set({ reveal: !isCovered && (settings?.reveal ?? true) });
    this.#isCovered = isCovered;
    while (this.#undoing.length < wanted) {
      this.#undoing.push(take(app, steps[this.#undoing.length]));
    }
  }
}

/** Take a step, and return the step that takes it back. @param {App} app @param {Step} step @returns {Step} */
function take(app, step) {
  if (typeof step === "number") {
    let moved = 0;
    while (moved !== step && app.onStep(Math.sign(step)) !== false) moved += Math.sign(step);
    return -moved;
  }
  const before = Object.fromEntries(Object.keys(step).map((name) => [name, app.get(name)]));
  app.set(step);
  return before;
}
