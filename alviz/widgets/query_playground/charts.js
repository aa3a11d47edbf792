// The playground's panels: what the model believes, what strategies want, and the learning curves.

import { extent, padded, percent, range } from "../kit/browser/numbers.js";
import { classStyle, DASHES, mix } from "../kit/browser/theme.js";
import {
  brief,
  classKeys,
  drawBadges,
  drawBoundary,
  drawPoints,
  drawRings,
  markSize,
  nearestPoint,
  regionsOf,
  shadeUtility,
  tile,
  utilityKey,
} from "../plane_kit/plane.js";
import { drawThumbnail } from "./things.js";
import { captionOf, describeBeliefs, describePoint, versionSpace } from "./words.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart, Entry } from "../kit/browser/chart.js" */
/** @import { Numbers, Span } from "../kit/browser/numbers.js" */
/** @import { Box } from "../kit/browser/surface.js" */
/** @import { Advice } from "../maths/query-loop.js" */
/** @import { Task } from "../maths/sites.js" */
/** @import { Picture } from "./picture.js" */
/** @typedef {(point: number) => number[]} Placing  Gives a point's pixel in one drawn plane. */

const BELIEF_OPACITY = 0.45;
const HALO_SHADES = 8;
/** @type {Record<string, string>} */
const CURVE_TITLES = {
  thresholds: "How many thresholds are left",
  recall: "How much of the rare class is found",
};

/** Whether the plane is only a map, on which nothing between the points has a meaning. @param {Task} task */
const isMap = (task) => task.grid[0] === 0;

/** @param {Task} task @returns {Span[]} */
const spansOf = ({ spans: [left, right, bottom, top] }) => [
  [left, right],
  [bottom, top],
];

/** @param {Task} task @param {Box} box @returns {Placing} */
function placing({ points, spans: [left, right, bottom, top] }, box) {
  return (point) => [
    box.left + ((points[2 * point] - left) / (right - left)) * box.width,
    box.top + ((top - points[2 * point + 1]) / (top - bottom)) * box.height,
  ];
}

/**
 * The point under the pointer in any of a chart's planes, or −1.
 * @param {Chart} chart @param {Task} task @param {Placing[]} planes @param {number[]} [points]
 */
export function pointUnder(chart, task, planes, points = range(task.codes.length)) {
  const found = planes.map((pixelOf) => ({ pixelOf, point: nearestPoint(chart, points, pixelOf) }));
  const [x, y] = chart.pointer ?? [0, 0];
  const distances = found.map(({ pixelOf, point }) =>
    point < 0 ? Infinity : Math.hypot(pixelOf(point)[0] - x, pixelOf(point)[1] - y),
  );
  return found[distances.indexOf(Math.min(...distances))]?.point ?? -1;
}

/** Shade around each point of a map. @param {Chart} chart @param {Task} task @param {Box} box @param {Numbers} levels  From 0 to 1. @param {string} color */
function drawHalos(chart, task, box, levels, color) {
  for (let shade = 1; shade <= HALO_SHADES; shade++) {
    const points = range(task.codes.length).filter(
      (i) => Math.ceil(levels[i] * HALO_SHADES) === shade,
    );
    const style = {
      color,
      size: 0.75 * markSize(chart, box),
      opacity: 0.08 + (0.55 * shade) / HALO_SHADES,
    };
    if (points.length) chart.symbols(points.map(placing(task, box)), { ...style, role: "halo" });
  }
}

/**
 * Draw the pool, its labels and a strategy's next picks in a box.
 * @param {App} app @param {Chart} chart @param {Picture} picture @param {Box} box
 * @param {Advice | null} advice
 */
