// The frame around every widget: title, sentence, stage, bar of controls, settings and status.

import { statusBar, titleBar } from "./bars.js";
import { button, el, fill } from "./dom.js";
import { Keyboard } from "./keyboard.js";
import { Link } from "./link.js";
import { Motion } from "./motion.js";
import { recoverFromSlowStart, recoverLostOutput } from "./recover.js";
import { Stage } from "./stage.js";
import { readTheme } from "./theme.js";

/** @import { Chart } from "./chart.js" */
/** @import { Child } from "./dom.js" */
/** @import { Model } from "./link.js" */

export class App extends Link {
  /**
   * Shortcuts, by key: "u", "Home", "Ctrl+z". One that returns false leaves the key to the browser.
   * @type {Record<string, (event: KeyboardEvent) => unknown>}
   */
  keys = {};
  /**
   * What a clicker's forward (1) and back (−1) keys do. It returns false if there is no such step.
   * @type {(by: number, event?: KeyboardEvent) => unknown}
   */
  onStep = () => false;
  /** Runs before the panels are painted; not called while there is no scene. */
  draw = () => {};
  /** The panels that show while the `panels` setting is null. @type {() => string[]} */
  defaultPanels = () => Object.keys(this.get("_parts").panels).slice(0, 3);
  /** @type {(() => void)[]} */
  #updates = [];
  #request = 0;
  #words = el("p", { "data-role": "sentence" });
  #formula = el("p", { class: "alviz-formula", "data-role": "formula" });
  #motion = new Motion(() => this.redraw());
  #chosenControls = el("div", { class: "alviz-row alviz-chosen" });
  #otherControls = el("div", { class: "alviz-row" });

