// One plane for each strategy: its picks and boundary, or the utility by which it chose them.

import { percent } from "../kit/browser/numbers.js";
import { classStyle } from "../kit/browser/theme.js";
import {
  brief,
  classKeys,
  drawBoundary,
  drawPoints,
  drawRings,
  markSize,
  nearestPoint,
  shadeUtility,
  tile,
  utilityKey,
} from "../plane_kit/plane.js";
import { laneStyle } from "./charts.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Box } from "../kit/browser/surface.js" */
/** @import { Frame, Scene } from "./charts.js" */

const EARLIER = { width: 1.3, dash: "3 3", opacity: 0.7 };

/** The points that a strategy has labelled so far. @param {Scene} scene @param {number} lane @param {number} round */
const labeledBy = ({ frames }, lane, round) =>
  frames.slice(0, round + 1).flatMap((each) => [...each[lane].picks]);

/**
 * Draw the lanes' points over their backgrounds, and describe the point under the pointer.
 * @param {App} app @param {Chart} chart @param {Box} room @param {number} round
 * @param {number} lastLabeled  The last round whose picks show their labels.
 * @param {(box: Box, lane: number) => string} drawBackground  It returns the lane's caption.
 */
function drawLanes(app, chart, room, round, lastLabeled, drawBackground) {
  const scene = /** @type {Scene} */ (app.scene);
  const { theme } = chart;
  const [[left, right], [bottom, top]] = scene.spans;
  const codeOf = (/** @type {number} */ point) => scene.codes[point];
  const footer = chart.isStage ? 1.3 * theme.em : 0;
  const boxes = tile(
    { ...room, height: room.height - footer },
    scene.lanes.length,
    theme.em,
    1.3,
    false,
  );
  const lanes = boxes.map((box, lane) => {
    const { color } = laneStyle(theme, scene, lane);
    const caption = { bold: true, color, fit: box.width, role: "caption" };
    chart.write(box.left, box.top - 0.7 * theme.em, drawBackground(box, lane), caption);
    chart.box(box, { color: theme.baseline, width: 1, hollow: true });
    const pixelOf = (/** @type {number} */ point) => [
      box.left + ((scene.points[0][point] - left) / (right - left)) * box.width,
      box.top + ((top - scene.points[1][point]) / (top - bottom)) * box.height,
    ];
    const [picks, labeled] = [
      [...scene.frames[round][lane].picks],
      labeledBy(scene, lane, lastLabeled),
    ];
    const isLabeled = new Set(labeled);
    const others = [...new Set([...scene.drawn, ...picks])].filter((p) => !isLabeled.has(p));
    const size = markSize(chart, box);
    const truth = app.get("show_classes") ? codeOf : null;
    if (chart.isStage)
      drawPoints(chart, others, pixelOf, truth, { size: 0.2 * size, role: "pool" });
    drawPoints(chart, labeled, pixelOf, codeOf, { size: 0.46 * size, role: "labeled" });
    if (round) drawRings(chart, picks.map(pixelOf), 0.85 * size);
    return { pixelOf, isLabeled, hovered: nearestPoint(chart, [...labeled, ...others], pixelOf) };
  });
  if (!chart.isStage) return;
  const last = boxes[boxes.length - 1];
  const axes = `Across: ${scene.axes[0]}. Up: ${scene.axes[1]}.`;
  const place = { fit: room.width + room.left - boxes[0].left, role: "axis", size: 0.85 };
  chart.write(boxes[0].left, last.top + last.height + 0.9 * theme.em, axes, place);

  const lane = lanes.find(({ hovered }) => hovered >= 0);
  if (!lane) return;
  const point = lane.hovered;
  const square = { shape: "square", hollow: true, size: 0.6, width: 1.5, role: "hover" };
  chart.symbols(
    lanes.map(({ pixelOf }) => pixelOf(point)),
    square,
  );
  const label = `class ${scene.classes[codeOf(point)]}`;
  const secret = app.get("show_classes") ? `no label yet; it is of ${label}` : "no label yet";
  chart.tip(`row ${scene.names[point]}`, lane.isLabeled.has(point) ? `labelled ${label}` : secret);
}

/** @param {Chart} chart @param {Box} box @param {Frame | undefined} frame @param {number} side @param {import("../kit/browser/surface.js").Style} style */
function drawBoundaryOf(chart, box, frame, side, style) {
  const { regions, leads } = frame ?? {};
  if (regions && leads) drawBoundary(chart, box, { regions, leads }, side, style);
}

/** @param {App} app @param {Chart} chart @param {number} round */
export function drawPicks(app, chart, round) {
  const { frames, lanes, classes, nLabeled, share, features, grid } = /** @type {Scene} */ (
    app.scene
  );
  const { theme } = chart;
  const slice =
    share === null ? "" : `, on a slice of ${features}-D with ${percent(share)} of the variance`;
  const title = `${chart.title}: ${round ? `round ${round}` : "start"}, ${nLabeled[round]} labels each`;
  const room = chart.isStage
    ? chart.heading(title + slice, [
        { label: "no label yet", color: theme.baseline, size: 0.2 },
        ...classKeys(theme, classes),
        { label: "just picked", hollow: true, size: 0.4 },
        { key: "line", label: "boundary", width: 1.5 },
        { key: "line", label: "a round ago", ...EARLIER },
      ])
    : chart.heading(title);
  drawLanes(app, chart, room, round, round, (box, lane) => {
    const frame = frames[round][lane];
    for (const code of new Set(frame.regions)) {
      const level = (/** @type {number} */ own) => (own === code ? 0.2 : 0);
      chart.paint(box, frame.regions ?? [], grid, classStyle(theme, code).color, level, true);
    }
    drawBoundaryOf(chart, box, frame, grid, { role: "boundary" });
    // The picks were made by the model of the round before, and make sense only beside its boundary.
    drawBoundaryOf(chart, box, frames[round - 1]?.[lane], grid, EARLIER);
    const name = brief(lanes[lane], 18);
    return app.covered || !chart.isStage ? name : `${name}: ${percent(frame.accuracy)} right`;
  });
}

/** @param {App} app @param {Chart} chart @param {number} round */
export function drawUtilities(app, chart, round) {
  const { frames, lanes, grid } = /** @type {Scene} */ (app.scene);
  const title = round ? `${chart.title} in round ${round}` : "Nothing has been picked yet";
  const room = chart.heading(title, [
    utilityKey(chart.theme),
    { label: "picked", hollow: true, size: 0.4 },
  ]);
  drawLanes(app, chart, room, round, Math.max(round - 1, 0), (box, lane) => {
    const { utility } = frames[round][lane];
    shadeUtility(chart, box, utility ?? [], grid);
    const isLevel = utility && new Set(utility).size === 1;
    return brief(lanes[lane], 18) + (isLevel && chart.isStage ? ": no preference" : "");
  });
}
