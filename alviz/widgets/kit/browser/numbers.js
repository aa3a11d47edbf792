// Small helpers for laying numbers out and writing them down.

/** @typedef {ArrayLike<number> & Iterable<number>} Numbers */
/** @typedef {[number, number]} Span */

/** @param {number} n */
export const range = (n) => Array.from({ length: n }, (_, i) => i);

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The least and greatest finite value. @param {Iterable<number>[]} lists @returns {Span} */
export function extent(...lists) {
  let [low, high] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      if (!Number.isFinite(value)) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  return low <= high ? [low, high] : [0, 1];
}

/** Widen a span at both ends. @param {Span} span @returns {Span} */
export function padded([low, high], share = 0.06) {
  const margin = high - low > 1e-9 ? (high - low) * share : 0.5;
  return [low - margin, high + margin];
}

/**
 * About `count` round values within a span, and at least three if it holds so many.
 * @param {Span} span @param {number} count @returns {number[]}
 */
export function ticks(span, count, whole = false) {
  const [low, high] = extent(span);
  const rough = (high - low || 1) / Math.max(count, 2);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(unit * ([1, 2, 5].find((m) => m * unit >= rough) ?? 10), whole ? 1 : 0);
  const first = Math.ceil(low / step - 1e-9);
  const found = range(Math.floor(high / step + 1e-9) - first + 1).map((i) => (first + i) * step);
  const canRefine = high > low && !(whole && step === 1);
  return found.length < 3 && canRefine ? ticks(span, Math.max(count, 2) * 1.2, whole) : found;
}

/** @param {string} digits */
const signed = (digits) => digits.replace(/^-(?=[0.]*$)/, "").replaceAll("-", "−");

/** With a fixed number of decimals. @param {number} value */
export const fixed = (value, decimals = 2) =>
  signed(Number.isFinite(value) ? value.toFixed(decimals) : `${value}`.replace("Infinity", "∞"));

/** With no more digits than needed. @param {number} value */
export function short(value, digits = 3) {
  const rounded = Number(value.toPrecision(digits));
  return signed(rounded && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : `${rounded}`);
}

/** @param {number} share */
export const percent = (share, decimals = 0) => `${fixed(100 * share, decimals)}%`;
