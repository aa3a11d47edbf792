// The pool of points. A point is drawn as the same disc here and above its column of M.

import { extent, fixed, padded, range } from "../kit/browser/numbers.js";
import { mix } from "../kit/browser/theme.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Numbers, Span } from "../kit/browser/numbers.js" */
/** @import { Style } from "../kit/browser/surface.js" */
/** @import { Problem } from "./problem.js" */

export const MAX_NAMED = 20; // with more points, their names would overprint each other
const LEAST_HEIGHT_FOR_AXES = 19; // em
/** How the batch, and the vertex's choice, are marked. */
export const RING = { hollow: true, width: 2.4 };
export const FRAME = { hollow: true, width: 2.4, shape: "square" };

/**
 * The names as they are drawn, and whether they fit inside a disc. Names that differ only in a
 * final number, such as "case 7", are drawn as that number.
 * @param {Problem} scene
 */
export function drawnNames({ names }) {
  const stems = new Set(names.map((name) => /^(\D*)\d+$/.exec(name)?.[1]));
  const [stem = ""] = stems.size === 1 && names.some((name) => name.length > 3) ? stems : [];
  const texts = names.map((name) => name.slice(stem.length));
  return { texts, fitInside: texts.every((text) => text.length <= 3) };
}

/**
 * A disc that fills with colour as its point enters the batch.
 * @param {Chart} chart @param {number} x @param {number} y  In pixels.
 * @param {{name: string, share: number, size: number, role: string}} point  The size is in em.
 */
export function drawDisc(chart, x, y, { name, share, size, role }) {
  const { paper, focus, ink, baseline, em } = chart.theme;
  chart.symbol(x, y, { size, color: mix(paper, focus, share), role });
  chart.symbol(x, y, { size, color: baseline, hollow: true, width: 0.8 });
  // A name of three digits is set smaller, and never cut: "4…" would name no point.
  const widest = (1.9 * size * em) / chart.textWidth(name || " ", { bold: true, size: 1 });
  const text = { anchor: "middle", bold: true, size: Math.min(1.15 * size, widest) };
  if (name) chart.write(x, y, name, { ...text, color: share > 0.7 ? paper : ink, role: "name" });
}

/** Give the points all the room in a small panel. @param {Chart} chart @param {string} title @param {Span} xs @param {Span} ys */
function beginWithoutAxes(chart, title, xs, ys) {
  const room = chart.heading(title);
  const scale = Math.min(room.width / (xs[1] - xs[0]), room.height / (ys[1] - ys[0]));
  const [width, height] = [scale * (xs[1] - xs[0]), scale * (ys[1] - ys[0])];
  const [left, top] = [room.left + (room.width - width) / 2, room.top + (room.height - height) / 2];
  Object.assign(chart, { plot: { left, top, width, height }, xSpan: xs, ySpan: ys });
}

/**
 * @param {Chart} chart @param {Problem} scene
 * @param {{shares: number[], marked: Numbers, mark: Style & {label: string}, hovered: number}} view
 */
export function drawPool(chart, scene, { shares, marked, mark, hovered }) {
  const { focus, baseline, em } = chart.theme;
  const { pool, labeled, axes, names, u } = scene;
  const [xs, ys] = pool;
  const isNamed = u <= MAX_NAMED;
  const known = { shape: "square", size: 0.3 };
  const thread = { color: baseline, width: 1.2, opacity: 0.5 };
  // The title explains the marks, since a legend that grew and shrank would shift the points.
  const title = marked.length ? `${chart.title}, with ${mark.label}` : chart.title;
  const [x, y] = [0, 1].map((i) => ({
    label: axes[i],
    span: padded(extent(pool[i], labeled[i]), 0.1),
  }));
  const legend = [
    { label: "share in the batch", color: focus, size: 0.4 },
    isNamed && { label: "column order", key: /** @type {const} */ ("line"), ...thread },
    labeled[0].length > 0 && { label: "labelled", ...known },
  ];
  if (chart.height > LEAST_HEIGHT_FOR_AXES * em)
    chart.begin({ title, x, y, legend, equal: true, grid: false });
  else beginWithoutAxes(chart, title, x.span, y.span);
  /** @param {Float64Array[]} places @param {number[]} which */
  const pixels = ([x, y], which) => which.map((j) => [chart.x(x[j]), chart.y(y[j])]);
  chart.symbols(pixels(labeled, range(labeled[0].length)), known);
  const size = isNamed
    ? Math.min(0.75, Math.max(chart.plot.width, chart.plot.height) / (20 * em))
    : 0.5;
  if (isNamed) {
    const { texts, fitInside } = drawnNames(scene);
    chart.line(xs, ys, thread);
    pixels(pool, range(u)).forEach(([x, y], j) => {
      drawDisc(chart, x, y, {
        name: fitInside ? texts[j] : "",
        share: shares[j],
        size,
        role: "point",
      });
      const beside = { anchor: "middle", size: 0.7, fit: 5 * em, halo: true, role: "name" };
      if (!fitInside) chart.write(x, y - (size + 0.6) * em, texts[j], beside);
    });
  } else {
    chart.symbols(pixels(pool, range(u)), { color: baseline, size: 0.12 });
    for (const j of range(u).filter((j) => shares[j] > 0.06)) {
      chart.mark(xs[j], ys[j], { color: focus, size: size * Math.sqrt(shares[j]), role: "point" });
    }
  }
  for (const j of marked) chart.mark(xs[j], ys[j], { ...mark, size: size + 0.25, role: "picked" });
  if (hovered < 0) return;
  const cursor = { hollow: true, size: size + 0.55, width: 1.5, dash: "3 2", role: "hover" };
  chart.mark(xs[hovered], ys[hovered], cursor);
  chart.tip(`point ${names[hovered]}: ${fixed(shares[hovered], 3)} of it is in the batch`);
}
