// OptimizerStepper: Algorithm 1 phase by phase, or greedy and swap move by move.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { checkbox, select } from "../kit/browser/controls.js";
import { transport } from "../kit/browser/transport.js";
import { MAX_MOVING, showNote } from "../partition_kit/grid.js";
import { drawPool, FRAME, RING } from "../partition_kit/pool.js";
import {
  batchAt,
  matrixAt,
  momentOf,
  PHASES,
  problemControls,
  sharesOf,
  showFacts,
} from "../partition_kit/problem.js";
import { drawQuality, stateAt } from "../partition_kit/scores.js";
import { drawGains, drawGradient, drawLineSearch, drawMatrix, drawObjective } from "./charts.js";
import { explain } from "./words.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Grid } from "../partition_kit/grid.js" */
/**
 * @typedef {object} Detail
 * @property {Float32Array} batchGradient
 * @property {Float32Array} restGradient  Of a large M, only the largest entry of each small block.
 * @property {number} restColumns
 * @property {[Float64Array, Float64Array]} profile  Step sizes, and the score after each.
 */
/**
 * @typedef {import("../partition_kit/problem.js").Problem & {
 *   armijo: number, bound?: number, canBound: boolean, details: Detail[],
 * }} Scene
 */
/** @typedef {ReturnType<typeof viewOf>} View */

/** The stage shows what each phase changes. widget.py has the same table. @type {Record<string, string>} */
const STAGES = { gradient: "gradient", vertex: "gradient", search: "search", update: "matrix" };

/** What this frame shows, with every mark on its way there. @param {App} app @param {number} hovered */
function viewOf(app, hovered) {
  /** @type {Scene} */
  const scene = app.scene;
  const moment = momentOf(scene, app);
  const { step, state, hasReached } = moment;
  const M = matrixAt(scene, state);
  const moves = scene.u <= MAX_MOVING;
  /** @param {string} key @param {ArrayLike<number>} numbers */
  const ease = (key, numbers) => (moves ? app.ease(key, numbers) : Array.from(numbers));
  const [earlier, taken] = [Math.max(step - 1, 0), step].map((i) => scene.run?.iterations[i]);
  const firstTried = taken?.trials[0]?.[0] ?? 0;
  return {
    ...moment,
    hovered,
    M,
    movingM: moves ? Float32Array.from(ease("M", M)) : M,
    shares: ease("shares", sharesOf(scene, M)),
    vertex: ease("vertex", (hasReached("vertex") ? taken : earlier)?.vertex ?? []),
    stepSize: ease("step", [hasReached("search") ? (taken?.step ?? 0) : firstTried])[0],
  };
}

/** @param {App} app */
function addTransport(app) {
  const last = () => app.scene.scores.length - 1;
  const byPhase = () => app.scene.run && app.get("by") === "phase";
  transport(app, {
    last: () => last() * (byPhase() ? 4 : 1),
    current() {
      const { iteration, phase, state } = momentOf(app.scene, app);
      return byPhase() ? 4 * iteration + PHASES.indexOf(phase) - 3 : state;
    },
    go(frame) {
      const inPhases = byPhase() ? frame : 4 * frame;
      app.set({ iteration: Math.ceil(inPhases / 4), phase: PHASES[(inPhases + 3) % 4] });
    },
    label() {
      const { iteration, phase } = momentOf(app.scene, app);
      if (iteration === 0) return "start";
      if (!app.scene.run) return `move ${iteration} of ${last()}`;
      const isWhole = !byPhase() && phase === "update";
      return `iteration ${iteration} of ${last()}${isWhole ? "" : `: ${phase}`}`;
    },
    pause: 1600,
  });
}

