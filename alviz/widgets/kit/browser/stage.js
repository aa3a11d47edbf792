// The panels: one large on the stage, at most two beside it, and the rest behind Settings.

import { Chart } from "./chart.js";
import { button, el, fill } from "./dom.js";

/** @import { App } from "./app.js" */
/**
 * @typedef {object} Panel
 * @property {HTMLElement} place  Its place in the layout, which holds the content or the cover.
 * @property {HTMLElement} content
 * @property {HTMLElement} cover
 * @property {HTMLElement} choose  Its button behind Settings.
 * @property {() => void} paint
 * @property {Chart} [chart]
 */

const TAKES_CLICKS = "button, input, select, textarea, label, summary, a";
const LARGEST_SIDE_TYPE = 16; // pixels; a presented side panel has no room for the stage's type

export class Stage {
  /** @type {Chart[]} */
  charts = [];
  /** The names of the panels on show, the stage first. @type {string[]} */
  shown = [];
  /** @type {Map<string, Panel>} */
  #panels = new Map();
  #arranged = "";
  /** What a click has made of the usual panels, and which of those was large then. */
  #enlarged = { panels: "", inPlaceOf: "" };

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    const usual = button("the usual panels", () => app.set({ panels: null }));
    this.chooser = el("div", { class: "alviz-row alviz-chooser" }, "Show large:", usual);
    app.always(() => usual.toggleAttribute("hidden", app.get("panels") === null));
  }

  /** @param {string} name @param {(chart: Chart) => void} [paint] */
  addChart(name, paint) {
    const { app } = this;
    const host = {
      get theme() {
        const em = Math.min(app.theme.em, Math.max(LARGEST_SIDE_TYPE, 0.84 * app.theme.em));
        return chart.isStage || em === app.theme.em ? app.theme : { ...app.theme, em };
      },
    };
    /** @type {Chart} */
    const chart = new Chart(name, host);
    chart.title = app.get("_parts").panels[name];
    /** @param {PointerEvent} event */
    const follow = (event) => {
      const { left, top, width } = chart.picture.getBoundingClientRect();
      const zoom = width / chart.width || 1; // a slide deck scales its slides
      const isOver = event.type !== "pointerleave";
      chart.pointer = isOver ? [(event.clientX - left) / zoom, (event.clientY - top) / zoom] : null;
      app.redraw();
    };
    for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerleave"])) {
      chart.node.addEventListener(type, follow);
    }
    this.charts.push(chart);
    this.#add(name, chart.node, () => paint?.(chart), chart);
    return chart;
  }

  /** @param {string} name @param {(node: HTMLElement) => void} [paint] */
  addHtml(name, paint) {
    const label = this.app.get("_parts").panels[name];
    // It may scroll, so the keyboard must be able to reach it.
    const reachable = { tabindex: 0, role: "group", "aria-label": label };
    const node = el("div", { class: "alviz-html alviz-scroll", ...reachable });
    this.#add(name, node, () => paint?.(node));
    return node;
  }

  /** Put a panel on the stage. The one that was there moves to the side. @param {string} name */
  promote(name) {
    const order = this.shown.includes(name)
      ? this.shown.map((other, i) => (i === 0 ? name : other === name ? this.shown[0] : other))
      : [name, ...this.shown].slice(0, this.shown.length);
    this.app.set({ panels: `${order}` === `${this.app.defaultPanels()}` ? null : order });
    // On a phone the stage is far above the side panels.
    const { place } = /** @type {Panel} */ (this.#panels.get(name));
    requestAnimationFrame(() => place.scrollIntoView({ block: "nearest" }));
  }

  /** Show a panel large for as long as the usual stage stays the same. @param {string} name */
  #enlarge(name) {
    const { app } = this;
    const isUsual = ["null", this.#enlarged.panels].includes(`${app.get("panels")}`);
    this.promote(name);
    const panels = isUsual ? `${app.get("panels") ?? ""}` : "";
    this.#enlarged = { panels, inPlaceOf: app.defaultPanels()[0] };
  }

  /** Show a panel large until the person says otherwise. @param {string} name */
  #pin(name) {
    this.#enlarged.panels = "";
    this.promote(name);
  }

  /** Show and hide the panels. The page is touched only when the arrangement has changed. */
  arrange() {
    const { app } = this;
    // A closer look ends when the story moves on to another picture.
    const { panels, inPlaceOf } = this.#enlarged;
    if (app.scene && panels === `${app.get("panels")}` && inPlaceOf !== app.defaultPanels()[0]) {
      this.#enlarged.panels = "";
      app.set({ panels: null });
    }
    this.shown = app.scene ? (app.get("panels") ?? app.defaultPanels()) : [];
    const arrangement = `${this.shown} ${app.covered}`;
    if (arrangement === this.#arranged) return;
    this.#arranged = arrangement;
    app.body.dataset.panels = `${this.shown.length}`;
    for (const [name, { place, content, cover, choose, chart }] of this.#panels) {
      const position = this.shown.indexOf(name);
      const isCovered = app.covered && app.get("_parts").covered.includes(name);
      place.hidden = position < 0;
      place.dataset.place = ["stage", "side", "second-side"][position] ?? "";
      place.title = position > 0 ? "Click to show this large" : "";
      content.hidden = isCovered;
      cover.hidden = !isCovered;
      choose.setAttribute("aria-pressed", `${position === 0}`);
      if (chart) [chart.isStage, chart.isShown] = [position === 0, position >= 0 && !isCovered];
    }
  }

  /** Note every size before any panel draws, so that the page is laid out once. */
  measure() {
    for (const chart of this.charts) chart.measure();
  }

  paint() {
    for (const name of this.shown) {
      const panel = this.#panels.get(name);
      if (!panel || panel.content.hidden) continue;
      panel.paint();
      panel.chart?.finish();
    }
  }

  /** @param {string} name @param {HTMLElement} content @param {() => void} paint @param {Chart} [chart] */
  #add(name, content, paint, chart) {
    const label = this.app.get("_parts").panels[name] ?? name;
    const cover = el("div", { class: "alviz-cover" });
    fill(cover, el("b", {}, label), el("span", {}, "Predict it first. Then press Reveal."));
    const place = el("div", { class: "alviz-panel", "data-panel": name }, content, cover);
    place.hidden = true;
    // At the side, a click enlarges the panel, and must not also act on what is drawn there.
    for (const type of ["pointerdown", "pointerup", "click"]) {
      const intercept = (/** @type {Event} */ event) => {
        const target = /** @type {Element} */ (event.target);
        if (this.shown[0] === name || target.closest(TAKES_CLICKS)) return;
        event.stopPropagation();
        if (type === "click") this.#enlarge(name);
      };
      place.addEventListener(type, intercept, { capture: true });
    }
    const choose = button(label, () => this.#pin(name), { "data-shows": name });
    this.chooser.lastElementChild?.before(choose);
    this.app.body.append(place);
    this.#panels.set(name, { place, content, cover, choose, paint, chart });
  }
}
