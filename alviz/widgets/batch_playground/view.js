// BatchPlayground: pick a batch by hand, move the points, and watch the scores.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { dataPicker, select, slider } from "../kit/browser/controls.js";
import { button, el, fill, sub } from "../kit/browser/dom.js";
import { fixed, percent, range, short } from "../kit/browser/numbers.js";
import { bestName, drawScores, drawSigma, planeDrawer } from "./charts.js";
import { History } from "./history.js";
import { followKeys, followPointer, KEYS, pointAt } from "./input.js";
import { drawEntropies, MAX_NUMBERED } from "./numbers.js";
import { Playground } from "./state.js";

/** @import { App } from "../kit/browser/app.js" */

/** @param {App} app @param {Playground} state */
function addSettings(app, state) {
  slider(app, "tau_factor", "width τ", [0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2, 3], {
    format: (factor) => `×${factor} = ${short(factor * state.scene.medianTau)}`,
    hint: "How far one label reaches, as a multiple of the median distance between points",
  });
  select(app, "reveal", "also mark", {
    when: () => !app.covered,
    choices: () => [
      ["none", "nothing"],
      ["greedy", "greedy"],
      [app.get("reveal") === true || "optimum", "optimum"],
    ],
  });
  select(app, "tool", "pointer");
  slider(
    app,
    "batch_size",
    "batch b",
    range(12).map((i) => i + 1),
  );
  slider(app, "noise", "noise δ", [0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1]);
  dataPicker(app, "data", { fields: ["label column", "text column"] });
  const current = () => state.scene.labeled.filter((isLabeled) => !isLabeled).length;
  slider(app, "n_points", "points n", [10, 15, 20, 30, 40, 60, 100, 150, 200], { current });
  const clear = () => app.set({ batch: [] });
  app.keys.Home = clear;
  app.control("clear", button("Clear batch", clear, { title: "Home" }));
  app.control(
    "restore",
    button("Restore points", () => app.scene && state.restore()),
  );
  app.drawer.append(el("p", {}, KEYS));
}

/** Add the buttons that always show, and their keys. @param {App} app @param {Playground} state */
function addButtons(app, state) {
  /** @param {number} by */
  const canStep = (by) => (by < 0 ? state.batch.length > 0 : state.batch.length < state.capacity);
  app.onStep = (by) => {
    if (!app.scene || app.covered) return false;
    if (!canStep(by)) return app.live;
    const { batch, board } = state;
    state.setBatch(by < 0 ? batch.slice(0, -1) : [...batch, board.bestNext(batch)]);
    return true;
  };
  const history = new History(app);
  app.keys.u = app.keys["Ctrl+z"] = () => history.undo();
  app.keys.r = app.keys["Ctrl+Shift+z"] = () => history.redo();
  const undo = button("Undo", () => history.undo(), { title: "U or Ctrl+Z. R redoes." });
  const steps = [
    button("◀ Drop last", () => app.onStep(-1), { title: "Left arrow or Page Up" }),
    button("Add best ▶", () => app.onStep(1), { title: "Right arrow or Page Down" }),
  ];
  app.bar.prepend(el("div", { class: "alviz-row" }, ...steps, undo));
  app.always(() => {
    undo.disabled = !history.past.length;
    for (const [i, step] of steps.entries()) {
      step.hidden = app.covered;
      step.disabled = !app.scene || !canStep(i ? 1 : -1);
    }
  });
}

/** How the user's batch compares with the others. @param {Playground} state @param {number} yours */
function verdict(state, yours) {
  const { board, best, rivals } = state;
  const random = rivals.randomMean;
  const [target, name] = best
    ? [best.information, `the ${bestName(state)}`]
    : [board.information(rivals.greedy), "greedy"];
  if (state.app.covered)
    return `${yours < random ? "worse" : "better"} than the average random batch`;
  if (yours > target - 1e-6)
    return `${yours > target + 1e-6 ? "better than" : "as good as"} ${name}`;
  if (yours < random) return "worse than the average random batch";
  return `${percent((yours - random) / (target - random))} of the way from random to ${name}`;
}

