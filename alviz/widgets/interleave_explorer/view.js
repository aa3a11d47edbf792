// InterleaveExplorer: what each mix of questions about words and documents buys, and costs.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { checkbox, dataPicker, seed, select, slider } from "../kit/browser/controls.js";
import { fill } from "../kit/browser/dom.js";
import { clamp, fixed, percent, range, short } from "../kit/browser/numbers.js";
import { PricedRun } from "../maths/priced-run.js";
import { corpusFacts } from "../word_kit/curves.js";
import { bestMix, drawCosts, drawCurves, drawMixes, mixName } from "./charts.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { View } from "./charts.js" */
/**
 * @typedef {object} Scene
 * @property {string} name
 * @property {number} nTexts
 * @property {string} model
 * @property {number | null} p
 * @property {number} nQueries
 * @property {number} nSplits  Once all are computed.
 * @property {import("../maths/priced-run.js").Run[]} runs
 * @property {number} bandFactor  Turns a standard deviation into half of the 95% interval.
 */

const PROBABILITIES = range(11).map((tenths) => tenths / 10);
const WORD_COSTS = [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 1.5, 2];

/** @param {number} share */
const wholePercent = (share) => `${short(100 * share)}%`;

/** @param {App} app */
const isAtEqualCost = (app) => ["budget", "curves"].includes(app.stage.shown[0]);

/** The sentence and its formula, about the panel on the stage. @param {App} app @param {View} view */
function describe(app, { mixes, chosen, budget, nQueries }) {
  if (!chosen) return ["This mix is not computed yet.", ""];
  const documents = Math.round(chosen.documents);
  const words = Math.round(chosen.queries) - documents;
  const formula = `cost = ${documents} documents × 1 + ${words} words × ${short(app.get("word_cost"))} ≈ ${fixed(chosen.finalCost, 0)}`;
  const setting = `We ask ${nQueries} times for the class of a word or of a whole document.`;
  const atEqualCost = isAtEqualCost(app);
  const isAnyCut = mixes.some((mix) => mix.endsBefore(budget));
  const hollow = isAnyCut ? `, or (a hollow mark) has asked all ${nQueries} questions` : "";
  const opening =
    {
      budget: `Every mix stops when it has spent ${short(budget)}${hollow}.`,
      curves: `The dotted line marks a cost of ${short(budget)}.`,
    }[app.stage.shown[0]] ?? setting;
  if (app.covered && app.stage.shown[0] === "curves")
    return ["How does the accuracy change while the budget is spent?", ""];
  const workings = atEqualCost ? "" : formula;
  if (app.covered) return [`${opening} Which mix teaches the model most?`, workings];
  const limit = atEqualCost ? budget : Infinity;
  const right = (/** @type {PricedRun} */ mix) => percent(mix.at(limit).mean, 1);
  const best = bestMix(mixes, limit);
  let verdict = best ? `The highest is ${right(best)}, with ${mixName(best)}.` : "";
  if (best === chosen) verdict = "No other mix does better.";
  const outcome = `With ${mixName(chosen)}, the model then gets ${right(chosen)} of new texts right.`;
  return [`${opening} ${outcome} ${verdict}`, workings];
}

/** @param {App} app */
function addControls(app) {
  slider(app, "interleave", "questions about documents", PROBABILITIES, {
    format: wholePercent,
    hint: "The interleave probability: the chance that a question is about a document",
  });
  dataPicker(app, "corpus", { fields: ["text column", "label column"] });
  slider(app, "word_cost", "word cost", WORD_COSTS, { hint: "A document costs 1" });
  const budgets = () => range(40).map((i) => ((i + 1) * app.scene.nQueries) / 40);
  // The other charts hold the number of questions equal, so no budget would change them.
  slider(app, "budget", "budget", budgets).addEventListener("input", () => {
    if (!isAtEqualCost(app)) app.stage.promote("budget");
  });
  select(app, "model", "model");
  slider(app, "p", "power p", [1, 2, 3, 4, 5, 6, 8, 10], {
    when: () => app.scene.p,
    current: () => app.scene.p ?? 1,
  });
  select(app, "scheme", "scheme");
  slider(app, "n_queries", "questions", [20, 50, 100, 200, 300, 400]);
  slider(app, "n_splits", "splits", [1, 2, 3, 5, 10, 20]);
  const rates = [0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5];
  slider(app, "error_rate", "wrong answers", rates, { format: wholePercent });
  slider(app, "dont_know_rate", "“don’t know”", rates, {
    format: wholePercent,
    hint: "How often the oracle says “don’t know” about something that it knows",
  });
  checkbox(app, "baseline", "plain classifier", { hint: "Least squares, on documents alone" });
  checkbox(app, "auto", "auto", { hint: "A run that chooses its own mix as it goes" });
  seed(app);
}

/** @param {App} app */
function build(app) {
  /** @type {View} */
  let view;
  addControls(app);
  /** Choose the nearest mix, and say whether it is another one. @param {number} probability */
  const choose = (probability) => {
    const interleave = clamp(Math.round(10 * probability), 0, 10) / 10;
    const isOther = interleave !== app.get("interleave");
    app.set({ interleave });
    return isOther;
  };
  app.onStep = (by) => choose(app.get("interleave") + by / 10) || app.live;
  const byMix = [
    app.chart("accuracy", (chart) => drawMixes(chart, view, Infinity)),
    app.chart("cost", (chart) => drawCosts(chart, view)),
  ];
  const curves = app.chart("curves", (chart) => drawCurves(chart, view));
  byMix.push(app.chart("budget", (chart) => drawMixes(chart, view, view.budget)));
  for (const chart of byMix) {
    chart.node.addEventListener("click", () => chart.at && choose(chart.at.x));
  }
  curves.node.addEventListener("click", () => {
    if (curves.at) app.set({ budget: Math.round(curves.at.x) });
  });
  suggest(
    app,
    `slide from only words to only documents${app.live ? ", then compare the corpora movies and reviews" : ""}.`,
    "The large chart holds the number of questions equal. Click “Accuracy against cost” to hold the cost equal instead.",
  );

  let priced = { scene: {}, wordCost: NaN, runs: /** @type {PricedRun[]} */ ([]) };
  return () => {
    const scene = /** @type {Scene} */ (app.scene);
    const wordCost = app.get("word_cost");
    if (priced.scene !== scene || priced.wordCost !== wordCost) {
      const runs = scene.runs.map((run) => new PricedRun(run, wordCost, scene.bandFactor));
      priced = { scene, wordCost, runs };
    }
    view = {
      corpus: scene.name,
      mixes: priced.runs.filter((run) => run.probability >= 0),
      rivals: priced.runs.filter((run) => Number.isNaN(run.probability)),
      chosen: priced.runs.find((run) => run.probability === app.get("interleave")),
      budget: app.get("budget"),
      nQueries: scene.nQueries,
      nSplits: scene.runs[0].accuracy.length,
      ease: (key, numbers) => app.ease(key, numbers),
    };
    fill(app.facts, `${corpusFacts(scene, view.nSplits)}; ${scene.model}`);
    const [words, formula] = describe(app, view);
    app.say(words, formula);
  };
}

export default defineWidget("explorer", "Words or documents?", build);