function drawPool(app, chart, { task, picks, answers }, box, advice) {
  const { theme } = chart;
  const pixelOf = placing(task, box);
  const labeled = [...task.start, ...picks];
  const open = range(task.codes.length).filter((point) => !labeled.includes(point));
  const scale = markSize(chart, box);
  const isTold = app.get("show_classes") && task.codes[0] >= 0;
  const truth = isTold ? (/** @type {number} */ point) => task.codes[point] : null;
  const grey = truth ? {} : { color: mix(theme.baseline, theme.ink, 0.15), opacity: 0.85 };
  drawPoints(chart, open, pixelOf, truth, { size: 0.2 * scale, role: "pool", ...grey });
  const style = { size: 0.46 * scale, role: "labeled" };
  if (task.pictures) {
    const size = 1.7 * scale * theme.em;
    for (const point of labeled) {
      const { color } = classStyle(theme, answers[point]);
      drawThumbnail(chart, task, point, pixelOf(point), size, { color, role: "labeled" });
    }
    for (const point of advice?.picks ?? []) {
      drawThumbnail(chart, task, point, pixelOf(point), 1.3 * size, { width: 2.5, role: "picked" });
    }
  } else {
    drawPoints(chart, labeled, pixelOf, (point) => answers[point], style);
    if (advice) drawRings(chart, advice.picks.map(pixelOf), 0.75 * scale);
  }
  for (const [letter, rows] of Object.entries(app.get("marks") ?? {})) {
    const points = [rows]
      .flat()
      .map((row) => task.rows.indexOf(row))
      .filter((point) => point >= 0);
    drawBadges(chart, box, letter, points.map(pixelOf), scale);
    for (const point of task.pictures ? points : []) {
      drawThumbnail(chart, task, point, pixelOf(point), 1.7 * scale * theme.em, {});
    }
  }
  return pixelOf;
}

/** Mark the point under the pointer or the keys' cursor, and describe it. @param {App} app @param {Chart} chart @param {Picture} picture @param {Placing[]} planes @param {number} cursor */
function drawTip(app, chart, picture, planes, cursor) {
  const hovered = pointUnder(chart, picture.task, planes);
  const point = hovered < 0 ? cursor : hovered;
  if (point < 0 || !chart.isStage) return;
  const square = { shape: "square", hollow: true, size: 0.62, width: 1.5, role: "hover" };
  chart.symbols(
    planes.map((pixelOf) => pixelOf(point)),
    square,
  );
  if (hovered >= 0) chart.tip(...describePoint(picture, point, app.covered ? [] : picture.advice));
  if (picture.task.pictures) {
    const { em } = chart.theme;
    const [x, y] = (hovered >= 0 && chart.pointer) || planes[0](point);
    const centre = [x + (x < chart.width - 4 * em ? 2.2 : -2.2) * em, y + 0.25 * em];
    drawThumbnail(chart, picture.task, point, centre, 2.4 * em, { role: "thumbnail" });
  }
}

/** Start the threshold game's frame, with one bar for each label, and return the line's box. @param {Chart} chart @param {Picture} picture @param {(Entry | false)[]} legend @param {boolean} isCovered */
function beginGame(chart, picture, legend, isCovered) {
  const { task, picks } = picture;
  const { focus, em } = chart.theme;
  // Under the cover, the number of rows must not tell how many labels it takes.
  const rows = Math.max(picks.length, isCovered ? 12 : 7);
  const every = Math.ceil((rows * 2.6 * em) / chart.height);
  chart.begin({
    title: "The line, and where its threshold can still be",
    legend: chart.isStage
      ? [...legend, { key: "band", label: "version space", color: focus, opacity: 0.8 }]
      : [],
    grid: false,
    x: { label: task.axes[0], span: spansOf(task)[0], whole: true },
    y: {
      label: "labels bought",
      span: [rows + 0.6, -0.8 - 0.3 * rows],
      ticks: range(rows + 1).filter((count) => count % every === 0),
    },
  });
  const isRoomy = chart.plot.height / rows > 1.7 * em;
  for (const count of range(picks.length + 1)) {
    const { low, high, size } = versionSpace(picture, count);
    const style = { color: focus, opacity: count === picks.length ? 0.9 : 0.4, role: "interval" };
    if (size) chart.rect([low, high], [count - 0.3, count + 0.3], style);
    const point = picks[count - 1];
    if (count) chart.mark(point, count, classStyle(chart.theme, picture.answers[point]));
    if (!isRoomy || !count) continue;
    const [from, to] = [Math.min(low, point), Math.max(high, point)];
    const isLeft = from > task.codes.length - 1 - to;
    const x = chart.x(isLeft ? from : to) + (isLeft ? -0.7 : 0.7) * em;
    const text = size ? `${size} left` : "none fits";
    chart.write(x, chart.y(count), text, { anchor: isLeft ? "end" : "start", role: "left" });
  }
  return { ...chart.plot, height: chart.y(-0.8) - chart.plot.top };
}

