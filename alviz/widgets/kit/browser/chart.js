// A chart in data coordinates: title, legend, titled axes, marks and the pointer.

import { svg, uniqueId } from "./dom.js";
import { clamp, range, short, ticks } from "./numbers.js";
import { Surface } from "./surface.js";
import { mix } from "./theme.js";

/** @import { Numbers, Span } from "./numbers.js" */
/** @import { Box, Style, TextStyle } from "./surface.js" */
/**
 * @typedef {object} Axis
 * @property {string} label
 * @property {Span} span  From left to right, or from bottom to top.
 * @property {boolean} [whole]  Ticks at whole numbers only.
 * @property {number[]} [ticks]
 * @property {(value: number) => string} [format]
 */
/**
 * An entry of a legend. A "ramp" runs from the paper's colour, called `low`, to `color`.
 * @typedef {Style & {label: string, key?: "line" | "band" | "ramp", low?: string}} Entry
 */
/**
 * @typedef {object} Frame
 * @property {string} [title]  By default the panel's.
 * @property {Axis} x
 * @property {Axis} y
 * @property {(Entry | false)[]} [legend]
 * @property {boolean} [equal]  Widen one span so that both axes have one scale.
 * @property {boolean} [square]  Shrink the axes instead, so that a matrix has square cells.
 * @property {boolean} [grid]
 */

/** @param {number} value */
const tickText = (value) => short(value, 10);

export class Chart extends Surface {
  /** The panel's title, as Python declares it. */
  title = "";
  /** The area inside the axes. @type {Box} */
  plot = { left: 0, top: 0, width: 1, height: 1 };
  /** @type {Span} */
  xSpan = [0, 1];
  /** @type {Span} */
  ySpan = [0, 1];
  /** Where the pointer is over this chart, in pixels. @type {[number, number] | null} */
  pointer = null;
  #clipId = uniqueId();

  /** From data to pixels. @param {number} value */
  x(value) {
    const [from, to] = this.xSpan;
    return this.plot.left + ((value - from) / (to - from)) * this.plot.width;
  }

  /** From data to pixels. @param {number} value */
  y(value) {
    const [from, to] = this.ySpan;
    return this.plot.top + ((to - value) / (to - from)) * this.plot.height;
  }

  /** The pointer in data coordinates as last drawn, if it is inside the axes. */
  get at() {
    if (!this.pointer) return null;
    const across = (this.pointer[0] - this.plot.left) / this.plot.width;
    const up = 1 - (this.pointer[1] - this.plot.top) / this.plot.height;
    if (across < 0 || across >= 1 || up <= 0 || up > 1) return null;
    const [[x0, x1], [y0, y1]] = [this.xSpan, this.ySpan];
    return { x: x0 + across * (x1 - x0), y: y0 + up * (y1 - y0) };
  }

  /** The point within `reach` em of the pointer, or −1. @param {Numbers} xs @param {Numbers} ys */
  nearest(xs, ys, reach = 1.2) {
    let [found, least] = [-1, reach * this.theme.em];
    for (let i = 0; this.pointer && i < xs.length; i++) {
      const distance = Math.hypot(this.x(xs[i]) - this.pointer[0], this.y(ys[i]) - this.pointer[1]);
      if (distance < least) [found, least] = [i, distance];
    }
    return found;
  }

  /**
   * Start a frame that has no axes, and return the room left under the title and legend.
   * @param {string} [title] @param {(Entry | false)[]} [legend] @returns {Box}
   */
  heading(title = this.title, legend = []) {
    const { em } = this.theme;
    this.clear(title);
    const style = { bold: true, size: 1, fit: this.width - em, role: "title" };
    this.write(0.5 * em, 0.95 * em, title, style);
    const top = this.#legend(legend.filter((entry) => entry !== false)) + 0.5 * em;
    return { left: 0.5 * em, top, width: this.width - em, height: this.height - top - 0.5 * em };
  }

