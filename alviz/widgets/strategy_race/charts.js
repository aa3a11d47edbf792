// The race's learning curves, and its table of verdicts.

import { clamp, extent, fixed, padded, percent, range, ticks } from "../kit/browser/numbers.js";
import { DASHES } from "../kit/browser/theme.js";
import { brief } from "../plane_kit/plane.js";

/** @import { Chart, Entry } from "../kit/browser/chart.js" */
/** @import { Numbers, Span } from "../kit/browser/numbers.js" */
/** @import { Theme } from "../kit/browser/theme.js" */
/**
 * @typedef {object} Frame
 * @property {Int32Array} picks
 * @property {number} accuracy
 * @property {number | null} spread
 * @property {Numbers} [regions]  The predicted class on the grid, top row first.
 * @property {Numbers} [leads]  Its lead over the runner-up.
 * @property {Numbers} [utility]  On the grid, as it was when the picks were chosen.
 */
/** @typedef {[rival: string, win: number, lose: number, overall: string, lead: number]} Standing */
/**
 * @typedef {object} Scene
 * @property {string} name
 * @property {number} total
 * @property {number} used
 * @property {number} tested
 * @property {string[]} classes
 * @property {[string, string]} axes
 * @property {number} features
 * @property {number | null} share
 * @property {[Span, Span]} spans
 * @property {number} grid
 * @property {[Float32Array, Float32Array]} points
 * @property {Int32Array} codes
 * @property {string[]} names
 * @property {Int32Array} drawn
 * @property {string[]} lanes  The strategies' names, Random last.
 * @property {Int32Array} nLabeled
 * @property {Frame[][]} frames  By round, then lane.
 * @property {number} repeats  The splits that are finished.
 * @property {number} wanted  The splits that were asked for.
 * @property {[Float64Array, Float64Array, Float64Array][] | null} curves  Mean, low and high.
 * @property {Standing[][] | null} tables
 * @property {[string, string][]} strategyChoices
 * @property {[string, string][]} learnerChoices
 */

/** @param {Theme} theme @param {Scene} scene @param {number} lane */
export const laneStyle = (theme, { lanes }, lane) =>
  lane === lanes.length - 1
    ? { color: theme.baseline, dash: "2 3", width: 3 }
    : { color: theme.rivals[lane], dash: DASHES[lane], width: 3 };

/** How many splits a picture rests on. @param {Scene} scene */
export const splitsDone = ({ repeats, wanted }) =>
  repeats < wanted
    ? `only ${repeats} of ${wanted} splits`
    : `${repeats} split${repeats === 1 ? "" : "s"}`;

/** @param {Chart} chart @param {Scene} scene @param {string} title @param {Span} span @param {number} [spare]  Room on the right, as a share of the curves' width. */
function beginCurves(chart, scene, title, span, spare = 0) {
  const [first, last] = padded(extent(scene.nLabeled), 0.02);
  const [low, high] = padded(span, 0.08);
  const margin = Math.max(0, 0.05 - (high - low)) / 2;
  chart.begin({
    title,
    x: {
      label: "labelled rows",
      span: [first, last + spare * (last - first)],
      whole: true,
      ticks: spare ? ticks([first, last], 8, true) : undefined,
    },
    y: {
      label: "test accuracy",
      span: [Math.max(low - margin, 0), Math.min(high + margin, 1)],
      format: (share) =>
        percent(share, Math.abs(100 * share - Math.round(100 * share)) > 1e-6 ? 1 : 0),
    },
    legend: scene.lanes.map(
      (name, lane) =>
        /** @type {Entry} */ ({
          key: "line",
          label: brief(name, 18),
          ...laneStyle(chart.theme, scene, lane),
        }),
    ),
  });
}

/** The round nearest the pointer, or −1. @param {Chart} chart @param {Scene} scene */
export function roundAt({ at }, { nLabeled, frames }) {
  const distances = frames.map((_, round) => Math.abs(nLabeled[round] - (at?.x ?? NaN)));
  return distances.indexOf(Math.min(...distances));
}

/** @param {Chart} chart @param {Scene} scene @param {number} round */
export function drawCurves(chart, scene, round) {
  const { lanes, frames, nLabeled } = scene;
  const curves = lanes.map((_, lane) => frames.map((each) => each[lane].accuracy));
  beginCurves(chart, scene, chart.title, extent(...curves));
  for (const lane of range(lanes.length).reverse()) {
    const style = laneStyle(chart.theme, scene, lane);
    const shown = curves[lane].slice(0, round + 1);
    chart.line(nLabeled.subarray(0, round + 1), shown, { ...style, role: "curve" });
    chart.mark(nLabeled[round], shown[round], style);
  }
}

