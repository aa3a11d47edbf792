// QueryPlayground: buy labels by clicking, and see which point each strategy wants.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { checkbox, dataPicker, seed, select, slider } from "../kit/browser/controls.js";
import { button, el, fill } from "../kit/browser/dom.js";
import { percent, range } from "../kit/browser/numbers.js";
import { keepInAddress } from "./address.js";
import { drawCurves, drawModel, drawUtilities, pointUnder } from "./charts.js";
import { IN_THE_BROWSER, pictureSource, strategyKeys, taskFor } from "./picture.js";
import { drawAsked } from "./things.js";
import { describeState, describeStrategies, versionSpace } from "./words.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Task } from "../maths/sites.js" */
/** @import { Placing } from "./charts.js" */
/** @import { Picture } from "./picture.js" */

const PLAY_MILLISECONDS = 600;
const LONG_PRESS_MILLISECONDS = 500;

/** Buys and returns labels. It changes only the setting `picks`, from which all else follows. */
class Buyer {
  /** How many labels there were before each purchase, so that Undo returns a whole batch. @type {number[]} */
  #before = [];
  #timer = 0;
  /** Steps that wait for Python to say what the strategy wants next. */
  #owed = 0;

  /** @param {App} app @param {() => Picture} picture */
  constructor(app, picture) {
    this.app = app;
    this.picture = picture;
    app.lifetime.signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** A saved page cannot refit the user's own learner, or run her function. */
  get isAble() {
    return Boolean(this.app.scene) && (this.app.live || !this.app.scene.picture);
  }

  get isPlaying() {
    return this.#timer !== 0;
  }

  /** Whether there is nothing left to show: the budget is spent, or the threshold is found. */
  get isAtEnd() {
    const picture = this.picture();
    const count = picture.picks.length;
    const isFound = picture.measure === "thresholds" && versionSpace(picture, count).size === 1;
    return isFound || count >= this.app.scene.budget || !picture.advice[0].picks.length;
  }

  /** @returns {number[]} */
  get #rows() {
    return this.app.get("picks");
  }

