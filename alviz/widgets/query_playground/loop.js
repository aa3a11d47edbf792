// The loop of active learning on one task: a twin of views/query_playground/loop.py.

import { range } from "../kit/browser/numbers.js";
import { regionsOf } from "../plane_kit/plane.js";
import { entropyTerm, GaussianProcess, Threshold, tabulate } from "./learners.js";
import { MatrixPartition } from "./matrix.js";

/** @import { Advice, Curve, Draws, Task } from "./picture.js" */
/** @typedef {GaussianProcess | Threshold} Model */

const MAX_POOL = 300; // the length of a row of draws

/** Compute each value once. @template Key, Value @param {(key: Key) => Value} compute */
export function remembering(compute) {
  /** @type {Map<Key, Value>} */
  const known = new Map();
  return (/** @type {Key} */ key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return /** @type {Value} */ (known.get(key));
  };
}

/** As numpy.quantile. @param {number[]} values @param {number} share */
function quantile(values, share) {
  const [sorted, place] = [Float64Array.from(values).sort(), share * (values.length - 1)];
  const below = sorted[Math.floor(place)];
  return below + (sorted[Math.ceil(place)] - below) * (place % 1);
}

/** The places at which a model is asked: the pool, then the test points, then the grid. */
export class Sites {
  /** @param {Task} task */
  constructor(task) {
    const [columns, rows] = task.grid;
    const [left, right, bottom, top] = task.spans;
    const grid = range(columns * rows).flatMap((cell) => [
      left + ((cell % columns) * (right - left)) / (columns - 1),
      rows > 1 ? top - (Math.floor(cell / columns) * (top - bottom)) / (rows - 1) : 0,
    ]);
    const flat = [...task.points, ...task.test_points, ...grid];
    this.task = task;
    this.nPoints = task.codes.length;
    this.gridStart = this.nPoints + task.test_codes.length;
    this.size = flat.length / 2;
    this.xs = tabulate(this.size, (i) => flat[2 * i]);
    this.ys = tabulate(this.size, (i) => flat[2 * i + 1]);
  }

  /** @param {number} i @param {number} j */
  squaredDistance(i, j) {
    return (this.xs[i] - this.xs[j]) ** 2 + (this.ys[i] - this.ys[j]) ** 2;
  }

  /** @param {number} point @param {number} squaredWidth */
  #bell(point, squaredWidth) {
    return tabulate(this.size, (i) => Math.exp(-this.squaredDistance(i, point) / squaredWidth));
  }

  /** The learner's kernel between a point and every site. */
  kernel = remembering((/** @type {number} */ point) => {
    return this.#bell(point, 2 * this.task.length_scale ** 2);
  });

  /** @type {Float64Array[] | undefined} */
  #similarity;
  /** @type {MatrixPartition | undefined} */
  #partition;

  /** For each point, exp(−d² / τ²) at every site, with τ² the median squared distance. */
  get similarity() {
    if (!this.#similarity) {
      const points = range(this.nPoints);
      const pairs = points.flatMap((i) => range(i).map((j) => this.squaredDistance(i, j)));
      const median = quantile(pairs.filter(Boolean), 0.5) || 1;
      this.#similarity = points.map((point) => this.#bell(point, median));
    }
    return this.#similarity;
  }

  get partition() {
    this.#partition ??= new MatrixPartition(this.similarity.map((s) => s.slice(0, this.nPoints)));
    return this.#partition;
  }
}

export class Loop {
  /** @param {Sites} sites @param {Draws} draws @param {number} noise @param {number} budget */
  constructor(sites, draws, noise, budget) {
    const { task } = sites;
    this.sites = sites;
    this.task = task;
    this.draws = draws;
    this.budget = Math.min(budget, sites.nPoints - task.start.length);
    this.countsThresholds = task.is_threshold && !noise;
    this.answers = task.codes.map((code, point) => {
      const isWrong = draws.flips[point] < noise && !task.start.includes(point);
      return (code + +isWrong) % task.classes.length;
    });
  }

  /** A model of the free labels and the picks, for the first `size` sites. @param {number[]} picks @param {number} size */
  fit(picks, size) {
    const model = this.#newModel(size);
    for (const point of [...this.task.start, ...picks]) model.learn(point, this.answers[point]);
    return model;
  }

  /** @param {Model} model */
  accuracy(model) {
    const { nPoints, gridStart } = this.sites;
    const [scores, codes] = [model.scores(), this.task.test_codes];
    let nRight = 0;
    for (let i = nPoints; i < gridStart; i++) {
      let best = 0;
      for (let c = 1; c < scores.length; c++) if (scores[c][i] > scores[best][i]) best = c;
      if (best === codes[i - nPoints]) nRight++;
    }
    return nRight / codes.length;
  }

  /** The score after the first few picks, for each count. @param {number[]} picks @param {number[]} counts @returns {Curve} */
  curve(picks, counts) {
    const model = this.fit([], this.sites.gridStart);
    const scores = counts.map((count, i) => {
      for (const point of picks.slice(counts[i - 1] ?? 0, count)) {
        model.learn(point, this.answers[point]);
      }
      const isCount = this.countsThresholds && model instanceof Threshold;
      return isCount ? model.nLeft : this.accuracy(model);
    });
    return { counts, scores };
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
    const runs = range(this.draws.orders.length / MAX_POOL).map((run) => {
      const lots = this.draws.orders.subarray(run * MAX_POOL);
      const picks = this.#unlabeled([]).sort((a, b) => lots[b] - lots[a]);
      return this.curve(picks, counts).scores;
    });
    const [scores, low, high] = [0.5, 0.1, 0.9].map((share) =>
      counts.map((_, i) =>
        quantile(
          runs.map((run) => run[i]),
          share,
        ),
      ),
    );
    return { counts, scores, low, high };
  }

