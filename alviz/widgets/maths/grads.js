// GRADS's kernel form, for saved pages that have no Python.

import { range } from "../kit/browser/numbers.js";
import { cholesky, solve, symmetric, times } from "./linear.js";

/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Sparse } from "./linear.js" */
/** @typedef {Float64Array[]} Scores  One array for two classes, and otherwise one for each. */
/**
 * A labelled node, with its column of the kernel.
 * @typedef {{node: number, code: number, column: Float64Array, ridge: number}} Term
 */
/**
 * @typedef {object} Graph
 * @property {Sparse} edges  X̃: training documents × words.
 * @property {Sparse} test  Times the words' scores, it gives the test rows' scores (Equation 2).
 * @property {Sparse} nulls  Its rows are the words' parts of the Laplacian's null vectors.
 * @property {number} atNull  The kernel's value along those.
 * @property {number} top  The largest eigenvalue of X̃ᵀX̃ away from them.
 * @property {Numbers} series  The kernel as a Chebyshev series in X̃ᵀX̃, on [0, top].
 * @property {number} mu
 */
/** @typedef {[word: number, code: number]} Label */

/** The class that each item's scores stand for, and by what margin. @param {Scores} scores */
export function verdicts(scores) {
  return Array.from(scores[0], (score, i) => {
    if (scores.length === 1) return { code: score > 0 ? 1 : 0, margin: Math.abs(score) };
    const own = scores.map((each) => each[i]);
    const [best, second] = own.toSorted((a, b) => b - a);
    return { code: own.indexOf(best), margin: (best - second) / 2 };
  });
}

/**
 * Every node's score: α = (K_SS + diag(ridge))⁻¹ t, and the scores are K_·S α.
 * @param {Term[]} terms @param {number} nNodes @param {number} nClasses @returns {Scores}
 */
export function transduce(terms, nNodes, nClasses) {
  const K = symmetric(terms.length, (i, j) => {
    return terms[j].column[terms[i].node] + (i === j ? terms[i].ridge : 0);
  });
  const L = cholesky(K);
  return (nClasses > 2 ? range(nClasses) : [1]).map((positive) => {
    const t = Float64Array.from(terms, ({ code }) => (code === positive ? 1 : -1));
    const scores = new Float64Array(nNodes);
    solve(L, t).forEach((alpha, j) => {
      const { column } = terms[j];
      for (let node = 0; node < nNodes; node++) scores[node] += alpha * column[node];
    });
    return scores;
  });
}

/** AᵀA times a vector. @param {Sparse} matrix @param {Float64Array} vector */
function gramTimes(matrix, vector) {
  const { starts, columns, values } = matrix;
  const product = new Float64Array(vector.length);
  times(matrix, vector).forEach((weight, row) => {
    for (let k = starts[row]; k < starts[row + 1]; k++) product[columns[k]] += values[k] * weight;
  });
  return product;
}

/** GRADS on labelled words alone, whose kernel is computed a column at a time. */
export class Grads {
  /** @type {Map<number, Float64Array>} */
  #columns = new Map();

  /** @param {Graph} graph @param {number} nWords @param {number} nClasses */
  constructor(graph, nWords, nClasses) {
    this.graph = graph;
    this.nWords = nWords;
    this.nClasses = nClasses;
  }

  /** Every word's score. @param {Label[]} labels @returns {Scores} */
  fit(labels) {
    const ridge = this.graph.mu * labels.length;
    const terms = labels.map(([node, code]) => ({ node, code, column: this.#column(node), ridge }));
    return transduce(terms, this.nWords, this.nClasses);
  }

  /** The test rows' classes, or the training texts' if no test row has a label. @param {Scores} scores */
  predict(scores) {
    const { test, edges } = this.graph;
    const rows = test.starts.length > 1 ? test : edges;
    return verdicts(scores.map((each) => times(rows, each))).map(({ code }) => code);
  }

  /** One word's column of the kernel, among the words. @param {number} word */
  #column(word) {
    const known = this.#columns.get(word);
    if (known) return known;
    const { edges, nulls, atNull, top, series } = this.graph;
    /** @param {Float64Array} vector */
    const withoutNulls = (vector) => gramTimes(nulls, vector).map((part, i) => vector[i] - part);
    /** X̃ᵀX̃ times a vector, with [0, top] moved to [−1, 1]. @param {Float64Array} vector */
    const moved = (vector) =>
      withoutNulls(gramTimes(edges, vector).map((value, i) => (2 * value) / top - vector[i]));
    const unit = new Float64Array(this.nWords).fill(1, word, word + 1);
    const column = gramTimes(nulls, unit).map((part) => atNull * part);
    let term = withoutNulls(unit);
    let before = moved(term); // T₋₁ = T₁, which starts the recurrence
    for (const coefficient of series) {
      for (let i = 0; i < column.length; i++) column[i] += coefficient * term[i];
      [before, term] = [term, moved(term).map((value, i) => 2 * value - before[i])];
    }
    this.#columns.set(word, column);
    return column;
  }
}
