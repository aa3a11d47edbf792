// The strategies that a page can play alone, under the names of their twins in alviz.strategies.

import { fixed, percent, range, short } from "../kit/browser/numbers.js";
import { likeliest, mean, tabulate, without } from "./arrays.js";
import { takeCentres } from "./k-means.js";
import { entropyTerm } from "./learners.js";
import { dot } from "./linear.js";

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

const N_EXPLORED = 20; // labels before k-means-margin trusts the learner
const SHORTLIST_PER_PICK = 5;
const SCARCE_SHARE = 1 / 5;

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
    tabulate(size, (i) => Math.sqrt(sites.squaredDistances(sites.nearest(i, known))[i]));
  /** @type {number[]} */
  const batch = [];
  while (batch.length < count) {
    batch.push(
      ...round.top(distances([...labeled, ...batch], sites.nPoints), 1, without(open, batch)),
    );
  }
  return { utility: distances(labeled, round.size), batch };
}

/** @param {Round} round @param {number} count */
const kMeans = (round, count) => takeCentres(round, count, round.open, round.labeled);

/** @param {Round} round @param {number} count @returns {Choice} */
function kMeansMargin(round, count) {
  const { loop, labeled, open } = round;
  if (labeled.length < N_EXPLORED) return kMeans(round, count);
  const utility = doubt(round, closeness);
  const counts = loop.task.classes.map(
    (_, c) => labeled.filter((p) => loop.answers[p] === c).length,
  );
  if (Math.min(...counts) < SCARCE_SHARE * mean(counts)) return { utility };
  const listed = round.top(utility, Math.min(SHORTLIST_PER_PICK * count, open.length));
  return takeCentres(round, count, listed, []);
}

/** @param {Round} round @param {number} count */
function badge(round, count) {
  const { sites, loop, open } = round;
  const beliefs = round.fit().beliefs();
  const rounded = beliefs.map((belief) => belief.map((p) => Math.round(p * 1e9)));
  const errors = range(sites.nPoints).map((i) => {
    return beliefs.map((belief, code) => belief[i] - +(code === likeliest(rounded, i)));
  });
  /** The dot product of two points' gradients. @param {number} i @param {number} j */
  const product = (i, j) => dot(errors[i], errors[j]) * dot(sites.rows[i], sites.rows[j]);
  const utility = tabulate(sites.nPoints, (i) => product(i, i));
  const batch = round.top(utility, 1);
  let nearest = utility.map(() => Infinity);
  for (const draws of loop.draws.orders.slice(0, count - 1)) {
    const pick = batch[batch.length - 1];
    const toPick = utility.map((length, i) => length + utility[pick] - 2 * product(i, pick));
    nearest = nearest.map((distance, i) => Math.max(Math.min(distance, toPick[i]), 0));
    const race = nearest.map((distance, i) => distance / (1e-12 - Math.log1p(-draws[i])));
    batch.push(...round.top(race, 1, without(open, batch)));
  }
  return { utility, batch };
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
  "k-means": {
    asks: "asks for a typical point of the largest cluster that has no label",
    measure: "minus its squared distance to that cluster’s centre",
    reading: () => "the nearer the centre, the more typical the point",
    advise: kMeans,
  },
  "k-means-margin": {
    asks: `asks for typical points until it has ${N_EXPLORED} labels, then for typical doubtful ones`,
    measure: "minus its squared distance to a cluster’s centre",
    reading: () => "the higher, the sooner it is asked about",
    advise: kMeansMargin,
  },
  badge: {
    asks: "asks for points whose labels would push the model hard, in different directions",
    measure: "the squared length of the loss’s gradient, if the model’s guess is right",
    reading: () => "how hard its label would push the model",
    advise: badge,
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
  find: {
    asks: "asks for the point likeliest to be of the rarest class",
    measure: "the probability of that class",
    reading: (value) => `it is of that class with chance ${percent(value)}`,
    advise: (round) => ({ utility: round.fit().beliefs()[round.loop.task.rarest] }),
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