  /**
   * A strategy's next batch, and its utility at the first `size` sites.
   * @param {string} key @param {number[]} picks @param {number} batchSize @param {number} size
   * @returns {Omit<Advice, "key" | "title">}
   */
  advise(key, picks, batchSize, size) {
    const { sites } = this;
    const [open, labeled] = [this.#unlabeled(picks), [...this.task.start, ...picks]];
    const points = new Float64Array(sites.nPoints).fill(NaN);
    if (!open.length) return { picks: [], points, grid: [], members: [] };
    const members = key === "committee" ? this.#committee(labeled, size) : [];
    const utility = members.length ? voteEntropy(members) : this.#utility(key, picks, size);
    for (const point of open) points[point] = utility[point];
    // A strategy that judges only the pool's points lends each place the utility of the nearest.
    const grid = tabulate(Math.max(size - sites.gridStart, 0), (cell) => {
      const site = sites.gridStart + cell;
      return utility[site] ?? utility[this.#nearest(site, open)];
    });
    const count = Math.min(batchSize, open.length);
    const batch =
      key === "matrix"
        ? sites.partition.select(labeled, count)
        : this.#top(points, key === "k-center" ? 1 : count);
    if (batch.length < count) {
      batch.push(...this.advise(key, [...picks, ...batch], count - 1, sites.nPoints).picks);
    }
    const onGrid = members.map((model) => model.beliefs().map((p) => p.subarray(sites.gridStart)));
    return { picks: batch, points, grid, members: onGrid };
  }

  /** @param {string} key @param {number[]} picks @param {number} size @returns {ArrayLike<number>} */
  #utility(key, picks, size) {
    const { sites } = this;
    const [open, labeled] = [this.#unlabeled(picks), [...this.task.start, ...picks]];
    if (key === "random") return this.draws.orders.subarray(0, sites.nPoints);
    if (key === "matrix") return sites.partition.gains(labeled);
    if (key === "k-center") {
      return tabulate(size, (i) => Math.sqrt(sites.squaredDistance(i, this.#nearest(i, labeled))));
    }
    const model = this.fit(picks, size);
    if (key === "bald") return model.information();
    if (key === "expected-error") return model.errorReduction(open);
    const beliefs = model.beliefs();
    if (key === "uncertainty")
      return tabulate(size, (i) => 1 - Math.max(...beliefs.map((p) => p[i])));
    if (key === "margin") {
      return tabulate(size, (i) => {
        const [first, second] = beliefs.map((p) => p[i]).sort((a, b) => b - a);
        return 1 - (first - second);
      });
    }
    const entropy = tabulate(size, (i) => beliefs.reduce((sum, p) => sum + entropyTerm(p[i]), 0));
    if (key === "entropy") return entropy;
    const density = new Float64Array(size);
    for (const point of open) {
      const similarity = sites.similarity[point];
      for (let i = 0; i < size; i++) density[i] += similarity[i] / open.length;
    }
    return entropy.map((value, i) => value * density[i]);
  }

  /** Each member, fitted on a bootstrap sample drawn within each class. @param {number[]} labeled @param {number} size */
  #committee(labeled, size) {
    const sorted = [...labeled].sort((a, b) => a - b);
    const groups = this.task.classes.map((_, code) =>
      sorted.filter((p) => this.answers[p] === code),
    );
    return range(this.draws.members.length / MAX_POOL).map((member) => {
      const draws = this.draws.members.subarray(member * MAX_POOL);
      const sample = groups.flatMap((group) =>
        group.map((p) => group[Math.floor(draws[p] * group.length)]),
      );
      const model = this.#newModel(size);
      for (const point of new Set(sample)) {
        model.learn(point, this.answers[point], sample.filter((other) => other === point).length);
      }
      return model;
    });
  }

  /** The best points. Ties, to within rounding, go by a random order. @param {Float64Array} utility @param {number} count */
  #top(utility, count) {
    const lots = this.draws.orders;
    let left = range(utility.length).filter((point) => !Number.isNaN(utility[point]));
    return range(count).map(() => {
      const best = Math.max(...left.map((point) => utility[point]));
      const tied = left.filter((point) => utility[point] >= best - 1e-9);
      const pick = tied.reduce((a, b) => (lots[b] > lots[a] ? b : a));
      left = left.filter((point) => point !== pick);
      return pick;
    });
  }

  /** @param {number} site @param {number[]} points */
  #nearest(site, points) {
    let [found, least] = [-1, Infinity];
    for (const point of points) {
      const distance = this.sites.squaredDistance(site, point);
      if (distance < least) [found, least] = [point, distance];
    }
    return found;
  }

  /** @param {number[]} picks */
  #unlabeled(picks) {
    const labeled = new Set([...this.task.start, ...picks]);
    return range(this.sites.nPoints).filter((point) => !labeled.has(point));
  }

  /** @param {number} size @returns {Model} */
  #newModel(size) {
    const { task, sites } = this;
    if (task.is_threshold) return new Threshold(sites.xs, size, sites.nPoints);
    return new GaussianProcess(sites.kernel, size, task.classes.length, task.target_noise);
  }
}

/** The entropy of the members' votes at each site. @param {Model[]} members */
function voteEntropy(members) {
  const size = members[0].size;
  const votes = members[0].scores().map(() => new Float64Array(size));
  for (const { regions } of members.map((model) => regionsOf(model.scores()))) {
    for (let i = 0; i < size; i++) votes[regions[i]][i]++;
  }
  return tabulate(size, (i) =>
    votes.reduce((sum, n) => sum + entropyTerm(n[i] / members.length), 0),
  );
}
