// GRADS's kernel form, for saved pages that have no Python.

import { range } from "../kit/browser/numbers.js";

/** @typedef {Float64Array[]} Scores  One array for two classes, and otherwise one for each. */
/**
 * A labelled node, with its column of the kernel.
 * @typedef {{node: number, code: number, column: Float64Array, ridge: number}} Term
 */

/** Solve M x = t in place by Gaussian elimination; M is positive definite. @param {number[][]} M @param {number[]} t */
function solve(M, t) {
  const n = t.length;
  for (let k = 0; k < n; k++) {
    for (let i = k + 1; i < n; i++) {
      const factor = M[i][k] / M[k][k];
      for (let j = k; j < n; j++) M[i][j] -= factor * M[k][j];
      t[i] -= factor * t[k];
    }
  }
  for (let i = n - 1; i >= 0; i--) {
    for (let j = i + 1; j < n; j++) t[i] -= M[i][j] * t[j];
    t[i] /= M[i][i];
  }
  return t;
}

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
  return (nClasses > 2 ? range(nClasses) : [1]).map((positive) => {
    const M = terms.map(({ node, ridge }, i) =>
      terms.map(({ column }, j) => column[node] + (i === j ? ridge : 0)),
    );
    const t = terms.map(({ code }) => (code === positive ? 1 : -1));
    const scores = new Float64Array(nNodes);
    solve(M, t).forEach((alpha, j) => {
      const { column } = terms[j];
      for (let node = 0; node < nNodes; node++) scores[node] += alpha * column[node];
    });
    return scores;
  });
}
