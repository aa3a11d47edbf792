// The playground's pictures: the plane, the scores and Σ.

import { extent, fixed, range } from "../kit/browser/numbers.js";
import { drawBadges, markSize } from "../plane_kit/plane.js";
import { drawNamed, drawSigmaTable, MAX_NUMBERED, nameBeside } from "./numbers.js";
import { remembering } from "./state.js";

/** @import { Axis, Chart } from "../kit/browser/chart.js" */
/** @import { Numbers, Span } from "../kit/browser/numbers.js" */
/** @import { Playground } from "./state.js" */

const SIDE = 72; // cells along each side of the shading
const DARKEST = 0.62;
const MARGINS = [0.25, 0.1]; // beside and above the points, as shares of their width
const KEY_EM = 7;
const MAX_CALLED = 40; // points; more names would overprint each other
/** @type {Axis} */
const VARIANCE_AXIS = { label: "variance left", span: [-0.15, 1.2], ticks: [0, 0.5, 1] };

/** What the best batch may be called. @param {Playground} state */
export function bestName({ best }) {
  if (!best) return "optimum";
  return best.proven ? "proven optimum" : "best found";
}

/** A span with room to drag into, which stays put while points move within it. @param {Playground} state @param {1 | 2} axis @returns {Span} */
function steadySpan({ original, points }, axis) {
  const extents = [1, 2].map((i) => extent(original.map((point) => point[i])));
  const widest = Math.max(...extents.map(([low, high]) => high - low)) || 1;
  const [low, high] = extents[axis - 1];
  const centre = (low + high) / 2;
  const reaches = points.map((point) => Math.abs(point[axis] - centre));
  const half = Math.max((high - low) / 2 + MARGINS[axis - 1] * widest, ...reaches);
  return [centre - half, centre + half];
}

/** Points on a line leave room to draw the variance as a height. @param {Chart} chart @param {Playground} state @param {Numbers} variance @param {boolean} isNumbered */
function drawVarianceCurve(chart, { app, board, batch, points }, variance, isNumbered) {
  const [[low, high], { em, baseline }] = [chart.xSpan, chart.theme];
  const xs = range(SIDE).map((i) => low + ((i + 0.5) / SIDE) * (high - low));
  const heights = xs.map((_, i) => variance[i] + app.get("noise"));
  chart.band(xs, new Float64Array(SIDE), heights, { color: baseline, opacity: 0.35 });
  chart.line(xs, heights, { color: baseline });
  for (const place of isNumbered ? board.pool.filter((j) => !batch.includes(j)) : []) {
    const [x, left] = [points[place][1], board.varianceAt(batch, place)];
    const size = Math.min(1.3, chart.plot.width / (26 * em));
    const style = { anchor: "middle", bold: true, halo: true, size, role: "variance" };
    chart.line([x, x], [0, left], {});
    chart.write(chart.x(x), chart.y(left) - 0.8 * size * em, fixed(left), style);
  }
}

