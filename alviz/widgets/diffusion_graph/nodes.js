// How DiffusionGraph draws a document or a word, in any of its charts.

import { range } from "../kit/browser/numbers.js";
import { classStyle, mix } from "../kit/browser/theme.js";

/** @import { Chart, Entry } from "../kit/browser/chart.js" */
/** @import { Spread, View } from "./view.js" */

const RING = { hollow: true, width: 2.2 };
const N_SHADES = 8;

/** @param {Chart} chart @param {Spread} spread @returns {Entry[]} */
export const legend = ({ theme }, spread) => [
  ...spread.classes
    .slice(0, 6)
    .map((name, code) => ({ label: `leans to ${name}`, ...classStyle(theme, code) })),
  { label: "labelled", ...RING, size: 0.4 },
];

/** The frame around the node that is pointed at. @param {Chart} chart @param {number} x @param {number} y @param {number} size */
export function drawCursor(chart, x, y, size) {
  chart.symbol(x, y, { ...RING, color: chart.theme.focus, shape: "square", size: size + 0.45 });
}

/**
 * Draw nodes at the given pixels; one whose x is NaN is left out. Those that look alike become one
 * element, or a map's hundreds would take several frames.
 * @param {Chart} chart @param {View} view @param {ArrayLike<number>} xs @param {ArrayLike<number>} ys
 * @param {number[]} sizes  Of a document and of a word.
 */
export function drawNodes(chart, { spread, isShown, shades, active }, xs, ys, sizes) {
  const { theme } = chart;
  const sizeOf = (/** @type {number} */ i) => sizes[spread.is_word[i]];
  const drawn = range(xs.length).filter((i) => !Number.isNaN(xs[i]));
  /** @type {Map<string, {code: number, level: number, size: number, places: number[][]}>} */
  const groups = new Map();
  for (const i of drawn) {
    const code = isShown(i) ? spread.leaning[i] : -1;
    const level = code < 0 ? 0 : Math.round(N_SHADES * shades[i]) / N_SHADES;
    const key = `${code} ${level} ${sizeOf(i)}`;
    if (!groups.has(key)) groups.set(key, { code, level, size: sizeOf(i), places: [] });
    groups.get(key)?.places.push([xs[i], ys[i]]);
  }
  const ordered = [...groups.values()].sort((a, b) => a.size - b.size || a.level - b.level);
  for (const { code, level, size, places } of ordered) {
    if (code < 0) {
      chart.symbols(places, { color: theme.baseline, shape: "square", size: size / 2 });
      continue;
    }
    const { color, shape } = classStyle(theme, code);
    const shade = mix(theme.paper, color, 0.45 + 0.55 * level);
    chart.symbols(places, { color: shade, shape, size, role: `class-${code}` });
  }
  for (const i of drawn.filter((i) => spread.labels[i] >= 0)) {
    chart.symbol(xs[i], ys[i], { ...RING, size: sizeOf(i) + 0.25, role: "labelled" });
  }
  if (drawn.includes(active)) drawCursor(chart, xs[active], ys[active], sizeOf(active));
}
