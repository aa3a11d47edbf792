// What the charts of accuracy on a corpus share.

import { percent, ticks } from "../kit/browser/numbers.js";

/** @import { Axis, Chart } from "../kit/browser/chart.js" */
/** @import { Span } from "../kit/browser/numbers.js" */

/** An axis in percent that stops at 100%. @param {Span} span @returns {Axis} */
export const accuracyAxis = ([low, high]) => ({
  label: "test accuracy",
  span: [Math.max(low, 0), Math.min(high, 1)],
  format: (share) => percent(share, Math.round(1000 * share) % 10 ? 1 : 0),
});

/**
 * The x axis of curves that are named at their ends, with room for the names if the chart is wide.
 * @param {Chart} chart @param {string} label @param {number} end @param {string[]} names
 * @returns {Axis}
 */
export function axisWithRoom(chart, label, end, names) {
  const { em } = chart.theme;
  const room = Math.max(...names.map((name) => chart.textWidth(name, { bold: true }))) + em;
  const share = Math.min(room / (chart.width - 5.5 * em), 0.4);
  const span = /** @type {Span} */ ([0, end / (1 - share)]);
  return { label, span, ticks: ticks([0, end], (chart.width * (1 - share)) / (5 * em), true) };
}

/**
 * Name curves beside their ends, moving names apart where they would overlap.
 * @param {Chart} chart @param {number} x @param {{name: string, y: number, color: string}[]} ends
 */
export function nameEnds(chart, x, ends) {
  const { em } = chart.theme;
  const { left, top, width, height } = chart.plot;
  const sorted = [...ends].sort((a, b) => b.y - a.y);
  const ys = sorted.map((end) => chart.y(end.y));
  const gap = 1.15 * em;
  for (let i = 0; i < ys.length; i++) ys[i] = Math.max(ys[i], (ys[i - 1] ?? top - gap / 2) + gap);
  for (let i = ys.length - 1; i >= 0; i--)
    ys[i] = Math.min(ys[i], (ys[i + 1] ?? top + height + gap / 2) - gap);
  const start = chart.x(x) + 0.6 * em;
  sorted.forEach(({ name, color }, i) => {
    const style = { color, bold: true, halo: true, fit: left + width - start, role: "name" };
    chart.write(start, ys[i], name, style);
  });
}

/**
 * Say what the curves are the mean of, and whether splits are still to come.
 * @param {{name: string, nTexts: number, nSplits: number}} scene @param {number} nShown
 */
export function corpusFacts({ name, nTexts, nSplits }, nShown) {
  const whole = nSplits === 1 ? "one split" : `mean of ${nSplits} splits`;
  const splits = nShown < nSplits ? `${nShown} of ${nSplits} splits so far` : whole;
  return `${name}: ${nTexts.toLocaleString("en")} texts, a quarter held out for testing; ${splits}`;
}
