// The playground's data: where its points are, and how alike they are.

import { range } from "../kit/browser/numbers.js";
import { cached, quantile, tabulate } from "./arrays.js";
import { symmetric } from "./linear.js";
import { Objective } from "./objective.js";

/**
 * As Python's Task. Points and spans are flat: x, y, x, y and left, right, bottom, top.
 * The features and the test points are there only if the page is to do the work.
 * @typedef {object} Task
 * @property {string} name
 * @property {string} about
 * @property {string[]} classes
 * @property {Float64Array} points
 * @property {Int32Array} codes
 * @property {Int32Array} rows
 * @property {Int32Array} start
 * @property {import("./linear.js").Sparse} features  Of the pool, then of the test points.
 * @property {number} width  How many features there are.
 * @property {Int32Array} test_codes
 * @property {Float64Array} spans
 * @property {[string, string]} axes
 * @property {[number, number]} grid  Its columns and rows. A map has none.
 * @property {number} length_scale
 * @property {number} target_noise
 * @property {boolean} is_threshold
 * @property {boolean} is_to_scale
 * @property {boolean} is_text
 * @property {boolean} is_search
 * @property {number} rarest
 * @property {string[]} texts
 * @property {Uint8Array | null} pictures
 * @property {Record<string, string>} settings  The widget's settings that choose this task.
 */

const NOISE = 0.01;

/** The places at which a model is asked: the pool, then the test points, then the grid. */
export class Sites {
  /** @param {Task} task */
  constructor(task) {
    const [columns, rows] = task.grid;
    const [left, right, bottom, top] = task.spans;
    const grid = range(columns * rows).map((cell) =>
      Float64Array.of(
        left + ((cell % columns) * (right - left)) / (columns - 1),
        rows > 1 ? top - (Math.floor(cell / columns) * (top - bottom)) / (rows - 1) : 0,
      ),
    );
    const { starts, columns: places, values } = task.features;
    const known = range(starts.length - 1).map((i) => {
      const row = new Float64Array(task.width);
      for (let k = starts[i]; k < starts[i + 1]; k++) row[places[k]] = values[k];
      return row;
    });
    this.task = task;
    /** Each site's features. */
    this.rows = [...known, ...grid];
    this.nPoints = task.codes.length;
    this.gridStart = this.nPoints + task.test_codes.length;
    this.size = this.rows.length;
  }

  /** The squared distance from a point to every site. */
  squaredDistances = cached((/** @type {number} */ point) => {
    const from = this.rows[point];
    return tabulate(this.size, (i) => {
      const to = this.rows[i];
      let sum = 0;
      for (let k = 0; k < from.length; k++) sum += (from[k] - to[k]) ** 2;
      return sum;
    });
  });

  /** @param {number} point @param {number} squaredWidth */
  #bell(point, squaredWidth) {
    return this.squaredDistances(point).map((distance) => Math.exp(-distance / squaredWidth));
  }

  /** The learner's kernel between a point and every site. */
  kernel = cached((/** @type {number} */ point) => {
    return this.#bell(point, 2 * this.task.length_scale ** 2);
  });

  /** @type {Float64Array[] | undefined} */
  #similarity;
  /** @type {Objective | undefined} */
  #objective;

  /** For each point, exp(−d² / τ²) at every site, with τ² the median squared distance. */
  get similarity() {
    if (!this.#similarity) {
      const points = range(this.nPoints);
      const pairs = points.flatMap((i) => [...this.squaredDistances(i).subarray(0, i)]);
      const median = quantile(pairs.filter(Boolean), 0.5) || 1;
      this.#similarity = points.map((point) => this.#bell(point, median));
    }
    return this.#similarity;
  }

  /** Guo's objective on the pool, with alviz's default kernel and noise. */
  get objective() {
    const entry = (/** @type {number} */ i, /** @type {number} */ j) =>
      this.similarity[i][j] + (i === j ? NOISE : 0);
    this.#objective ??= new Objective(symmetric(this.nPoints, entry));
    return this.#objective;
  }

  /** Which of some points is nearest to a site. @param {number} site @param {number[]} points */
  nearest(site, points) {
    let [found, least] = [-1, Infinity];
    for (const point of points) {
      const distance = this.squaredDistances(point)[site];
      if (distance < least) [found, least] = [point, distance];
    }
    return found;
  }
}
