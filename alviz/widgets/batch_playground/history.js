// Undo and redo for the playground's points and batch.

/** @import { App } from "../kit/browser/app.js" */

/** These choose the rows. When one changes, Python starts the points and the batch afresh. */
const SAMPLED_BY = ["data", "n_points", "labeled"];
const REMEMBERED = [...SAMPLED_BY, "points", "batch"];
const MAX_STEPS = 200;

/** It watches the settings, so it also notes the changes that Python makes. States are JSON. */
export class History {
  /** @type {string[]} */
  past = [];
  /** @type {string[]} */
  future = [];
  #present = "";

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    app.onSet = () => this.note();
    app.always(() => this.note());
  }

  /** Note the settings if they have changed. */
  note() {
    const { app } = this;
    // While Python lays out other rows, the settings are a mix of the old and the new.
    const isLaidOut = (/** @type {string} */ name) =>
      `${app.get(name)}` === `${app.scene.posed[name]}`;
    if (!app.scene || !SAMPLED_BY.every(isLaidOut)) return;
    const state = JSON.stringify(
      Object.fromEntries(REMEMBERED.map((name) => [name, app.get(name)])),
    );
    if (state === this.#present) return;
    if (this.#present) this.past = [...this.past, this.#present].slice(-MAX_STEPS);
    [this.#present, this.future] = [state, []];
  }

  undo() {
    this.note();
    this.#travel(this.past, this.future);
  }

  redo() {
    this.note();
    this.#travel(this.future, this.past);
  }

  /** @param {string[]} from @param {string[]} to */
  #travel(from, to) {
    const state = from.pop();
    if (!state) return;
    to.push(this.#present);
    this.#present = state;
    this.app.set(JSON.parse(state));
  }
}