/** @param {App} app @param {Chart} chart @param {Picture} picture @param {number} cursor @returns {Placing[]} */
export function drawModel(app, chart, picture, cursor) {
  const { task } = picture;
  const { theme } = chart;
  const isFound = task.is_threshold && versionSpace(picture, picture.picks.length).size === 1;
  const advice = app.covered || isFound ? null : picture.advice[0];
  /** @type {(Entry | false)[]} */
  const legend = [
    { label: "no label yet", color: theme.baseline, size: 0.2 },
    ...(task.pictures && !task.is_search ? [] : classKeys(theme, task.classes, 20)),
    advice !== null && {
      label: `${brief(advice.title, 18)} would ask`,
      hollow: true,
      size: 0.4,
      shape: task.pictures ? "square" : "circle",
    },
  ];
  const [xSpan, ySpan] = spansOf(task);
  if (!task.is_threshold) {
    chart.begin({
      title:
        chart.isStage && chart.width > 36 * theme.em
          ? `What the model believes: ${describeBeliefs(picture, app.covered)}`
          : "What the model believes",
      legend: chart.isStage ? legend : [],
      x: { label: task.axes[0], span: xSpan, ticks: isMap(task) ? [] : undefined },
      y: { label: task.axes[1], span: ySpan, ticks: task.grid[1] <= 1 ? [] : undefined },
      square: task.is_to_scale && chart.width > chart.height,
      grid: false,
    });
  }
  const box = task.is_threshold ? beginGame(chart, picture, legend, app.covered) : chart.plot;
  const beliefs = picture.beliefs[isMap(task) ? "points" : "grid"].map((each, code) =>
    app.ease(`belief ${code}`, each),
  );
  const [chance, predicted] = [1 / beliefs.length, regionsOf(beliefs)];
  const aboveChance = (/** @type {number} */ p) => Math.max(p - chance, 0) / (1 - chance);
  beliefs.forEach((belief, code) => {
    const { color } = classStyle(theme, code);
    if (isMap(task)) {
      const levels = Array.from(belief, (p, i) =>
        predicted.regions[i] === code ? aboveChance(p) : 0,
      );
      drawHalos(chart, task, box, levels, color);
    } else
      chart.paint(box, belief, task.grid[0], color, (p) => BELIEF_OPACITY * aboveChance(p), true);
  });
  // In the game, the boundary is the strategy's next pick.
  if (!isMap(task) && !(task.is_threshold && app.covered))
    drawBoundary(chart, box, predicted, task.grid[0], { width: 1.5, role: "boundary" });
  const planes = [drawPool(app, chart, picture, box, advice)];
  drawTip(app, chart, picture, planes, cursor);
  return planes;
}

