// A drawing surface in pixels: SVG marks over canvas rasters, redrawn for each frame.

import { el, flat, pieces, svg } from "./dom.js";
import { Layer } from "./layer.js";
import { channels } from "./theme.js";

/** @import { Theme } from "./theme.js" */
/** @typedef {{left: number, top: number, width: number, height: number}} Box */
/**
 * @typedef {object} Style
 * @property {string} [color]
 * @property {number} [width]  Of the stroke, in pixels at normal type size.
 * @property {string} [dash]
 * @property {number} [opacity]
 * @property {boolean} [hollow]
 * @property {string} [shape]  circle, square, triangle, diamond, plus or cross.
 * @property {number} [size]  A mark's radius, or the type size, in em.
 * @property {string} [role]  Becomes data-role, by which tests find the mark.
 * @property {number} [value]  Becomes a text's data-value: the number that it stands for.
 */
/** @typedef {Style & {anchor?: string, bold?: boolean, upright?: boolean, halo?: boolean, fit?: number}} TextStyle */

/** @type {Record<string, (r: number) => string>} */
const SHAPES = {
  circle: (r) => `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`,
  square: (r) => `m${-0.9 * r},${-0.9 * r}h${1.8 * r}v${1.8 * r}h${-1.8 * r}z`,
  triangle: (r) => `m${-1.15 * r},${-0.8 * r}h${2.3 * r}l${-1.15 * r},${2 * r}z`,
  diamond: (r) => `m${-1.25 * r},0l${[1, -1, 1, 1, -1, 1].map((k) => 1.25 * k * r)}z`,
  plus: (r) => `m${-r},0h${2 * r}m${-r},${-r}v${2 * r}`,
  cross: (r) => `m${-r},${-r}l${2 * r},${2 * r}m0,${-2 * r}l${-2 * r},${2 * r}`,
};
const TYPE_SIZE = 0.92;
const ruler = /** @type {CanvasRenderingContext2D} */ (el("canvas").getContext("2d"));

/** @type {Map<string, number>} */
const widths = new Map();

export class Surface {
  /** How many of the canvases this frame has painted; they are kept from one to the next. */
  #painted = 0;
  /** @type {Theme | undefined} */
  #theme;
  /** Whether it is on show, and whether it is the large panel. */
  isShown = false;
  isStage = false;

  /** @param {string} name @param {{theme: Theme}} host */
  constructor(name, host) {
    this.host = host;
    this.picture = svg("svg", { role: "img" });
    this.rasters = el("div", { "aria-hidden": "true" });
    this.node = el("div", { class: "alviz-chart", "data-chart": name }, this.rasters, this.picture);
    this.layers = {
      frame: new Layer(svg("g")),
      data: new Layer(svg("g")),
      tip: new Layer(svg("g")),
    };
    this.picture.append(...Object.values(this.layers).map((layer) => layer.node));
    /** Where marks go now. */
    this.layer = this.layers.frame;
    this.width = 0;
    this.height = 0;
  }

  get theme() {
    return this.#theme ?? this.host.theme;
  }

  /** Note the size, and the theme, which depends on where the panel stands. */
  measure() {
    this.width = this.isShown ? this.node.clientWidth : 0;
    this.height = this.isShown ? this.node.clientHeight : 0;
    this.#theme = this.host.theme;
  }

  /** @param {string} description  What a screen reader says. */
  clear(description) {
    for (const layer of Object.values(this.layers)) layer.rewind();
    this.#painted = 0;
    this.picture.setAttribute("aria-label", flat(description));
    this.layer = this.layers.frame;
  }

