// Guo's objective on points that can be dragged, so that a drag is scored within the frame.

import { range } from "../kit/browser/numbers.js";
import { cholesky, dot, forward, logDet, symmetric } from "./linear.js";
import { Objective } from "./objective.js";

/** @import { Numbers, Span } from "../kit/browser/numbers.js" */

/** Points, of which the first two coordinates are drawn. A batch is a list of their places. */
export class Board extends Objective {
  /** @param {Float64Array[]} points @param {boolean[]} isLabeled @param {number} tau @param {number} noise */
  constructor(points, isLabeled, tau, noise) {
    const sigma = symmetric(points.length, (i, j) => {
      let distance = 0;
      for (let k = 0; k < points[i].length; k++) distance += (points[i][k] - points[j][k]) ** 2;
      return Math.exp(-distance / tau ** 2) + (i === j ? noise : 0);
    });
    const labeled = range(points.length).filter((i) => isLabeled[i]);
    super(sigma, labeled);
    this.points = points;
    this.tau = tau;
    this.sigma = sigma;
    this.pool = range(points.length).filter((i) => !isLabeled[i]);
  }

  /** The joint entropy of some points, in nats. @param {number[]} places */
  entropy(places) {
    const perPoint = Math.log(2 * Math.PI * Math.E);
    return (logDet(cholesky(this.sigma, places)) + places.length * perPoint) / 2;
  }

  /** The variance left at one point, with its noise. @param {number[]} batch @param {number} place */
  varianceAt(batch, place) {
    const known = [...this.labeled, ...batch];
    if (known.includes(place)) return 0;
    return cholesky(this.sigma, [...known, place])[known.length][known.length] ** 2;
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
    const heights = points.map((point) => dot(point, point, 2));
    const k = new Float64Array(known.length);
    return new Float32Array(side * side).map((_, cell) => {
      const x = x0 + (((cell % side) + 0.5) / side) * (x1 - x0);
      const y = y1 - ((Math.floor(cell / side) + 0.5) / side) * (y1 - y0);
      for (let i = 0; i < k.length; i++) {
        const distance = (points[i][0] - x) ** 2 + (points[i][1] - y) ** 2 + heights[i];
        k[i] = Math.exp(-distance / this.tau ** 2);
      }
      return 1 - dot(forward(L, k), k);
    });
  }
}
