// A matrix with a column for each point, drawn with its numbers where they fit.

import { clamp, fixed, range } from "../kit/browser/numbers.js";
import { mix } from "../kit/browser/theme.js";
import { drawDisc, drawnNames, MAX_NAMED } from "./pool.js";
import { MB, MR } from "./problem.js";

/** @import { Chart, Entry } from "../kit/browser/chart.js" */
/** @import { Box, Style } from "../kit/browser/surface.js" */
/** @import { Problem } from "./problem.js" */

export const MAX_MOVING = 60; // points; a larger M would take too long to repaint in every frame
const LEAST_BATCH_HEIGHT = 0.2; // as a share of a large matrix, in which M_b would be a thin line
const LABELS_EM = 2.3; // left of the matrix, for the names of its two blocks
const KEY_EM = 11;
const MAX_WITH_LARGE_DISCS = 6; // points

/** An entry of M, as short as it can be written. @param {number} value */
export const entryText = (value) =>
  value < 0.005 ? "" : fixed(value).replace(/^0/, "").replace("1.00", "1");

/** The key to M's colours. @param {Chart} chart @returns {Entry[]} */
export const shareKey = ({ theme }) =>
  Object.entries({ "all of the point": 1, "a little of it": 0.1 }).map(([label, share]) => ({
    label,
    shape: "square",
    size: 0.5,
    color: mix(theme.paper, theme.focus, shade(share)),
  }));

/** How dark an entry of M is. Small ones are made darker, or a blurred M would look empty. @param {number} value */
export const shade = (value) => Math.max(value, 0) ** 0.7;

/** Fill a panel with one line of text, in place of its picture. @param {Chart} chart @param {string} text */
export function showNote(chart, text) {
  const style = { anchor: "middle", fit: chart.width, role: "note" };
  chart.clear(text);
  chart.write(chart.width / 2, chart.height / 2, text, style);
}

/**
 * Start a panel that holds one square matrix. Its key stands beside it if there is room.
 * @param {Chart} chart @param {Problem} scene @param {string} title @param {Entry[]} key
 */
export function beginMatrix(chart, scene, title, key) {
  const { em } = chart.theme;
  const isWide = chart.width > chart.height + KEY_EM * em;
  const room = chart.heading(title, isWide ? [] : key);
  const grid = new Grid(chart, scene, { ...room, width: room.width - (isWide ? KEY_EM * em : 0) });
  const x = grid.box.left + grid.box.width + 1.6 * em;
  (isWide ? key : []).forEach((entry, i) => {
    const y = grid.box.top + (0.8 + 1.6 * i) * em;
    chart.symbol(x, y, entry);
    chart.write(x + 0.9 * em, y, entry.label, { fit: chart.width - x - em, role: "legend" });
  });
  return grid;
}

export class Grid {
  /**
   * @param {Chart} chart @param {Problem} scene @param {Box} room
   * @param {{hasRest?: boolean, namesBlocks?: boolean}} [options]  Without the rest, only M_b is drawn.
   */
  constructor(chart, scene, room, { hasRest = true, namesBlocks = true } = {}) {
    const { em } = chart.theme;
    const { u, b } = scene;
    this.chart = chart;
    this.scene = scene;
    this.hasRest = hasRest;
    this.namesBlocks = namesBlocks;
    /** The radius, in em, of the discs that name the columns. */
    this.discSize = hasRest && u > MAX_WITH_LARGE_DISCS ? 0.75 : 1.1;
    const forNames = drawnNames(scene).fitInside ? 2 * this.discSize + 0.2 : 3.5;
    const header = (u > MAX_NAMED ? 1.2 : forNames) * em;
    const [across, down] = [room.width - LABELS_EM * em, room.height - header];
    // Whole pixels keep the entries sharp.
    const width = Math.floor(Math.max(hasRest ? Math.min(across, down) : across, 1));
    const height = hasRest ? width : Math.min(down, Math.max((width * b) / u, 1.5 * b * em));
    const left = Math.round(room.left + LABELS_EM * em + (across - width) / 2);
    /** @type {Box} */
    this.box = { left, top: Math.round(room.top + header + (down - height) / 2), width, height };
    this.headerTop = this.box.top - header;
    this.isEnlarged = hasRest && u > MAX_NAMED && b / u < LEAST_BATCH_HEIGHT;
    const share = this.isEnlarged ? LEAST_BATCH_HEIGHT : b / u;
    const batchHeight = hasRest ? share * height : height;
    this.rest = { ...this.box, height: height - batchHeight };
    this.batch = { ...this.box, top: this.box.top + this.rest.height, height: batchHeight };
  }

  /** The pixels of one entry. The column need not be whole. @param {number} row @param {number} column @returns {Box} */
  cell(row, column) {
    const { u, b } = this.scene;
    const [block, rows, place] =
      row < u - b ? [this.rest, u - b, row] : [this.batch, b, row - u + b];
    const [width, height] = [block.width / u, block.height / rows];
    return { left: block.left + column * width, top: block.top + place * height, width, height };
  }

  /** @param {number} row @param {number} column @returns {[number, number]} */
  centre(row, column) {
    const { left, top, width, height } = this.cell(row, column);
    return [left + width / 2, top + height / 2];
  }

  /** The entry under the pointer. */
  get entry() {
    const { chart, box, scene } = this;
    if (!chart.pointer || !chart.isShown) return null;
    const [x, y] = chart.pointer;
    const column = Math.floor(((x - box.left) / box.width) * scene.u);
    if (column < 0 || column >= scene.u || y < box.top || y >= box.top + box.height) return null;
    return { row: range(scene.u).findLastIndex((i) => this.cell(i, 0).top <= y), column };
  }

