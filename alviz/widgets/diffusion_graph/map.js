// A large corpus as a map: the two leading coordinates of the kernel's space.

import { extent, padded, range, short } from "../kit/browser/numbers.js";
import { drawNodes, legend } from "./nodes.js";
import { signed } from "./words.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { TextStyle } from "../kit/browser/surface.js" */
/** @import { Spread, View } from "./view.js" */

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
    title: "A map: small marks are documents, large ones words",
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
    const lines = names[over].match(/\S.{0,54}(?=\s|$)|\S{55}/gu) ?? ["(empty)"];
    const score = isShown(over) ? [`score ${signed(spread.scores[over])}`] : [];
    chart.tip(...lines.slice(0, 4).map((line, k) => (k === 3 ? `${line}…` : line)), ...score);
  }
  return over;
}
