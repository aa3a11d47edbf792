// StrategyRace: one split round by round, and as the last frame the verdict over many splits.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { checkbox, dataPicker, seed, select, slider } from "../kit/browser/controls.js";
import { el, fill } from "../kit/browser/dom.js";
import { fixed, percent, range } from "../kit/browser/numbers.js";
import { transport } from "../kit/browser/transport.js";
import { brief } from "../plane_kit/plane.js";
import { drawBands, drawCurves, drawTable, roundAt, splitsDone } from "./charts.js";
import { drawPicks, drawUtilities } from "./lanes.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Scene } from "./charts.js" */

const MAX_RIVALS = 4;

/** @param {App} app @returns {number} */
const roundOf = (app) => Math.min(app.get("round"), app.scene.frames.length - 1);

/** @param {App} app */
const isRepeats = (app) => app.get("view") === "repeats";

/** The lane that the table is about. @param {App} app */
const comparedLane = (app) => Math.max(app.scene.lanes.indexOf(app.get("compare")), 0);

/** One list for each place in the race; together they are the setting `strategies`. @param {App} app */
function addStrategyLists(app) {
  const lists = range(MAX_RIVALS).map((i) => {
    const onchange = () => {
      app.set({ strategies: [...new Set(lists.map((list) => list.value).filter(Boolean))] });
    };
    const title = !app.live && "Needs Python: open the notebook to change this";
    return el("select", {
      "aria-label": `strategy ${i + 1}`,
      disabled: !app.live,
      title,
      onchange,
    });
  });
  const label = el("span", {}, "strategies, against Random");
  const group = el("span", { class: "alviz-entrants" }, ...lists);
  app.control("strategies", el("div", { class: "alviz-control" }, label, group));
  let listed = "";
  app.always(() => {
    /** @type {[string, string][]} */
    const all = app.scene?.strategyChoices ?? [];
    const choices = all.filter(([key]) => key !== "random");
    lists.forEach((list, i) => {
      if (listed !== `${choices}`) {
        const offered = i ? [["", "none"], ...choices] : choices;
        fill(list, ...offered.map(([value, text]) => el("option", { value }, text)));
      }
      const chosen = app.get("strategies")[i] ?? "";
      if (list.value !== chosen) list.value = chosen;
    });
    listed = `${choices}`;
  });
}

/** @param {App} app */
function addControls(app) {
  dataPicker(app, "data", { fields: ["label column", "text column"] });
  addStrategyLists(app);
  select(app, "learner", "learner", { choices: () => app.scene?.learnerChoices ?? [] });
  slider(app, "batch_size", "batch size", [1, 2, 3, 5, 10, 20, 50]);
  slider(app, "n_rounds", "rounds", [1, 2, 3, 4, 6, 8, 10, 15, 20, 30, 50]);
  slider(app, "start_per_class", "start, per class", [1, 2, 3, 5, 10]);
  slider(app, "n_repeats", "splits", [1, 2, 3, 5, 10, 20, 30, 50, 100]);
  seed(app);
  checkbox(app, "show_classes", "show the true classes");
  // Rounds that Python has yet to reach count too, so that no step is lost while it races.
  const last = () => app.scene.nLabeled.length;
  transport(app, {
    last,
    current: () => (isRepeats(app) ? last() : Math.min(app.get("round"), last() - 1)),
    go(round) {
      app.set(round < last() ? { round, view: "race" } : { view: "repeats" });
    },
    label() {
      if (isRepeats(app)) return `${app.scene.repeats} of ${app.get("n_repeats")} splits`;
      return roundOf(app) ? `round ${roundOf(app)} of ${app.scene.nLabeled.length - 1}` : "start";
    },
  });
  select(app, "view", "show");
  /** @returns {[string | null, string][]} */
  const choices = () =>
    /** @type {string[]} */ (app.scene?.lanes ?? []).map((name, i) => {
      return [i || app.get("compare") === name ? name : null, name];
    });
  select(app, "compare", "table for", { choices });
}

