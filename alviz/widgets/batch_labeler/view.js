// BatchLabeler: one row at a time from a strategy's batch, with what the batches have done.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { select } from "../kit/browser/controls.js";
import { el } from "../kit/browser/dom.js";
import { extent, padded, range } from "../kit/browser/numbers.js";
import { counted, lookOf, NO_CLASS, pythonSession } from "../labeling_kit/session.js";
import { addLabeling } from "../labeling_kit/view.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Scene as SharedScene } from "../labeling_kit/session.js" */
/**
 * @typedef {object} OwnScene
 * @property {boolean} isFinished
 * @property {number} nLabels
 * @property {number} nSkipped
 * @property {{number: number, done: number, size: number}} batch
 * @property {{title: string, axes: string[]} & Record<"points" | "predicted" | "labeled" | "codes" | "waiting" | "shown", Numbers> | null} map
 */
/** @typedef {SharedScene & OwnScene} Scene */

/**
 * A box for a whole number, which may be empty if it has a placeholder.
 * @param {App} app @param {string} name @param {string} label @param {string} [placeholder]
 */
function countBox(app, name, label, placeholder) {
  const input = el("input", {
    type: "number",
    min: 1,
    placeholder,
    style: "width: 5.5em",
    "data-setting": name,
    disabled: !app.live,
    onchange: () => app.set({ [name]: input.value ? Number(input.value) : null }),
  });
  app.control(name, el("label", { class: "alviz-control" }, el("span", {}, label), input));
  app.always(() => {
    if (!input.matches(":focus")) input.value = app.get(name) ?? "";
  });
}

/** @param {App} app @param {Scene} scene @returns {[string, string]} */
function ending(app, { isFinished, nLabels }) {
  if (isFinished) {
    const isSpent = nLabels >= (app.get("budget") ?? Infinity);
    const why = isSpent
      ? "The budget is spent; raise it to go on."
      : "No row is left to ask about.";
    return ["Finished", `${why} Download the results under Settings, or call .to_pipeline().`];
  }
  const { error, paused } = app.get("_status");
  if (error || paused)
    return ["No batch", "Your answers are kept. Press Resume, or choose another strategy."];
  return ["Choosing the next batch…", ""];
}

/** @param {App} app @param {Scene} scene */
function standing(app, { batch, nLabels, nSkipped, isFinished, question }) {
  const budget = app.get("budget");
  const isAsking = !isFinished && question?.kind !== "test" && batch.done < batch.size;
  const place = isAsking ? `Batch ${batch.number}: ${batch.done + 1} of ${batch.size}. ` : "";
  return `${place}Labelled ${nLabels}${budget ? ` of ${budget}` : ""}${nSkipped > 0 ? `, skipped ${nSkipped}` : ""}.`;
}

/** @param {Scene} scene */
function comparison({ codes, reference }) {
  const labels = [...codes].filter((code) => code !== NO_CLASS);
  const right = [...codes].filter((code, i) => code === reference.codes[i]);
  return `The true label agrees with ${right.length} of your ${counted(labels.length, "label")}.`;
}

/** @param {App} app @param {Scene} scene */
function headline(app, scene) {
  const { noun, classes, byClass, reference, nLabels } = scene;
  const loop = `The strategy picks ${counted(app.get("batch_size"), noun.slice(0, -1))} at a time. When you have labelled them, the model learns from them, and the strategy picks again.`;
  if (!nLabels) return loop;
  if (reference.codes.length) return app.covered ? loop : `${comparison(scene)} ${loop}`;
  const unseen = classes.filter((_, code) => !scene.isUsed[code]);
  const names = unseen.slice(0, 3).join(", ") + (unseen.length > 3 ? " and others" : "");
  if (unseen.length)
    return `No label yet for ${names}, so the model cannot predict ${unseen[1] ? "them" : "it"}. If you know an example, use “Find one to label” under Settings.`;
  return byClass.caution || loop;
}

/** @param {Numbers} flat @returns {[number, number][]} */
const pairs = (flat) => range(flat.length / 2).map((i) => [flat[2 * i], flat[2 * i + 1]]);

/** Where the rows lie, and which have been or will be labelled. @param {Chart} chart @param {Scene} scene */
function drawMap(chart, scene) {
  const { map, classes } = scene;
  if (!map) return chart.heading(`${chart.title}: left out of this page`);
  const { theme } = chart;
  const [points, labeled, waiting, shown] = [map.points, map.labeled, map.waiting, map.shown].map(
    pairs,
  );
  const all = [...points, ...labeled, ...waiting, ...shown];
  const [x, y] = [0, 1].map((i) => ({
    label: map.axes[i],
    span: padded(extent(all.map((point) => point[i])), 0.06),
  }));
  const size = chart.isStage ? 0.38 : 0.26;
  const ring = { color: theme.focus, hollow: true, size: 1.3 * size };
  chart.begin({
    title: map.title,
    x,
    y,
    grid: false,
    legend: [
      ...(classes.length > (chart.isStage ? 20 : 3) ? [] : classes).map((label, code) => ({
        label,
        ...lookOf(theme, scene, code),
      })),
      { label: "large: labelled", color: theme.baseline, size: 0.4 },
      { label: "to label", ...ring },
    ],
  });
  for (const code of new Set(map.predicted)) {
    const style = code < 0 ? { color: theme.baseline } : lookOf(theme, scene, code);
    const own = points.filter((_, i) => map.predicted[i] === code);
    const places = own.map(([s, t]) => [chart.x(s), chart.y(t)]);
    chart.symbols(places, { ...style, size: chart.isStage ? 0.15 : 0.1, width: 1, opacity: 0.45 });
  }
  labeled.forEach((point, i) => {
    chart.mark(...point, { color: theme.paper, size: 1.3 * size, opacity: 0.8 });
    chart.mark(...point, { ...lookOf(theme, scene, map.codes[i]), size, role: "labeled" });
  });
  for (const point of waiting) chart.mark(...point, { ...ring, role: "waiting" });
  for (const point of shown) chart.mark(...point, { ...ring, size: 2.2 * size, width: 4 });
}

/** @param {App} app */
function build(app) {
  /** @returns {Scene} */
  const scene = () => app.scene;
  select(app, "strategy", "strategy", {
    choices: () => (app.scene?.strategies ?? []).map((/** @type {string} */ name) => [name, name]),
  });
  countBox(app, "batch_size", "batch size");
  countBox(app, "budget", "budget", "none");
  const { update } = addLabeling(pythonSession(app), {
    data: "data",
    tables: ["labels", "predictions"],
    standing: () => standing(app, scene()),
    reason: ({ reason = "" }) => reason,
    comparison: () => comparison(scene()),
    ending: () => ending(app, scene()),
  });
  app.chart("map", (chart) => drawMap(chart, scene()));
  const advice =
    "click the question, then label a batch with the keys on the buttons. ← and → go through your past answers.";
  suggest(app, app.live ? advice : "open the notebook to label a batch, which needs Python.");

  return () => {
    update();
    app.say(headline(app, scene()));
  };
}

export default defineWidget("labeler", "Label a batch", build);
