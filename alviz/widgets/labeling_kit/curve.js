// How the model has done as the answers came in.

import { clamp, extent, padded, short } from "../kit/browser/numbers.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Numbers, Span } from "../kit/browser/numbers.js" */
/** @import { Style } from "../kit/browser/surface.js" */
/**
 * @typedef {object} Curve
 * @property {string} title
 * @property {string} x  The axis's name.
 * @property {string} y
 * @property {number} right  The x axis reaches at least so far.
 * @property {boolean} fromZero
 * @property {{role: string, label: string, x: Numbers, y: Numbers}[]} lines
 * @property {[x: number, scheme: string][]} switches  Where the way of asking was changed.
 */

/** @param {Chart} chart @param {Curve} curve */
export function drawCurve(chart, { title, x, y, right, fromZero, lines, switches }) {
  const { focus, best, baseline, ink, em } = chart.theme;
  /** @type {Record<string, Style>} */
  const styles = {
    you: { color: focus, width: 3 },
    oracle: { color: best, dash: "8 4" },
    random: { color: baseline, dash: "2 3" },
    coverage: { color: ink, dash: "8 4" },
    movement: { color: baseline },
  };
  const [low, high] = padded(extent(...lines.map((line) => line.y)), 0.15);
  /** @type {Span} */
  const span = [fromZero ? 0 : clamp(low, 0, 1), clamp(high, 0.1, 1)];
  chart.begin({
    title,
    x: { label: x, span: [0, 1.03 * extent(...lines.map((line) => line.x), [right])[1]] },
    y: { label: y, span, format: (share) => `${short(100 * share)}%` },
    legend: lines.map(({ role, label }) => ({ key: "line", label, ...styles[role] })),
  });
  switches.forEach(([at, scheme], i) => {
    chart.rule("x", at, { color: baseline, width: 1, role: "switch" });
    const room = chart.x(switches[i + 1]?.[0] ?? chart.xSpan[1]) - chart.x(at) - 0.4 * em;
    const style = { size: 0.85, halo: true, fit: room };
    if (room > 3 * em)
      chart.write(chart.x(at) + 0.3 * em, chart.plot.top + 0.7 * em, scheme, style);
  });
  for (const line of lines.toReversed()) {
    chart.line(line.x, line.y, { ...styles[line.role], role: line.role });
    const last = line.x.length - 1;
    if (line.role === "you") chart.mark(line.x[last], line.y[last], { color: focus, size: 0.4 });
  }
}