  /** @param {Model} model @param {HTMLElement} container @param {string} name @param {string} title */
  constructor(model, container, name, title) {
    super(model);
    /** Says what data this is. */
    this.facts = el("span", { class: "alviz-facts", "data-role": "facts" });
    /** What stands between the sentence and the panels, such as a notice. */
    this.lead = el("div", { class: "alviz-lead" });
    this.body = el("div", { class: "alviz-body" });
    /** What stands between the panels and the bar. */
    this.tail = el("div", { class: "alviz-lead" });
    /** What always shows under the panels. */
    this.bar = el("div", { class: "alviz-row alviz-bar" });
    /** What waits behind Settings. */
    this.drawer = el("div", { class: "alviz-row alviz-drawer", hidden: true });
    /** Says what to try. */
    this.caption = el("p", { class: "alviz-caption" });
    this.stage = new Stage(this);
    const reveal = button("Reveal", () => this.set({ reveal: true }), { class: "alviz-primary" });
    this.bar.append(reveal, this.#chosenControls);
    this.drawer.append(this.stage.chooser, this.#otherControls);
    // Its colour follows the page's, so its transition ends whenever the theme changes.
    const probe = el("span", { class: "alviz-probe", ontransitionend: () => this.redraw() });
    this.root = el(
      "div",
      { class: `alviz alviz-${name}`, tabindex: 0, role: "group", "aria-label": title },
      titleBar(this, name, title),
      el("div", { class: "alviz-sentence" }, this.#words, this.#formula),
      this.lead,
      this.body,
      this.tail,
      this.bar,
      this.drawer,
      statusBar(this),
      this.caption,
      probe,
    );
    container.append(this.root);
    this.theme = readTheme(this.root);
    this.keyboard = new Keyboard(this);
    this.always(() => {
      reveal.hidden = !this.covered;
      this.#chosenControls.hidden = !this.get("show_controls");
      // A lesson that chooses the parts also says what to try.
      this.caption.hidden = this.covered || this.get("controls") !== null;
    });
    this.onChange = () => this.redraw();
    this.#watchThePage();
  }

  /** Whether the answer is still to be kept from the class. */
  get covered() {
    return this.get("reveal") === false;
  }

  /**
   * Whether the window is no measure of the screen. VS Code's is as tall as the whole notebook, and
   * Colab's as tall as its content.
   */
  get isInOutputFrame() {
    return "vscodeThemeKind" in document.body.dataset || (this.live && window !== window.parent);
  }

  /** Add a panel that is a chart. @param {string} name @param {(chart: Chart) => void} [paint] */
  chart(name, paint) {
    return this.stage.addChart(name, paint);
  }

  /** Add a panel of HTML. @param {string} name @param {(node: HTMLElement) => void} [paint] */
  panel(name, paint) {
    return this.stage.addHtml(name, paint);
  }

  /**
   * Keep a control on the bar or behind Settings, as the `controls` setting says.
   * @param {string} name @param {HTMLElement} node @param {() => unknown} [when]  Shown only then.
   */
  control(name, node, when) {
    node.dataset.control = name;
    this.always(() => {
      /** @type {string[]} */
      const chosen = this.get("controls") ?? this.get("_parts").main_controls;
      const needsPython =
        !this.live && node.matches(":disabled, :has(:disabled):not(:has(:enabled))");
      const isOnBar = this.get("show_controls") && chosen.includes(name) && !needsPython;
      const home = isOnBar ? this.#chosenControls : this.#otherControls;
      if (node.parentElement !== home) home.append(node);
      node.hidden = when ? !(this.scene && when()) : false;
    });
    return node;
  }

  /** Say what is happening: plain words, then symbols. @param {Child} words @param {Child} [formula] */
  say(words, formula = "") {
    fill(this.#words, words);
    fill(this.#formula, formula);
  }

  /** The numbers on their way from their last values. @param {string} key @param {ArrayLike<number>} numbers */
  ease(key, numbers) {
    return this.#motion.ease(key, numbers);
  }

  /** Give the keys back to the widget. */
  focus() {
    this.root.focus({ preventScroll: true });
  }

  /** Run this before every frame, even while there is no scene. @param {() => void} update */
  always(update) {
    this.#updates.push(update);
  }

  /** Draw once before the next paint, however often this is called. */
  redraw() {
    this.#request ||= requestAnimationFrame(() => {
      this.#request = 0;
      if (this.lifetime.signal.aborted || !this.root.isConnected) return;
      this.#present(this.get("presentation"));
      for (const update of this.#updates) update();
      this.stage.arrange();
      this.theme = readTheme(this.root);
      this.stage.measure();
      if (this.scene && this.root.clientWidth) {
        this.draw();
        this.stage.paint();
        this.root.dataset.drawn = "true";
      }
      this.keyboard.rescueFocus();
    });
  }

  /** @param {boolean} isOn */
  #present(isOn) {
    if (isOn === this.root.classList.contains("alviz-presented")) return;
    this.root.classList.toggle("alviz-presented", isOn);
    // A popover escapes the notebook's panels, and unlike full screen it needs no click.
    this.root.popover = isOn && !this.isInOutputFrame ? "manual" : null;
    this.root.style.setProperty("--screen-height", `${screen.availHeight}px`);
    if (this.root.popover) this.root.showPopover();
    else if (isOn) this.root.scrollIntoView({ block: "nearest" });
    else if (document.fullscreenElement) document.exitFullscreen();
    // In a frame, taking the focus would take the keys from the slides around it.
    if (window === window.parent || document.hasFocus()) this.focus();
  }

  #watchThePage() {
    const { signal } = this.lifetime;
    const sizes = new ResizeObserver(() => this.redraw());
    sizes.observe(this.body);
    sizes.observe(this.root); // on a phone the body has no box of its own
    // A second signal beside the probe: one missed redraw leaves black text on a dark page.
    const themes = new MutationObserver(() => this.redraw());
    themes.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      themes.disconnect();
    });
    const onFullscreen = () => {
      if (!document.fullscreenElement && this.get("presentation"))
        this.set({ presentation: false });
    };
    document.addEventListener("fullscreenchange", onFullscreen, { signal });
  }
}

/**
 * Make a widget's module. `build` adds the controls and panels, and returns the drawing function.
 * @param {string} name @param {string} title @param {(app: App) => () => void} build
 */
export function defineWidget(name, title, build) {
  return {
    /** @param {{model: Model}} context */
    initialize({ model }) {
      recoverLostOutput(model);
    },
    /** @param {{model: Model, el: HTMLElement, onApp?: (app: App) => void}} view */
    render({ model, el: container, onApp }) {
      const app = new App(model, container, name, title);
      app.draw = build(app);
      app.redraw();
      onApp?.(app); // a saved page or a deck drives it from there
      recoverFromSlowStart(model).catch(() => {
        app.onSilence("The page was slow to load, and lost touch with Python. Reload it.");
      });
      return () => app.lifetime.abort();
    },
  };
}

/** Write the caption. @param {App} app @param {string} advice @param {string} [context] */
export function suggest(app, advice, context = "") {
  if (!app.caption.firstChild) fill(app.caption, el("b", {}, "Try: "), el("span"));
  fill(app.caption.children[1], advice, " ", context);
}
