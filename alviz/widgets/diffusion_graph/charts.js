// DiffusionGraph's pictures: the graph, the map of a large one, and two charts of the scores.

import { extent, padded, range, short } from "../kit/browser/numbers.js";
import { classStyle, mix } from "../kit/browser/theme.js";
import { signed } from "./words.js";

/** @import { Chart, Entry } from "../kit/browser/chart.js" */
/** @import { Box, TextStyle } from "../kit/browser/surface.js" */
/** @import { Spread, View } from "./view.js" */

const RING = { hollow: true, width: 2.2 };
const N_SHADES = 8;

/** @param {Chart} chart @param {Spread} spread @returns {Entry[]} */
const legend = ({ theme }, spread) => [
  ...spread.classes
    .slice(0, 6)
    .map((name, code) => ({ label: `leans to ${name}`, ...classStyle(theme, code) })),
  { label: "labelled", ...RING, size: 0.4 },
];

/** The frame around the node that is pointed at. @param {Chart} chart @param {number} x @param {number} y @param {number} size */
function drawCursor(chart, x, y, size) {
  chart.symbol(x, y, { ...RING, color: chart.theme.focus, shape: "square", size: size + 0.45 });
}

/**
 * Draw nodes at the given pixels; one whose x is NaN is left out. Those that look alike become one
 * element, or a map's hundreds would take several frames.
 * @param {Chart} chart @param {View} view @param {ArrayLike<number>} xs @param {ArrayLike<number>} ys
 * @param {number[]} sizes  Of a document and of a word.
 */