  /** Shade the entries of M. @param {Float32Array} M @param {number} [restStrength] */
  paintShares(M, restStrength = 1) {
    const { chart, scene } = this;
    const { u, b } = scene;
    chart.paint(
      this.rest,
      M.subarray(0, (u - b) * u),
      u,
      chart.theme.focus,
      (value) => restStrength * shade(value),
    );
    chart.paint(this.batch, M.subarray((u - b) * u), u, chart.theme.focus, shade);
  }

  /** The size of the entries' type in em, or 0 if there is no room to read them. */
  get typeSize() {
    const { em } = this.chart.theme;
    const size = Math.min(1.9, this.box.width / this.scene.u / (2.05 * em));
    return size * em < 9 ? 0 : size;
  }

  /**
   * Write in every entry. They go on a canvas: as elements they would take a whole frame to lay out.
   * @param {(row: number, column: number) => {text: string, color?: string, bold?: boolean}} describe
   */
  write(describe) {
    const { chart, scene, box, typeSize } = this;
    if (!typeSize) return;
    const { ink, em, font } = chart.theme;
    const zoom = devicePixelRatio;
    const [width, height] = [box.width, box.height].map((length) => Math.round(zoom * length));
    const context = chart.canvas(box, width, height, true);
    context.setTransform(zoom, 0, 0, zoom, -zoom * box.left, -zoom * box.top);
    context.clearRect(box.left, box.top, box.width + 1, box.height + 1);
    context.textAlign = "center";
    let lastFont = "";
    const rows = range(scene.u).slice(this.hasRest ? 0 : -scene.b);
    const texts = rows.map((row) =>
      range(scene.u).map((column) => {
        const { text, color = ink, bold } = describe(row, column);
        // A minus sign, or a third digit, needs smaller type.
        const pixels = Math.round(typeSize * em * (text.replace(".", "").length > 2 ? 0.7 : 1));
        const [x, y] = this.centre(row, column);
        const wanted = `${bold ? 600 : 400} ${pixels}px ${font}`;
        if (wanted !== lastFont) context.font = lastFont = wanted; // setting it is slow
        context.fillStyle = color;
        context.fillText(text, x, y + 0.35 * pixels);
        return text || "0";
      }),
    );
    chart.picture.setAttribute("aria-description", texts.map((row) => row.join(" ")).join("; "));
  }

  /** Frame one entry, with a frame that stays visible however small that is. @param {number} row @param {number} column @param {Style} style */
  outline(row, column, style) {
    const [[x, y], cell] = [this.centre(row, column), this.cell(row, column)];
    const [width, height] = [cell.width, cell.height].map((size) => Math.max(size - 2, 4));
    const box = { left: x - width / 2, top: y - height / 2, width, height };
    const line = clamp(width / this.chart.theme.em, 2, 4);
    this.chart.box(box, { hollow: true, width: width > 8 ? line : 1, ...style });
  }

  /** Frame the matrix, and name its columns and blocks. @param {number[]} shares @param {number} hovered */
  label(shares, hovered) {
    const { chart, box, batch, rest, scene } = this;
    const { baseline, em } = chart.theme;
    chart.box(box, { hollow: true, width: 1, color: baseline, role: "matrix" });
    chart.box(batch, { hollow: true, width: 2 });
    this.#nameColumns(shares);
    /** @param {Box} block @param {string} text @param {boolean} bold */
    const name = ({ top, height }, text, bold) => {
      const style = { anchor: "middle", upright: true, bold, fit: Math.max(height, 4.5 * em) };
      if (this.namesBlocks)
        chart.write(box.left - 1.6 * em, top + height / 2, text, { ...style, role: "axis" });
    };
    if (this.hasRest) name(rest, `the rest ${MR}${this.isEnlarged ? ", squeezed" : ""}`, false);
    name(batch, batch.height > 3.6 * em ? `batch ${MB}` : MB, true);
    for (const i of range(batch.height / scene.b > 0.9 * em ? scene.b : 0)) {
      const [, y] = this.centre(scene.u - scene.b + i, 0);
      chart.write(box.left - 0.5 * em, y, `${i + 1}`, { anchor: "middle", size: 0.7 });
    }
    if (hovered < 0) return;
    const { left, width } = this.cell(0, hovered);
    chart.box({ ...box, left, width }, { hollow: true, dash: "3 2", role: "hover" });
  }

  /** @param {number[]} shares */
  #nameColumns(shares) {
    const { chart, box, scene } = this;
    const { em } = chart.theme;
    if (scene.u > MAX_NAMED) {
      const style = { anchor: "middle", fit: box.width + 2 * em, role: "axis" };
      chart.write(box.left + box.width / 2, box.top - 0.7 * em, "points, along the data", style);
      return;
    }
    const size = Math.min(this.discSize, (0.48 * box.width) / scene.u / em);
    const { texts, fitInside } = drawnNames(scene);
    texts.forEach((name, j) => {
      const [x] = this.centre(0, j);
      const upright = { upright: true, size: 1.2 * size, fit: 3.2 * em, role: "name" };
      const disc = { name, share: shares[j], size, role: "column" };
      if (fitInside) drawDisc(chart, x, box.top - (size + 0.15) * em, disc);
      else chart.write(x, box.top - 0.2 * em, name, upright);
    });
  }
}