/** @param {Chart} chart @param {Playground} state @returns {(marked: number) => void} */
export function planeDrawer(chart, state) {
  /** @type {ReturnType<typeof remembering<Float32Array>>} */
  const shading = remembering();
  return (marked) => {
    const { scene, board, batch, points, best } = state;
    const { focus, baseline, ink, rivals, em } = chart.theme;
    const reveal = state.app.get("reveal") || "none";
    const [free, known] = [{ size: 0.22 }, { shape: "square", size: 0.36 }];
    const yours = { color: focus, size: 0.55 };
    const rival =
      reveal === "greedy"
        ? { label: "greedy", color: rivals[1], shape: "square", size: 0.95 }
        : { label: bestName(state), color: chart.theme.best, shape: "diamond", size: 0.9 };
    const outline = { ...rival, hollow: true, width: 2.6 };
    const isLine = scene.features === 1;
    const isNumbered = points.length <= MAX_NUMBERED;
    const shade = { color: baseline, opacity: DARKEST };
    chart.begin({
      title: `${chart.title}${scene.features > 2 ? " (a slice of the space)" : ""}`,
      square: !isLine,
      grid: false,
      x: { label: scene.axes[0], span: steadySpan(state, 1) },
      y: isLine ? VARIANCE_AXIS : { label: scene.axes[1], span: steadySpan(state, 2) },
      legend: [
        !isLine && { key: "ramp", low: "known", label: "unknown", ...shade },
        !isNumbered && { label: "unlabelled", ...free },
        { label: "your batch", ...yours },
        board.labeled.length > 0 && { label: "labelled", ...known },
        reveal !== "none" && outline,
      ],
    });
    const { xSpan, ySpan } = chart;
    const variance = shading([board, `${[batch, xSpan, ySpan]}`], () =>
      board.remainingVariance(batch, xSpan, isLine ? [0, 0] : ySpan, SIDE),
    );
    // A step fades the shading to its new state. A drag is followed at once.
    const shown = state.draft ? variance : state.app.ease("variance", variance);
    if (isLine) drawVarianceCurve(chart, state, shown, isNumbered);
    else chart.paint(chart.plot, shown, SIDE, baseline, (value) => DARKEST * value, true);

    /** @param {number} place @param {import("../kit/browser/surface.js").Style} style */
    const mark = (place, style) => chart.mark(points[place][1], points[place][2], style);
    board.sigma[marked]?.forEach((covariance, other) => {
      if (covariance < 0.05 || other === marked) return;
      const [[, x0, y0], [, x1, y1]] = [points[marked], points[other]];
      chart.line([x0, x1], [y0, y1], { width: 2 * covariance, opacity: 0.6 * covariance });
    });
    for (const place of board.pool) mark(place, { ...free, role: "point" });
    for (const place of board.labeled) mark(place, { ...known, role: "labeled" });
    for (const place of batch) {
      mark(place, { ...yours, role: "picked" });
      mark(place, { ...yours, color: ink, hollow: true, width: 1 });
    }
    for (const place of isNumbered ? board.pool : []) {
      const [x, y] = [chart.x(points[place][1]), chart.y(points[place][2])];
      drawNamed(chart, state, place, x, y, Math.min(1, chart.plot.width / (30 * em)), "disc");
    }
    const hasRoom = points.length <= MAX_CALLED && chart.plot.width > 24 * em;
    if (hasRoom && !isNumbered && !state.app.get("marks")) nameBeside(chart, state);
    for (const [letter, rows] of Object.entries(state.app.get("marks") ?? {})) {
      const pixels = state
        .places(rows)
        .map((place) => [chart.x(points[place][1]), chart.y(points[place][2])]);
      drawBadges(chart, chart.plot, letter, pixels, markSize(chart, chart.plot));
    }
    const theirs = reveal === "greedy" ? state.rivals.greedy : state.places(best?.rows ?? []);
    if (reveal !== "none") for (const place of theirs) mark(place, { ...outline, role: "rival" });
    if (marked >= 0) mark(marked, { hollow: true, size: 1.05, dash: "3 2", role: "hover" });
  };
}