function drawNodes(chart, { spread, isShown, shades, active }, xs, ys, sizes) {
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

/**
 * Where the two columns stand, and how their names are set. Each array is [documents, words].
 * @param {Chart} chart @param {Spread} spread @param {Box} room
 */
function layOut(chart, spread, room) {
  const { em } = chart.theme;
  const nDocuments = spread.is_word.filter((isWord) => !isWord).length;
  const counts = [nDocuments, spread.nodes.length - nDocuments];
  const steps = counts.map((count) => room.height / count);
  const isNarrow = room.width < 30 * em;
  // Words that would be too small to read stand in two ranks, each with twice the height.
  const ranks = [1, steps[1] < 0.95 * em ? 2 : 1];
  const sizes = steps.map((step, side) =>
    Math.min(isNarrow ? 0.78 : 1, (step * ranks[side]) / (1.2 * em)),
  );
  const hasScores = !isNarrow || ranks[1] === 1;
  const scoreWidths = sizes.map((size, side) =>
    hasScores && (side || !isNarrow) ? 3.3 * size * em : 0,
  );
  const nameWidths = sizes.map((size, side) => {
    const names = spread.names.filter((_, i) => spread.is_word[i] === side);
    const widths = names.map((name) => chart.textWidth(name, { size, bold: true }));
    return Math.min(
      Math.max(...widths),
      room.width * (side ? 0.2 - 0.04 * (ranks[1] - 1) : isNarrow ? 0.46 : 0.38),
    );
  });
  const rankWidths = nameWidths.map((width, side) => width + scoreWidths[side] + em);
  const [before, after] = rankWidths.map((width, side) => width * ranks[side]);
  const margin = Math.max(0, (room.width - before - after - 22 * em) / 2);
  const xs = [room.left + margin + before, room.left + room.width - margin - after];
  const ys = range(spread.nodes.length).map((i) => {
    const side = spread.is_word[i];
    return room.top + (i - side * nDocuments + 0.5) * steps[side];
  });
  return { steps, ranks, sizes, scoreWidths, nameWidths, rankWidths, xs, ys };
}

/** Draw the graph, and return the node under the pointer, or −1. @param {Chart} chart @param {View} view */
export function drawGraph(chart, view) {
  const { spread, isShown } = view;
  const { em, baseline, focus, grid } = chart.theme;
  const room = chart.heading(`${chart.title}, with the score of each`, legend(chart, spread));
  const { steps, ranks, sizes, scoreWidths, nameWidths, rankWidths, xs, ys } = layOut(
    chart,
    spread,
    room,
  );
  const rankOf = (/** @type {number} */ i) => i % ranks[spread.is_word[i]];
  const [px, py] = chart.pointer ?? [NaN, NaN];
  const over = ys.findIndex((y, i) => {
    const side = spread.is_word[i];
    const outwards = side ? px - xs[1] : xs[0] - px;
    if (outwards < em) return outwards > -em && Math.abs(py - y) <= steps[side] / 2;
    const isInRank = Math.floor((outwards - em) / rankWidths[side]) === rankOf(i);
    return isInRank && Math.abs(py - y) <= (steps[side] * ranks[side]) / 2;
  });
  const active = over < 0 ? view.active : over;
  const [documents, words, weights] = spread.edges ?? [[], [], []];
  const heaviest = extent(weights)[1];
  for (const k of range(weights.length)) {
    const [i, j] = [documents[k], words[k]];
    const isFollowed = i === active || j === active;
    chart.path(`M${xs[0]},${ys[i]}L${xs[1]},${ys[j]}`, {
      color: isFollowed ? focus : baseline,
      width: (isFollowed ? 1.5 : 0.3) + (1.5 * weights[k]) / heaviest,
      opacity: isFollowed ? 1 : isShown(i) && isShown(j) ? 0.8 : 0.3,
      role: "edge",
    });
  }
  ys.forEach((y, i) => {
    const side = spread.is_word[i];
    const [x, size, outwards] = [xs[side], sizes[side], side ? 1 : -1];
    const start = x + outwards * (em + rankOf(i) * rankWidths[side]);
    if (rankOf(i)) chart.path(`M${x},${y}H${start - 0.2 * em}`, { color: grid, width: 1 });
    const text = { anchor: side ? "start" : "end", size, bold: spread.labels[i] >= 0 };
    const name = { ...text, fit: nameWidths[side] + 1, role: side ? "word" : "document" };
    chart.write(start + outwards * scoreWidths[side], y, spread.names[i], name);
    if (!isShown(i) || !scoreWidths[side]) return;
    const score = { ...text, size: 0.88 * size, fit: 0.94 * scoreWidths[side], role: "score" };
    chart.write(start, y, signed(spread.scores[i]), score);
  });
  const radii = sizes.map((size, side) => (0.48 * size) / ranks[side]);
  const nodeXs = Array.from(spread.is_word, (side) => xs[side]);
  drawNodes(chart, { ...view, active }, nodeXs, ys, radii);
  return over;
}

/** An axis that draws far nodes in, with ticks at powers of ten. @param {string} name @param {Float64Array} drawn @param {number} width */
function asinhAxis(name, drawn, width) {
  const span = padded(extent(drawn));
  const steps = [0];
  for (const k of range(6)) {
    const at = Math.asinh(10 ** (Math.floor(Math.log10(width)) + k) / width);
    if (at - steps[steps.length - 1] > (span[1] - span[0]) / 9) steps.push(at);
  }
  const ticks = [...steps, ...steps.slice(1).map((at) => -at)].filter(
    (at) => span[0] <= at && at <= span[1],
  );
  const format = (/** @type {number} */ at) => short(width * Math.sinh(at), 1);
  return { label: `${name} (uneven scale)`, span, ticks, format };
}

/**
 * Find room beside the words for their names, first come first served.
 * @param {Chart} chart @param {Spread} spread @param {number[]} order
 * @param {Float64Array} xs @param {Float64Array} ys  In pixels.
 */
function placeNames(chart, { names, labels }, order, xs, ys) {
  const { em } = chart.theme;
  const gap = 0.7 * em;
  /** @type {{i: number, left: number, right: number, style: TextStyle}[]} */
  const tags = [];
  for (const i of order) {
    const style = { bold: labels[i] >= 0, halo: true, fit: 9 * em, role: "word" };
    const width = Math.min(chart.textWidth(names[i], style), style.fit);
    const fitsRight = xs[i] + gap + width < chart.plot.left + chart.plot.width;
    const [before, after] = [xs[i] - gap - width, xs[i] + gap];
    const sides = [fitsRight ? after : before];
    // A labelled word's name matters most, so it may try the other side too.
    if (labels[i] >= 0 && before > chart.plot.left) sides.push(before);
    const isCovered = (/** @type {number} */ left) =>
      tags.some(
        (tag) =>
          left < tag.right + gap &&
          tag.left - gap < left + width &&
          Math.abs(ys[tag.i] - ys[i]) < 1.25 * em,
      );
    const left = sides.find((side) => !isCovered(side));
    if (left !== undefined) tags.push({ i, left, right: left + width, style });
  }
  return tags;
}

/** Draw the map, and return the node under the pointer, or −1. @param {Chart} chart @param {View} view */
export function drawMap(chart, view) {
  const { spread, isShown } = view;
  const { widths, is_word: isWord, names, labels } = spread;
  const [x, y] = [spread.x, spread.y].map((all, k) => all.map((v) => Math.asinh(v / widths[k])));
  const { em } = chart.theme;
  chart.begin({
    title: `${chart.title} on a map: the large marks are words`,
    x: asinhAxis("map direction 1", x, widths[0]),
    y: asinhAxis("map direction 2", y, widths[1]),
    legend: legend(chart, spread),
    grid: false,
  });
  const [xs, ys] = [x.map((value) => chart.x(value)), y.map((value) => chart.y(value))];
  const priority = (/** @type {number} */ i) =>
    (labels[i] >= 0 ? 1e9 : 0) + Math.hypot(xs[i] - chart.x(0), ys[i] - chart.y(0));
  const order = range(x.length)
    .filter((i) => isWord[i])
    .sort((i, j) => priority(j) - priority(i));
  const tags = placeNames(chart, spread, order, xs, ys);
  const [px, py] = chart.pointer ?? [NaN, NaN];
  const tag = tags.find(
    ({ i, left, right }) => left < px && px < right && Math.abs(py - ys[i]) < em / 2,
  );
  const over = tag?.i ?? (chart.at ? chart.nearest(x, y, 0.9) : -1);
  const shown = { ...view, active: over < 0 ? view.active : over };
  drawNodes(chart, shown, xs, ys, [0.17, 0.32]);
  for (const { i, left, style } of tags) chart.write(left, ys[i], names[i], style);
  if (over >= 0) {
    const lines = names[over].match(/\S.{0,54}(?=\s|$)|\S{55}/gu) ?? ["(no text)"];
    const score = isShown(over) ? [`score ${signed(spread.scores[over])}`] : [];
    chart.tip(...lines.slice(0, 4).map((line, k) => (k === 3 ? `${line}…` : line)), ...score);
  }
  return over;
}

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
