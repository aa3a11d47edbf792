// What the stepper and the rounding view share: the scene, its controls, and M at any iteration.

import { dataPicker, seed, select, slider } from "../kit/browser/controls.js";
import { fill, sub } from "../kit/browser/dom.js";
import { range, short } from "../kit/browser/numbers.js";

/** @import { App } from "../kit/browser/app.js" */

/** @typedef {[row: number, column: number, value: number]} Pick  The row is one of M_b. */
/**
 * @typedef {object} Iteration
 * @property {Int32Array} vertex  The column of each row's 1.
 * @property {number} slope
 * @property {[number, number | null][]} trials  Each step size that was tried, and its score.
 * @property {number} step
 */
/**
 * @typedef {object} Run
 * @property {Float32Array} start
 * @property {Iteration[]} iterations
 * @property {Float64Array} objectives  The relaxed score of each state.
 * @property {Pick[][]} picks  What rounding takes from each state, in order.
 * @property {boolean} converged
 */
/**
 * Points are numbered as their columns are drawn. A state is a number of updates or moves.
 * @typedef {object} Problem
 * @property {string} method
 * @property {number} b
 * @property {number} u
 * @property {string} name
 * @property {number | null} sampledFrom
 * @property {string} pickedFor  What the seed was picked to show, if anything.
 * @property {number} tau
 * @property {string[]} names
 * @property {[string, string]} axes
 * @property {[Float64Array, Float64Array]} pool
 * @property {[Float64Array, Float64Array]} labeled
 * @property {{random_mean: number, random_low: number, random_high: number, swap: number}} references
 * @property {Float64Array} scores  f of the batch at each state.
 * @property {number} kept  The state that gives the result.
 * @property {Run} run  Missing for greedy and swap.
 * @property {{batches: Int32Array[], gains: Float64Array[]}} search  Only for greedy and swap.
 */

export const MB = `M${sub("b")}`;
export const MR = `M${sub("r")}`;

/** The symbol of the relaxed score. @param {Problem} scene */
export const relaxedName = (scene) => (scene.method === "softmax" ? "F" : "g");

/** Add the controls of the problem and its solver. @param {App} app @param {() => unknown} [when] */
export function problemControls(app, when = () => true) {
  const paper = { when: () => when() && app.scene.method === "paper" };
  select(app, "method", "solver", { when });
  seed(app, paper);
  dataPicker(app, "data", { when });
  const sizes = [8, 12, 16, 20, 30, 40, 60, 100, 150, 200, 300, 500];
  slider(app, "n_points", "points n", sizes, { when, current: () => app.scene.u });
  const batchSizes = () => range(Math.min(20, app.scene.u - 1)).map((i) => i + 1);
  slider(app, "batch_size", "batch b", batchSizes, { when });
  slider(app, "tau_factor", "width τ", [0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3], {
    when,
    format: (factor) => `×${factor}`,
    hint: "As a multiple of the median distance between points",
  });
  const steps = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
  slider(app, "step", "first step α", steps, { when: () => when() && app.scene.run });
  select(app, "start", "start", paper);
}

/** Say what data this is, and why the run was picked if it was. @param {App} app */
export function showFacts(app) {
  const { name, u, sampledFrom, tau, labeled, pickedFor } = /** @type {Problem} */ (app.scene);
  const sample = sampledFrom ? ` sampled from ${sampledFrom.toLocaleString("en")}` : "";
  const known = labeled[0].length ? ` and ${labeled[0].length} labelled` : "";
  const picked = pickedFor ? `. This run was picked to show ${pickedFor}.` : "";
  fill(app.facts, `${name}: ${u} points${known}${sample}, τ = ${short(tau)}${picked}`);
}

/** The columns of the batch at a state. @param {Problem} scene @param {number} state */
export const batchAt = ({ run, search }, state) =>
  run ? run.picks[state].map((pick) => pick[1]) : [...search.batches[state]];

/** @type {WeakMap<Problem, {state: number, M: Float32Array}>} */
const lastMatrix = new WeakMap();

/** M at a state, row by row. @param {Problem} scene @param {number} state */
export function matrixAt(scene, state) {
  const last = lastMatrix.get(scene);
  if (last?.state === state) return last.M;
  const M = scene.run ? mixture(scene, state) : selection(scene, batchAt(scene, state));
  lastMatrix.set(scene, { state, M });
  return M;
}

/** A weighted sum of the start and the vertices so far. @param {Problem} scene @param {number} state */
function mixture({ run, u }, state) {
  const M = new Float32Array(u * u);
  let weight = 1;
  for (const { vertex, step } of run.iterations.slice(0, state).reverse()) {
    for (let row = 0; row < u; row++) M[row * u + vertex[row]] += weight * step;
    weight *= 1 - step;
  }
  for (let i = 0; i < M.length; i++) M[i] += weight * run.start[i];
  return M;
}

/** The 0/1 matrix of a batch that may not be full yet. @param {Problem} scene @param {number[]} batch */
function selection({ u, b }, batch) {
  const M = new Float32Array(u * u);
  const rest = batch.length === b ? range(u).filter((j) => !batch.includes(j)) : [];
  for (const [row, column] of rest.entries()) M[row * u + column] = 1;
  for (const [row, column] of batch.entries()) M[(u - b + row) * u + column] = 1;
  return M;
}

/** How much of each point is in the batch: the column sums of M_b. @param {Problem} scene @param {Float32Array} M */
export const sharesOf = ({ u, b }, M) =>
  range(u).map((j) => range(b).reduce((sum, i) => sum + M[(u - b + i) * u + j], 0));

/** "a, b and c", cut short if it is long. @param {Problem} scene @param {Iterable<number>} columns */
export function listOf({ names }, columns) {
  const listed = [...columns].sort((i, j) => i - j).map((j) => names[j]);
  if (listed.length > 5) return `${listed.slice(0, 4).join(", ")} and ${listed.length - 4} more`;
  return [listed.slice(0, -1).join(", "), listed.at(-1)].filter(Boolean).join(" and ");
}

export const PHASES = ["gradient", "vertex", "search", "update"];

/** Where a stepper stands, as `Moment` in Python. @param {Problem} scene @param {{get: (name: string) => any}} stepper  Gives its settings. */
export function momentOf(scene, stepper) {
  const iteration = Math.min(stepper.get("iteration"), scene.scores.length - 1);
  /** @type {string} */
  const phase = scene.run && iteration > 0 ? stepper.get("phase") : "update";
  return {
    iteration,
    phase,
    /** How many updates have been made. */
    state: iteration - (phase === "update" ? 0 : 1),
    /** The position in the run of the iteration on show, or at the start of the first. */
    step: Math.max(iteration - 1, 0),
    /** @param {string} other */
    hasReached: (other) => iteration > 0 && PHASES.indexOf(phase) >= PHASES.indexOf(other),
  };
}
