// The rounding view's own pictures: M before and after, M_b alone, Σ, and the change of score.

import { extent, fixed, padded, range } from "../kit/browser/numbers.js";
import { mix } from "../kit/browser/theme.js";
import { entryText, Grid, shade } from "../partition_kit/grid.js";
import { relaxedName } from "../partition_kit/problem.js";
import { drawReferences, referenceKeys } from "../partition_kit/scores.js";

/** @import { Chart, Entry } from "../kit/browser/chart.js" */
/** @import { Scene, View } from "./view.js" */

/** How a row's largest entry is framed when another row took its point. @param {Chart} chart */
const deniedStyle = (chart) => ({ color: chart.theme.rivals[1], width: 3 });

/** @param {Chart} chart @param {View} view @returns {(Entry | false)[]} */
const pickKeys = (chart, { denied }) => [
  { label: "picked", shape: "square", hollow: true, size: 0.4 },
  { label: "struck out", key: "line", width: 1.2 },
  denied.length > 0 && {
    label: "wanted, but taken",
    shape: "square",
    hollow: true,
    size: 0.4,
    ...deniedStyle(chart),
  },
];

/** M, with the rows and columns that the picks have struck out. @param {Grid} grid @param {View} view */
function drawStruck(grid, { M, picks, made, progress, denied, shares, hovered }) {
  const { chart, scene, batch } = grid;
  const { u, b } = scene;
  const { paper, baseline } = chart.theme;
  // Rounding reads only the batch rows, so the others stand back.
  grid.paintShares(M, 0.45);
  picks.forEach(([row, column], i) => {
    if (!progress[i]) return;
    const { left, top, width, height } = grid.cell(u - b + row, column);
    const [right, bottom] = [left + width, top + height];
    const [x, y] = grid.centre(u - b + row, column);
    /** @param {number} from @param {number} to */
    const reach = (from, to) => from + progress[i] * (to - from);
    const across = `M${left},${y}H${reach(left, batch.left)}M${right},${y}H${reach(right, batch.left + batch.width)}`;
    const down = `M${x},${top}V${reach(top, batch.top)}M${x},${bottom}V${reach(bottom, batch.top + batch.height)}`;
    chart.path(across, { width: 1.2, opacity: 0.55, role: "struck-row" });
    chart.path(down, { width: 1.2, opacity: 0.55, role: "struck-column" });
  });
  grid.write((row, column) => {
    const value = M[row * u + column];
    /** @param {number[]} cell */
    const isHere = ([i, j]) => i === row - u + b && j === column;
    const isStruck = made.some(([i, j]) => i === row - u + b || j === column);
    const bold = made.some(isHere) || denied.some(isHere);
    const isDark = row >= u - b && shade(value) > 0.7;
    const isFaint = row < u - b || (isStruck && !bold);
    return { text: entryText(value), bold, color: isDark ? paper : isFaint ? baseline : undefined };
  });
  grid.label(shares, hovered);
  for (const [row, column] of denied)
    grid.outline(u - b + row, column, { ...deniedStyle(chart), role: "denied" });
  for (const [row, column] of made) grid.outline(u - b + row, column, { role: "pick" });
}

/** The permutation. Each pick's 1 travels to it from the matrix before. @param {Grid} grid @param {Grid} before @param {View} view */
function drawPermutation(grid, before, { permutation, picks, made, progress, isCovered, hovered }) {
  const { chart, scene } = grid;
  const { u, b } = scene;
  const { paper, focus, baseline } = chart.theme;
  /** @param {number} row */
  const square = (row) => {
    const { left, top, width, height } = grid.cell(row, permutation[row]);
    return `M${left},${top}h${Math.max(width, 1.5)}v${Math.max(height, 1.5)}h${-Math.max(width, 1.5)}z`;
  };
  const isDone = made.length === b;
  if (isDone || !isCovered) {
    chart.path(
      range(grid.hasRest ? u - b : 0)
        .map(square)
        .join(""),
      { color: mix(paper, baseline, 0.35), role: "rest" },
      true,
    );
    const toCome = picks.slice(made.length).map(([row]) => square(u - b + row));
    chart.path(toCome.join(""), { color: mix(paper, focus, 0.2), role: "to-come" }, true);
  }
  const shares = range(u).fill(0);
  picks.forEach(([row, column], i) => {
    shares[column] = progress[i];
    if (!progress[i]) return;
    const [from, to] = [before, grid].map((each) => each.cell(u - b + row, column));
    const [left, top] = [
      from.left + progress[i] * (to.left - from.left),
      from.top + progress[i] * (to.top - from.top),
    ];
    chart.box(
      { left, top, width: Math.max(to.width, 3), height: Math.max(to.height, 3) },
      { color: focus, role: "one" },
    );
  });
  for (const row of grid.typeSize ? range(u).slice(grid.hasRest ? 0 : -b) : []) {
    const isMade = made.some(([i]) => i === row - u + b);
    const style = { anchor: "middle", size: grid.typeSize, color: isMade ? paper : baseline };
    if (isMade || isDone || !isCovered)
      chart.write(...grid.centre(row, permutation[row]), "1", style);
  }
  grid.label(shares, hovered);
}

