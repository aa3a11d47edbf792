// InterleaveExplorer's charts.

import { clamp, extent, fixed, padded, percent, short } from "../kit/browser/numbers.js";
import { DASHES } from "../kit/browser/theme.js";
import { accuracyAxis } from "../word_kit/curves.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Axis, Chart, Entry } from "../kit/browser/chart.js" */
/** @import { Theme } from "../kit/browser/theme.js" */
/** @import { PricedRun } from "../maths/priced-run.js" */
/**
 * @typedef {object} View
 * @property {string} corpus
 * @property {PricedRun[]} mixes  By rising probability.
 * @property {PricedRun[]} rivals  "auto" and the plain classifier.
 * @property {PricedRun | undefined} chosen  Undefined until it has been computed.
 * @property {number} budget
 * @property {number} nQueries
 * @property {number} nSplits  So far.
 * @property {App["ease"]} ease
 */

const N_MIXES = 11;
const BUDGET_LINE = { dash: "2 3", width: 2 };

/** As in plots/_dual.py. @param {Theme} theme */
const colors = ({ rivals }) => ({ words: rivals[3], documents: rivals[1], auto: rivals[2] });

/** @param {Chart} chart @returns {Axis} */
const mixAxis = ({ width, theme }) => ({
  label: "share of questions about documents",
  span: [-0.06, 1.06],
  ticks: width > 30 * theme.em ? [0, 0.2, 0.4, 0.6, 0.8, 1] : [0, 0.5, 1],
  format: (share) => percent(share),
});

/** @param {PricedRun} mix */
export const mixName = ({ probability }) =>
  ({ 0: "only words", 1: "only documents" })[probability] ?? `${percent(probability)} documents`;

/** The most accurate mix at a budget, once all are computed. @param {PricedRun[]} mixes @param {number} budget */
export const bestMix = (mixes, budget) =>
  mixes.length < N_MIXES
    ? undefined
    : mixes.reduce((a, b) => (b.at(budget).mean > a.at(budget).mean + 1e-7 ? b : a));

/**
 * Each mix's accuracy at a budget. With no limit this is the paper's Figure 3.
 * @param {Chart} chart @param {View} view @param {number} budget
 */
export function drawMixes(chart, { corpus, mixes, chosen, nQueries, nSplits, ease }, budget) {
  const { theme, isStage } = chart;
  const { em, focus, baseline } = theme;
  const hasLimit = budget < Infinity;
  const xs = mixes.map((mix) => mix.probability);
  const points = mixes.map((mix) => mix.at(budget));
  const [means, lows, highs] = /** @type {const} */ (["mean", "low", "high"]).map((part) =>
    ease(
      `${hasLimit} ${part}`,
      points.map((point) => point[part]),
    ),
  );
  const isCut = (/** @type {PricedRun} */ mix) => hasLimit && mix.endsBefore(budget);
  const title = chart.title + (hasLimit ? `: ${short(budget)}` : ` after ${nQueries} questions`);
  // The axis fits every budget, or it would move with the curve, and the curve seem to stand still.
  const atAnyCost = hasLimit ? mixes.flatMap((mix) => extent(mix.curve.mean)) : [];
  chart.begin({
    title: isStage ? `${title}, on ${corpus}` : title,
    x: mixAxis(chart),
    y: accuracyAxis(padded(extent(lows, highs, atAnyCost), 0.14)),
    legend: [
      isStage && nSplits > 1 && { key: "band", label: "95% interval", color: baseline },
      isStage && { label: "chosen mix", color: focus, hollow: true, size: 0.4 },
      mixes.some(isCut) && { label: "out of questions, budget left", hollow: true },
    ],
  });
  chart.band(xs, lows, highs, { color: baseline, opacity: 0.15 });
  chart.line(xs, means, { width: 2.5 });
  mixes.forEach((mix, i) => {
    chart.mark(xs[i], means[i], { hollow: isCut(mix), size: 0.25, role: "mix" });
  });

  /** @param {PricedRun | undefined} mix @param {string} color @param {string} name @param {number} side  1 is below. */
  const annotate = (mix, color, name, side) => {
    if (!mix) return;
    const i = mixes.indexOf(mix);
    chart.mark(xs[i], means[i], { color, size: 0.42, hollow: isCut(mix), width: 3 });
    if (!isStage) return;
    const lines = [name, percent(points[i].mean, 1)];
    const half = chart.textWidth(name, { bold: true }) / 2 + 0.2 * em;
    const { left, top, width, height } = chart.plot;
    const x = clamp(chart.x(xs[i]), left + half, left + width - half);
    const y = clamp(chart.y(means[i]) + side * 2 * em, top + 1.2 * em, top + height - 1.2 * em);
    lines.forEach((line, k) => {
      const style = { color, bold: true, anchor: "middle", halo: true, role: "note" };
      chart.write(x, y + (k - 0.5) * 1.15 * em, line, style);
    });
  };
  if (chosen) {
    const [x, y] = ease(`${hasLimit} chosen`, [chosen.probability, chosen.at(budget).mean]);
    chart.line([x, x], [chart.ySpan[0], y], { color: focus, dash: "4 3" });
    chart.mark(x, y, { color: focus, hollow: true, size: 0.7, width: 3, role: "chosen" });
  }
  const best = bestMix(mixes, budget);
  const { words, documents } = colors(theme);
  for (const mix of mixes.filter((mix) => mix !== best && mix.probability % 1 === 0)) {
    annotate(mix, mix.probability ? documents : words, mixName(mix), 1);
  }
  if (best) annotate(best, theme.best, `best: ${mixName(best)}`, -1);
  const over = mixes.findIndex((mix) => Math.abs(mix.probability - (chart.at?.x ?? NaN)) < 0.05);
  if (over >= 0) chart.tip(`${mixName(mixes[over])}: ${percent(points[over].mean, 1)}`);
}

