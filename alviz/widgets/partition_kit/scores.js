// Scores over the course of a run, beside those of random batches and of swap.

import { clamp, extent, fixed, padded, range } from "../kit/browser/numbers.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart, Entry } from "../kit/browser/chart.js" */
/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Problem } from "./problem.js" */

/** The legend for `drawReferences`. @param {Chart} chart @returns {Entry[]} */
export const referenceKeys = ({ theme }) => [
  { key: "line", label: "swap solver", color: theme.best, dash: "8 4" },
  { key: "band", label: "90% of random", color: theme.baseline },
];

/** Draw f of random batches and of swap's, across the chart. @param {Chart} chart @param {Problem} scene */
export function drawReferences(chart, { references }) {
  const { baseline, best } = chart.theme;
  const { random_low, random_high, random_mean, swap } = references;
  chart.rect(chart.xSpan, [random_low, random_high], { color: baseline, opacity: 0.25 });
  chart.rule("y", random_mean, { color: baseline, width: 1.2 });
  chart.rule("y", swap, { color: best, dash: "8 4", role: "swap" });
}

/** The state under the pointer, or −1. @param {Chart} chart @param {Problem} scene */
export const stateAt = ({ at, isStage }, scene) =>
  at && isStage ? clamp(Math.round(at.x), 0, scene.scores.length - 1) : -1;

/** @param {Problem} scene */
export const stateAxis = ({ run, scores }) => ({
  label: run ? "iteration" : "move",
  span: padded([0, scores.length - 1], 0.04),
  whole: true,
});

/**
 * A value at each state: solid so far, faint ahead.
 * @param {App} app @param {Chart} chart @param {Numbers} values @param {number} state @param {string} name
 */
export function drawHistory(app, chart, values, state, name) {
  const color = chart.theme.focus;
  const [x, y] = app.ease(`history of ${name}`, [state, values[state]]);
  chart.line(range(values.length), values, { color, opacity: 0.35 });
  chart.line(range(state + 1), values, { color, width: 2.8 });
  chart.mark(x, y, { color, size: 0.42, role: "now" });
  const hovered = stateAt(chart, app.scene);
  if (hovered < 0) return;
  chart.rule("x", hovered, { dash: "3 2", width: 1.5, role: "hover" });
  chart.tip(`${hovered}: ${name} = ${fixed(values[hovered])}`, "click to go there");
}

/** f of the batch at each state, with the one that is the result. @param {App} app @param {Chart} chart @param {number} state */
export function drawQuality(app, chart, state) {
  /** @type {Problem & {bound?: number}} */
  const scene = app.scene;
  const { bound = NaN, references, scores, kept } = scene;
  const ceiling = { dash: "2 3" };
  const result = { shape: "diamond", hollow: true, size: 0.55, width: 1.8 };
  chart.begin({
    title: `${chart.title}: f = ${fixed(scores[state])}`,
    x: stateAxis(scene),
    y: { label: "score f", span: padded(extent(scores, Object.values(references), [bound]), 0.1) },
    legend: [
      ...referenceKeys(chart),
      { label: "result", ...result, size: 0.3 },
      "bound" in scene && { key: "line", label: "upper bound", ...ceiling },
    ],
  });
  drawReferences(chart, scene);
  if ("bound" in scene) chart.rule("y", bound, { ...ceiling, role: "bound" });
  chart.mark(kept, scores[kept], { ...result, role: "result" });
  drawHistory(app, chart, scores, state, "f");
}
