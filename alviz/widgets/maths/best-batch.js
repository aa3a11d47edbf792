// The best batch by branch and bound, for a saved page, which has no Python to find it.

import { TIE } from "./arrays.js";
import { dot } from "./linear.js";

/** @import { Board } from "./board.js" */
/**
 * A point that may still be picked. For each of the board's two matrices it has the variance that
 * the picks so far leave it, and its column of their Cholesky factor.
 * @typedef {{place: number, gain: number, left: number[], factors: number[][]}} Candidate
 */

const MAX_UPDATES = 300_000; // so that the page does not freeze on a hard problem

/** @param {number} place @param {number[]} left @param {number[][]} factors @returns {Candidate} */
const candidate = (place, left, factors) => ({
  place,
  left,
  factors,
  gain: Math.log(left[0] * left[1]) / 2,
});

/** @param {Board} board @param {number} size */
export function bestBatch(board, size) {
  let batch = board.greedyBatch(size);
  let [best, updates] = [board.information(batch), 0];

  /** What is left of a candidate once another is picked. @param {Candidate} other @param {Candidate} pick */
  const given = (other, pick) => {
    const entries = board.given.map((K, k) => {
      const shared = dot(pick.factors[k], other.factors[k]);
      return (K[pick.place][other.place] - shared) / Math.sqrt(pick.left[k]);
    });
    const left = entries.map((entry, k) => other.left[k] - entry ** 2);
    return candidate(
      other.place,
      left,
      entries.map((entry, k) => [...other.factors[k], entry]),
    );
  };

  /** @param {number[]} picks @param {number} value @param {Candidate[]} candidates */
  const extend = (picks, value, candidates) => {
    const wanted = size - picks.length;
    candidates.sort((one, other) => other.gain - one.gain);
    for (let i = 0; i + wanted <= candidates.length && updates < MAX_UPDATES; i++) {
      // Gains only fall as points are picked, so the largest that remain bound any batch from here.
      const bound = candidates.slice(i, i + wanted).reduce((sum, { gain }) => sum + gain, value);
      if (bound <= best + TIE) return;
      const pick = candidates[i];
      if (wanted === 1) {
        [batch, best] = [[...picks, pick.place], bound];
        return;
      }
      const later = candidates.slice(i + 1).map((other) => given(other, pick));
      updates += later.length;
      extend([...picks, pick.place], value + pick.gain, later);
    }
  };

  const pool = board.pool.map((j) =>
    candidate(
      j,
      board.given.map((K) => K[j][j]),
      [[], []],
    ),
  );
  extend([], board.information([]), pool);
  return { batch, proven: updates < MAX_UPDATES };
}
