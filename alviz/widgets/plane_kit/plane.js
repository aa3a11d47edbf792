// Drawing on a plane: small multiples, shading, a model's boundary, and points by class.

import { extent, range } from "../kit/browser/numbers.js";
import { classStyle } from "../kit/browser/theme.js";

/** @import { Chart, Entry } from "../kit/browser/chart.js" */
/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Box, Style } from "../kit/browser/surface.js" */
/** @import { Theme } from "../kit/browser/theme.js" */
/**
 * What a model predicts on a grid, row by row from the top left corner.
 * @typedef {object} Regions
 * @property {Numbers} regions  The predicted class.
 * @property {Numbers} leads  Its lead over the runner-up.
 */

const MAX_CLASS_KEYS = 6;
const LEAST_LEAD = 0.003;
const UTILITY_OPACITY = 0.7;

/** @param {string} name @param {number} letters */
export const brief = (name, letters) =>
  name.length > letters + 1 ? `${name.slice(0, letters)}…` : name;

/**
 * Divide a room into boxes of about one shape, as large as can be, each with a line above it.
 * @param {Box} room @param {number} count @param {number} em
 * @param {number} aspect  Width over height. @param {boolean} isExact  Whether to keep to it.
 * @returns {Box[]}
 */
export function tile(room, count, em, aspect, isExact) {
  const [gap, heading] = [0.6 * em, 1.6 * em];
  const layouts = range(count).map((i) => {
    const [columns, rows] = [i + 1, Math.ceil(count / (i + 1))];
    const [width, height] = [(room.width + gap) / columns - gap, room.height / rows - heading];
    const fitted = Math.min(width, height * aspect);
    return isExact
      ? { columns, rows, fitted, width: fitted, height: fitted / aspect }
      : { columns, rows, fitted, width, height: Math.min(height, 1.6 * (width / aspect)) };
  });
  const { columns, rows, width, height } = layouts.reduce((a, b) => (b.fitted > a.fitted ? b : a));
  const left = room.left + (room.width + gap - columns * (width + gap)) / 2;
  const top = room.top + heading + (room.height - rows * (height + heading)) / 2;
  return range(count).map((i) => ({
    left: left + (i % columns) * (width + gap),
    top: top + Math.floor(i / columns) * (height + heading),
    width,
    height,
  }));
}

/** How much to shrink the marks in a small plane. @param {Chart} chart @param {Box} box */
export const markSize = ({ theme }, box) => Math.min(1, 0.4 + (0.6 * box.width) / (32 * theme.em));

/** The class of highest probability, and its lead. @param {Numbers[]} beliefs @returns {Regions} */
export function regionsOf(beliefs) {
  const size = beliefs[0].length;
  const [regions, leads] = [new Int32Array(size), new Float32Array(size)];
  for (let i = 0; i < size; i++) {
    let [first, second] = [-Infinity, -Infinity];
    for (let code = 0; code < beliefs.length; code++) {
      const value = beliefs[code][i];
      if (value > first) [second, first, regions[i]] = [first, value, code];
      else if (value > second) second = value;
    }
    leads[i] = first - second + 1e-9;
  }
  return { regions, leads };
}

/**
 * Draw the boundary by marching squares, crossing each edge where the two classes' leads balance.
 * @param {Chart} chart @param {Box} box @param {Regions} predicted @param {number} columns
 * @param {Style} style
 */
export function drawBoundary(chart, box, predicted, columns, style) {
  const isLine = predicted.regions.length === columns;
  const [regions, leads] = [predicted.regions, predicted.leads].map((values) =>
    isLine ? [...values, ...values] : values,
  );
  const rows = regions.length / columns;
  /** @param {number[]} place */
  const pixel = ([column, row]) => {
    const x = box.left + (column * box.width) / (columns - 1);
    return `${x.toFixed(1)},${(box.top + (row * box.height) / (rows - 1)).toFixed(1)}`;
  };
  /** @param {number} cell */
  const placeOf = (cell) => [cell % columns, Math.floor(cell / columns)];
  let path = "";
  for (let cell = 0; cell < columns * (rows - 1); cell++) {
    if (cell % columns === columns - 1) continue;
    const corners = [cell, cell + 1, cell + columns + 1, cell + columns];
    if (corners.every((corner) => regions[corner] === regions[cell])) continue;
    // Far from every label the classes are level, and a line between them would mean nothing.
    if (corners.every((corner) => leads[corner] < LEAST_LEAD)) continue;
    const crossings = corners.flatMap((a, i) => {
      const b = corners[(i + 1) % 4];
      if (regions[a] === regions[b]) return [];
      const [share, from, to] = [leads[a] / (leads[a] + leads[b]), placeOf(a), placeOf(b)];
      return [from.map((value, k) => value + share * (to[k] - value))];
    });
    const middle = [0, 1].map((k) =>
      crossings.reduce((sum, c) => sum + c[k] / crossings.length, 0),
    );
    if (crossings.length === 2) path += `M${crossings.map(pixel).join("L")}`;
    else for (const end of crossings) path += `M${pixel(middle)}L${pixel(end)}`;
  }
  if (path) chart.path(path, style);
}

