// WordRace: schemes for choosing words, their curves, and the words that they ask about.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { dataPicker, seed, select, slider } from "../kit/browser/controls.js";
import { el, fill } from "../kit/browser/dom.js";
import { fixed, percent, range } from "../kit/browser/numbers.js";
import { transport } from "../kit/browser/transport.js";
import { corpusFacts } from "../word_kit/curves.js";
import { ASKS, drawCurves, drawLanes, queryAt } from "./charts.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Lane, Race } from "./charts.js" */
/**
 * @typedef {object} Scene
 * @property {string} name
 * @property {number} nTexts
 * @property {number} nSplits  Once all are computed.
 * @property {number | null} p
 * @property {Race} race
 */

/** @param {Race} race @param {number} split @param {number} query @param {boolean} isCovered */
function describe({ lanes, starts, n_known: nKnown }, split, query, isCovered) {
  const expert = `A simulated expert, the oracle, can label ${nKnown} words and no others.`;
  if (isCovered) {
    const ways = lanes.map(({ scheme }) => `${ASKS[scheme]} (${scheme})`).join(", ");
    return `${expert} Which word should the model ask about: ${ways}?`;
  }
  if (query === 0) return `${expert} Every scheme starts from these: ${starts[split].join(", ")}.`;
  const ranked = [...lanes].sort((a, b) => b.accuracy[query] - a.accuracy[query]);
  const outcome = (/** @type {Lane} */ { scheme, hits, accuracy }) =>
    `${ASKS[scheme]} (${scheme}) finds about ${fixed(hits[query], 0)} label${Math.round(hits[query]) === 1 ? "" : "s"} and gets ${percent(accuracy[query], 1)} of new texts right`;
  const last = ranked.length > 1 ? ` Asking about ${outcome(ranked[ranked.length - 1])}.` : "";
  return `After ${query} question${query === 1 ? "" : "s"}, asking about ${outcome(ranked[0])}.${last}`;
}

/** A box to tick for each scheme. The last one that is ticked stays so. @param {App} app */
function addSchemes(app) {
  const boxes = Object.keys(ASKS).map((scheme) => {
    const onchange = () => {
      const others = app.get("schemes").filter((/** @type {string} */ other) => other !== scheme);
      app.set({ schemes: box.checked ? [...others, scheme] : others });
    };
    const box = el("input", { type: "checkbox", onchange });
    app.always(() => {
      box.checked = app.get("schemes").includes(scheme);
      box.disabled = !app.live || (box.checked && app.get("schemes").length === 1);
    });
    return el("label", { class: "alviz-control alviz-check" }, el("span", {}, scheme), box);
  });
  app.control("schemes", el("div", { class: "alviz-row" }, ...boxes));
}

/** @param {App} app */
function build(app) {
  const race = () => /** @type {Scene} */ (app.scene).race;
  const last = () => race().lanes[0].accuracy.length - 1;
  const query = () => Math.min(app.get("query") ?? Infinity, last());
  const split = () => Math.min(app.get("split"), race().starts.length - 1);
  slider(app, "oracle_words", "oracle knows", [20, 50, 100, 200, 500, 1000], {
    format: (count) => `${count} words`,
  });
  dataPicker(app, "corpus", { fields: ["text column", "label column"] });
  addSchemes(app);
  select(app, "model", "model");
  slider(app, "p", "power p", [1, 2, 3, 4, 5, 6, 8], { when: () => app.scene.p });
  slider(app, "n_queries", "questions", [50, 100, 200, 300, 400]);
  slider(app, "n_splits", "splits", [1, 2, 3, 5, 10]);
  seed(app);
  select(app, "split", "words of split", {
    when: () => race().starts.length > 1,
    choices: () => range(app.scene ? race().starts.length : 1).map((k) => [k, `${k}`]),
  });
  /** @param {number} frame */
  const go = (frame) => app.set({ query: frame < race().length ? frame : null });
  const label = () => `question ${query()} of ${race().length}`;
  transport(app, { last, current: query, go, label, pause: 250 });

  /** @param {"accuracy" | "hits"} what */
  const addCurves = (what) => {
    const chart = app.chart(what, () => drawCurves(chart, race(), what, query()));
    chart.node.addEventListener("click", () => chart.at && go(queryAt(chart, race())));
  };
  addCurves("accuracy");
  app.chart("words", (chart) => drawLanes(chart, race(), split(), query()));
  addCurves("hits");
  app.defaultPanels = () => ["accuracy", "words"];
  suggest(
    app,
    "press Play and read the words.",
    `The least sure words mostly belong to no class, so the oracle says “don’t know” and the model learns nothing.${app.live ? " What changes if the oracle knows 1000 words?" : ""}`,
  );
  return () => {
    fill(app.facts, corpusFacts(app.scene, race().starts.length));
    app.say(describe(race(), split(), query(), app.covered));
  };
}

export default defineWidget("word-race", "Which word to ask?", build);