/** @param {Chart} chart @param {Scene} scene @param {View} view */
export function drawMatrices(chart, scene, view) {
  const { em, paper, focus } = chart.theme;
  const room = chart.heading(chart.title, [
    ...pickKeys(chart, view),
    !view.isCovered &&
      view.made.length < scene.b && {
        label: "a later pick",
        shape: "square",
        size: 0.4,
        color: mix(paper, focus, 0.2),
      },
  ]);
  // On a phone there is room for numbers only in the batch rows, one block above the other.
  const hasRest = !chart.isStage || room.width > 34 * em;
  const isStacked = !hasRest || room.height > room.width;
  const [width, height] = isStacked ? [room.width, room.height / 2] : [room.width / 2, room.height];
  const titles = [`Before: M at iteration ${view.state}`, "After rounding"];
  const [before, after] = titles.map((title, i) => {
    const [left, top] = [
      room.left + (isStacked ? 0 : i * width),
      room.top + (isStacked ? i * height : 0),
    ];
    const grid = new Grid(
      chart,
      scene,
      { left, top: top + 1.3 * em, width, height: height - 1.3 * em },
      { hasRest, namesBlocks: isStacked || !i },
    );
    const style = {
      anchor: "middle",
      bold: true,
      fit: width - em,
      role: i ? "after-title" : "before-title",
    };
    chart.write(
      grid.box.left + grid.box.width / 2 - 0.5 * em,
      grid.headerTop - 0.7 * em,
      title,
      style,
    );
    return grid;
  });
  drawStruck(before, view);
  drawPermutation(after, before, view);
  const entry = before.entry ?? after.entry;
  if (entry) {
    const value = fixed(view.M[entry.row * scene.u + entry.column], 3);
    const outcome = view.isCovered
      ? ""
      : ` rounds to ${Number(view.permutation[entry.row] === entry.column)}`;
    chart.tip(`point ${scene.names[entry.column]}: ${value}${outcome}`);
  }
  return [before, after];
}

/** M_b alone, which leaves more room for its numbers. @param {Chart} chart @param {Scene} scene @param {View} view */
export function drawPicks(chart, scene, view) {
  const room = chart.heading(chart.title, pickKeys(chart, view));
  const grid = new Grid(chart, scene, room, { hasRest: false });
  drawStruck(grid, view);
  return [grid];
}

/** Σ with the rest first and the batch last. @param {Chart} chart @param {Scene} scene @param {View} view */
export function drawBlocks(chart, { sigma, u, b }, { picks }) {
  const { ink, focus } = chart.theme;
  const n = Math.sqrt(sigma.length);
  const batch = picks.map((pick) => pick[1]).sort((i, j) => i - j);
  const order = [...range(u).filter((j) => !batch.includes(j)), ...batch, ...range(n).slice(u)];
  const reordered = new Uint8Array(n * n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) reordered[i * n + j] = sigma[order[i] * n + order[j]];
  }
  const cut = u - b;
  const format = (/** @type {number} */ at) => (at < cut ? "rest" : n > u ? "known" : "batch");
  const axis = { label: "points", ticks: [cut / 2, (cut + n) / 2], format };
  chart.begin({
    grid: false,
    square: true,
    x: { ...axis, span: [0, n] },
    y: { ...axis, span: [n, 0] },
    legend: [
      { key: "ramp", low: "0", label: "alike", color: ink, opacity: 0.75 },
      { label: "f’s two determinants", shape: "square", hollow: true, size: 0.4, color: focus },
    ],
  });
  chart.paint(chart.plot, reordered, n, ink, (level) => (0.75 * level) / 255);
  const block = { hollow: true, color: focus, width: 3, role: "block" };
  chart.rect([0, cut], [0, cut], block);
  chart.rect([cut, n], [cut, n], block);
}

/** @param {Chart} chart @param {Scene} scene @param {View} view */
export function drawChange(chart, scene, { state }) {
  const values = [scene.run.objectives[state], scene.scores[state]];
  const names = [`before: ${relaxedName(scene)}`, "after: f"];
  chart.begin({
    x: { label: "rounding", span: [-0.8, 1.8], ticks: [0, 1], format: (i) => names[i] },
    y: { label: "score", span: padded(extent(values, Object.values(scene.references)), 0.12) },
    legend: referenceKeys(chart),
  });
  drawReferences(chart, scene);
  const color = chart.theme.focus;
  chart.line([0, 1], values, { color });
  values.forEach((value, i) => {
    chart.mark(i, value, { color, size: 0.45 });
    const x = chart.x(i) + (i ? 0.7 : -0.7) * chart.theme.em;
    const style = { anchor: i ? "start" : "end", bold: true, halo: true };
    chart.write(x, chart.y(value), fixed(value, 1), { ...style, role: i ? "after" : "before" });
  });
}
