// WordRace's charts.

import { clamp, extent, fixed, padded, percent, range } from "../kit/browser/numbers.js";
import { classStyle, DASHES } from "../kit/browser/theme.js";
import { accuracyAxis, axisWithRoom, nameEnds } from "../word_kit/curves.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Theme } from "../kit/browser/theme.js" */
/**
 * Lane and Race are described in model.py.
 * @typedef {object} Lane
 * @property {string} scheme
 * @property {Float64Array} accuracy
 * @property {Float64Array} hits
 * @property {string[][]} words
 * @property {Int32Array[]} codes
 */
/**
 * @typedef {object} Race
 * @property {string[]} classes
 * @property {string[][]} starts
 * @property {number} n_known
 * @property {number} ceiling
 * @property {number} length
 * @property {Lane[]} lanes
 */

/** Which word each scheme asks about. @type {Record<string, string>} */
export const ASKS = {
  certainty: "the surest word",
  uncertainty: "the least sure word",
  variance: "a word for a theme",
  random: "any word",
  turns: "each class’s surest word",
};

/** As in plots/_dual.py. @param {Theme} theme @param {string} scheme */
const look = ({ rivals, baseline }, scheme) =>
  ({
    certainty: { color: rivals[0], dash: DASHES[0] },
    variance: { color: rivals[4], dash: DASHES[1] },
    uncertainty: { color: rivals[2], dash: DASHES[2] },
    turns: { color: rivals[3], dash: DASHES[3] },
  })[scheme] ?? { color: baseline, dash: "2 3" };

/** The query under the pointer, or −1. @param {Chart} chart @param {Race} race */
export const queryAt = ({ at }, { lanes }) =>
  at ? clamp(Math.round(at.x), 0, lanes[0].accuracy.length - 1) : -1;

/** @param {Chart} chart @param {Race} race @param {"accuracy" | "hits"} what @param {number} query */
export function drawCurves(chart, race, what, query) {
  const { theme } = chart;
  const { lanes, ceiling, length } = race;
  const isAccuracy = what === "accuracy";
  const curves = lanes.map((lane) => lane[what]);
  const best = { color: theme.best, dash: DASHES[4] };
  const allKnown = `if told all ${race.n_known} words that the oracle knows`;
  chart.begin({
    title: isAccuracy ? `${chart.title}, by the way of choosing words` : chart.title,
    x: axisWithRoom(
      chart,
      "questions asked",
      length,
      lanes.map((lane) => lane.scheme),
    ),
    y: isAccuracy
      ? accuracyAxis(padded(extent(...curves, [ceiling])))
      : { label: "words labelled", span: padded(extent(...curves, [1]), 0.03), whole: true },
    legend: [isAccuracy && chart.isStage && { key: "line", label: allKnown, ...best }],
  });
  if (isAccuracy) chart.line([0, length], [ceiling, ceiling], { ...best, role: "ceiling" });
  const ends = lanes.map(({ scheme }, i) => {
    const style = look(theme, scheme);
    chart.line(range(query + 1), curves[i], { ...style, width: 2.6, role: "curve" });
    chart.mark(query, curves[i][query], { color: style.color, size: 0.32 });
    return { name: scheme, y: curves[i][query], color: style.color };
  });
  nameEnds(chart, query, ends);
  const hovered = queryAt(chart, race);
  if (hovered < 0 || !chart.isStage) return;
  chart.rule("x", hovered, { dash: "3 2", role: "hover" });
  const text = (/** @type {number} */ value) => (isAccuracy ? percent(value, 1) : fixed(value, 1));
  const lines = lanes.map(({ scheme }, i) => `${scheme}: ${text(curves[i][hovered])}`);
  chart.tip(`after ${hovered} questions (click to go there)`, ...lines);
}

/**
 * For each scheme: a strip with a cell for each question, and under it the latest words.
 * @param {Chart} chart @param {Race} race @param {number} split @param {number} query
 */
export function drawLanes(chart, { classes, starts, length, lanes }, split, query) {
  const { theme } = chart;
  const { em, grid, baseline } = theme;
  const title = `${chart.title}${starts.length > 1 ? ", on one split" : ""}`;
  const room = chart.heading(title, [
    ...classes.slice(0, 6).map((label, code) => ({ label, ...classStyle(theme, code) })),
    { label: "“don’t know”", color: baseline, shape: "square", opacity: 0.4 },
  ]);
  const height = Math.min(room.height / lanes.length, 8 * em);
  const hasWords = height > 3.3 * em;
  const cell = room.width / length;
  lanes.forEach(({ scheme, words, codes }, i) => {
    const top = room.top + i * height;
    const answers = codes[split].subarray(0, query);
    const nHits = answers.filter((code) => code >= 0).length;
    const score = `${nHits} of ${query}`;
    const right = room.left + room.width;
    chart.write(right, top + 0.6 * em, score, { anchor: "end", bold: true, role: "rate" });
    const name = { color: look(theme, scheme).color, bold: true, fit: room.width - 5.8 * em };
    chart.write(room.left, top + 0.6 * em, `${scheme}: ${ASKS[scheme]}`, name);

    const strip = {
      left: room.left,
      top: top + 1.25 * em,
      height: clamp(height - 3.6 * em, 0.7 * em, 2.2 * em),
    };
    chart.box({ ...strip, width: cell * query }, { color: baseline, opacity: 0.25 });
    chart.box({ ...strip, width: room.width }, { color: grid, hollow: true, width: 1 });
    const cells = classes.map(() => "");
    answers.forEach((code, q) => {
      if (code >= 0)
        cells[code] += `M${strip.left + q * cell},${strip.top}h${cell}v${strip.height}h${-cell}z`;
    });
    cells.forEach((outline, code) => {
      if (outline) chart.path(outline, classStyle(theme, code), true);
    });
    if (!hasWords) return;

    const y = strip.top + strip.height + 0.75 * em;
    // The words end under the newest cell, or as far right of it as they need.
    const needed = chart.textWidth(words[split].slice(0, query).join("")) + 1.6 * em * query;
    let x = Math.min(room.left + Math.max(cell * query, needed), right);
    for (let q = query - 1; q >= 0; q--) {
      const [word, code] = [words[split][q], answers[q]];
      const mark = code < 0 ? { color: theme.ink } : classStyle(theme, code);
      const text = {
        bold: code >= 0,
        color: mark.color,
        fit: 9 * em,
        role: code < 0 ? "miss" : "hit",
      };
      const width = Math.min(chart.textWidth(word, text), text.fit);
      if (x - width - 0.8 * em < room.left) break;
      chart.write(x, y, word, { ...text, anchor: "end" });
      if (code >= 0) chart.symbol(x - width - 0.45 * em, y, { ...mark, size: 0.26 });
      x -= width + (code < 0 ? 0.7 : 1.4) * em;
    }
  });
}
