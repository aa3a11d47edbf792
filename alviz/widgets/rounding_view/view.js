// RoundingView: M before and after rounding, and Algorithm 2 pick by pick.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { select, slider } from "../kit/browser/controls.js";
import { fixed, range } from "../kit/browser/numbers.js";
import { transport } from "../kit/browser/transport.js";
import { MAX_MOVING, showNote } from "../partition_kit/grid.js";
import { drawPool, RING } from "../partition_kit/pool.js";
import {
  batchAt,
  listOf,
  matrixAt,
  momentOf,
  problemControls,
  sharesOf,
  showFacts,
} from "../partition_kit/problem.js";
import { drawQuality, stateAt } from "../partition_kit/scores.js";
import { drawBlocks, drawChange, drawMatrices, drawPicks } from "./charts.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Grid } from "../partition_kit/grid.js" */
/**
 * @typedef {import("../partition_kit/problem.js").Problem & {
 *   permutations: Int32Array[], sigma: Uint8Array, fractional: number, rounding: string,
 *   follows: boolean,
 * }} Scene  It has no `run` while the stepper that it follows shows greedy or swap.
 */
/** @typedef {ReturnType<typeof viewOf>} View */

const TIE = 1e-6;

/** The iteration whose M is rounded. @param {App} app @returns {number} */
const stateOf = (app) =>
  Math.min(app.get("iteration") ?? app.scene.fractional, app.scene.scores.length - 1);

/** How many picks have been made. @param {App} app @returns {number} */
const countOf = (app) => Math.min(app.get("pick"), app.scene.b);

/** What this frame shows. @param {App} app @param {number} hovered */
function viewOf(app, hovered) {
  /** @type {Scene} */
  const scene = app.scene;
  const { u, b } = scene;
  const [state, count] = [stateOf(app), countOf(app)];
  const [M, picks] = [matrixAt(scene, state), scene.run.picks[state]];
  const made = picks.slice(0, count);
  /** The largest entry of each row that cannot have it, because another row has taken its point. */
  const denied = picks.flatMap(([row, , value]) => {
    const entries = M.subarray((u - b + row) * u, (u - b + row + 1) * u);
    const largest = Math.max(...entries);
    const wanted = entries.indexOf(largest);
    const isTaken = largest > value + TIE && made.some(([, column]) => column === wanted);
    return isTaken ? [[row, wanted, largest]] : [];
  });
  const isMade = picks.map((_, i) => Number(i < count));
  return {
    state,
    M,
    picks,
    made,
    denied,
    hovered,
    /** For each pick, 0 before it is made and 1 after. */
    progress: u <= MAX_MOVING ? app.ease("picks", isMade) : isMade,
    permutation: scene.permutations[state],
    shares: sharesOf(scene, M),
    isCovered: app.covered,
  };
}

/** The last pick in plain words. @param {Scene} scene @param {View} view */
function explainPick(scene, { made, denied }) {
  const { names, b } = scene;
  const isGreedy = scene.rounding === "greedy";
  if (!made.length) {
    return isGreedy
      ? "We cannot label part of a point, so each batch row must get one whole point. Take the largest entry in those rows, strike out its row and its column, and repeat."
      : "We cannot label part of a point, so each batch row must get one whole point. The best assignment takes the entries, in different columns, with the largest sum.";
  }
  const [row, column, value] = made[made.length - 1];
  const which = isGreedy
    ? `The largest entry${made.length > 1 ? " left" : " in the batch rows"}`
    : "The assignment’s next entry";
  const parts = [`${which} is ${fixed(value)}, so row ${row + 1} takes point ${names[column]}.`];
  const [rival, wish] = [
    denied.find((each) => each[1] === column),
    denied.find((each) => each[0] === row),
  ];
  if (wish)
    parts.push(`It wanted point ${names[wish[1]]} more (${fixed(wish[2])}), but that is taken.`);
  else if (rival)
    parts.push(
      `Row ${rival[0] + 1} wants that point too (${fixed(rival[2])}), but its column is now struck out: no point may be picked twice.`,
    );
  else if (made.length < b) parts.push("That row and that column are struck out.");
  if (made.length === b)
    parts.push(
      `The batch is ${listOf(
        scene,
        made.map((pick) => pick[1]),
      )}.`,
    );
  return parts.join(" ");
}

