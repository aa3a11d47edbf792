// Linear algebra. Every system here is positive definite, so Cholesky's is the one solver.

import { range } from "../kit/browser/numbers.js";

/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @typedef {Float64Array[]} Square  A matrix, row by row. A factor's rows end at its diagonal. */
/** @typedef {{starts: Numbers, columns: Numbers, values: Numbers}} Sparse  A matrix, row by row. */

/** @param {Numbers} a @param {Numbers} b */
export function dot(a, b, from = 0, to = a.length) {
  let sum = 0;
  for (let k = from; k < to; k++) sum += a[k] * b[k];
  return sum;
}

/** @param {Sparse} matrix @param {Float64Array} vector */
export function times({ starts, columns, values }, vector) {
  const product = new Float64Array(starts.length - 1);
  for (let row = 0; row < product.length; row++) {
    for (let k = starts[row]; k < starts[row + 1]; k++)
      product[row] += values[k] * vector[columns[k]];
  }
  return product;
}

/** @param {number} n @param {(i: number, j: number) => number} entry  Called with j ≤ i. */
export function symmetric(n, entry) {
  const K = range(n).map(() => new Float64Array(n));
  for (let i = 0; i < n; i++) for (let j = 0; j <= i; j++) K[i][j] = K[j][i] = entry(i, j);
  return K;
}

/** The lower factor L of K = LLᵀ, with K cut to some places. @param {Square} K @returns {Square} */
export function cholesky(K, places = range(K.length)) {
  const L = places.map((_, i) => new Float64Array(i + 1));
  places.forEach((place, i) => {
    for (let j = 0; j <= i; j++) {
      const rest = K[place][places[j]] - dot(L[i], L[j], 0, j);
      L[i][j] = i === j ? Math.sqrt(rest) : rest / L[j][j];
    }
  });
  return L;
}

/** Overwrite v, which is 0 before `from`, with L⁻¹v. @param {Square} L @param {Float64Array} v */
export function forward(L, v, from = 0) {
  for (let i = from; i < L.length; i++) v[i] = (v[i] - dot(L[i], v, from, i)) / L[i][i];
  return v;
}

/** Overwrite v with K⁻¹v. @param {Square} L  K's factor. @param {Float64Array} v */
export function solve(L, v) {
  forward(L, v);
  for (let i = L.length - 1; i >= 0; i--) {
    v[i] /= L[i][i];
    for (let j = 0; j < i; j++) v[j] -= L[i][j] * v[i];
  }
  return v;
}

/** K⁻¹. @param {Square} L  K's factor. */
export function inverse(L) {
  const n = L.length;
  const columns = range(n).map((j) => forward(L, new Float64Array(n).fill(1, j, j + 1), j));
  return symmetric(n, (i, j) => dot(columns[i], columns[j], i, n));
}

/** ln|K|. @param {Square} L  K's factor. */
export const logDet = (L) => L.reduce((sum, row, i) => sum + 2 * Math.log(row[i]), 0);

/** A covariance matrix given noisy readings of some of its variables, by incremental Cholesky. */
export class Conditional {
  /** @type {Float64Array[]} */
  #factor = [];

  /** @param {(j: number) => Float64Array} column @param {Float64Array} diagonal */
  constructor(column, diagonal) {
    this.column = column;
    this.variance = diagonal;
  }

  /** The covariance of variable j with every variable, given the readings. @param {number} j */
  covariance(j) {
    const result = this.column(j).slice(0, this.variance.length);
    for (const row of this.#factor) {
      const weight = row[j];
      for (let i = 0; i < result.length; i++) result[i] -= weight * row[i];
    }
    return result;
  }

  /** Read variable j, and return the factor's new row. @param {number} j */
  observe(j, noise = 0) {
    const row = this.covariance(j);
    const scale = 1 / Math.sqrt(this.variance[j] + noise);
    for (let i = 0; i < row.length; i++) {
      row[i] *= scale;
      this.variance[i] -= row[i] * row[i];
    }
    this.#factor.push(row);
    return row;
  }
}
