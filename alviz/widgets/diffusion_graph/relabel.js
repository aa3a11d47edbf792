// Labelling a small graph in a saved page, which has no Python. It follows plots/_diffusion.py.

import { range } from "../kit/browser/numbers.js";
import { quantile } from "../maths/arrays.js";
import { transduce, verdicts } from "../maths/grads.js";

/** @import { Scene, Spread } from "./view.js" */
/**
 * What a saved page needs to solve the graph again, with the nodes in the order of the spread.
 * @typedef {object} Solver
 * @property {Float64Array[]} kernel
 * @property {number} mu
 * @property {Int32Array} truth  The true class of each document, or −1.
 * @property {number} nStrongest  For each class.
 */

/** The fewest edges from a label to each node, or −1. @param {number[][]} neighbours @param {Int32Array} labels */
function distancesFrom(neighbours, labels) {
  const distances = labels.map((code) => (code < 0 ? -1 : 0));
  const queue = range(labels.length).filter((i) => labels[i] >= 0);
  for (const i of queue) {
    for (const j of neighbours[i].filter((j) => distances[j] < 0)) {
      distances[j] = distances[i] + 1;
      queue.push(j);
    }
  }
  return distances;
}

/** The size that counts as a full shade. @param {number[]} sizes */
const fullShade = (sizes) => quantile(sizes, 0.9) || Math.max(0, ...sizes) || 1;

/** Each node's score and class; one lost in rounding error has neither. @param {Spread} spread @param {Solver} solver @param {Int32Array} labels */
function fit({ is_word: isWord, classes }, { kernel, mu }, labels) {
  const labeled = range(labels.length).filter((i) => labels[i] >= 0);
  const terms = labeled.map((node) => ({
    node,
    code: labels[node],
    column: kernel[node],
    ridge: mu * labeled.filter((other) => isWord[other] === isWord[node]).length,
  }));
  const found = verdicts(transduce(terms, labels.length, classes.length));
  const least = 1e-6 * Math.max(...found.map(({ margin }) => margin));
  const leaning = Int32Array.from(found, ({ code, margin }) => (margin > least ? code : -1));
  const scores = Float64Array.from(found, ({ code, margin }, i) => {
    if (leaning[i] < 0) return 0;
    return classes.length === 2 && code === 0 ? -margin : margin;
  });
  return { scores, leaning };
}

/** The scene that other labels give. @param {Scene} scene @param {Solver} solver @param {Int32Array} labels @returns {Scene} */
export function relabeled(scene, solver, labels) {
  const { spread } = scene;
  const places = range(labels.length);
  const [documents, words] = [0, 1].map((side) => places.filter((i) => spread.is_word[i] === side));
  const neighbours = places.map(() => /** @type {number[]} */ ([]));
  const [rows, columns] = spread.edges ?? [[], []];
  for (const k of range(rows.length)) {
    neighbours[rows[k]].push(columns[k]);
    neighbours[columns[k]].push(rows[k]);
  }
  const { scores, leaning } = fit(spread, solver, labels);
  const sizes = scores.map(Math.abs);
  const full = [documents, words].map((side) => fullShade(side.map((i) => sizes[i])));
  const openWords = words.filter((i) => labels[i] < 0).sort((a, b) => sizes[b] - sizes[a]);
  const strongest = spread.classes.flatMap((_, code) =>
    openWords.filter((i) => leaning[i] === code).slice(0, solver.nStrongest),
  );
  const openDocuments = documents.filter((i) => labels[i] < 0);
  const contrary = openDocuments.findLast((i) => {
    const held = neighbours[i].map((j) => labels[j]).filter((code) => code >= 0);
    return leaning[i] >= 0 && held.length > 0 && !held.includes(leaning[i]);
  });
  const tested = openDocuments.filter((i) => solver.truth[i] >= 0);
  return {
    ...scene,
    spread: {
      ...spread,
      labels,
      scores,
      leaning,
      shades: sizes.map((size, i) => Math.min(size / full[spread.is_word[i]], 1)),
      distances: distancesFrom(neighbours, labels),
      strongest: Int32Array.from(strongest),
      contrary: contrary ?? -1,
    },
    nLeaning: spread.classes.map((_, code) => documents.filter((i) => leaning[i] === code).length),
    nRight: tested.filter((i) => leaning[i] === solver.truth[i]).length,
    nTested: tested.length,
  };
}
