// Guo's objective, with the greedy and swap solvers: a twin of alviz.partition.
// If S holds the labelled and the picked points, the mutual information is ½(ln|Σ_SS| + ln|P_SS|),
// where P = Σ⁻¹. Adding a point multiplies each determinant by the variance that S leaves it.

import { range } from "../kit/browser/numbers.js";
import { firstLargest, TIE, tabulate } from "./arrays.js";
import { Conditional, cholesky, dot, forward, inverse, logDet, symmetric } from "./linear.js";

/** @import { Square } from "./linear.js" */

export class Objective {
  /** @param {Square} sigma @param {number[]} labeled  Their part is taken out once. */
  constructor(sigma, labeled = []) {
    this.labeled = labeled;
    this.constant = 0;
    /** Σ and P, each given the labelled points. */
    this.given = [sigma, inverse(cholesky(sigma))].map((K) => {
      if (!labeled.length) return K;
      const L = cholesky(K, labeled);
      const columns = K.map((row) => Float64Array.from(labeled, (point) => row[point]));
      const shared = columns.map((column) => forward(L, column));
      this.constant += logDet(L);
      return symmetric(K.length, (i, j) => K[i][j] - dot(shared[i], shared[j]));
    });
  }

  /** The mutual information of a batch, in nats. @param {number[]} batch */
  information(batch) {
    return this.given.reduce((sum, K) => sum + logDet(cholesky(K, batch)), this.constant) / 2;
  }

  /** Twice the information that each point would add; −∞ if it is taken. @param {number[]} batch */
  gains(batch) {
    const [A, C] = this.given.map((K) => {
      const diagonal = tabulate(K.length, (j) => K[j][j]);
      const rest = new Conditional((j) => K[j], diagonal);
      for (const j of batch) rest.observe(j);
      return rest.variance;
    });
    const gains = Array.from(A, (value, j) => Math.log(value * C[j]));
    for (const j of [...this.labeled, ...batch]) gains[j] = -Infinity;
    return gains;
  }

  /** The point that adds most to a batch. @param {number[]} batch */
  bestNext(batch) {
    return firstLargest(this.gains(batch));
  }

  /** @param {number} size @param {number[]} earlier  Points that were picked before. */
  greedyBatch(size, earlier = []) {
    /** @type {number[]} */
    const batch = [];
    while (batch.length < size) batch.push(this.bestNext([...earlier, ...batch]));
    return batch;
  }

  /** Greedy's batch, with picks exchanged while that helps. @param {number} size @param {number[]} earlier */
  swapBatch(size, earlier = []) {
    const batch = this.greedyBatch(size, earlier);
    for (;;) {
      const rises = range(size).flatMap((i) => {
        const gains = this.gains([...earlier, ...batch.toSpliced(i, 1)]);
        return gains.map((gain) => gain - gains[batch[i]]);
      });
      const [best, n] = [firstLargest(rises), rises.length / size];
      if (rises[best] <= 2 * TIE) return batch;
      batch[Math.floor(best / n)] = best % n;
    }
  }
}
