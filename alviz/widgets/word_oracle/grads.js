// GRADS on labelled words, for a saved page that has no Python. views/_word_game.py prepares it.

import { transduce, verdicts } from "../word_kit/transduce.js";

/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Scores } from "../word_kit/transduce.js" */
/** @typedef {{starts: Numbers, columns: Numbers, values: Numbers}} Sparse  A matrix, row by row. */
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

/** @param {Sparse} matrix @param {Float64Array} vector */
export function times({ starts, columns, values }, vector) {
  const product = new Float64Array(starts.length - 1);
  for (let row = 0; row < product.length; row++) {
    for (let k = starts[row]; k < starts[row + 1]; k++)
      product[row] += values[k] * vector[columns[k]];
  }
  return product;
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
