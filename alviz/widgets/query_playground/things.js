// What the points are: thumbnails, lines of text, and the strips of what each has asked for.

import { range } from "../kit/browser/numbers.js";
import { classStyle } from "../kit/browser/theme.js";
import { brief, classKeys } from "../plane_kit/plane.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Box, Style } from "../kit/browser/surface.js" */
/** @import { Task } from "../maths/sites.js" */
/** @import { Picture } from "./picture.js" */

const SIDE = 8; // a picture's pixels, each from 0 to 16
const SHADES = 4;

/**
 * Draw a point's picture in a frame.
 * @param {Chart} chart @param {Task} task @param {number} point
 * @param {number[]} centre @param {number} size  In pixels. @param {Style} style
 */
export function drawThumbnail(chart, { pictures }, point, [x, y], size, style) {
  const box = { left: x - size / 2, top: y - size / 2, width: size, height: size };
  const unit = size / (SIDE + 1);
  chart.box(box, { color: chart.theme.paper });
  const paths = range(SHADES + 1).map(() => "");
  for (const pixel of range(SIDE * SIDE)) {
    const shade = Math.round((SHADES * (pictures?.[point * SIDE * SIDE + pixel] ?? 0)) / 16);
    const corner = [
      box.left + unit * (0.5 + (pixel % SIDE)),
      box.top + unit * (0.5 + Math.floor(pixel / SIDE)),
    ];
    paths[shade] += `M${corner}h${unit}v${unit}h${-unit}z`;
  }
  paths.forEach((path, shade) => {
    if (shade) chart.path(path, { color: style.color, opacity: shade / SHADES }, true);
  });
  chart.box(box, { width: 1, ...style, hollow: true });
}

/** A point's text in quotation marks, or "" if it has none. @param {Task} task @param {number} point @param {number} letters */
export const quoted = ({ texts }, point, letters) =>
  texts[point] ? `“${brief(texts[point], letters)}”` : "";

/** A text as a few lines for a tip. @param {string} text */
export const wrapped = (text) => text.match(/\S.{0,58}(?=\s|$)|\S{59}/gu) ?? [];

/** As many of the pictures as fit, in rows. @param {Chart} chart @param {Task} task @param {number[]} points @param {Box} box @param {number} most */
function drawPictures(chart, task, points, box, most) {
  const { theme } = chart;
  const fitting = (/** @type {number} */ size) =>
    Math.floor(box.width / size) * Math.floor(box.height / size);
  let size = 6 * theme.em;
  while (size > 1.7 * theme.em && fitting(size) < most) size -= 1;
  size = Math.max(Math.min(size, box.height), 4);
  const columns = Math.floor(box.width / size);
  points.slice(0, fitting(size)).forEach((point, i) => {
    const centre = [
      box.left + ((i % columns) + 0.5) * size,
      box.top + (Math.floor(i / columns) + 0.5) * size,
    ];
    const isSought = task.is_search && task.codes[point] === task.rarest;
    const look = isSought
      ? { color: classStyle(theme, task.rarest).color, width: 2.5 }
      : { width: 0.4 };
    drawThumbnail(chart, task, point, centre, 0.9 * size, { ...look, role: "asked" });
  });
}

/** As many of the texts as fit, each after its class's mark. @param {Chart} chart @param {Task} task @param {number[]} points @param {Box} box @param {boolean} isLarge */
function drawLines(chart, task, points, box, isLarge) {
  const { theme } = chart;
  const size = isLarge ? 1.15 : undefined;
  const [step, room] = [(isLarge ? 2.1 : 1.3) * theme.em, box.width - 1.6 * theme.em];
  points.slice(0, Math.max(Math.floor(box.height / step), 1)).forEach((point, i) => {
    const [y, code] = [box.top + (i + 0.5) * step, task.codes[point]];
    const text = task.texts[point] || `Row ${task.rows[point]}`;
    const look = code < 0 ? { color: theme.baseline } : classStyle(theme, code);
    chart.symbol(box.left + 0.4 * theme.em, y, { ...look, size: 0.33 });
    // Cut first, so that a long line is not set smaller than its neighbours.
    const letters = Math.floor((text.length * room) / chart.textWidth(text, { size })) - 2;
    chart.write(box.left + 1.1 * theme.em, y, brief(text, Math.max(letters, 1)), {
      fit: room,
      size,
      role: "asked",
    });
  });
}

/** Show, in order, what you have bought and what each strategy buys when left to itself. @param {App} app @param {Chart} chart @param {Picture} picture */
export function drawAsked(app, chart, { task, picks, advice, played }) {
  const { theme } = chart;
  const strips = [
    ...advice.map(({ title }, i) => {
      return {
        name: `${brief(title, 24)}, left to itself`,
        color: theme.rivals[i],
        points: played[i]?.picks ?? [],
      };
    }),
    ...(picks.length && chart.isStage ? [{ name: "You", color: theme.ink, points: picks }] : []),
  ];
  const room = chart.heading(
    chart.title,
    chart.isStage && !task.pictures ? classKeys(theme, task.classes, 20) : [],
  );
  const isAbreast = !task.pictures && room.width > 22 * theme.em * strips.length;
  const [width, height] = isAbreast
    ? [room.width / strips.length, room.height]
    : [room.width, room.height / strips.length];
  strips.forEach(({ name, color, points }, i) => {
    const [left, top] = isAbreast
      ? [room.left + i * width, room.top]
      : [room.left, room.top + i * height];
    chart.write(left, top + 0.5 * theme.em, name, { color, bold: true, fit: width, role: "strip" });
    const box = { left, top: top + 1.15 * theme.em, width, height: height - 1.15 * theme.em };
    if (task.pictures) drawPictures(chart, task, points, box, app.scene.budget);
    else drawLines(chart, task, points, box, chart.isStage && app.get("_on_slide"));
  });
}