/** @param {App} app @param {Chart} chart @param {Picture} picture @param {number} cursor @returns {Placing[]} */
export function drawUtilities(app, chart, picture, cursor) {
  const { task, advice } = picture;
  const { theme } = chart;
  const isPair = advice.length > 1;
  const hasMembers = advice.some(({ members }) => members.length);
  const title = isPair
    ? "What each wants, on the same labels"
    : `What ${brief(advice[0].title, 18)} wants`;
  const room = chart.heading(title, [
    utilityKey(theme),
    { label: "next pick", hollow: true, size: 0.4 },
    ...(chart.isStage ? classKeys(theme, task.classes, 20) : []),
    chart.isStage &&
      !isMap(task) && {
        key: "line",
        label: hasMembers ? "each model’s boundary" : "the model’s boundary",
        width: 1,
      },
  ]);
  const [xSpan, ySpan] = spansOf(task);
  const aspect =
    task.grid[1] === 1 ? 4 : task.is_to_scale ? (xSpan[1] - xSpan[0]) / (ySpan[1] - ySpan[0]) : 1.6;
  const hasCaptions = isPair || (chart.isStage && advice[0].picks.length > 1);
  // With no caption, the plane takes the line that is kept for one.
  const lift = hasCaptions ? 0 : 1.6 * theme.em;
  const whole = { ...room, top: room.top - lift, height: room.height + lift };
  const boxes = tile(whole, advice.length, theme.em, aspect, task.is_to_scale);
  const planes = advice.map((each, i) => {
    const box = boxes[i];
    if (hasCaptions) {
      const caption = box.width > 20 * theme.em ? captionOf(picture, each) : brief(each.title, 18);
      const style = { bold: true, color: theme.rivals[i], fit: box.width, role: "caption" };
      chart.write(box.left, box.top - 0.7 * theme.em, caption, style);
    }
    shadeUtility(chart, box, each.grid, task.grid[0]);
    chart.box(box, { color: theme.baseline, width: 1, hollow: true });
    if (isMap(task)) {
      const [low, high] = extent(each.points);
      const levels = Array.from(each.points, (value) => ((value - low) / (high - low)) ** 2);
      drawHalos(chart, task, box, levels, theme.focus);
      return drawPool(app, chart, picture, box, each);
    }
    for (const beliefs of each.members.length ? each.members : [picture.beliefs.grid]) {
      const style = { width: 1, opacity: 0.6, role: each.members.length ? "member" : "boundary" };
      drawBoundary(chart, box, regionsOf(beliefs), task.grid[0], style);
    }
    return drawPool(app, chart, picture, box, each);
  });
  drawTip(app, chart, picture, planes, cursor);
  return planes;
}

/** @param {App} app @param {Chart} chart @param {Picture} picture */
export function drawCurves(app, chart, { own, played, band, advice, measure }) {
  const { theme } = chart;
  const countsThresholds = measure === "thresholds";
  const lines = [
    ...advice.map(({ title }, i) => ({
      curve: app.covered ? null : played[i],
      style: { label: brief(title, 14), color: theme.rivals[i], dash: DASHES[i + 1], width: 2.2 },
    })),
    { curve: own, style: { label: "you", color: theme.ink, width: 2.6 } },
  ].filter(({ curve }) => curve);
  const named = lines.filter(({ curve }) => curve !== own || own.counts.length > 1 || app.covered);
  /** @param {Iterable<number> | undefined} scores */
  const heights = (scores) =>
    Array.from(scores ?? [], (s) => (countsThresholds ? Math.log2(s) : s));
  const everything = [band?.low, band?.high, ...lines.map(({ curve }) => curve?.scores)];
  const [low, high] = padded(extent(...everything.map(heights)));
  const most = Math.max(band?.counts.at(-1) ?? app.scene.budget, own.counts.length - 1);
  const powers = range(Math.floor(high) + 1).filter((power) => chart.isStage || power % 2 === 0);
  chart.begin({
    title: CURVE_TITLES[measure],
    legend: [
      ...named.map(({ style }) => /** @type {Entry} */ ({ key: "line", ...style })).reverse(),
      {
        key: "band",
        label: chart.isStage ? "random: the median and middle 80% of 20 runs" : "random",
        color: theme.baseline,
      },
    ],
    x: { label: "labels bought", span: padded([0, most], 0.02), whole: true },
    y: countsThresholds
      ? {
          label: "thresholds left",
          span: [-0.3, high],
          ticks: powers,
          format: (power) => `${2 ** power}`,
        }
      : {
          label: measure === "recall" ? "recall" : "test accuracy",
          span: [Math.max(Math.min(low, 0.9), -0.02), Math.min(high, 1)],
          format: (share) => percent(share),
        },
  });
  if (band) {
    chart.band(band.counts, heights(band.low), heights(band.high), {
      color: theme.baseline,
      role: "band",
    });
    chart.line(band.counts, heights(band.scores), {
      color: theme.baseline,
      dash: "2 3",
      width: 1.5,
    });
  }
  for (const { curve, style } of lines) {
    if (curve) chart.line(curve.counts, heights(curve.scores), { ...style, role: "curve" });
  }
  chart.mark(own.counts.length - 1, heights(own.scores).at(-1) ?? NaN, { size: 0.32 });
}
