// What happens in each frame of the stepper: first in plain words, then as a formula.

import { sub } from "../kit/browser/dom.js";
import { fixed, percent, short } from "../kit/browser/numbers.js";
import { batchAt, listOf, relaxedName } from "../partition_kit/problem.js";

/** @import { Scene, View } from "./view.js" */
/** @typedef {(scene: Scene, view: View, isCovered: boolean) => [string, string]} Explanation */

/** @type {Explanation} */
function start({ method, run, u, b }) {
  const words = `Which ${b} of these ${u} points should be labelled? The matrix M shares each point (a column) among ${u} rows, and its last ${b === 1 ? "row is" : `${b} rows are`} the batch. The solver changes M to raise its score.`;
  const value = fixed(run.objectives[0]);
  const formula =
    method === "paper"
      ? `score g(M) = ln|BΣBᵀ| + ln|TΣTᵀ| = ${value}, where B holds the batch rows, T the rest, and Σ the covariances`
      : `score F(π) = ${value}: the log of the expected determinants, if each point joins the batch with its share π`;
  return [words, formula];
}

/** @type {Explanation} */
const gradient = (scene) => [
  `First, find which way is uphill. Each entry says how fast the score would rise if that row held a little more of that point.${scene.method === "paper" ? "" : " Only the differences within a row matter."}`,
  scene.method === "paper"
    ? "gradient G = ∂g/∂M: the rest’s rows come from 2(TΣTᵀ)⁻¹TΣ, and the batch’s from 2(BΣBᵀ)⁻¹BΣ"
    : `gradient G${sub("ij")} = ∂F/∂π${sub("j")} in every batch row i, and 0 in the rest`,
];

/** @type {Explanation} */
function vertex(scene, { step }) {
  const { run, b } = scene;
  const [earlier, now] = [step - 1, step].map((i) => [
    ...(run.iterations[i]?.vertex.slice(-b) ?? []),
  ]);
  const [entering, leaving] = [
    now.filter((j) => !earlier.includes(j)),
    earlier.filter((j) => !now.includes(j)),
  ];
  let news = `It puts ${listOf(scene, now)} in the batch.`;
  if (step && !entering.length) news = "Its batch is the same as last time.";
  else if (step)
    news = `Its batch has changed: ${listOf(scene, entering)} in place of ${listOf(scene, leaving)}.`;
  return [
    `Next, give each row one whole point, so that the framed entries have the largest sum. This choice is called a vertex. ${news}`,
    `V is the vertex and G the gradient; from M towards V the score has slope ${short(run.iterations[step].slope)}`,
  ];
}

/** @type {Explanation} */
function search(scene, { step: index }) {
  const { trials, step } = scene.run.iterations[index];
  const [g, { armijo }] = [relaxedName(scene), scene];
  if (!trials.length)
    return [
      "No direction leads uphill any more, so M stays where it is.",
      "From M towards the vertex V the score has slope 0",
    ];
  const fault = armijo
    ? `gains less than ${percent(armijo)} of what the slope promised`
    : "does not raise the score";
  const halving = step
    ? `it is halved${trials.length > 2 ? " and halved again" : ""}. A step of ${short(step)} is accepted`
    : "it is halved many times, in vain";
  const outcome =
    step === trials[0][0]
      ? `A step of ${short(step)} of the way raises the score enough, and is accepted.`
      : `A step of ${short(trials[0][0])} of the way ${fault}, so ${halving}.`;
  return [
    `Then, decide how far to move towards the vertex. ${outcome}`,
    `accept the step α if ${g}(M + α(V − M)) > ${g}(M)${armijo ? ` + ${armijo} · α · slope` : ""}`,
  ];
}

/** @type {Explanation} */
function update(scene, { state }, isCovered) {
  const { run, kept, scores } = scene;
  const { step } = run.iterations[state - 1];
  const [before, after] = [state - 1, state].map((at) => fixed(run.objectives[at]));
  const change = `score ${relaxedName(scene)}${before === after ? " stays near" : `: ${before} →`} ${after}`;
  const formula = `M ← M + ${short(step)} (V − M)${isCovered ? "" : `;  ${change}`}`;
  if (state < run.iterations.length || isCovered) {
    const rounded = isCovered
      ? ""
      : ` If we stopped now, the batch would be ${listOf(scene, batchAt(scene, state))}.`;
    return [
      `Last, M moves ${percent(step)} of the way to the vertex: its entries grow and the others fade.${rounded}`,
      formula,
    ];
  }
  const ending = run.converged ? "M has stopped moving" : "The solver has used all its iterations";
  const [now, best] = [state, kept].map((at) => listOf(scene, batchAt(scene, at)));
  const outcome =
    scores[kept] > scores[state] + 1e-6
      ? `. M now rounds to ${now}, but iteration ${kept} gave a better batch, which is the result: ${best}`
      : `${now === best ? ", and rounding gives" : ". An earlier M gave"} the result: ${best}${kept < state ? `, first reached at iteration ${kept}` : ""}`;
  return [`${ending}${outcome}. ${verdict(scene)}`, formula];
}

/** How the result compares with random batches and with swap's. @param {Scene} scene */
function verdict({ scores, kept, references: { random_mean, swap } }) {
  if (scores[kept] > swap - 1e-6)
    return "It is at least as good as the batch of the simpler swap solver.";
  if (scores[kept] < random_mean) return "It is worse than the average random batch.";
  const share = percent((scores[kept] - random_mean) / (swap - random_mean));
  return `Its score is ${share} of the way from a random batch to that of the simpler swap solver.`;
}

/** A move of greedy or swap. @type {Explanation} */
function move(scene, { state }, isCovered) {
  const { search, scores, names, b, method } = scene;
  if (state === 0) {
    return [
      `This solver builds the batch of ${b} one point at a time. A point gains much if the picks so far say little about it, and it says much about the rest.`,
      `gain of point j = ln(A${sub("jj")} · C${sub("jj")}), where A is its variance given the picks, and 1/C given the rest`,
    ];
  }
  const [before, after] = [batchAt(scene, state - 1), batchAt(scene, state)];
  const entering = names[after.find((j) => !before.includes(j)) ?? 0];
  const leaving = names[before.find((j) => !after.includes(j)) ?? 0];
  const action =
    state <= b
      ? `Add point ${entering}, which has the largest gain.`
      : `Exchange point ${leaving} for point ${entering}, which raises the score most.`;
  const done =
    method === "swap" ? " No exchange raises the score any more." : " The batch is full.";
  return [
    action + (state === search.gains.length ? done : ""),
    isCovered ? "" : `score f: ${fixed(scores[state - 1])} → ${fixed(scores[state])}`,
  ];
}

/** @type {Record<string, Explanation>} */
const BY_PHASE = { gradient, vertex, search, update };

/** @type {Explanation} */
export function explain(scene, view, isCovered) {
  const explanation = !scene.run ? move : view.iteration ? BY_PHASE[view.phase] : start;
  return explanation(scene, view, isCovered);
}