  /** End the frame. */
  finish() {
    for (const layer of Object.values(this.layers)) layer.commit();
    for (const canvas of [...this.rasters.children].slice(this.#painted)) canvas.remove();
  }

  /** @param {string} d @param {Style} style @param {boolean} [filled] */
  path(d, { color = this.theme.ink, width = 1.5, dash, opacity, role }, filled = false) {
    const paint = filled
      ? { fill: color }
      : { fill: "none", stroke: color, "stroke-width": (width * this.theme.em) / 14 };
    const rest = { "stroke-dasharray": dash || null, "stroke-linejoin": "round", opacity };
    const attributes = { d, ...paint, ...rest, "data-role": role };
    this.layer.put(attributes, () => svg("path", attributes));
  }

  /** @param {number} x @param {number} y @param {Style} style */
  symbol(x, y, style) {
    this.symbols([[x, y]], style);
  }

  /** Many alike as one element, which is far quicker. @param {number[][]} places @param {Style} style */
  symbols(places, style) {
    const { shape = "circle", size = 0.3, hollow } = style;
    const isOpen = shape === "plus" || shape === "cross";
    const outline = SHAPES[shape](size * this.theme.em);
    const d = places.map(([x, y]) => `M${x},${y}${outline}`).join("");
    this.path(d, { width: 2, ...style, dash: hollow ? style.dash : "" }, !hollow && !isOpen);
  }

  /** @param {Box} box @param {Style} style */
  box({ left, top, width, height }, style) {
    this.path(`M${left},${top}h${width}v${height}h${-width}z`, style, !style.hollow);
  }

  /** The width of a text in pixels. @param {string} text @param {TextStyle} [style] */
  textWidth(text, { size = TYPE_SIZE, bold } = {}) {
    const font = `${bold ? "600 " : ""}${size * this.theme.em}px ${this.theme.font}`;
    let width = widths.get(font + text);
    if (width === undefined) {
      if (widths.size > 5000) widths.clear();
      ruler.font = font;
      width = ruler.measureText(flat(text)).width;
      widths.set(font + text, width);
    }
    return width;
  }

  /**
   * Write text centred on y. With `fit`, it shrinks a little and is then cut to that many pixels.
   * @param {number} x @param {number} y @param {string} text @param {TextStyle} [style]
   */
  write(x, y, text, style = {}) {
    const { ink, paper, em, font } = this.theme;
    this.layer.put([x, y, text, style, ink, paper, em, font], () => this.#text(x, y, text, style));
  }

  /** @param {number} x @param {number} y @param {string} text @param {TextStyle} style */
  #text(x, y, text, style) {
    const { theme } = this;
    const { color = theme.ink, anchor = "start", bold, upright, halo, fit = Infinity } = style;
    let { size = TYPE_SIZE } = style;
    let shown = text;
    if (fit < Infinity && this.textWidth(text, style) > fit) {
      size *= Math.max(0.8, (0.99 * fit) / this.textWidth(text, style));
      const letters = [...text].slice(0, 200);
      while (letters.length && this.textWidth(shown, { size, bold }) > fit) {
        letters.pop();
        shown = `${letters.join("")}…`;
      }
    }
    const node = svg("text", {
      transform: `translate(${x},${y})${upright ? " rotate(-90)" : ""}`,
      y: 0.35 * size * theme.em,
      fill: color,
      opacity: style.opacity,
      "font-size": size * theme.em,
      "font-weight": bold && 600,
      "text-anchor": anchor,
      "data-role": style.role,
      "data-value": style.value,
      ...(halo && { stroke: theme.paper, "stroke-width": 3, "paint-order": "stroke" }),
    });
    pieces(shown).forEach((piece, i) => {
      const drop = i && (i % 2 ? 0.25 : -0.25) * size * theme.em;
      const span = svg("tspan", { dy: drop, "font-size": i % 2 ? "75%" : null });
      span.textContent = piece;
      node.append(span);
    });
    return node;
  }

  /**
   * Paint a matrix from the paper's colour (level 0) to `color` (level 1). Where cells are smaller
   * than pixels each pixel shows its largest, or a permutation's entries would vanish.
   * @param {Box} box @param {ArrayLike<number>} values  Row by row.
   * @param {number} columns @param {string} color @param {(value: number) => number} level
   */
  paint(box, values, columns, color, level, smooth = false) {
    const rows = values.length / columns;
    const width = Math.min(columns, Math.floor(box.width));
    const height = Math.min(rows, Math.floor(box.height));
    if (width < 1 || height < 1) return;
    const largest = new Float32Array(width * height).fill(-Infinity);
    const across = Int32Array.from({ length: columns }, (_, j) => (j * width) / columns);
    for (let i = 0; i < rows; i++) {
      const line = Math.floor((i * height) / rows) * width;
      for (let j = 0; j < columns; j++) {
        const value = values[i * columns + j];
        if (value > largest[line + across[j]]) largest[line + across[j]] = value;
      }
    }
    const image = new ImageData(width, height);
    const [red, green, blue] = channels(color);
    for (let pixel = 0; pixel < largest.length; pixel++) {
      image.data[4 * pixel] = red;
      image.data[4 * pixel + 1] = green;
      image.data[4 * pixel + 2] = blue;
      image.data[4 * pixel + 3] = 255 * level(largest[pixel]);
    }
    this.canvas(box, width, height, smooth).putImageData(image, 0, 0);
  }

  /**
   * Take the frame's next canvas, which lies under the marks and may hold an earlier picture.
   * @param {Box} box @param {number} width @param {number} height @param {boolean} smooth
   */
  canvas(box, width, height, smooth) {
    const kept = this.rasters.querySelectorAll("canvas")[this.#painted++];
    const canvas = kept ?? this.rasters.appendChild(el("canvas"));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    for (const side of /** @type {const} */ (["left", "top", "width", "height"])) {
      canvas.style[side] = `${box[side]}px`;
    }
    canvas.style.imageRendering = smooth ? "auto" : "pixelated";
    return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }
}