  /** Start a frame. What is drawn afterwards is cut off just outside the axes. @param {Frame} frame */
  begin({ title, x, y, legend, equal = false, square = false, grid = true }) {
    const { em, ink, baseline } = this.theme;
    const room = this.heading(title, legend);
    this.picture.setAttribute("aria-description", `${y.label} against ${x.label}`);
    let height = Math.max(this.height - room.top - 2.9 * em, 1);
    const [xText, yText] = [x, y].map((axis) => axis.format ?? tickText);
    const yTicks = () => y.ticks ?? ticks(this.ySpan, height / (2 * em), y.whole);
    [this.xSpan, this.ySpan] = [x.span, y.span];
    const widest = Math.max(0, ...yTicks().map((value) => this.textWidth(yText(value))));
    const gutter =
      2 * em + Math.min(equal ? Math.max(widest, 1.9 * em) : widest, 0.35 * this.width);
    const available = Math.max(this.width - gutter - 1.1 * em, 1);
    let width = available;
    if (square) {
      const aspect = Math.abs((x.span[1] - x.span[0]) / (y.span[1] - y.span[0]));
      [width, height] = [Math.min(width, height * aspect), Math.min(height, width / aspect)];
    }
    const [left, top] = [gutter + (available - width) / 2, room.top];
    this.plot = { left, top, width, height };
    if (equal) this.#equalise();

    const bottom = top + height;
    for (const value of x.ticks ?? ticks(this.xSpan, width / (3.4 * em), x.whole)) {
      if (grid)
        this.path(`M${this.x(value)},${top}V${bottom}`, { color: this.theme.grid, width: 1 });
      const half = this.textWidth(xText(value)) / 2;
      const centre = Math.min(this.x(value), this.width - half - 1);
      this.write(centre, bottom + 0.8 * em, xText(value), { anchor: "middle" });
    }
    for (const value of yTicks()) {
      if (grid)
        this.path(`M${left},${this.y(value)}h${width}`, { color: this.theme.grid, width: 1 });
      this.write(left - 0.35 * em, this.y(value), yText(value), {
        anchor: "end",
        fit: gutter - 1.8 * em,
      });
    }
    this.box(this.plot, { color: baseline, width: 1, hollow: true });
    const name = { anchor: "middle", color: ink, role: "axis" };
    this.write(left + width / 2, bottom + 2 * em, x.label, { ...name, fit: available + 2 * em });
    this.write(left - gutter + 0.8 * em, top + height / 2, y.label, {
      ...name,
      upright: true,
      fit: height + 3 * em,
    });

    const margin = 0.45 * em;
    const size = { width: width + 2 * margin, height: height + 2 * margin };
    const bounds = { x: left - margin, y: top - margin, ...size };
    this.layer.put(bounds, () => {
      const clip = svg("clipPath", { id: this.#clipId });
      clip.append(svg("rect", bounds));
      return clip;
    });
    this.layer = this.layers.data;
    this.layer.node.setAttribute("clip-path", `url(#${this.#clipId})`);
  }

  /** @param {Numbers} xs @param {Numbers} ys @param {Style} style */
  line(xs, ys, style) {
    const points = this.#points(xs, ys);
    if (points.length) this.path(`M${points.join("L")}`, { width: 2, ...style });
  }

  /** @param {Numbers} xs @param {Numbers} lows @param {Numbers} highs @param {Style} style */
  band(xs, lows, highs, style) {
    const outline = [...this.#points(xs, lows), ...this.#points(xs, highs).reverse()];
    if (outline.length) this.path(`M${outline.join("L")}z`, { opacity: 0.2, ...style }, true);
  }

  /** A line right across the chart. @param {"x" | "y"} axis @param {number} value @param {Style} style */
  rule(axis, value, style) {
    if (axis === "x") this.line([value, value], this.ySpan, style);
    else this.line(this.xSpan, [value, value], style);
  }

  /** @param {number} x @param {number} y @param {Style} style */
  mark(x, y, style) {
    if (Number.isFinite(x + y)) this.symbol(this.x(x), this.y(y), style);
  }

  /** @param {Span} xs @param {Span} ys @param {Style} style */
  rect(xs, ys, style) {
    this.box(this.area(xs, ys), style);
  }

  /** @param {number} x @param {number} y @param {string} text @param {TextStyle} [style] */
  label(x, y, text, style) {
    this.write(this.x(x), this.y(y), text, { halo: true, ...style });
  }

  /** The pixels that two spans cover. @param {Span} xs @param {Span} ys @returns {Box} */
  area(xs, ys) {
    const [[x0, x1], [y0, y1]] = [xs.map((v) => this.x(v)), ys.map((v) => this.y(v))];
    const size = { width: Math.abs(x1 - x0), height: Math.abs(y1 - y0) };
    return { left: Math.min(x0, x1), top: Math.min(y0, y1), ...size };
  }

  /** Show a few lines beside the pointer, if it is over this chart. @param {string[]} lines */
  tip(...lines) {
    if (!this.pointer) return;
    const { em, paper, ink } = this.theme;
    const wanted = Math.max(...lines.map((line) => this.textWidth(line))) + em;
    const [width, height] = [Math.min(wanted, this.width - 4), (1.25 * lines.length + 0.4) * em];
    const [x, y] = this.pointer;
    const left = clamp(x - width / 2, 2, this.width - width - 2);
    const top = y - height - em > 0 ? y - height - em : y + 1.5 * em;
    this.layer = this.layers.tip;
    this.box({ left, top, width, height }, { color: paper });
    this.box({ left, top, width, height }, { color: ink, width: 1, hollow: true });
    lines.forEach((line, i) => {
      this.write(left + em / 2, top + (0.85 + 1.25 * i) * em, line, {
        fit: width - 0.9 * em,
        role: "tip",
      });
    });
  }

  /** @param {Numbers} xs @param {Numbers} ys */
  #points(xs, ys) {
    return range(xs.length)
      .filter((i) => Number.isFinite(xs[i] + ys[i]))
      .map((i) => `${this.x(xs[i]).toFixed(1)},${this.y(ys[i]).toFixed(1)}`);
  }

  #equalise() {
    const { width, height } = this.plot;
    const [[x0, x1], [y0, y1]] = [this.xSpan, this.ySpan];
    const perPixel = Math.max((x1 - x0) / width, (y1 - y0) / height);
    this.xSpan = [(x0 + x1 - perPixel * width) / 2, (x0 + x1 + perPixel * width) / 2];
    this.ySpan = [(y0 + y1 - perPixel * height) / 2, (y0 + y1 + perPixel * height) / 2];
  }

  /** Lay the entries out in rows, and return where they end. @param {Entry[]} entries */
  #legend(entries) {
    const { em, paper, ink } = this.theme;
    const text = { size: 0.88, role: "legend", fit: this.width - 3 * em };
    let [x, y] = [0.5 * em, entries.length ? 2.2 * em : 1.1 * em];
    for (const entry of entries) {
      const lead = entry.low ? this.textWidth(entry.low, text) + 0.3 * em : 0;
      const keyWidth = (entry.key === "ramp" ? 2.5 : entry.key ? 1.5 : 0.9) * em;
      const width = lead + keyWidth + 0.3 * em + this.textWidth(entry.label, text);
      if (x > em && x + width > this.width - 0.3 * em) [x, y] = [0.5 * em, y + 1.15 * em];
      const key = { left: x + lead, top: y - 0.35 * em, width: keyWidth, height: 0.7 * em };
      const style = { ...entry, role: undefined };
      if (entry.key === "line") this.path(`M${x},${y}h${keyWidth}`, { width: 2, ...style });
      else if (entry.key === "band") this.box(key, { opacity: 0.3, ...style });
      else if (entry.key === "ramp") {
        this.write(x, y, entry.low ?? "", text);
        for (const i of range(6)) {
          const part = { ...key, left: key.left + (i * keyWidth) / 6, width: keyWidth / 6 + 0.3 };
          this.box(part, { color: mix(paper, entry.color ?? ink, (i / 5) * (entry.opacity ?? 1)) });
        }
        this.box(key, { color: this.theme.baseline, width: 0.6, hollow: true });
      } else this.symbol(x + keyWidth / 2, y, { ...style, size: Math.min(entry.size ?? 0.3, 0.4) });
      this.write(key.left + keyWidth + 0.3 * em, y, entry.label, text);
      x += width + 0.8 * em;
    }
    return y + 0.55 * em;
  }
}
