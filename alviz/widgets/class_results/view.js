// ClassResults: every student's curve, the majority's, and the words that divide the class.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { liveButton, seed, select } from "../kit/browser/controls.js";
import { el, fill } from "../kit/browser/dom.js";
import { percent } from "../kit/browser/numbers.js";
import { transport } from "../kit/browser/transport.js";
import { accuracyAt, drawCurves, drawVotes, lastQuery, nAnswers, studentAt } from "./charts.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Player, Results } from "./charts.js" */
/**
 * @typedef {object} Scene
 * @property {Results} results
 * @property {[string, string][]} skipped  Each file with its reason.
 * @property {string} corpus
 * @property {boolean} isSimulated
 */

const RANKED_BY = {
  agreed: "at least three in four of those who were asked chose the same class",
  disputed: "fewer than two in three of those who were asked gave the same answer",
};

/** @param {App} app @param {number} query */
function describe(app, query) {
  const { results, isSimulated } = /** @type {Scene} */ (app.scene);
  const { students, majority, oracle } = results;
  const who = `${students.length} ${isSimulated ? "simulated " : ""}student${students.length === 1 ? "" : "s"}`;
  const opening = `${who} ${students.length === 1 ? "" : "each "}taught a model by labelling words.`;
  if (app.covered)
    return `${opening} Who teaches best: a typical student, their majority vote, or the simulated oracle?`;
  const [stage] = app.stage.shown;
  if (stage === "agreed" || stage === "disputed") {
    const words = results[stage].words.length ? "these words" : "none of the words that many saw";
    return `${opening} On ${words}, ${RANKED_BY[stage]}.`;
  }
  const sorted = students.map((student) => accuracyAt(student, query)).sort((a, b) => a - b);
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  const upTo = students.some((student) => nAnswers(student) < query) ? "up to " : "";
  const reaches = (/** @type {Player} */ player) => percent(accuracyAt(player, query), 1);
  const others = majority
    ? `Their majority vote reaches ${reaches(majority)}, and the simulated oracle`
    : "The simulated oracle reaches";
  return `${opening} After ${upTo}${query} answer${query === 1 ? "" : "s"}, the median student’s model gets ${percent(median, 1)} of new texts right. ${others} ${reaches(oracle)}.`;
}

/** @param {HTMLElement} node @param {Scene} scene */
function listFiles(node, { results, skipped }) {
  const row = (/** @type {"td" | "th"} */ tag, /** @type {string[]} */ cells) =>
    el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));
  const students = results.students.map((student) => {
    const accuracy = percent(accuracyAt(student, Infinity), 1);
    return row("td", [student.name, `${nAnswers(student)}`, `${student.nLabels}`, accuracy]);
  });
  fill(
    node,
    ...skipped.map(([file, reason]) =>
      el("p", { "data-role": "skipped" }, el("b", {}, file), ` was skipped: ${reason}.`),
    ),
    el("table", {}, row("th", ["student", "answers", "labels", "accuracy"]), ...students),
  );
}

/** @param {App} app */
function build(app) {
  const results = () => /** @type {Scene} */ (app.scene).results;
  const last = () => lastQuery(results());
  const query = () => Math.min(app.get("query") ?? Infinity, last());
  select(app, "student", "student", {
    choices: () => [
      [null, "nobody"],
      ...(app.scene ? results().students : []).map(
        ({ name }) => /** @type {[string, string]} */ ([name, name]),
      ),
    ],
  });
  const readAgain = liveButton(app, "Read the folder again", () => app.ask("read_again"));
  app.control("read_again", readAgain, () => !app.scene.isSimulated);
  seed(app, { when: () => app.scene.isSimulated });
  transport(app, {
    last,
    current: query,
    go: (frame) => app.set({ query: frame < last() ? frame : null }),
    label: () => `answer ${query()} of ${last()}`,
    pause: 300,
  });

  const curves = app.chart("curves", (chart) => {
    const chosen = results().students.find(({ name }) => name === app.get("student"));
    drawCurves(chart, results(), query(), chosen);
  });
  curves.node.addEventListener("pointerup", () => {
    app.set({ student: studentAt(curves, results(), query())?.name ?? null });
  });
  for (const name of /** @type {const} */ (["agreed", "disputed"])) {
    app.chart(name, (chart) => drawVotes(chart, results().classes, results()[name]));
  }
  let listed = {};
  app.panel("files", (node) => {
    if (listed !== app.scene) listFiles(node, app.scene);
    listed = app.scene;
  });
  suggest(
    app,
    "click a grey curve to see whose it is.",
    "Then enlarge the words that the class disagrees on, and ask why.",
  );
  return () => {
    const { corpus, isSimulated } = /** @type {Scene} */ (app.scene);
    fill(
      app.facts,
      isSimulated ? `a simulated class, on ${corpus}: no real student’s answers` : corpus,
    );
    app.say(describe(app, query()));
  };
}

export default defineWidget("class-results", "The class as the oracle", build);