/** Which iteration is on show, and which gives the result. @param {Scene} scene @param {View} view */
function explainIteration({ scores, kept }, { state, isCovered }) {
  /** @param {number} at */
  const score = (at) => (isCovered ? "" : ` (score f = ${fixed(scores[at])})`);
  if (state === kept) return `Iteration ${state} gives the solver’s result${score(state)}.`;
  return `This rounds iteration ${state}${score(state)}. The solver’s result comes from iteration ${kept}${score(kept)}.`;
}

/** In a saved page no Python passes on the stepper's iteration, so the view asks for it. @param {App} app */
function followInSavedPage(app) {
  const { leader } = app.model;
  if (!leader) return;
  const follow = () => app.set({ iteration: momentOf(app.scene, leader).state });
  for (const name of ["iteration", "phase", ...Object.keys(leader.get("_offered"))]) {
    leader.on(`change:${name}`, follow);
  }
}

/** @param {App} app */
function addControls(app) {
  const isFree = () => !app.scene.follows;
  slider(app, "iteration", "iteration", () => range(app.scene.scores.length), {
    when: () => app.scene.run,
    current: () => (app.scene.run ? stateOf(app) : 0),
    format: (state) => (state === app.scene.kept ? `${state}: the result` : `${state}`),
  });
  select(app, "rounding", "rounding", { when: isFree });
  problemControls(app, isFree);
  transport(app, {
    last: () => (app.scene.run ? app.scene.b : 0),
    current: () => (app.scene.run ? countOf(app) : 0),
    go: (pick) => app.set({ pick }),
    label: () => (app.scene.run ? `pick ${countOf(app)} of ${app.scene.b}` : "nothing to round"),
    pause: 2000,
  });
}

/** @param {App} app */
function build(app) {
  addControls(app);
  followInSavedPage(app);
  app.defaultPanels = () => ["matrices", "pool"];
  /** @type {View} */
  let view;
  /** The matrices as last drawn, which know what is under the pointer. @type {Record<string, Grid[]>} */
  const grids = {};
  /** @param {string} name @param {(chart: Chart, scene: Scene, view: View) => Grid[] | void} paint */
  const chartOf = (name, paint) =>
    app.chart(name, (chart) => {
      if (app.scene.run) grids[name] = paint(chart, app.scene, view) ?? [];
      else showNote(chart, "There is no matrix to round.");
    });
  chartOf("matrices", drawMatrices);
  const pool = app.chart("pool", (chart) => {
    const { scene } = app;
    const marked = scene.run ? view.made.map((pick) => pick[1]) : batchAt(scene, scene.kept);
    const shares = scene.run ? view.shares : sharesOf(scene, matrixAt(scene, scene.kept));
    const hovered = scene.run ? view.hovered : -1;
    drawPool(chart, scene, {
      shares,
      marked,
      mark: { ...RING, label: "the picks ringed" },
      hovered,
    });
  });
  const quality = chartOf("quality", (chart) => drawQuality(app, chart, view.state));
  quality.node.addEventListener("click", () => {
    if (stateAt(quality, app.scene) >= 0) app.set({ iteration: stateAt(quality, app.scene) });
  });
  chartOf("picks", drawPicks);
  chartOf("change", drawChange);
  chartOf("blocks", drawBlocks);
  suggest(
    app,
    "guess each pick before you step.",
    "Then move to the iteration that gives the result: has rounding anything left to do there?",
  );

  return () => {
    /** @type {Scene} */
    const scene = app.scene;
    showFacts(app);
    if (!scene.run) {
      app.say(
        `This view cannot follow the stepper: the ${scene.method} solver picks whole points, so it has no matrix to round. Set the stepper’s solver to paper or softmax.`,
      );
      return;
    }
    const pointed = Object.values(grids)
      .flat()
      .find((grid) => grid.scene === scene && grid.entry);
    view = viewOf(app, pointed?.entry?.column ?? pool.nearest(...scene.pool));
    app.say(explainPick(scene, view), explainIteration(scene, view));
  };
}

export default defineWidget("rounding", "Rounding", build);