/** Which points the pool marks, and how. @param {App} app @param {View} view @param {number} pointedState */
function poolMarks(app, { phase, step, state }, pointedState) {
  /** @type {Scene} */
  const scene = app.scene;
  if (pointedState >= 0) {
    return {
      marked: batchAt(scene, pointedState),
      mark: { ...RING, label: `the batch at ${pointedState} ringed` },
    };
  }
  if (phase === "vertex" || phase === "search") {
    const marked = scene.run.iterations[step].vertex.subarray(-scene.b);
    return { marked, mark: { ...FRAME, label: "the vertex’s batch framed" } };
  }
  if (scene.run && state === scene.scores.length - 1 && !app.covered) {
    return { marked: batchAt(scene, scene.kept), mark: { ...RING, label: "the result ringed" } };
  }
  const marked = state && !(app.covered && scene.run) ? batchAt(scene, state) : [];
  return { marked, mark: { ...RING, label: "the batch so far ringed" } };
}

/** @param {App} app */
function build(app) {
  problemControls(app);
  const isRelaxed = { when: () => app.scene.run };
  /** @type {[number, string][]} */
  const rules = [
    [0, "any rise (paper)"],
    [0.3, "30% of the promise"],
  ];
  select(app, "armijo", "accept a step on", { ...isRelaxed, choices: rules });
  select(app, "by", "step by", isRelaxed);
  checkbox(app, "bound", "upper bound", { when: () => app.scene.canBound });
  addTransport(app);
  app.defaultPanels = () => {
    const { phase, state } = momentOf(app.scene, app);
    const ending = state === app.scene.scores.length - 1 ? ["quality"] : [];
    return [app.scene.run ? STAGES[phase] : "gains", "pool", ...ending];
  };

  /** @type {View} */
  let view;
  /** The matrices as last drawn, which know what is under the pointer. @type {Record<string, Grid>} */
  const grids = {};
  /** @param {string} name @param {"run" | "search"} needs @param {(chart: Chart) => void} paint */
  const chartOf = (name, needs, paint) =>
    app.chart(name, (chart) => {
      if (app.scene[needs]) paint(chart);
      else showNote(chart, `The ${app.scene.method} solver has nothing to show here.`);
    });
  app.chart("matrix", (chart) => {
    grids.matrix = drawMatrix(chart, app.scene, view);
  });
  const pool = app.chart("pool", (chart) => {
    drawPool(chart, app.scene, { ...view, ...poolMarks(app, view, pointedState()) });
  });
  const quality = app.chart("quality", (chart) => drawQuality(app, chart, view.state));
  chartOf("gradient", "run", (chart) => {
    grids.gradient = drawGradient(chart, app.scene, view);
  });
  chartOf("search", "run", (chart) => drawLineSearch(chart, app.scene, view));
  const objective = chartOf("objective", "run", (chart) => drawObjective(app, chart, view.state));
  const gains = chartOf("gains", "search", (chart) => drawGains(app, chart, view));

  const pointedState = () => Math.max(stateAt(quality, app.scene), stateAt(objective, app.scene));
  for (const chart of [objective, quality]) {
    chart.node.addEventListener("click", () => {
      if (pointedState() >= 0) app.set({ iteration: pointedState(), phase: "update" });
    });
  }
  suggest(
    app,
    "step through the first two iterations, and point at a column to find its point.",
    app.live || app.offered("random_state")
      ? "Then change the seed, and go to the end: how often is the batch as good as that of the simpler swap solver?"
      : "Then go to the end: is the batch as good as that of the simpler swap solver?",
  );

  return () => {
    /** @type {Scene} */
    const scene = app.scene;
    const inGains = gains.isShown && gains.at ? Math.round(gains.at.x) : undefined;
    const pointed = Object.values(grids).find((grid) => grid.scene === scene && grid.entry);
    const hovered = pointed?.entry?.column ?? inGains ?? pool.nearest(...scene.pool);
    view = viewOf(app, hovered < scene.u ? hovered : -1);
    app.say(...explain(scene, view, app.covered));
    showFacts(app);
  };
}

export default defineWidget("stepper", "Matrix partition", build);