/** What each mix spends on documents and on words. @param {Chart} chart @param {View} view */
export function drawCosts(chart, { mixes, chosen, nQueries, ease }) {
  const { words, documents } = colors(chart.theme);
  const totals = ease(
    "costs",
    mixes.map((mix) => mix.finalCost),
  );
  chart.begin({
    title: `${chart.title} of ${nQueries} questions`,
    x: mixAxis(chart),
    y: { label: "cost", span: [0, 1.05 * extent(totals, [nQueries])[1]] },
    legend: [
      { label: "documents", color: documents, shape: "square" },
      { label: "words", color: words, shape: "square" },
    ],
    grid: chart.isStage,
  });
  mixes.forEach((mix, i) => {
    /** @type {[number, number]} */
    const bar = [mix.probability - 0.036, mix.probability + 0.036];
    chart.rect(bar, [0, mix.documents], { color: documents });
    chart.rect(bar, [mix.documents, totals[i]], { color: words });
  });
  if (!chosen) return;
  const [x, top] = ease("chosen cost", [chosen.probability, chosen.finalCost]);
  const outline = { color: chart.theme.focus, hollow: true, width: 3, role: "chosen" };
  chart.rect([x - 0.045, x + 0.045], [0, top], outline);
}

/** The chosen mix against the two pure ones and the rivals. @param {Chart} chart @param {View} view */
export function drawCurves(chart, { mixes, rivals, chosen, budget, nQueries }) {
  const { theme, isStage } = chart;
  const { words, documents, auto } = colors(theme);
  /** @param {PricedRun} run @returns {Entry} */
  const look = (run) => {
    if (run === chosen)
      return { label: mixName(run), color: theme.focus, width: 3.5, role: "chosen" };
    if (run.name.startsWith("auto"))
      return { label: "auto", color: auto, dash: DASHES[2], role: "rival" };
    if (rivals.includes(run))
      return { label: "plain classifier", color: theme.baseline, dash: DASHES[1], role: "rival" };
    return { label: mixName(run), color: run.probability ? documents : words, role: "pure" };
  };
  const pure = mixes.filter((mix) => mix !== chosen && mix.probability % 1 === 0);
  const shown = [...rivals, ...pure, ...(chosen ? [chosen] : [])];
  // The axes fit every mix, so that they stand still while the choice moves.
  const all = [...mixes, ...rivals];
  const heights = all.flatMap((run) => extent(run.curve.low, run.curve.high));
  const dearest = extent(
    all.map((run) => run.finalCost),
    [nQueries],
  )[1];
  chart.begin({
    x: {
      label: isStage ? "cost so far (a document costs 1)" : "cost so far",
      span: [0, 1.03 * dearest],
    },
    y: accuracyAxis(padded(extent(heights), 0.04)),
    legend: [
      ...(isStage ? shown : []).map((run) => ({
        key: /** @type {const} */ ("line"),
        ...look(run),
      })),
      isStage && { key: "line", label: "budget", ...BUDGET_LINE },
    ],
    grid: isStage,
  });
  chart.rule("x", Math.min(budget, chart.xSpan[1]), { ...BUDGET_LINE, role: "budget" });
  if (chosen && isStage)
    chart.band(chosen.grid, chosen.curve.low, chosen.curve.high, { color: theme.focus });
  for (const run of shown) {
    const style = look(run);
    chart.line(run.grid, run.curve.mean, style);
    chart.mark(run.finalCost, run.at(Infinity).mean, { color: style.color });
  }
  if (!isStage) {
    // A small panel has no room for a legend, so the names stand in its empty corner.
    const { left, top, width, height } = chart.plot;
    shown.forEach((run, row) => {
      const { label, color } = look(run);
      const style = { color, anchor: "end", size: 0.8, bold: true, halo: true };
      chart.write(
        left + width - 0.3 * theme.em,
        top + height - (0.7 + 0.95 * row) * theme.em,
        label,
        style,
      );
    });
  }
  const cost = chart.at?.x;
  if (cost === undefined) return;
  const lines = shown.map((run) => `${look(run).label}: ${percent(run.at(cost).mean, 1)}`);
  chart.tip(`at a cost of ${fixed(cost, 0)}`, ...lines.reverse());
}
