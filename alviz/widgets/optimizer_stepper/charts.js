// The stepper's own pictures: M, the gradient, the line search, the relaxed score and the gains.

import { clamp, extent, fixed, padded, range, short } from "../kit/browser/numbers.js";
import { mix } from "../kit/browser/theme.js";
import { beginMatrix, entryText, shade, shareKey } from "../partition_kit/grid.js";
import { FRAME, MAX_NAMED } from "../partition_kit/pool.js";
import { relaxedName } from "../partition_kit/problem.js";
import { drawHistory, stateAxis } from "../partition_kit/scores.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Scene, View } from "./view.js" */

const DARKEST_SLOPE = 0.6; // light enough for the digits and the vertex to be seen on it
const VERTEX_KEY = { ...FRAME, size: 0.45, width: 2, label: "the vertex V" };

/** @param {Chart} chart @param {Scene} scene @param {View} view */
export function drawMatrix(chart, scene, view) {
  const { state, M, movingM, shares, hovered, hasReached } = view;
  const { u, run } = scene;
  const title = `${chart.title} ${state ? `after ${run ? "iteration" : "move"} ${state}` : "at the start"}`;
  const hasVertex = run && hasReached("vertex") && u <= MAX_NAMED;
  const key = [...shareKey(chart), ...(hasVertex ? [VERTEX_KEY] : [])];
  const grid = beginMatrix(
    chart,
    scene,
    chart.width > 42 * chart.theme.em ? `${title}: how much of each point is in each row` : title,
    key,
  );
  grid.paintShares(movingM);
  grid.write((row, column) => {
    const value = M[row * u + column];
    return { text: entryText(value), color: shade(value) > 0.7 ? chart.theme.paper : undefined };
  });
  if (hasVertex) for (const [row, column] of view.vertex.entries()) grid.outline(row, column, {});
  grid.label(shares, hovered);
  const { entry } = grid;
  if (entry)
    chart.tip(`point ${scene.names[entry.column]}: ${fixed(M[entry.row * u + entry.column], 3)}`);
  return grid;
}

/** @param {Chart} chart @param {Scene} scene @param {View} view */
export function drawGradient(chart, scene, view) {
  const { step, shares, hovered, hasReached } = view;
  const { u, b } = scene;
  const { paper, rivals } = chart.theme;
  const { batchGradient, restGradient, restColumns } = scene.details[step];
  const [rises, falls] = [rivals[1], rivals[3]];
  const isNew = hasReached("vertex");
  const earlier = { dash: "3 3", width: 1.2 };
  const swatch = { shape: "square", size: 0.5 };
  const key = [
    { ...swatch, label: "more here helps", color: mix(paper, rises, DARKEST_SLOPE) },
    { ...swatch, label: "more here hurts", color: mix(paper, falls, DARKEST_SLOPE) },
  ];
  const vertexKey = isNew
    ? [VERTEX_KEY]
    : step
      ? [{ ...VERTEX_KEY, ...earlier, label: "last vertex" }]
      : [];
  const title = isNew
    ? "The vertex V: one entry in each row and column"
    : `${chart.title}: where should M grow?`;
  const grid = beginMatrix(chart, scene, title, [...key, ...vertexKey]);
  const [batchReach, restReach] = [batchGradient, restGradient].map((block) =>
    Math.max(...extent(block).map(Math.abs), 1e-9),
  );
  // In a large M the rest is far steeper than the batch, so each block then has its own scale.
  const common = u <= MAX_NAMED ? Math.max(batchReach, restReach) : 0;
  for (const sign of [1, -1]) {
    /** @param {number} reach @returns {(value: number) => number} */
    const level = (reach) => (value) => DARKEST_SLOPE * shade((sign * value) / reach);
    const color = sign > 0 ? rises : falls;
    chart.paint(grid.rest, restGradient, restColumns, color, level(common || restReach));
    chart.paint(grid.batch, batchGradient, u, color, level(common || batchReach));
  }
  /** NaN where only a picture was sent. @param {number} row @param {number} column */
  const slopeAt = (row, column) => {
    if (row >= u - b) return batchGradient[(row - u + b) * u + column];
    return restColumns === u ? restGradient[row * u + column] : NaN;
  };
  grid.write((row, column) => {
    const value = slopeAt(row, column);
    return { text: Math.abs(value) >= 0.005 ? fixed(value, Math.abs(value) < 9.95 ? 1 : 0) : "" };
  });
  if (vertexKey.length) {
    const firstFramed = u > 3 * MAX_NAMED ? u - b : 0;
    const dots = range(firstFramed).map((row) => grid.centre(row, view.vertex[row]));
    chart.symbols(dots, { shape: "square", size: 0.07 });
    for (const row of range(u).slice(firstFramed)) {
      grid.outline(row, view.vertex[row], isNew ? { role: "vertex" } : earlier);
    }
  }
  grid.label(shares, hovered);
  const { entry } = grid;
  const slope = entry ? slopeAt(entry.row, entry.column) : NaN;
  if (entry && !Number.isNaN(slope))
    chart.tip(`point ${scene.names[entry.column]}: ${short(slope)}`);
  return grid;
}