/** Shade from the least utility on the grid to the greatest. @param {Chart} chart @param {Box} box @param {Numbers} grid @param {number} columns */
export function shadeUtility(chart, box, grid, columns) {
  const [low, high] = extent(grid);
  if (!grid.length || high - low <= 1e-12) return;
  // Squared, because only the top of the range is ever picked.
  const level = (/** @type {number} */ value) =>
    UTILITY_OPACITY * Math.max((value - low) / (high - low), 0) ** 2;
  chart.paint(box, grid, columns, chart.theme.focus, level, true);
}

/** @param {Theme} theme @returns {Entry} */
export const utilityKey = (theme) => ({
  key: "ramp",
  low: "wanted less",
  label: "more",
  color: theme.focus,
  opacity: UTILITY_OPACITY,
});

/** The legend's entries for the classes. @param {Theme} theme @param {string[]} classes @returns {Entry[]} */
export function classKeys(theme, classes, letters = 40 / classes.length) {
  if (classes.length > MAX_CLASS_KEYS) return [{ label: `${classes.length} classes`, size: 0.4 }];
  return classes.map((name, code) => ({
    label: name.length < 3 && classes.length < 5 ? `class ${name}` : brief(name, letters),
    ...classStyle(theme, code),
    size: 0.4,
  }));
}

/**
 * Draw points in the colours of their classes, or with no `codeOf` in grey.
 * @param {Chart} chart @param {number[]} points @param {(point: number) => number[]} pixelOf
 * @param {((point: number) => number) | null} codeOf @param {Style} style
 */
export function drawPoints(chart, points, pixelOf, codeOf, style) {
  const { theme } = chart;
  for (const code of codeOf ? new Set(points.map(codeOf)) : [-1]) {
    const pixels = points.filter((point) => !codeOf || codeOf(point) === code).map(pixelOf);
    const look = codeOf ? classStyle(theme, code) : { color: theme.baseline };
    if (style.role === "labeled") {
      const outline = { ...look, size: style.size, hollow: true };
      chart.symbols(pixels, { ...outline, color: theme.paper, width: 3.5 });
    }
    chart.symbols(pixels, { ...look, ...style });
  }
}

/** Ring the points that a strategy picks. @param {Chart} chart @param {number[][]} pixels @param {number} size */
export function drawRings(chart, pixels, size) {
  const ring = { hollow: true, size };
  chart.symbols(pixels, { ...ring, color: chart.theme.paper, width: 4.5, opacity: 0.8 });
  for (const [x, y] of pixels) chart.symbol(x, y, { ...ring, width: 2, role: "picked" });
}

/**
 * Letter some points, as an option for a class to vote on.
 * @param {Chart} chart @param {Box} box  The badges stay inside it.
 * @param {string} letter @param {number[][]} pixels @param {number} scale
 */
export function drawBadges(chart, box, letter, pixels, scale) {
  const { em, paper } = chart.theme;
  const [size, reach] = [0.9 * scale, 1.5 * scale * em];
  for (const [x, y] of pixels) {
    const left = x + (x + 2 * reach < box.left + box.width ? reach : -reach);
    const top = y + (y - 2 * reach > box.top ? -reach : reach);
    chart.path(`M${x},${y}L${left},${top}`, { width: 2 });
    chart.symbol(x, y, { size: 0.28 * scale });
    chart.symbol(left, top, { size });
    const style = { color: paper, bold: true, size: 1.4 * size, anchor: "middle", role: "badge" };
    chart.write(left, top, letter, style);
  }
}

/**
 * The point nearest the pointer, if it is within reach; otherwise −1.
 * @param {Chart} chart @param {Iterable<number>} points @param {(point: number) => number[]} pixelOf
 */
export function nearestPoint({ pointer, theme }, points, pixelOf) {
  let [found, least] = [-1, 1.6 * theme.em];
  if (!pointer) return found;
  for (const point of points) {
    const [x, y] = pixelOf(point);
    const distance = Math.hypot(x - pointer[0], y - pointer[1]);
    if (distance < least) [found, least] = [point, distance];
  }
  return found;
}
