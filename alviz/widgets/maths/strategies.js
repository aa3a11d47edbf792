// The strategies that a page can play alone, under the names of their twins in alviz.strategies.

import { fixed, percent, short } from "../kit/browser/numbers.js";
import { likeliest, tabulate } from "./arrays.js";
import { entropyTerm } from "./learners.js";

/** @import { Model } from "./learners.js" */
/** @import { Round } from "./query-loop.js" */
/**
 * A utility for each site, or for the pool alone. By default the batch is the points of highest.
 * @typedef {{utility: ArrayLike<number>, batch?: number[], members?: Model[]}} Choice
 */
/**
 * @typedef {object} Strategy
 * @property {string} asks  Where it asks, as the rest of a sentence that starts with its name.
 * @property {string} measure  What its utility is.
 * @property {(utility: number) => string} reading  What one value means.
 * @property {(round: Round, count: number) => Choice} advise
 */

/** A measure of the classes' probabilities, at each site. @param {Round} round @param {(p: number[]) => number} measure */
function doubt(round, measure) {
  const beliefs = round.fit().beliefs();
  return tabulate(round.size, (i) => measure(beliefs.map((belief) => belief[i])));
}

/** @param {number[]} p */
const entropy = (p) => p.reduce((sum, each) => sum + entropyTerm(each), 0);

/** @param {number[]} p */
function closeness(p) {
  const [first, second] = p.sort((a, b) => b - a);
  return 1 - (first - second);
}

/** Fit each member on a bootstrap sample drawn within each class, and count votes. @param {Round} round */
function committee({ loop, labeled, size }) {
  const sorted = labeled.toSorted((a, b) => a - b);
  const groups = loop.task.classes.map((_, code) => sorted.filter((p) => loop.answers[p] === code));
  const votes = groups.map(() => new Float64Array(size));
  const members = loop.draws.members.map((draws) => {
    const sample = groups.flatMap((group) =>
      group.map((p) => group[Math.floor(draws[p] * group.length)]),
    );
    const model = loop.newModel(size);
    for (const point of new Set(sample)) {
      model.learn(point, loop.answers[point], sample.filter((other) => other === point).length);
    }
    const scores = model.scores();
    for (let i = 0; i < size; i++) votes[likeliest(scores, i)][i]++;
    return model;
  });
  const utility = tabulate(size, (i) => entropy(votes.map((n) => n[i] / members.length)));
  return { utility, members };
}

/** @param {Round} round */
function density(round) {
  const { sites, open, size } = round;
  const typicality = new Float64Array(size);
  for (const point of open) {
    const similarity = sites.similarity[point];
    for (let i = 0; i < size; i++) typicality[i] += similarity[i] / open.length;
  }
  return { utility: doubt(round, entropy).map((value, i) => value * typicality[i]) };
}

/** @param {Round} round @param {number} count */
function kCenter(round, count) {
  const { sites, labeled, open } = round;
  /** @param {number[]} known @param {number} size */
  const distances = (known, size) =>
    tabulate(size, (i) => Math.sqrt(sites.squaredDistance(i, sites.nearest(i, known))));
  /** @type {number[]} */
  const batch = [];
  while (batch.length < count) {
    const left = open.filter((point) => !batch.includes(point));
    batch.push(...round.top(distances([...labeled, ...batch], sites.nPoints), 1, left));
  }
  return { utility: distances(labeled, round.size), batch };
}

/** @type {Record<string, Strategy>} */
export const STRATEGIES = {
  uncertainty: {
    asks: "asks where the model is least sure",
    measure: "1 − the probability of the likeliest class",
    reading: (value) => `the model’s guess is wrong with chance ${percent(value)}`,
    advise: (round) => ({ utility: doubt(round, (p) => 1 - Math.max(...p)) }),
  },
  margin: {
    asks: "asks where the two likeliest classes are closest",
    measure: "1 − the gap between their probabilities",
    reading: (value) => `the two likeliest classes are ${percent(1 - value)} apart`,
    advise: (round) => ({ utility: doubt(round, closeness) }),
  },
  entropy: {
    asks: "asks where the probability is most spread over the classes",
    measure: "−Σ p ln p, for each class’s probability p",
    reading: (value) => `the label holds ${fixed(value / Math.LN2)} bits of surprise`,
    advise: (round) => ({ utility: doubt(round, entropy) }),
  },
  committee: {
    asks: "asks where ten models, each fitted on a resample of the labels, disagree",
    measure: "the entropy of their votes",
    reading: (value) =>
      value > 1e-9 ? "the members’ votes are split" : "all the members vote alike",
    advise: committee,
  },
  bald: {
    asks: "asks where a label would teach the model most",
    measure: "all the doubt about the label − the doubt that is mere noise",
    reading: (value) =>
      `the label would teach the model ${fixed(Math.max(value, 0) / Math.LN2)} bits`,
    advise: (round) => ({ utility: round.fit().information() }),
  },
  "expected-error": {
    asks: "asks for the label that should remove most errors",
    measure: "the expected error now − that after the label",
    reading: (value) =>
      `the expected error would ${value < 0 ? "rise" : "fall"} by ${percent(Math.abs(value), 1)}`,
    advise: (round) => ({ utility: round.fit().errorReduction(round.open) }),
  },
  density: {
    asks: "asks where the model is unsure and many points lie",
    measure: "entropy × mean similarity to the unlabelled points",
    reading: () => "the model’s doubt, times how typical the point is",
    advise: density,
  },
  "k-center": {
    asks: "asks for the point farthest from every label",
    measure: "the distance to the nearest labelled point",
    reading: (value) => `the nearest label is ${short(value, 2)} away`,
    advise: kCenter,
  },
  matrix: {
    asks: "asks for the points that together say most about the rest",
    measure: "twice the gain in mutual information",
    reading: (value) => `alone, it changes the information by ${fixed(value / 2)} nats`,
    advise: ({ sites: { objective }, labeled }, count) => ({
      utility: objective.gains(labeled),
      batch: objective.swapBatch(count, labeled),
    }),
  },
  random: {
    asks: "picks by chance, and ignores the model",
    measure: "a random number",
    reading: () => "its random number",
    advise: ({ loop, sites }) => ({ utility: loop.draws.orders[0].subarray(0, sites.nPoints) }),
  },
};

/** @param {string} name */
export function strategyNamed(name) {
  if (Object.hasOwn(STRATEGIES, name)) return STRATEGIES[name];
  throw new Error(`The page cannot play “${name}”. Choose among ${Object.keys(STRATEGIES)}.`);
}