/** @param {Chart} chart @param {Scene} scene @param {View} view */
export function drawLineSearch(chart, scene, { step: index, stepSize, hasReached }) {
  const { focus, baseline, em } = chart.theme;
  const { trials, step, slope } = scene.run.iterations[index];
  const [sizes, values] = scene.details[index].profile;
  /** The score that a step must beat. @param {number} size */
  const needed = (size) => values[0] + scene.armijo * slope * size;
  const threshold = { color: baseline, dash: "6 4" };
  chart.begin({
    x: { label: "step size α: 0 stays at M, and 1 goes all the way to V", span: [0, 1] },
    y: {
      label: `score ${relaxedName(scene)} after the step`,
      span: padded(extent(values, [needed(trials[0]?.[0] ?? 0)]), 0.1),
    },
    legend: [
      { label: "score", key: "line" },
      { label: "a step must get above this line", key: "line", ...threshold },
    ],
  });
  chart.line(sizes, values, { width: 2.6, role: "profile" });
  chart.line([0, 1], [needed(0), needed(1)], threshold);
  if (!hasReached("search")) return;
  /** @param {number} size @param {number} value @param {string} verdict @param {string} [color] */
  const note = (size, value, verdict, color) => {
    // The dashed line runs under an accepted step and over a rejected one: write on the other side.
    const isAbove = size > 0.25 && Boolean(color);
    const isLeft = isAbove || size > 0.75;
    const [x, y] = [
      chart.x(size) + (isLeft ? -0.4 : 0.6) * em,
      chart.y(value) + (isAbove ? -1.1 : 1.1) * em,
    ];
    const style = { anchor: isLeft ? "end" : "start", bold: true, halo: true, color };
    if (chart.isStage && Number.isFinite(y))
      chart.write(x, y, chart.width > 40 * em ? `α = ${short(size)}: ${verdict}` : verdict, style);
  };
  for (const [i, [size, value]] of trials.entries()) {
    if (size === step) note(size, value ?? NaN, "accepted", focus);
    else {
      chart.mark(size, value ?? NaN, { shape: "cross", size: 0.45, width: 3, role: "rejected" });
      if (i < 2) note(size, value ?? NaN, "rejected");
    }
  }
  // The dot slides along the curve, from the first step that was tried to the one that is taken.
  const next = clamp(
    sizes.findIndex((size) => size >= stepSize),
    1,
    sizes.length - 1,
  );
  const along = (stepSize - sizes[next - 1]) / (sizes[next] - sizes[next - 1]);
  const height = values[next - 1] + along * (values[next] - values[next - 1]);
  chart.mark(stepSize, height, { color: focus, size: 0.5, role: "accepted" });
}

/** @param {App} app @param {Chart} chart @param {number} state */
export function drawObjective(app, chart, state) {
  /** @type {Scene} */
  const scene = app.scene;
  const [{ objectives }, name] = [scene.run, relaxedName(scene)];
  chart.begin({
    title: `${chart.title}: ${name} = ${fixed(objectives[state])}`,
    x: stateAxis(scene),
    y: { label: `score ${name} of M`, span: padded(extent(objectives)) },
  });
  drawHistory(app, chart, objectives, state, name);
}

/** What each point would have gained in one move. @param {App} app @param {Chart} chart @param {View} view */
export function drawGains(app, chart, { step, state, hovered }) {
  /** @type {Scene} */
  const { search, names, u, b } = app.scene;
  const { focus, baseline } = chart.theme;
  const gains = search.gains[step];
  const chosen = state ? [...search.batches[state]].find((j) => gains[j] > -Infinity) : -1;
  chart.begin({
    title: `${chart.title}: move ${step + 1}`,
    x: {
      label: "point",
      span: [-0.5, u - 0.5],
      whole: true,
      ticks:
        u <= MAX_NAMED && chart.isStage && names.every((name) => name.length < 6)
          ? range(u)
          : undefined,
      format: (j) => names[j],
    },
    y: {
      label: step < b ? "gain in f if added" : "gain of its best exchange",
      // One scale for all the additions shows how the gains fall.
      span: padded(extent(...(step < b ? search.gains.slice(0, b) : [gains]), [0])),
    },
  });
  for (const [j, gain] of app.ease("gains", gains).entries()) {
    const style =
      j === chosen ? { color: focus, role: "chosen" } : { color: baseline, opacity: 0.6 };
    if (gain > -Infinity) chart.rect([j - 0.4, j + 0.4], [0, gain], style);
  }
  if (hovered < 0) return;
  chart.rule("x", hovered, { dash: "3 2", width: 1.5, role: "hover" });
  const gain = gains[hovered] > -Infinity ? `gain ${fixed(gains[hovered], 3)}` : "already picked";
  chart.tip(`point ${names[hovered]}: ${gain}`);
}
