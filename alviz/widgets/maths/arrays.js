// The little of NumPy that the maths in this folder needs.

/** @import { Numbers } from "../kit/browser/numbers.js" */

export const TIE = 1e-9; // values this close differ only by rounding

/** @param {number} size @param {(i: number) => number} value */
export function tabulate(size, value) {
  const table = new Float64Array(size);
  for (let i = 0; i < size; i++) table[i] = value(i);
  return table;
}

/** @param {number[]} values */
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** @param {number[]} all @param {number[]} some */
export const without = (all, some) => all.filter((each) => !some.includes(each));

/** As numpy.quantile. @param {Numbers} values @param {number} share */
export function quantile(values, share) {
  const [sorted, place] = [Float64Array.from(values).sort(), share * (values.length - 1)];
  const below = sorted[Math.floor(place)];
  return below + (sorted[Math.ceil(place)] - below) * (place % 1);
}

/** The first position that ties for the maximum. @param {number[]} values */
export function firstLargest(values) {
  const best = Math.max(...values);
  return values.findIndex((value) => value >= best - TIE);
}

/** The first class with the highest score at a place. @param {Numbers[]} scores @param {number} place */
export function likeliest(scores, place) {
  let best = 0;
  for (let c = 1; c < scores.length; c++) if (scores[c][place] > scores[best][place]) best = c;
  return best;
}

/** Compute each value once. @template Key, Value @param {(key: Key) => Value} compute */
export function cached(compute) {
  /** @type {Map<Key, Value>} */
  const known = new Map();
  return (/** @type {Key} */ key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return /** @type {Value} */ (known.get(key));
  };
}
