// For a handful of points, the playground shows the numbers behind its pictures.

import { fixed, range } from "../kit/browser/numbers.js";
import { mix } from "../kit/browser/theme.js";
import { drawDisc } from "../partition_kit/pool.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Playground } from "./state.js" */

export const MAX_NUMBERED = 8;

/** Draw a point as a disc with its name. @param {Chart} chart @param {Playground} state @param {number} place @param {number} x @param {number} y @param {number} size @param {string} role */
export function drawNamed(chart, state, place, x, y, size, role) {
  const share = Number(state.batch.includes(place));
  drawDisc(chart, x, y, { name: state.name(place), share, size, role });
}

/** Name the points that have room on their right, so that a class can call out its picks. @param {Chart} chart @param {Playground} state */
export function nameBeside(chart, state) {
  const { em } = chart.theme;
  const pixels = state.points.map(([, x, y]) => [chart.x(x), chart.y(y)]);
  for (const place of state.board.pool) {
    const [[x, y], name] = [pixels[place], state.name(place)];
    const end = x + 0.9 * em + chart.textWidth(name, { bold: true });
    const isInTheWay = (/** @type {number[]} */ [left, top]) =>
      left > x && left < end && Math.abs(top - y) < em;
    if (!pixels.some(isInTheWay)) chart.write(x + 0.6 * em, y, name, { bold: true });
  }
}

/** Σ as a table, with the batch's block in colour. @param {Chart} chart @param {Playground} state */
export function drawSigmaTable(chart, state) {
  const { board, batch } = state;
  const { em, paper, ink, focus } = chart.theme;
  const places = range(board.sigma.length);
  const room = chart.heading(`${chart.title}: Σ`);
  const width = Math.min(room.width / (places.length + 0.7), 6 * em);
  const height = Math.min(room.height / (places.length + 1), width);
  const left = room.left + (room.width - (places.length - 0.7) * width) / 2;
  const top = room.top + (room.height - (places.length - 1) * height) / 2;
  const size = Math.min(width / 2.9, height / 1.3) / em;
  const disc = Math.min(0.3 * width, 0.44 * height) / em;
  for (const i of places) {
    drawNamed(chart, state, i, left + (i + 0.5) * width, top - height / 2, disc, "column");
    drawNamed(chart, state, i, left - 0.35 * width, top + (i + 0.5) * height, disc, "row");
    for (const j of places) {
      const [x, y, value] = [left + j * width, top + i * height, board.sigma[i][j]];
      const bold = batch.includes(i) && batch.includes(j);
      const color = mix(paper, bold ? focus : ink, (bold ? 0.2 : 0.03) + 0.25 * Math.min(value, 1));
      chart.box({ left: x, top: y, width: width - 1, height: height - 1 }, { color });
      const style = { anchor: "middle", size, bold, role: "covariance" };
      chart.write(x + width / 2, y + height / 2, fixed(value), style);
    }
  }
}

/** Mutual information as a sum of three entropies. @param {Chart} chart @param {Playground} state */
export function drawEntropies(chart, { board, batch }) {
  const { em, focus } = chart.theme;
  const known = [...board.labeled, ...batch];
  const rest = board.pool.filter((place) => !batch.includes(place));
  /** @type {[string, number, string][]} */
  const terms = [
    [board.labeled.length ? "H(labels and batch)" : "H(batch)", board.entropy(known), "entropy"],
    ["+ H(rest)", board.entropy(rest), "rest"],
    ["− H(all)", board.entropy([...known, ...rest]), "all"],
    ["= mutual information", board.information(batch), "information"],
  ];
  const room = chart.heading();
  const widest = chart.textWidth("= mutual information   00.00", { size: 1, bold: true });
  const size = Math.min((em * room.width) / widest, room.height / 6, 2 * em);
  const top = room.top + (room.height - 6 * size) / 2;
  terms.forEach(([name, value, role], i) => {
    const [y, bold] = [top + (1.5 * i + 0.75) * size, role === "information"];
    const style = { size: size / em, bold, color: bold ? focus : undefined };
    chart.write(room.left, y, name, style);
    chart.write(room.left + room.width, y, fixed(value), { ...style, anchor: "end", role });
  });
}