/** @param {Chart} chart @param {Playground} state */
export function drawScores(chart, state) {
  const { board, batch, best, size, rivals } = state;
  const { theme } = chart;
  const { random, randomMean: mean } = rivals;
  const { covered } = state.app;
  const [low, high] = [0.05, 0.95].map((share) => random[Math.round(share * (random.length - 1))]);
  const bars = [
    { role: "yours", name: "yours", value: board.information(batch), color: theme.focus },
    { role: "random", name: "random", value: mean, color: theme.baseline },
    {
      role: "greedy",
      name: "greedy",
      value: covered ? NaN : board.information(rivals.greedy),
      color: theme.rivals[1],
    },
    {
      role: "optimum",
      name: bestName(state),
      value: covered ? NaN : (best?.information ?? NaN),
      color: theme.best,
      end: covered ? undefined : best?.bound,
    },
  ];
  const [least, most] = extent([high], ...bars.map(({ value, end }) => [value, end ?? value]));
  const from = board.labeled.length ? Math.min(board.information([]), least) : 0;
  const label = from ? "information (nats), with the labelled" : "information (nats)";
  const hasGap = !covered && best?.proven === false && best.bound !== undefined;
  const reach = Math.max(most - from, 1e-3);
  chart.begin({
    title: `${chart.title}: ${size} point${size === 1 ? "" : "s"}`,
    x: { label, span: [from, from + 1.3 * reach] },
    y: { label: "batch", span: [3.6, -0.6], ticks: range(4), format: (i) => bars[i].name },
    grid: false,
    legend: [
      { key: "line", label: "90% of random batches" },
      hasGap && { key: "line", label: "not ruled out", dash: "3 2" },
    ],
  });
  const lengths = state.app.ease(
    "scores",
    bars.map(({ value }) => value),
  );
  bars.forEach(({ role, value, color, end = value }, i) => {
    if (Number.isNaN(value)) {
      const why = covered ? "covered" : "not proven yet";
      chart.label(from + 0.02 * reach, i, why, { role });
      return;
    }
    chart.rect([from, state.draft ? value : lengths[i]], [i - 0.3, i + 0.3], {
      color,
      opacity: 0.85,
    });
    chart.label(Math.max(value, end) + 0.02 * reach, i, fixed(value), { bold: true, role });
  });
  // The range runs under its bar, so that the mean's number can stand at the bar's own end.
  chart.line([low, high], [1.4, 1.4], {});
  for (const end of [low, high]) chart.line([end, end], [1.3, 1.5], {});
  if (hasGap) chart.line([best.information, best.bound ?? NaN], [3, 3], { dash: "3 2" });
  const said = bars.filter(({ value }) => !Number.isNaN(value));
  const description = said.map(({ name, value }) => `${name} ${fixed(value, 4)}`).join(", ");
  chart.picture.setAttribute("aria-description", description);
}

/** @param {Chart} chart @param {Playground} state @param {number} marked */
export function drawSigma(chart, state, marked) {
  const { board, batch } = state;
  const { ink, focus, paper } = chart.theme;
  const order = state.order;
  const n = order.length;
  if (n <= MAX_NUMBERED) return drawSigmaTable(chart, state);
  const title = marked < 0 ? `${chart.title}: Σ` : `Σ, and the row of point ${state.name(marked)}`;
  // The key stands beside the matrix, which leaves it the panel's whole height.
  const room = chart.heading(title);
  const { em } = chart.theme;
  const side = Math.max(Math.min(room.height, room.width - KEY_EM * em), 1);
  const left = room.left + (room.width - KEY_EM * em - side) / 2;
  chart.plot = { left, top: room.top + (room.height - side) / 2, width: side, height: side };
  [chart.xSpan, chart.ySpan] = [
    [-0.5, n - 0.5],
    [n - 0.5, -0.5],
  ];
  chart.box(chart.plot, { hollow: true, width: 1, color: chart.theme.baseline });
  const key = [
    { label: "alike", shape: "square", size: 0.4, opacity: 0.8 },
    { label: "unalike", shape: "square", size: 0.4, opacity: 0.08 },
    { label: "your batch", color: focus },
  ];
  key.forEach((entry, i) => {
    const y = chart.plot.top + (0.7 + 1.3 * i) * em;
    chart.symbol(left + side + em, y, entry);
    chart.write(left + side + 1.7 * em, y, entry.label, { size: 0.88, role: "legend" });
  });
  const values = new Float32Array(n * n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < n; j++) values[i * n + j] = board.sigma[order[i]][order[j]];
  }
  const strength = marked < 0 ? 0.8 : 0.3;
  chart.paint(chart.plot, values, n, ink, (value) => strength * Math.min(value, 1));
  if (marked >= 0) {
    // Enlarged, since one row among many is too thin to read.
    const row = order.indexOf(marked);
    const half = Math.max(0.5, (0.3 * n * chart.theme.em) / chart.plot.height);
    const area = chart.area(chart.xSpan, [row - half, row + half]);
    chart.paint(area, [1], 1, paper, () => 1);
    chart.paint(area, values.subarray(row * n, row * n + n), n, ink, (v) => 0.8 * Math.min(v, 1));
    chart.box(area, { hollow: true, dash: "3 2", role: "row" });
  }
  for (const i of batch.map((place) => order.indexOf(place))) {
    chart.mark(i, i, { color: paper, size: 0.4 });
    chart.mark(i, i, { color: focus });
  }
}