/** What a click would do. @param {Playground} state @param {number} yours @param {number} marked */
function hint(state, yours, marked) {
  const { board, batch, capacity, points, scene, app } = state;
  const isFull = batch.length === capacity;
  if (marked < 0 && points.length >= scene.maxPoints) return "The plane can hold no more points.";
  if (marked < 0 || app.covered) {
    return `Click a point to pick or drop it${isFull ? "; the oldest pick makes room" : ""}.`;
  }
  const name = state.name(marked);
  if (board.labeled.includes(marked)) return `Point ${name} is labelled already.`;
  const isPicked = batch.includes(marked);
  const after = isPicked ? batch.filter((j) => j !== marked) : [...batch, marked].slice(-capacity);
  const change = board.information(after) - yours;
  const doing = `${isPicked ? "Dropping" : "Picking"} point ${name}`;
  const instead = !isPicked && isFull ? " in place of the oldest" : "";
  return `${doing}${instead} ${change < 0 ? "loses" : "gains"} ${fixed(Math.abs(change))}.`;
}

/** @param {Playground} state @param {number} marked @returns {[string, string]} */
function explain(state, marked) {
  const { board, batch, capacity } = state;
  const yours = board.information(batch);
  const task = `Pick the ${capacity === 1 ? "point whose label" : `${capacity} points whose labels`} would tell you most about all the others.`;
  const score = batch.length ? ` Your batch of ${batch.length} is ${verdict(state, yours)}.` : "";
  const known = board.labeled.length ? "known" : "batch";
  return [
    `${task}${score} ${hint(state, yours, marked)}`,
    `mutual information = ½ (ln|Σ${sub(known)}| + ln|Σ${sub("rest")}| − ln|Σ|) = ${fixed(yours)} nats, where Σ holds the points’ covariances`,
  ];
}

/** @param {App} app */
function build(app) {
  const state = new Playground(app);
  addSettings(app, state);
  addButtons(app, state);
  let marked = -1;
  const plane = app.chart("plane", () => drawPlane(marked));
  const drawPlane = planeDrawer(plane, state);
  app.chart("scores", (chart) => drawScores(chart, state));
  app.chart("entropy", (chart) => drawEntropies(chart, state));
  const sigma = app.chart("sigma", (chart) => drawSigma(chart, state, marked));
  const [held, chosen] = [followPointer(app, state, plane), followKeys(app, state, plane)];
  const inSigma = () =>
    sigma.at && state.points.length > MAX_NUMBERED
      ? (state.order[Math.round(sigma.at.y)] ?? -1)
      : -1;
  sigma.node.addEventListener("click", () => app.scene && state.toggle(inSigma()));
  suggest(
    app,
    "click points far apart until the grey clears. Can you match greedy? Then mark the optimum.",
    "With τ at ×0.2, drag a pick into empty space: a point far from the rest says little about them.",
  );

  return () => {
    const { scene, board, points } = state;
    marked = [held(), pointAt(plane, state), inSigma(), chosen()].find((place) => place >= 0) ?? -1;
    app.say(...explain(state, marked));
    const cursor = app.get("tool") !== "pick" ? "crosshair" : marked < 0 ? "" : "pointer";
    plane.node.style.cursor = plane.isStage ? cursor : "";
    const facts = [
      `${scene.name}: ${points.length} points`,
      scene.rows.length < scene.total && `sampled from ${scene.total.toLocaleString("en")}`,
      scene.features > 2 && `scored on all ${scene.features} features`,
      `τ = ${short(board.tau)}`,
    ];
    const start = app.get("batch") === null ? ". The opening batch is a poor one on purpose." : "";
    fill(app.facts, facts.filter(Boolean).join(", "), start);
  };
}

export default defineWidget("playground", "Batch playground", build);
