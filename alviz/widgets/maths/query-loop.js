// The loop of active learning on one task: a twin of Python's QueryLoop.

import { range } from "../kit/browser/numbers.js";
import { likeliest, mean, quantile, TIE, tabulate } from "./arrays.js";
import { GaussianProcess, Threshold } from "./learners.js";
import { strategyNamed } from "./strategies.js";

/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Model } from "./learners.js" */
/** @import { Sites } from "./sites.js" */
/** @typedef {{orders: Float32Array, members: Float32Array, flips: Float32Array}} Draws */
/** @typedef {{counts: number[], scores: Numbers, low?: Numbers, high?: Numbers, picks?: number[]}} Curve */
/**
 * @typedef {object} Advice
 * @property {string} key  The strategy's name.
 * @property {string} title
 * @property {number[]} picks
 * @property {Numbers} points  Each point's utility; NaN where it cannot be picked.
 * @property {Numbers} grid
 * @property {Numbers[][]} members  Each committee member's beliefs on the grid.
 */

export class QueryLoop {
  /** @param {Sites} sites @param {Draws} draws @param {number} noise @param {number} budget */
  constructor(sites, draws, noise, budget) {
    const { task } = sites;
    const width = draws.flips.length;
    const rowsOf = (/** @type {Float32Array} */ flat) =>
      range(flat.length / width).map((row) => flat.subarray(row * width, (row + 1) * width));
    this.sites = sites;
    this.task = task;
    this.draws = { orders: rowsOf(draws.orders), members: rowsOf(draws.members) };
    this.budget = Math.min(budget, sites.nPoints - task.start.length);
    this.measure =
      task.is_threshold && !noise ? "thresholds" : task.is_search ? "recall" : "accuracy";
    this.answers = task.codes.map((code, point) => {
      const isWrong = draws.flips[point] < noise && !task.start.includes(point);
      return (code + +isWrong) % task.classes.length;
    });
  }

  /** A model of the free labels and the picks, for the first `size` sites. @param {number[]} picks @param {number} size */
  fit(picks, size) {
    const model = this.newModel(size);
    for (const point of [...this.task.start, ...picks]) model.learn(point, this.answers[point]);
    return model;
  }

  /** @param {Model} model */
  accuracy(model) {
    const { nPoints } = this.sites;
    const [scores, codes] = [model.scores(), this.task.test_codes];
    return mean(Array.from(codes, (code, i) => +(likeliest(scores, nPoints + i) === code)));
  }

  /** The score after the first few picks, for each count. @param {number[]} picks @param {number[]} counts @returns {Curve} */
  curve(picks, counts) {
    if (this.measure === "recall") {
      const isRare = (/** @type {number} */ point) => this.task.codes[point] === this.task.rarest;
      const forSale = range(this.sites.nPoints).filter(isRare).length - 1 || 1;
      const scores = counts.map((count) => picks.slice(0, count).filter(isRare).length / forSale);
      return { counts, scores, picks };
    }
    const model = this.fit([], this.sites.gridStart);
    const scores = counts.map((count, i) => {
      for (const point of picks.slice(counts[i - 1] ?? 0, count)) {
        model.learn(point, this.answers[point]);
      }
      const isCount = this.measure === "thresholds" && model instanceof Threshold;
      return isCount ? model.nLeft : this.accuracy(model);
    });
    return { counts, scores, picks };
  }

  /** A strategy's curve when it is left to itself. @param {string} key @param {number} batchSize */
  playedCurve(key, batchSize) {
    /** @type {number[]} */
    const picks = [];
    const counts = [0];
    while (picks.length < this.budget) {
      const size = Math.min(batchSize, this.budget - picks.length);
      counts.push(picks.push(...this.advise(key, picks, size, this.sites.nPoints).picks));
    }
    return this.curve(picks, counts);
  }

  /** The median and the middle 80% of the random runs. @param {number[]} usualCounts @returns {Curve} */
  band(usualCounts) {
    const counts = [...usualCounts.filter((count) => count < this.budget), this.budget];
    const runs = this.draws.orders.map((lots) => {
      const picks = new Round(this, [], 0).open.sort((a, b) => lots[b] - lots[a]);
      return this.curve(picks, counts).scores;
    });
    const byCount = counts.map((_, i) => runs.map((run) => run[i]));
    const [scores, low, high] = [0.5, 0.1, 0.9].map((q) => byCount.map((s) => quantile(s, q)));
    return { counts, scores, low, high };
  }

  /**
   * A strategy's next batch, and its utility at the first `size` sites.
   * @param {string} key @param {number[]} picks @param {number} batchSize @param {number} size
   * @returns {Omit<Advice, "key" | "title">}
   */
  advise(key, picks, batchSize, size) {
    const { sites } = this;
    const [strategy, round] = [strategyNamed(key), new Round(this, picks, size)];
    const count = Math.min(batchSize, round.open.length);
    const points = new Float64Array(sites.nPoints).fill(NaN);
    if (!count) return { picks: [], points, grid: [], members: [] };
    const {
      utility,
      batch = round.top(utility, count),
      members = [],
    } = strategy.advise(round, count);
    for (const point of round.open) points[point] = utility[point];
    // A strategy that judges only the pool's points lends each place the utility of the nearest.
    const scored = round.open.filter((point) => !Number.isNaN(points[point]));
    const grid = tabulate(Math.max(size - sites.gridStart, 0), (cell) => {
      const site = sites.gridStart + cell;
      return utility[site] ?? utility[sites.nearest(site, scored)];
    });
    const onGrid = members.map((model) => model.beliefs().map((p) => p.subarray(sites.gridStart)));
    return { picks: batch, points, grid, members: onGrid };
  }

  /** @param {number} size @returns {Model} */
  newModel(size) {
    const { task, sites } = this;
    if (task.is_threshold)
      return new Threshold(
        sites.rows.map(([x]) => x),
        size,
        sites.nPoints,
      );
    return new GaussianProcess(sites.kernel, size, task.classes.length, task.target_noise);
  }
}

/** What a strategy is given: the labels so far, and how many sites it is to judge. */
export class Round {
  /** @param {QueryLoop} loop @param {number[]} picks @param {number} size */
  constructor(loop, picks, size) {
    this.loop = loop;
    this.sites = loop.sites;
    this.picks = picks;
    this.size = size;
    this.labeled = [...loop.task.start, ...picks];
    const isLabeled = new Set(this.labeled);
    this.open = range(loop.sites.nPoints).filter((point) => !isLabeled.has(point));
  }

  /** The learner, fitted on the labels so far. */
  fit() {
    return this.loop.fit(this.picks, this.size);
  }

  /** The best of some points. Ties go by a random order. @param {ArrayLike<number>} utility @param {number} count */
  top(utility, count, among = this.open) {
    const [lots] = this.loop.draws.orders;
    return range(count).map(() => {
      const best = Math.max(...among.map((point) => utility[point]));
      const tied = among.filter((point) => utility[point] >= best - TIE);
      const pick = tied.reduce((a, b) => (lots[b] > lots[a] ? b : a));
      among = among.filter((point) => point !== pick);
      return pick;
    });
  }
}
