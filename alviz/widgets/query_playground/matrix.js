// Guo's Matrix strategy with alviz's defaults: a twin of greedy and swap in alviz.partition.
// With P = Σ⁻¹, adding j to the labelled and picked points S raises f by ln(Σ|S)_jj + ln(P|S)_jj.

import { range } from "../kit/browser/numbers.js";
import { Conditional, tabulate } from "./learners.js";

const NOISE = 0.01;
const TIE = 1e-9;

/** Invert a positive definite matrix by Gauss–Jordan elimination. @param {Float64Array[]} matrix */
function inverse(matrix) {
  const rows = matrix.map((row) => row.slice());
  rows.forEach((pivotRow, k) => {
    const pivot = pivotRow[k];
    pivotRow[k] = 1;
    for (let j = 0; j < rows.length; j++) pivotRow[j] /= pivot;
    for (const row of rows) {
      if (row === pivotRow) continue;
      const weight = row[k];
      row[k] = 0;
      for (let j = 0; j < rows.length; j++) row[j] -= weight * pivotRow[j];
    }
  });
  return rows;
}

/** The first position that ties for the maximum. @param {number[]} values */
function firstLargest(values) {
  const best = Math.max(...values);
  return values.findIndex((value) => value >= best - TIE);
}

export class MatrixPartition {
  /** @param {Float64Array[]} kernel  Between the points of the pool. */
  constructor(kernel) {
    const sigma = kernel.map((row, i) => row.map((value, j) => value + (i === j ? NOISE : 0)));
    this.matrices = [sigma, inverse(sigma)];
  }

  /** The rise in f from adding each point to the given ones; −∞ for those. @param {number[]} given */
  gains(given) {
    const [A, C] = this.matrices.map((rows) => {
      const diagonal = tabulate(rows.length, (j) => rows[j][j]);
      const rest = new Conditional((j) => rows[j], diagonal);
      for (const j of given) rest.observe(j);
      return rest.variance;
    });
    const gains = Array.from(A, (value, j) => Math.log(value * C[j]));
    for (const j of given) gains[j] = -Infinity;
    return gains;
  }

  /** Build a batch greedily, then exchange picks while f rises. @param {number[]} labeled @param {number} size */
  select(labeled, size) {
    /** @type {number[]} */
    const picks = [];
    while (picks.length < size) picks.push(firstLargest(this.gains([...labeled, ...picks])));
    for (;;) {
      const rises = range(size).flatMap((i) => {
        const gains = this.gains([...labeled, ...picks.filter((_, other) => other !== i)]);
        return gains.map((gain) => gain - gains[picks[i]]);
      });
      const [best, n] = [firstLargest(rises), rises.length / size];
      if (rises[best] <= 2 * TIE) return picks;
      picks[Math.floor(best / n)] = best % n;
    }
  }
}
