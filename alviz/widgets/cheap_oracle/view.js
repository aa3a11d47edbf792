// CheapOracle: what each way of sharing a budget between a person and a cheap oracle buys.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { select, slider } from "../kit/browser/controls.js";
import { fill } from "../kit/browser/dom.js";
import { extent, padded, percent } from "../kit/browser/numbers.js";
import { DASHES } from "../kit/browser/theme.js";
import { accuracyAxis } from "../word_kit/curves.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart } from "../kit/browser/chart.js" */
/**
 * One oracle at one price. The lists have an entry for each share of the budget.
 * @typedef {object} Line
 * @property {string} oracle
 * @property {number} price
 * @property {number | null} errorRate  Only the simulated oracle has one.
 * @property {number[]} nPerson
 * @property {number[]} nCheap
 * @property {Float64Array} means
 * @property {Float64Array} reaches  Half of each mean's 95% interval.
 */

/** A setting's values. @param {App} app @param {string} name @returns {any[]} */
const valuesOf = (app, name) =>
  app.get("_rules")[name].choices.map((/** @type {unknown[]} */ [value]) => value);

/** The chosen oracle's line, after those of the oracles before it. @param {App} app @returns {Line[]} */
function linesOnShow(app) {
  const [oracles, rate] = [valuesOf(app, "oracle"), app.get("error_rate")];
  return oracles.slice(0, oracles.indexOf(app.get("oracle")) + 1).map((oracle) => {
    return app.scene.lines.find(
      (/** @type {Line} */ line) =>
        line.oracle === oracle &&
        line.price === app.get("price") &&
        (line.errorRate ?? rate) === rate,
    );
  });
}

/** @param {Line} line */
const nameOf = ({ oracle, errorRate }) =>
  ({ recorded: "the language model", checked: "the same, checked by the person" })[oracle] ??
  `${percent(errorRate ?? 0)} random errors`;

/** The best mix, if its interval lies above both oracles alone. @param {Line} line */
function bestMix({ means, reaches }) {
  const best = means.indexOf(Math.max(...means));
  return means[best] - reaches[best] > Math.max(means[0], means[means.length - 1]) ? best : null;
}

/** @param {Line} line @param {number} i */
const purchase = ({ nCheap, nPerson }, i) =>
  `${nCheap[i]} cheap labels, ${nPerson[i]} by the person`;

/** @param {App} app @param {Chart} chart */
function drawShares(app, chart) {
  const { theme } = chart;
  const lines = linesOnShow(app);
  const chosen = lines[lines.length - 1];
  const shares = chosen.nPerson.map((count) => count / app.scene.budget);
  const looks = lines.map((line, i) => {
    const isChosen = line === chosen;
    return { color: theme.rivals[i + 1], width: isChosen ? 4 : 2, dash: DASHES[isChosen ? 0 : 1] };
  });
  const means = app.ease("means", [...chosen.means]);
  const [lows, highs] = [-1, 1].map((side) => means.map((m, i) => m + side * chosen.reaches[i]));
  chart.begin({
    title: `${chart.title}, if a cheap label costs ${chosen.price}`,
    x: {
      label: "share of the budget spent on the person",
      span: [-0.03, 1.03],
      ticks: chart.width > 30 * theme.em ? [0, 0.2, 0.4, 0.6, 0.8, 1] : [0, 0.5, 1],
      format: (share) => percent(share),
    },
    // The axis stands still for all but the worst oracles, so that a fall looks like one.
    y: accuracyAxis(padded(extent([0.7, 1], lows, ...lines.map((line) => line.means)), 0.02)),
    legend: lines.map((line, i) => ({ key: "line", label: nameOf(line), ...looks[i] })),
  });
  const { color } = looks[looks.length - 1];
  chart.band(shares, lows, highs, { color, opacity: 0.15 });
  lines.forEach((line, i) => {
    chart.line(shares, line === chosen ? means : line.means, looks[i]);
  });
  shares.forEach((share, i) => {
    chart.mark(share, means[i], { color, size: 0.25 });
  });
  /** @param {number} i @param {string} name @param {string} anchor @param {number} side  Lines below the mark, or above if negative. */
  const annotate = (i, name, anchor, side) => {
    chart.mark(shares[i], means[i], { color, hollow: true, size: 0.55, width: 3 });
    const style = { color, bold: true, halo: true, anchor, role: "note" };
    const [x, y] = [chart.x(shares[i]), chart.y(means[i]) + side * 1.4 * theme.em];
    chart.write(x, y, `${name}: ${percent(chosen.means[i])}`, style);
  };
  annotate(0, `${chosen.nCheap[0]} cheap`, "start", means[0] > 0.94 ? 1 : -1);
  annotate(shares.length - 1, `${app.scene.budget} by the person`, "end", 2);
  const best = bestMix(chosen);
  if (best) annotate(best, "a mix", "middle", -1);
  const over = shares.findIndex((share) => Math.abs(share - (chart.at?.x ?? NaN)) < 0.05);
  if (over >= 0) chart.tip(purchase(chosen, over), `${percent(chosen.means[over], 1)} right`);
}

/** @param {App} app */
function build(app) {
  select(app, "oracle", "cheap oracle");
  slider(app, "price", "its price", valuesOf(app, "price"), { hint: "The person’s label costs 1" });
  slider(app, "error_rate", "random errors", valuesOf(app, "error_rate"), {
    format: (rate) => percent(rate),
  });
  app.chart("accuracy", (chart) => drawShares(app, chart));
  suggest(app, "raise the price and the random errors, and see when the person is worth paying.");
  return () => {
    const chosen = linesOnShow(app).at(-1);
    if (!chosen) return;
    const { means, nCheap, nPerson } = chosen;
    const [best, last] = [bestMix(chosen), means.length - 1];
    const offer = `The budget buys ${nCheap[0]} cheap labels, or ${nPerson[last]} from a person.`;
    const ends = `The first give ${percent(means[0])} and the second ${percent(means[last])}.`;
    const mix = best ? `A mix gives ${percent(means[best])}: ${purchase(chosen, best)}.` : "";
    app.say(app.covered ? `${offer} What will each teach?` : `${offer} ${ends} ${mix}`);
    const band = `The band is the 95% interval of the mean of ${app.scene.nSplits} splits.`;
    fill(app.facts, `Questions to a bank, from Banking77. ${band}`);
  };
}

export default defineWidget("cheap-oracle", "A person or a language model?", build);
