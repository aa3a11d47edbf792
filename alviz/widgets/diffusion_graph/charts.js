// DiffusionGraph's side charts. Each returns the node under the pointer, or −1.

import { extent, padded, range } from "../kit/browser/numbers.js";
import { classStyle } from "../kit/browser/theme.js";
import { drawCursor, drawNodes } from "./nodes.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { View } from "./view.js" */

/** Scores by distance from the labels. @param {Chart} chart @param {View} view */
export function drawDistance(chart, view) {
  const { distances, scores } = view.spread;
  chart.begin({
    x: {
      label: "edges from the nearest label",
      span: padded([0, Math.max(2, ...distances)]),
      whole: true,
    },
    y: { label: "score", span: padded(extent(scores, [0])) },
  });
  chart.rule("y", 0, { width: 1.2 });
  const xs = Array.from(distances, (d, i) => (d >= 0 && view.isShown(i) ? d : NaN));
  drawNodes(
    chart,
    view,
    xs.map((d) => chart.x(d)),
    scores.map((f) => chart.y(f)),
    [0.32, 0.32],
  );
  return chart.nearest(xs, scores);
}

/** The unlabelled words that lean most. @param {Chart} chart @param {View} view */
export function drawStrongest(chart, { spread, isShown, active }) {
  const { scores, names, leaning } = spread;
  // A low panel has room only for the first few words of each class.
  const nRows = chart.height / (1.1 * chart.theme.em) - 4;
  const perClass = Math.max(Math.floor(nRows / spread.classes.length), 1);
  const strongest = spread.strongest.filter(
    (i, k, all) => k < perClass || leaning[all[k - perClass]] !== leaning[i],
  );
  const rows = range(strongest.length);
  chart.begin({
    x: {
      label: "score",
      span: padded(
        extent(
          Array.from(strongest, (i) => scores[i]),
          [0],
        ),
      ),
    },
    y: {
      label: rows.length ? "word" : "nothing is labelled",
      span: [Math.max(rows.length, 1) - 0.5, -0.5],
      ticks: rows,
      format: (row) => names[strongest[row]],
    },
    grid: false,
  });
  const over = chart.at ? (strongest[Math.round(chart.at.y)] ?? -1) : -1;
  strongest.forEach((i, row) => {
    if (!isShown(i)) return;
    const style = classStyle(chart.theme, leaning[i]);
    chart.line([0, scores[i]], [row, row], { ...style, width: 3 });
    chart.mark(scores[i], row, { ...style, size: 0.36, role: "strongest" });
    if (i === (over < 0 ? active : over)) drawCursor(chart, chart.x(scores[i]), chart.y(row), 0.25);
  });
  chart.rule("x", 0, { width: 1.2 });
  return over;
}
