// ClassResults: every student's curve, the majority's, and the words that divide the class.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { liveButton, seed, select } from "../kit/browser/controls.js";
import { el, fill } from "../kit/browser/dom.js";
import { percent } from "../kit/browser/numbers.js";
import { transport } from "../kit/browser/transport.js";
import { accuracyAt, drawCurves, drawVotes, lastQuery, studentAt } from "./charts.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Results } from "./charts.js" */
/**
 * @typedef {object} Scene
 * @property {Results} results
 * @property {[string, string][]} skipped  Each file with its reason.
 * @property {string} corpus
 * @property {boolean} isSimulated
 */

/** @param {App} app @param {number} query */
function describe(app, query) {
  const { results, isSimulated } = /** @type {Scene} */ (app.scene);
  const { students, majority, oracle } = results;
  const who = `${students.length} ${isSimulated ? "simulated " : ""}student${students.length === 1 ? "" : "s"}`;
  const opening = `${who} each taught a model by labelling words.`;
  if (app.covered)
    return `${opening} Who teaches best: a typical student, their majority vote, or the simulated oracle?`;
  if (app.stage.shown[0] === "agreed")
    return `${opening} At least three in four of those who were asked gave these words the same class.`;
  if (app.stage.shown[0] === "disputed") return `${opening} These words divided them most.`;
  const sorted = students.map((student) => accuracyAt(student, query)).sort((a, b) => a - b);
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  const [voted, simulated] = [majority, oracle].map((player) =>
    percent(accuracyAt(player, query), 1),
  );
  return `${opening} After ${query} answer${query === 1 ? "" : "s"}, the median student’s model gets ${percent(median, 1)} of new texts right. Their majority vote reaches ${voted}, and the simulated oracle ${simulated}.`;
}

/** @param {HTMLElement} node @param {Scene} scene */
function listFiles(node, { results, skipped }) {
  const row = (/** @type {"td" | "th"} */ tag, /** @type {string[]} */ cells) =>
    el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));
  const students = results.students.map((student) => {
    const nLabels = student.codes.filter((code) => code >= 0).length;
    const accuracy = percent(accuracyAt(student, Infinity), 1);
    return row("td", [student.name, `${student.words.length}`, `${nLabels}`, accuracy]);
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
  app.chart("agreed", (chart) => drawVotes(chart, results(), "agreed"));
  app.chart("disputed", (chart) => drawVotes(chart, results(), "disputed"));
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
