// The batch of k-means, from the squared distances alone: a twin of strategies/_k_means.py.

import { range } from "../kit/browser/numbers.js";
import { firstLargest, tabulate, without } from "./arrays.js";
import { symmetric } from "./linear.js";

/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Square } from "./linear.js" */
/** @import { Round } from "./query-loop.js" */

const MAX_ITERATIONS = 50;

/** @param {Numbers} values */
const firstLeast = (values) => firstLargest(Array.from(values, (value) => -value));

/** Start from the first rows, and add those that most lower the squared distance to a seed. @param {Square} D @param {number} nLabeled @param {number} count */
function seeds(D, nLabeled, count) {
  const chosen = range(nLabeled);
  while (chosen.length < nLabeled + count) {
    const nearest = tabulate(D.length, (i) => Math.min(1, ...chosen.map((j) => D[j][i])));
    const costs = D.map((row) => row.reduce((sum, d, i) => sum + Math.min(d, nearest[i]), 0));
    for (const j of chosen) costs[j] = Infinity;
    chosen.push(firstLeast(costs));
  }
  return chosen;
}

/** Each row's cluster, and each centre's squared distance to every row. @param {Square} D @param {number[]} starts */
function lloyd(D, starts) {
  const rows = range(D.length);
  let [clusters, centres] = [rows.map(() => -1), starts.map((j) => D[j])];
  for (const _ of range(MAX_ITERATIONS)) {
    const before = `${clusters}`;
    clusters = rows.map((i) => firstLeast(centres.map((centre) => centre[i])));
    if (before === `${clusters}`) break;
    centres = centres.map((centre, cluster) => {
      const members = rows.filter((i) => clusters[i] === cluster);
      if (!members.length) return centre;
      const toMembers = new Float64Array(D.length);
      for (const j of members) for (const i of rows) toMembers[i] += D[j][i] / members.length;
      const spread = members.reduce((sum, j) => sum + toMembers[j], 0) / members.length;
      return toMembers.map((distance) => distance - spread / 2);
    });
  }
  return { clusters, centres };
}

/**
 * Cluster some open points with some labelled ones, and pick from the largest clusters with no label.
 * @param {Round} round @param {number} count @param {number[]} listed @param {number[]} labeled
 */
export function takeCentres(round, count, listed, labeled) {
  const points = [labeled, listed].flatMap((each) => each.toSorted((a, b) => a - b));
  const distances = points.map((point) => round.sites.squaredDistances(point));
  const largest = Math.max(...distances.map((row) => Math.max(...points.map((j) => row[j])))) || 1;
  const D = symmetric(points.length, (i, j) => distances[i][points[j]] / largest);
  const { clusters, centres } = lloyd(D, seeds(D, labeled.length, count));
  const sizes = centres.map((_, cluster) => clusters.filter((c) => c === cluster).length);
  for (const cluster of clusters.slice(0, labeled.length)) sizes[cluster] = -1;
  const largestFirst = range(sizes.length).sort((a, b) => sizes[b] - sizes[a]);
  const wanted = largestFirst.slice(0, count).map((cluster) => centres[cluster]);
  const utilities = () =>
    tabulate(round.sites.nPoints, (point) => {
      const row = points.indexOf(point);
      return row < 0 ? NaN : -Math.min(...wanted.map((centre) => centre[row]));
    });
  const utility = utilities();
  /** @type {number[]} */
  const batch = [];
  while (wanted.length) {
    const [pick] = round.top(utilities(), 1, without(listed, batch));
    wanted.splice(firstLeast(wanted.map((centre) => centre[points.indexOf(pick)])), 1);
    batch.push(pick);
  }
  return { utility, batch };
}
