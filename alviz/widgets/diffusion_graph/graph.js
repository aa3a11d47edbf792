// A small corpus as its graph: documents on the left, words on the right.

import { extent, range } from "../kit/browser/numbers.js";
import { drawNodes, legend } from "./nodes.js";
import { signed } from "./words.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Box } from "../kit/browser/surface.js" */
/** @import { Spread, View } from "./view.js" */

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
  const room = chart.heading(
    "Documents, their words, and the score of each",
    legend(chart, spread),
  );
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
