// Runs priced and averaged in the browser, so that the word cost and budget sliders are instant.

import { range } from "../kit/browser/numbers.js";
import { mean } from "./arrays.js";

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {number | null} probability
 * @property {Float32Array[]} accuracy  For each split, at the start and after each query.
 * @property {Int32Array[]} documents  Likewise, how many of the queries were about documents.
 */

const CURVE_POINTS = 160;

/** @param {Float64Array} costs  Rising from 0. @param {number} budget */
function lastWithin(costs, budget) {
  let [low, high] = [0, costs.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (costs[middle] <= budget + 1e-9) low = middle;
    else high = middle - 1;
  }
  return low;
}

export class PricedRun {
  /** @param {Run} run @param {number} wordCost @param {number} bandFactor */
  constructor(run, wordCost, bandFactor) {
    this.name = run.name;
    /** The chance of asking about a document; NaN for a run that has none. */
    this.probability = run.probability ?? NaN;
    this.accuracy = run.accuracy;
    this.bandFactor = bandFactor;
    this.costs = run.documents.map((counts) =>
      Float64Array.from(counts, (count, query) => count + wordCost * (query - count)),
    );
    this.finalCost = mean(this.costs.map((costs) => costs[costs.length - 1]));
    this.documents = mean(run.documents.map((counts) => counts[counts.length - 1]));
    this.queries = mean(run.documents.map((counts) => counts.length - 1));
    this.grid = range(CURVE_POINTS + 1).map((i) => (this.finalCost * i) / CURVE_POINTS);
    const points = this.grid.map((cost) => this.at(cost));
    this.curve = {
      mean: points.map((point) => point.mean),
      low: points.map((point) => point.low),
      high: points.map((point) => point.high),
    };
  }

  /** Accuracy after the last query that the budget pays for, over the splits. @param {number} budget */
  at(budget) {
    const values = this.costs.map((costs, i) => this.accuracy[i][lastWithin(costs, budget)]);
    const centre = mean(values);
    const squares = values.reduce((sum, value) => sum + (value - centre) ** 2, 0);
    const half = this.bandFactor * Math.sqrt(squares / Math.max(values.length - 1, 1));
    return { mean: centre, low: centre - half, high: Math.min(centre + half, 1) };
  }

  /** Whether the queries ran out before the budget did. @param {number} budget */
  endsBefore(budget) {
    return this.finalCost < budget - 1e-9;
  }
}