  /** @param {number[]} points @returns {boolean}  Whether any was bought. */
  buy(points) {
    if (!this.isAble) return false;
    const { rows, start } = this.picture().task;
    const forSale = points.filter((point) => point >= 0 && !start.includes(point));
    const picks = [...new Set([...this.#rows, ...forSale.map((point) => rows[point])])];
    if (picks.length === this.#rows.length) return false;
    this.#before = [
      ...this.#before.filter((count) => count < this.#rows.length),
      this.#rows.length,
    ];
    this.app.set({ picks });
    return true;
  }

  step() {
    if (!this.isAble) return false;
    this.#owed++;
    return this.catchUp();
  }

  /** Take a step that is owed, once the picture is of the labels bought. */
  catchUp() {
    if (this.app.get("_status").error) this.#owed = 0;
    if (!this.#owed || this.picture().picks.length !== this.#rows.length) return this.#owed > 0;
    const isBought = this.buy(this.picture().advice[0].picks);
    this.#owed = isBought ? this.#owed - 1 : 0;
    return isBought;
  }

  undo() {
    this.pause();
    if (this.#owed) return this.#owed-- > 0;
    const count = this.#rows.length;
    if (!this.isAble || !count) return false;
    const earlier = this.#before.filter((before) => before < count);
    this.app.set({ picks: this.#rows.slice(0, earlier.at(-1) ?? count - 1) });
    return true;
  }

  reset() {
    this.pause();
    this.#before = [];
    this.#owed = 0;
    if (this.isAble && this.#rows.length) this.app.set({ picks: [] });
  }

  playOrPause() {
    if (this.isPlaying || !this.isAble || this.app.covered) return this.pause();
    const advance = () => {
      if (!this.#owed) this.step();
      this.#timer = setTimeout(() => (this.isAtEnd ? this.pause() : advance()), PLAY_MILLISECONDS);
    };
    advance();
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.app.redraw();
  }
}

/** @param {App} app @param {Buyer} buyer */
function addButtons(app, buyer) {
  const step = button("Step", () => buyer.step(), { class: "alviz-primary", title: "Right arrow" });
  const play = button("Play", () => buyer.playOrPause(), { class: "alviz-play", title: "Space" });
  const undo = button("Undo", () => buyer.undo(), { title: "Left arrow" });
  const reset = button("Reset", () => buyer.reset(), { title: "Home" });
  app.bar.prepend(el("div", { class: "alviz-buttons" }, step, play, undo, reset));
  app.always(() => {
    step.hidden = play.hidden = app.covered;
    step.disabled = play.disabled = !buyer.isAble || !buyer.picture().advice[0].picks.length;
    undo.disabled = reset.disabled = !buyer.isAble || !app.get("picks").length;
    fill(play, buyer.isPlaying ? "Pause" : "Play");
  });
  // In a deck, the clicker turns the slide once the strategy has shown all that it has to show.
  const isInDeck = !app.live && (app.get("_on_slide") || window !== window.parent);
  app.onStep = (by) => {
    buyer.pause();
    return (by < 0 ? buyer.undo() : !(isInDeck && buyer.isAtEnd) && buyer.step()) || app.live;
  };
  app.keys[" "] = () => buyer.playOrPause();
  app.keys.u = app.keys["Ctrl+z"] = () => void buyer.undo();
  app.keys.Home = () => buyer.reset();
}

/** @param {App} app @param {Buyer} buyer */
function addControls(app, buyer) {
  const offline = !app.scene?.picture;
  /** @returns {[string, string][]} */
  const strategies = () => {
    /** @type {[string, string][]} */
    const all = app.scene?.strategyChoices ?? [];
    const usual = IN_THE_BROWSER.flatMap((key) => all.filter(([other]) => other === key));
    return app.live || !offline ? [...new Set([...usual, ...all])] : usual;
  };
  if (app.live) dataPicker(app, "data", { fields: ["label column", "text column"] });
  else {
    const isSaved = (/** @type {string[]} */ [data]) =>
      data === app.get("data") || taskFor(app, { data });
    select(app, "data", "data", { offline, choices: () => app.get("_data_names").filter(isSaved) });
  }
  select(app, "strategy", "strategy", { offline, choices: strategies });
  slider(
    app,
    "batch_size",
    "batch size",
    range(10).map((i) => i + 1),
    { offline },
  );
  select(app, "rival", "beside it", {
    offline,
    choices: () => [
      [null, app.get("batch_size") > 1 ? "Matrix (usual)" : "nothing"],
      ...strategies(),
    ],
  });
  for (const [name, label] of [
    ["features", "texts as"],
    ["free_labels", "free labels"],
  ]) {
    /** @type {[string, string][]} */
    const choices = app.get("_rules")[name].choices;
    const isSaved = (/** @type {string[]} */ [value]) =>
      app.scene.tasks?.some((/** @type {Task} */ task) => task.settings[name] === value);
    const when = () => buyer.picture().task.is_text;
    select(app, name, label, { offline: !app.live && choices.every(isSaved), when });
  }
  const noises = [0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5];
  slider(app, "noise", "wrong labels", noises, { offline, format: (share) => percent(share) });
  select(app, "learner", "learner", {
    choices: () => [[null, "built in"], ...(app.scene?.learnerChoices ?? [])],
  });
  checkbox(app, "show_classes", "show the true classes");
  slider(app, "n_points", "points", [20, 33, 65, 100, 129, 200, 300], {
    current: () => app.get("n_points") ?? (app.get("data") === "threshold" ? 65 : 200),
  });
  seed(app);
  // Labels bought in one pool mean nothing in another.
  const isPoolControl = "[data-setting=data], [data-setting=n_points], [data-setting=random_state]";
  const forget = (/** @type {Event} */ { target }) => {
    if (target instanceof Element && target.matches(isPoolControl)) {
      buyer.reset();
      if (app.get("marks")) app.set({ marks: null });
    }
  };
  app.root.addEventListener("change", forget, { capture: true });
}

/** In the threshold game, the points inside the version space. @param {Picture} picture */
function pointsInDoubt(picture) {
  if (!picture.task.is_threshold) return [];
  const { low, size } = versionSpace(picture, picture.picks.length);
  return range(Math.max(size - 1, 0)).map((i) => low + 1 + i);
}

/** Buy the point that is clicked or tapped. A long press only shows its tip. @param {Chart} chart @param {Buyer} buyer @param {() => Placing[]} planes */
function sellByPointer(chart, buyer, planes) {
  let pressedAt = -Infinity;
  chart.node.addEventListener("pointerdown", (event) => {
    pressedAt = event.button === 0 ? event.timeStamp : -Infinity;
  });
  chart.node.addEventListener("pointerup", (event) => {
    const limit = event.pointerType === "touch" ? LONG_PRESS_MILLISECONDS : Number.MAX_VALUE;
    const isClick = event.timeStamp - pressedAt < limit;
    pressedAt = -Infinity;
    if (!isClick || !buyer.isAble) return;
    buyer.pause();
    const picture = buyer.picture();
    // A finger covers several points of the line, and is taken to mean one that is still in doubt.
    const likely = event.pointerType === "touch" ? pointsInDoubt(picture) : [];
    const meant = pointUnder(chart, picture.task, planes(), likely);
    buyer.buy([meant < 0 ? pointUnder(chart, picture.task, planes()) : meant]);
  });
}

/** Let ↑ and ↓ walk through the grey points from left to right, and Enter buy one. @param {App} app @param {Buyer} buyer */
function sellByKeys(app, buyer) {
  let cursor = -1;
  const move = (/** @type {number} */ by) => () => {
    const { task, picks } = buyer.picture();
    const order = range(task.codes.length)
      .filter((point) => point === cursor || !(picks.includes(point) || task.start.includes(point)))
      .sort((a, b) => task.points[2 * a] - task.points[2 * b]);
    const place = order.indexOf(cursor);
    cursor =
      order[place < 0 ? order.length >> 1 : (place + by + order.length) % order.length] ?? -1;
    app.redraw();
  };
  app.keys.ArrowUp = move(1);
  app.keys.ArrowDown = move(-1);
  app.keys.Enter = () => void buyer.buy([current()]);
  app.root.addEventListener("pointerdown", () => {
    cursor = -1;
  });
  const current = () => (cursor < buyer.picture().task.codes.length ? cursor : -1);
  return current;
}

/** @param {App} app */
function build(app) {
  const picture = pictureSource(app);
  const buyer = new Buyer(app, picture);
  addButtons(app, buyer);
  addControls(app, buyer);
  const cursor = sellByKeys(app, buyer);
  for (const [name, draw] of Object.entries({ model: drawModel, utility: drawUtilities })) {
    /** @type {Placing[]} */
    let planes = [];
    const chart = app.chart(name, () => {
      planes = draw(app, chart, picture(), cursor());
    });
    sellByPointer(chart, buyer, () => planes);
  }
  app.chart("curve", (chart) => drawCurves(app, chart, picture()));
  app.chart("asked", (chart) => drawAsked(app, chart, picture()));
  app.defaultPanels = () => {
    const { pictures, is_text, is_threshold } = picture().task;
    if (pictures || is_text) return ["model", "asked", "curve"];
    if (is_threshold && app.covered) return ["model"];
    return strategyKeys(app).length > 1 && !app.covered
      ? ["utility"]
      : ["model", "utility", "curve"];
  };
  suggest(
    app,
    "buy ten labels yourself, and see whether your curve beats the strategy’s and the grey band.",
  );
  if (!app.live && !app.get("_on_slide") && !app.get("_texts_left_out")) {
    const frozen = "This learner or strategy needs Python: open the notebook to buy labels.";
    const note = app.scene.picture ? frozen : keepInAddress(app);
    if (note) app.lead.append(el("p", { role: "note", "data-role": "note" }, note));
  }

  return () => {
    buyer.catchUp();
    const now = picture();
    const isNoisy = app.get("noise") > 0;
    const noise = isNoisy ? ` A label is wrong with chance ${percent(app.get("noise"))}.` : "";
    fill(app.facts, now.task.about + noise);
    const hint = "The strategy’s choice is covered. Where would you ask?";
    app.say(describeState(now, !app.covered), app.covered ? hint : describeStrategies(now));
  };
}

export default defineWidget("query-playground", "Which label would you buy?", build);