/** Write each curve's last value and name beside its end, best first. @param {Chart} chart @param {Scene} scene @param {number[]} ends */
function nameEnds(chart, scene, ends) {
  const { theme, plot } = chart;
  const x = chart.x(Math.max(...scene.nLabeled)) + 0.6 * theme.em;
  let y = plot.top - 0.6 * theme.em;
  for (const lane of range(ends.length).sort((i, j) => ends[j] - ends[i])) {
    y = Math.max(chart.y(ends[lane]), y + 1.3 * theme.em);
    const { color } = laneStyle(theme, scene, lane);
    const style = { color, bold: true, halo: true, size: 1.1, fit: plot.left + plot.width - x };
    chart.write(x, y, `${percent(ends[lane])} ${scene.lanes[lane]}`, style);
  }
}

/** @param {Chart} chart @param {Scene} scene */
export function drawBands(chart, scene) {
  const { curves, nLabeled, lanes } = scene;
  if (!curves) return chart.heading("Bands need two or more splits");
  const span = extent(...curves.flat().map((values) => values.map((v) => clamp(v, 0, 1))));
  const isWide = chart.width > 38 * chart.theme.em;
  const title = `${chart.title} of ${splitsDone(scene)}, with 95% bands`;
  beginCurves(chart, scene, title, span, isWide ? 0.45 : 0);
  for (const lane of range(lanes.length).reverse()) {
    const style = laneStyle(chart.theme, scene, lane);
    const [mean, ...edges] = curves[lane];
    const [low, high] = edges.map((edge) => edge.map((value) => clamp(value, 0, 1)));
    chart.band(nLabeled, low, high, { color: style.color, opacity: 0.13, role: "band" });
    chart.line(nLabeled, mean, style);
  }
  if (isWide)
    nameEnds(
      chart,
      scene,
      curves.map(([mean]) => mean[mean.length - 1]),
    );
  const round = roundAt(chart, scene);
  if (round < 0) return;
  chart.rule("x", nLabeled[round], { width: 1 });
  const means = lanes.map((name, lane) => `${name}: ${percent(curves[lane][0][round], 1)}`);
  chart.tip(`${nLabeled[round]} labels`, ...means);
}

const TABLE_NOTES = [
  "lead: percentage points, averaged over the rounds.",
  "overall: the verdict, counting each split once.",
  "win%, lose%: rounds with a significant difference.",
];

/** Drawn rather than laid out as HTML, so that it is saved with the view. @param {Chart} chart @param {Scene} scene @param {number} lane */
export function drawTable(chart, scene, lane) {
  const { tables, lanes } = scene;
  if (!tables) return chart.heading("A t-test needs two or more splits");
  const room = chart.heading(
    `${chart.title} of ${brief(lanes[lane], 18)}, on ${splitsDone(scene)}`,
  );
  const { baseline } = chart.theme;
  const zoom = room.width > 40 * chart.theme.em ? 1.35 : 1;
  const em = zoom * chart.theme.em;
  // A narrow table keeps only the two columns that matter most.
  const nColumns = room.width > 24 * em ? 4 : 2;
  const heads = ["against", "lead", "overall", "win%", "lose%"].slice(0, nColumns + 1);
  const rows = tables[lane].map(([rival, win, lose, overall, lead]) => {
    const points = `${lead >= 0.0005 ? "+" : ""}${fixed(100 * lead, 1)}`;
    return [rival, points, overall, fixed(win, 0), fixed(lose, 0)].slice(0, nColumns + 1);
  });
  const notes = [...TABLE_NOTES.slice(0, nColumns), "The tests are paired t-tests at 5%."];
  const noteHeight = 1.3 * em;
  const spare = room.height - (notes.length + 0.6) * noteHeight;
  const height = Math.min(2.6 * em, spare / (rows.length + 1));
  const width = Math.min((0.72 * room.width) / nColumns, 5.5 * em);
  const first = room.width - nColumns * width;
  [heads, ...rows].forEach((cells, i) => {
    const y = room.top + (i + 0.5) * height;
    cells.forEach((cell, j) => {
      const x = room.left + (j ? first + (j - 0.5) * width : 0);
      const style = { anchor: j ? "middle" : "start", fit: (j ? width : first) - 0.2 * em };
      const [bold, role] = [i === 0 || j === 2, i ? "cell" : "head"];
      chart.write(x, y, cell, { ...style, size: zoom * (i ? 1.1 : 0.92), bold, role });
    });
    chart.path(`M${room.left},${y + height / 2}h${room.width}`, { color: baseline, width: 1 });
  });
  notes.forEach((note, i) => {
    const y = room.top + (rows.length + 1) * height + (i + 1) * noteHeight;
    chart.write(room.left, y, note, { size: 0.92 * zoom, fit: room.width });
  });
  const spoken = rows.map((cells) => cells.map((cell, j) => `${heads[j]} ${cell}`).join(", "));
  chart.picture.setAttribute("aria-description", spoken.join(". "));
}
