// The playground's points and batch: read from the settings, scored, and edited.

import { range } from "../kit/browser/numbers.js";
import { bestBatch } from "../maths/best-batch.js";
import { Board } from "../maths/board.js";

/** @import { App } from "../kit/browser/app.js" */
/** @typedef {[row: number, x: number, y: number]} Point */
/** @typedef {{rows: Iterable<number>, information: number, proven: boolean, bound?: number}} Best */
/**
 * @typedef {object} Scene
 * @property {string} name
 * @property {number} total
 * @property {number} features
 * @property {[string, string]} axes
 * @property {Int32Array} rows
 * @property {string[]} names
 * @property {Float64Array} points  Before any edit, row by row; the first two columns are drawn.
 * @property {Uint8Array} labeled
 * @property {number} medianTau
 * @property {Float32Array[]} randomDraws
 * @property {number} maxPoints
 * @property {Int32Array} crowded  A poor batch to start from.
 * @property {Int32Array} order  The rows, with neighbours adjacent.
 * @property {Record<string, unknown>} posed  The settings for which Python made this scene.
 * @property {Record<number, Best>} best  By size, for the problem that was `posed`.
 */

/** Return a function that computes only when its key has changed. @template T */
export function remembering() {
  /** @type {{key: unknown[], value: T} | undefined} */
  let last;
  /** @param {unknown[]} key @param {() => T} compute @returns {T} */
  return (key, compute) => {
    if (!last || key.some((part, i) => part !== last?.key[i])) last = { key, value: compute() };
    return last.value;
  };
}

export class Playground {
  /** The points while a drag lasts; Python hears only of its end. @type {Point[] | null} */
  draft = null;
  /** @type {ReturnType<typeof remembering<Board>>} */
  #board = remembering();
  /** @type {ReturnType<typeof remembering<{greedy: number[], random: Float64Array, randomMean: number}>>} */
  #rivals = remembering();
  /** @type {ReturnType<typeof remembering<Best>>} */
  #best = remembering();

  /** @param {App} app */
  constructor(app) {
    this.app = app;
  }

  /** @returns {Scene} */
  get scene() {
    return this.app.scene;
  }

  /** @returns {Point[]} */
  get original() {
    const { rows, points } = this.scene;
    const width = points.length / rows.length;
    return range(rows.length).map((i) => [rows[i], points[i * width], points[i * width + 1]]);
  }

  /** @returns {Point[] | null} */
  get edited() {
    return this.draft ?? this.app.get("points");
  }

  get points() {
    return this.edited ?? this.original;
  }

  get board() {
    const { scene, app } = this;
    const [tau, noise] = [app.get("tau_factor") * scene.medianTau, app.get("noise")];
    return this.#board([scene, this.edited, tau, noise], () => {
      const width = scene.points.length / scene.rows.length;
      const origins = this.points.map(([row]) => scene.rows.indexOf(row));
      const coordinates = this.points.map(([, x, y], place) => {
        const [point, start] = [new Float64Array(width), origins[place] * width];
        if (start >= 0) point.set(scene.points.subarray(start, start + width));
        point.set([x, y]);
        return point;
      });
      const isLabeled = origins.map((i) => scene.labeled[i] === 1);
      return new Board(coordinates, isLabeled, tau, noise);
    });
  }

  /** The most points that the batch can hold. */
  get capacity() {
    return Math.min(this.app.get("batch_size"), this.board.pool.length - 1);
  }

  /** The user's batch, as places among the points. */
  get batch() {
    return this.places(this.app.get("batch") ?? this.scene.crowded).slice(0, this.capacity);
  }

  /** The size at which batches are compared. */
  get size() {
    return this.batch.length || this.capacity;
  }

  get rivals() {
    const { board, size } = this;
    return this.#rivals([board, size], () => {
      const random = board.randomInformation(size, this.scene.randomDraws);
      const randomMean = random.reduce((sum, value) => sum + value) / random.length;
      return { greedy: board.greedyBatch(size), random, randomMean };
    });
  }

  /** The best batch for exactly what is on show, if it has been found. @returns {Best | undefined} */
  get best() {
    const { posed, best } = this.scene;
    const isCurrent =
      posed.tau_factor === this.app.get("tau_factor") &&
      posed.noise === this.app.get("noise") &&
      JSON.stringify(posed.points) === JSON.stringify(this.edited);
    if (isCurrent && best[this.size]) return best[this.size];
    if (this.app.live || this.draft) return undefined;
    // A saved page has no Python to wait for, so it searches by itself.
    const { board, size, points } = this;
    return this.#best([board, size], () => {
      const { batch, proven } = bestBatch(board, size);
      const rows = batch.map((place) => points[place][0]);
      return { rows, proven, information: board.information(batch) };
    });
  }

  /** The places in an order in which neighbours are adjacent. New points come last. */
  get order() {
    const { points, scene } = this;
    const ranks = points.map(([row]) => scene.order.indexOf(row) + 1 || Infinity);
    return range(points.length).sort((i, j) => ranks[i] - ranks[j] || i - j);
  }

  /** The places of those rows that can be picked. @param {Iterable<number>} rows */
  places(rows) {
    const { points, board } = this;
    const places = [...rows].map((row) => points.findIndex((point) => point[0] === row));
    return places.filter((place) => board.pool.includes(place));
  }

  /** @param {number} place */
  name(place) {
    const [row] = this.points[place];
    const { names, rows, total } = this.scene;
    return names[rows.indexOf(row)] ?? `new ${row - total + 1}`;
  }

  /** @param {number[]} places */
  setBatch(places) {
    const { points } = this;
    this.app.set({ batch: places.map((place) => points[place][0]) });
  }

  /** Drop a point from the batch, or add it; a full batch lets its oldest go. @param {number} place */
  toggle(place) {
    const { batch } = this;
    if (batch.includes(place)) this.setBatch(batch.filter((other) => other !== place));
    else if (this.board.pool.includes(place))
      this.setBatch([...batch, place].slice(-this.capacity));
  }

  /** @param {number} place @param {number} x @param {number} y */
  move(place, x, y) {
    this.draft = this.points.with(place, [this.points[place][0], ...this.#spot(x, y)]);
  }

  /** @param {number} x @param {number} y */
  add(x, y) {
    const { points, scene } = this;
    const row = Math.max(scene.total - 1, ...points.map((point) => point[0])) + 1;
    if (points.length < scene.maxPoints) this.draft = [...points, [row, ...this.#spot(x, y)]];
  }

  /** Two points must stay, or there is nothing to choose between. @param {number} place */
  erase(place) {
    const { pool } = this.board;
    if (pool.length > 2 || !pool.includes(place)) this.draft = this.points.toSpliced(place, 1);
  }

  /** Undo every edit. Added points leave the batch, or the next to be added would inherit the place. */
  restore() {
    const rows = this.batch.map((place) => this.points[place][0]);
    this.app.set({ points: null, batch: rows.filter((row) => row < this.scene.total) });
  }

  /** End an edit. */
  commit() {
    if (!this.draft) return;
    const [points, batch] = [this.draft, this.batch];
    this.draft = null;
    this.app.set({ points, batch: batch.map((place) => points[place][0]) });
  }

  /** Short enough to read in the settings. Points on a line stay on it. @param {number} x @param {number} y @returns {[number, number]} */
  #spot(x, y) {
    return [Number(x.toPrecision(7)), this.scene.features === 1 ? 0 : Number(y.toPrecision(7))];
  }
}
