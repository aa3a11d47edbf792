// The two built-in learners: twins of Python's GaussianProcess and Threshold.
// Each learns one label at a time, and predicts at fixed sites, of which the pool comes first.

import { range } from "../kit/browser/numbers.js";
import { tabulate } from "./arrays.js";
import { Conditional } from "./linear.js";
import { normalCdf } from "./normal.js";

/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @typedef {GaussianProcess | Threshold} Model */

/** −p ln p. @param {number} p */
export const entropyTerm = (p) => (p > 0 ? -p * Math.log(p) : 0);

/** Gaussian-process regression on targets of ±1, each class against the rest. */
export class GaussianProcess {
  /** @param {(point: number) => Float64Array} kernel @param {number} size @param {number} nClasses @param {number} noise */
  constructor(kernel, size, nClasses, noise) {
    this.size = size;
    this.noise = noise;
    this.posterior = new Conditional(kernel, new Float64Array(size).fill(1));
    this.means = range(nClasses).map(() => new Float64Array(size));
  }

  /** @param {number} point @param {number} code @param {number} times  In a bootstrap sample. */
  learn(point, code, times = 1) {
    const noise = this.noise / times;
    const spread = Math.sqrt(this.posterior.variance[point] + noise);
    const row = this.posterior.observe(point, noise);
    this.means.forEach((mean, c) => {
      const surprise = ((c === code ? 1 : -1) - mean[point]) / spread;
      for (let i = 0; i < row.length; i++) mean[i] += surprise * row[i];
    });
  }

  /** For each class, a number at each site that is largest for the predicted class. */
  scores() {
    // A text that shares no word with any label is a tie, which rounding must not decide.
    const { variance } = this.posterior;
    return this.means.map((mean, c) => mean.map((m, i) => m - 1e-10 * (1 - variance[i]) * c));
  }

  /** Each class's probability at each site. */
  beliefs() {
    const claims = this.means.map((mean) => tabulate(this.size, (i) => this.#claim(mean, i)));
    const total = tabulate(this.size, (i) => claims.reduce((sum, claim) => sum + claim[i], 0));
    return claims.map((claim) => claim.map((value, i) => value / total[i]));
  }

  /** BALD's utility, in the closed form of Houlsby et al. (2011), averaged over the classes. */
  information() {
    const width = (Math.PI * Math.LN2) / 2;
    return tabulate(this.size, (i) => {
      const spread = this.posterior.variance[i] / this.noise + width;
      let sum = 0;
      for (const mean of this.means) {
        const p = this.#claim(mean, i);
        const nearness = Math.exp(-(mean[i] ** 2) / (2 * this.noise * spread));
        sum +=
          entropyTerm(p) + entropyTerm(1 - p) - Math.LN2 * Math.sqrt(width / spread) * nearness;
      }
      return sum / this.means.length;
    });
  }

  /** How far each site's label should lower the mean error on the judged points. @param {number[]} judged */
  errorReduction(judged) {
    const { means, noise, size } = this;
    const [beliefs, { variance }] = [this.beliefs(), this.posterior];
    const reduction = new Float64Array(size);
    const [ifOwn, ifOther] = [new Float64Array(means.length), new Float64Array(means.length)];
    for (const z of judged) {
      const covariance = this.posterior.covariance(z);
      const sureNow = Math.max(...beliefs.map((belief) => belief[z]));
      for (let i = 0; i < size; i++) {
        // One more label is a rank-one update: the score at z follows that at i by this much.
        const pull = covariance[i] / (variance[i] + noise);
        const spread = Math.sqrt(variance[z] - pull * covariance[i] + noise);
        for (let c = 0; c < means.length; c++) {
          const score = means[c][z] - pull * means[c][i];
          const isMirror = c === 1 && means.length === 2; // two classes' claims sum to 1
          ifOwn[c] = isMirror ? 1 - ifOther[0] : normalCdf((score + pull) / spread);
          ifOther[c] = isMirror ? 1 - ifOwn[0] : normalCdf((score - pull) / spread);
        }
        let sureAfter = 0;
        for (let label = 0; label < means.length; label++) {
          let best = 0;
          let total = 0;
          for (let c = 0; c < means.length; c++) {
            const claim = c === label ? ifOwn[c] : ifOther[c];
            if (claim > best) best = claim;
            total += claim;
          }
          sureAfter += (beliefs[label][i] * best) / total;
        }
        reduction[i] += (sureAfter - sureNow) / judged.length;
      }
    }
    return reduction;
  }

  /** @param {Float64Array} mean @param {number} i */
  #claim(mean, i) {
    return normalCdf(mean[i] / Math.sqrt(this.posterior.variance[i] + this.noise));
  }
}

/** A vote among the thresholds that get the fewest labels wrong. One stands in each gap. */
export class Threshold {
  /** @param {Numbers} positions @param {number} size @param {number} nPoints */
  constructor(positions, size, nPoints) {
    this.positions = positions;
    this.size = size;
    this.mistakes = new Array(nPoints - 1).fill(0);
  }

  /** @param {number} point @param {number} code @param {number} times  In a bootstrap sample. */
  learn(point, code, times = 1) {
    this.mistakes = this.mistakes.map(
      (count, gap) => count + (+(point > gap) === code ? 0 : times),
    );
  }

  /** How many thresholds get no label wrong: the size of the version space. */
  get nLeft() {
    return this.mistakes.filter((count) => count === 0).length;
  }

  scores() {
    return this.beliefs();
  }

  beliefs() {
    const fewest = Math.min(...this.mistakes);
    const best = range(this.mistakes.length).filter((gap) => this.mistakes[gap] === fewest);
    const passed = tabulate(this.size, (i) => {
      return best.filter((gap) => gap + 0.5 < this.positions[i]).length;
    });
    return [passed.map((n) => (best.length - n) / best.length), passed.map((n) => n / best.length)];
  }

  /** Every threshold is sure of every label, so all doubt is disagreement. */
  information() {
    return this.beliefs()[1].map((p) => entropyTerm(p) + entropyTerm(1 - p));
  }

  /** A label keeps only the thresholds on one side of its point. @param {number[]} judged */
  errorReduction(judged) {
    const shares = this.beliefs()[1];
    /** @param {(share: number) => number} after */
    const error = (after) => {
      const errors = judged.map((z) => Math.min(after(shares[z]), 1 - after(shares[z])));
      return errors.reduce((sum, value) => sum + Math.max(value, 0), 0) / judged.length;
    };
    const now = error((z) => z);
    return shares.map((a) => {
      if (a === 0 || a === 1) return 0;
      return now - a * error((z) => z / a) - (1 - a) * error((z) => (z - a) / (1 - a));
    });
  }
}