/** @param {App} app @returns {[string, string]} */
function describeRound(app) {
  const { frames, lanes, nLabeled } = /** @type {Scene} */ (app.scene);
  const round = roundOf(app);
  if (!round) {
    const start = `Every strategy starts from the same ${nLabeled[0]} labels, and cannot see the classes of the grey points.`;
    return [start, "Which will learn fastest?"];
  }
  const size = nLabeled[round] - nLabeled[round - 1];
  const showsPicks = app.stage.shown[0] === "picks";
  const bought = `In round ${round} each strategy bought ${size === 1 ? "one label" : `${size} labels`}${showsPicks ? ", shown ringed" : ""}.`;
  const accuracies = frames[round].map(({ accuracy }) => accuracy);
  const best = Math.max(...accuracies);
  const leaders = lanes.filter((_, lane) => accuracies[lane] === best);
  const lead = leaders.length > 1 ? "The best are level" : `${brief(leaders[0], 24)} leads`;
  const standing = app.covered
    ? "Which is ahead?"
    : `${lead} on this split, with ${percent(best)} right.`;
  const spreads = frames[round].map(
    ({ spread }, lane) => `${brief(lanes[lane], 14)} ${fixed(spread ?? 0, 1)}`,
  );
  return [
    `${bought} ${standing}`,
    size > 1 && showsPicks ? `How far apart the picks lie, on average: ${spreads.join(", ")}.` : "",
  ];
}

/** @param {App} app @returns {[string, string]} */
function describeRepeats(app) {
  const scene = /** @type {Scene} */ (app.scene);
  const again = "One split can be luck, so the race is run again on fresh splits of the data.";
  if (!scene.tables || app.covered) return [again, ""];
  const lane = comparedLane(app);
  const verbs = { win: "beats", lose: "loses to", tie: "is not clearly different from" };
  const verdicts = Object.entries(verbs).flatMap(([verdict, verb]) => {
    const rivals = scene.tables?.[lane].filter((row) => row[3] === verdict) ?? [];
    return rivals.length
      ? [`${verb} ${rivals.map(([name]) => brief(name, 14)).join(" and ")}`]
      : [];
  });
  const said = `On ${splitsDone(scene)}, ${brief(scene.lanes[lane], 18)} ${verdicts.join(", and ")}.`;
  return [`${again} ${said}`, "On other data it may end otherwise."];
}

/** @param {App} app */
function build(app) {
  addControls(app);
  app.chart("picks", (chart) => drawPicks(app, chart, roundOf(app)));
  app.chart("utility", (chart) => drawUtilities(app, chart, roundOf(app)));
  const curve = app.chart("curve", (chart) => drawCurves(chart, app.scene, roundOf(app)));
  app.chart("bands", (chart) => drawBands(chart, app.scene));
  app.chart("table", (chart) => drawTable(chart, app.scene, comparedLane(app)));
  curve.node.addEventListener("click", () => {
    if (app.scene && curve.at) app.set({ round: roundAt(curve, app.scene) });
  });
  app.defaultPanels = () => (isRepeats(app) ? ["bands", "table"] : ["picks", "curve", "utility"]);
  suggest(
    app,
    "step through the rounds: whose picks bunch together, and whose spread out? Guess the winner.",
    "Then step past the last round, to see whether it holds over many splits.",
  );

  return () => {
    const scene = /** @type {Scene} */ (app.scene);
    const [used, total] = [scene.used, scene.total].map((count) => count.toLocaleString("en"));
    const sample = scene.used < scene.total ? ` sampled from ${total}` : "";
    const split = `split at random into a pool and ${scene.tested} test rows`;
    fill(app.facts, `${scene.name}: ${used} rows${sample}, ${split}`);
    app.say(...(isRepeats(app) ? describeRepeats(app) : describeRound(app)));
  };
}

export default defineWidget("strategy-race", "Strategy race", build);
