// The batch labeller's map: where the rows lie, and which have been or will be labelled.

import { extent, padded, range } from "../kit/browser/numbers.js";
import { classStyle } from "../kit/browser/theme.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Scene } from "./view.js" */

/** @param {Numbers} flat @returns {[number, number][]} */
const pairs = (flat) => range(flat.length / 2).map((i) => [flat[2 * i], flat[2 * i + 1]]);

/** @param {Chart} chart @param {Scene} scene */
export function drawMap(chart, { map, classes }) {
  const { theme } = chart;
  const [points, labeled, waiting, shown] = [map.points, map.labeled, map.waiting, map.shown].map(
    pairs,
  );
  const all = [...points, ...labeled, ...waiting, ...shown];
  const [x, y] = [0, 1].map((i) => ({
    label: map.axes[i],
    span: padded(extent(all.map((point) => point[i])), 0.06),
  }));
  const size = chart.isStage ? 0.38 : 0.26;
  const ring = { color: theme.focus, hollow: true, size: 1.3 * size };
  chart.begin({
    title: map.title,
    x,
    y,
    grid: false,
    legend: [
      ...(classes.length > (chart.isStage ? 20 : 3) ? [] : classes).map((label, code) => ({
        label,
        ...classStyle(theme, code),
      })),
      { label: "large: labelled", color: theme.baseline, size: 0.4 },
      { label: "to label", ...ring },
    ],
  });
  for (const code of new Set(map.predicted)) {
    const style = code < 0 ? { color: theme.baseline } : classStyle(theme, code);
    const own = points.filter((_, i) => map.predicted[i] === code);
    const places = own.map(([s, t]) => [chart.x(s), chart.y(t)]);
    chart.symbols(places, { ...style, size: chart.isStage ? 0.15 : 0.1, width: 1, opacity: 0.45 });
  }
  labeled.forEach((point, i) => {
    chart.mark(...point, { color: theme.paper, size: 1.3 * size, opacity: 0.8 });
    chart.mark(...point, { ...classStyle(theme, map.codes[i]), size, role: "labeled" });
  });
  for (const point of waiting) chart.mark(...point, { ...ring, role: "waiting" });
  for (const point of shown) chart.mark(...point, { ...ring, size: 2.2 * size, width: 4 });
}
