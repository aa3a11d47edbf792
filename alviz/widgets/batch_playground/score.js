// views/_board.py again, so that a drag is rescored within the frame. Tests hold the two equal.

import { range } from "../kit/browser/numbers.js";

/** @import { Numbers, Span } from "../kit/browser/numbers.js" */
/** @typedef {Float64Array[]} Square */

export const TIE = 1e-9;

/** The lower Cholesky factor of K cut to some places. @param {Square} K @param {number[]} places */
function cholesky(K, places) {
  const L = places.map((_, i) => new Float64Array(i + 1));
  places.forEach((place, i) => {
    for (let j = 0; j <= i; j++) {
      const rest = K[place][places[j]] - dot(L[i], L[j], 0, j);
      L[i][j] = i === j ? Math.sqrt(rest) : rest / L[j][j];
    }
  });
  return L;
}

/** @param {Numbers} a @param {Numbers} b @param {number} from @param {number} to */
function dot(a, b, from, to) {
  let sum = 0;
  for (let k = from; k < to; k++) sum += a[k] * b[k];
  return sum;
}

/** Overwrite v, which is 0 before `from`, with L⁻¹v. @param {Square} L @param {Float64Array} v */
function forward(L, v, from = 0) {
  for (let i = from; i < L.length; i++) v[i] = (v[i] - dot(L[i], v, from, i)) / L[i][i];
  return v;
}

/** @param {Square} L */
const logDet = (L) => L.reduce((sum, row, i) => sum + 2 * Math.log(row[i]), 0);

/** @param {number} n @param {(i: number, j: number) => number} entry  Called with j ≤ i. */
function symmetric(n, entry) {
  const K = range(n).map(() => new Float64Array(n));
  for (let i = 0; i < n; i++) for (let j = 0; j <= i; j++) K[i][j] = K[j][i] = entry(i, j);
  return K;
}

/** Points, of which the first two coordinates are drawn. A batch is a list of their places. */
export class Board {
  /** @param {Float64Array[]} points @param {boolean[]} isLabeled @param {number} tau @param {number} noise */
  constructor(points, isLabeled, tau, noise) {
    const n = points.length;
    this.points = points;
    this.tau = tau;
    this.labeled = range(n).filter((i) => isLabeled[i]);
    this.pool = range(n).filter((i) => !isLabeled[i]);
    this.sigma = symmetric(n, (i, j) => {
      let distance = 0;
      for (let k = 0; k < points[i].length; k++) distance += (points[i][k] - points[j][k]) ** 2;
      return Math.exp(-distance / tau ** 2) + (i === j ? noise : 0);
    });
    const L = cholesky(this.sigma, range(n));
    const columns = range(n).map((j) => forward(L, new Float64Array(n).fill(1, j, j + 1), j));
    this.precision = symmetric(n, (i, j) => dot(columns[i], columns[j], i, n));
    // With S = L ∪ Q the information is ½(ln|Σ_SS| + ln|(Σ⁻¹)_SS|). L's part is taken out once.
    const factors = [this.sigma, this.precision].map((K) => cholesky(K, this.labeled));
    this.constant = logDet(factors[0]) + logDet(factors[1]);
    this.given = [this.sigma, this.precision].map((K, which) => {
      if (!this.labeled.length) return K;
      const shared = K.map((row) =>
        forward(
          factors[which],
          Float64Array.from(this.labeled, (l) => row[l]),
        ),
      );
      return symmetric(n, (i, j) => K[i][j] - dot(shared[i], shared[j], 0, this.labeled.length));
    });
  }

  /** The mutual information of a batch, in nats. @param {number[]} batch */
  information(batch) {
    return this.given.reduce((sum, K) => sum + logDet(cholesky(K, batch)), this.constant) / 2;
  }

  /** The point that adds most to a batch. @param {number[]} batch */
  bestNext(batch) {
    const free = this.pool.filter((j) => !batch.includes(j));
    const values = free.map((j) => 2 * this.information([...batch, j]));
    const best = Math.max(...values);
    return free[values.findIndex((value) => value >= best - TIE)];
  }

  /** @param {number} size */
  greedyBatch(size) {
    /** @type {number[]} */
    const batch = [];
    while (batch.length < size) batch.push(this.bestNext(batch));
    return batch;
  }

  /** The information of random batches, least first. @param {number} size @param {Numbers[]} draws */
  randomInformation(size, draws) {
    return Float64Array.from(draws[0], (_, draw) => {
      const order = [...this.pool];
      for (let i = 0; i < size; i++) {
        const j = i + Math.floor(draws[i][draw] * (order.length - i));
        [order[i], order[j]] = [order[j], order[i]];
      }
      return this.information(order.slice(0, size));
    }).sort();
  }

  /**
   * The variance left on the plane, at the centres of a grid's cells, top row first.
   * @param {number[]} batch @param {Span} xs @param {Span} ys @param {number} side
   */
  remainingVariance(batch, [x0, x1], [y0, y1], side) {
    const known = [...this.labeled, ...batch];
    const L = cholesky(this.sigma, known);
    const points = known.map((j) => this.points[j]);
    const heights = points.map((point) => dot(point, point, 2, point.length));
    const k = new Float64Array(known.length);
    return new Float32Array(side * side).map((_, cell) => {
      const x = x0 + (((cell % side) + 0.5) / side) * (x1 - x0);
      const y = y1 - ((Math.floor(cell / side) + 0.5) / side) * (y1 - y0);
      for (let i = 0; i < k.length; i++) {
        const distance = (points[i][0] - x) ** 2 + (points[i][1] - y) ** 2 + heights[i];
        k[i] = Math.exp(-distance / this.tau ** 2);
      }
      return 1 - dot(forward(L, k), k, 0, k.length);
    });
  }
}
