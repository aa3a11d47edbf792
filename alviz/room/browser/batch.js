// Pick a batch: each phone taps points, and the playground's own board scores them.

import { bestName } from "../../widgets/batch_playground/charts.js";
import { Playground, remembering } from "../../widgets/batch_playground/state.js";
import { extent, fixed, padded, percent } from "../../widgets/kit/browser/numbers.js";
import { quantile, TIE } from "../../widgets/maths/arrays.js";
import { large, line } from "./side.js";

/** @import { Chart } from "../../widgets/kit/browser/chart.js" */
/** @import { Style } from "../../widgets/kit/browser/surface.js" */
/** @import { Activity, Presenter, Slide } from "./presenter.js" */
/** @typedef {{counts: number[], batches: number[][], names: string[]}} Taps  Points go by their place in the pool. */
/** @typedef {Style & {label: string, batch: number[], score: number}} Rival */

// What the presses show, in turn.
const [PICKING, THE_ROOM, GREEDY, OPTIMUM] = [0, 1, 2, 3];
const NO_TAPS = { counts: [], batches: [], names: [] };

/** @param {Slide} slide @param {Presenter} room @returns {Activity} */
export function pickABatch({ id, app }, room) {
  app.set({ batch: [] }); // so that the rivals' batches are full ones
  const state = new Playground(app);
  const { board, capacity: size } = state;
  const question = {
    id,
    title: `Tap the ${size === 1 ? "point" : `${size} points`} whose labels would tell most about all the others.`,
    options: board.pool.map((place) => `point ${state.name(place)}`),
    points: forPhones(board.pool.map((place) => board.points[place])),
    size,
  };
  let stage = PICKING;

  /** @returns {Taps} */
  const taps = () => room.tallies[id] ?? NO_TAPS;
  /** @type {ReturnType<typeof remembering<number[]>>} */
  const scored = remembering();
  const scoreOf = (/** @type {number[]} */ picks) =>
    board.information(picks.map((pick) => board.pool[pick]));
  const scores = () => scored([taps()], () => taps().batches.map(scoreOf));
  /** Those that have been shown so far. @returns {Rival[]} */
  const rivals = () => {
    const { rivals: colors, best } = app.theme;
    const optimum = state.places(state.best?.rows ?? []);
    return [
      { label: "greedy", batch: state.rivals.greedy, color: colors[1], shape: "square" },
      { label: bestName(state), batch: optimum, color: best, shape: "diamond" },
    ]
      .slice(0, Math.max(stage - THE_ROOM, 0))
      .map((rival) => ({ ...rival, score: board.information(rival.batch) }));
  };
  app.chart("taps", (chart) => drawTaps(chart, state, stage ? taps().counts : [], rivals()));
  app.chart("room", (chart) => drawScores(chart, [...state.rivals.random], scores(), rivals()));

  function sentence() {
    if (stage === PICKING) return question.title;
    const rival = rivals().at(-1);
    const reached = (/** @type {number} */ score) =>
      `${scores().filter((own) => own > score - TIE).length} of the room’s ${scores().length}`;
    if (!rival) {
      if (!scores().length) return "Nobody picked a batch. The grey dots are random batches.";
      return `${reached(state.rivals.randomMean)} batches beat the average random batch.`;
    }
    const how =
      stage === GREEDY
        ? "Greedy adds the best point, one at a time. Its batch"
        : `The ${rival.label}`;
    const matched = scores().length ? `, and ${reached(rival.score)} batches did as well` : "";
    return `${how} scores ${fixed(rival.score)}${matched}.`;
  }

  function side() {
    const count = scores().length;
    if (stage === PICKING || !count)
      return [large(count, count === 1 ? "has picked" : "have picked")];
    const [best, median] = [Math.max(...scores()), quantile(scores(), 0.5)];
    const { random } = state.rivals;
    const beaten = random.filter((score) => score < median).length / random.length;
    const winners = taps().names.filter((name, i) => name && scores()[i] > best - TIE);
    return [
      large(fixed(median), `is the room’s median. It beats ${percent(beaten)} of random batches.`),
      large(fixed(best), "is the room’s best."),
      winners.length > 0 && line(`By ${winners[0]}${winners.length > 1 ? " and others" : ""}.`),
    ];
  }

  return {
    moment: () => ({
      question,
      isOpen: stage === PICKING,
      panels: stage === PICKING ? ["taps"] : ["taps", "room"],
      sentence: sentence(),
      side: side(),
    }),
    step(by) {
      if (stage + by < PICKING || stage + by > OPTIMUM) return false;
      stage += by;
      return true;
    },
  };
}

/** Scale points to a picture that is 1 wide, and no higher. @param {Float64Array[]} points */
function forPhones(points) {
  const [[left, right], [low, high]] = [0, 1].map((axis) => extent(points.map((p) => p[axis])));
  const width = Math.max(right - left, high - low) || 1;
  const origin = [(left + right - width) / 2, low];
  return points.map((p) => origin.map((start, axis) => +((p[axis] - start) / width).toFixed(3)));
}

/** @param {Chart} chart @param {Playground} state @param {number[]} counts @param {Rival[]} rivals */
function drawTaps(chart, { board, scene }, counts, rivals) {
  const { points, pool, labeled } = board;
  const [x, y] = [0, 1].map((axis) => ({
    label: scene.axes[axis],
    span: padded(extent(points.map((point) => point[axis])), 0.1),
    ticks: [],
  }));
  const most = Math.max(0, ...counts);
  const disc = { label: "taps", color: chart.theme.focus, opacity: 0.55 };
  const known = { label: "labelled", shape: "square", size: 0.36 };
  const outlines = rivals.map((rival) => ({ ...rival, hollow: true, size: 0.8, width: 2.6 }));
  const legend = [most > 0 && disc, labeled.length > 0 && known, ...outlines];
  chart.begin({ title: most ? "Where the room tapped" : "The points", x, y, equal: true, legend });
  /** @param {number} place @param {Style} style */
  const mark = (place, style) => chart.mark(points[place][0], points[place][1], style);
  for (const [i, count] of counts.entries()) {
    // A disc's area is in proportion to its taps.
    if (count) mark(pool[i], { ...disc, size: 1.2 * Math.sqrt(count / most), role: "tapped" });
  }
  for (const place of pool) mark(place, { size: most ? 0.2 : 0.32 });
  for (const place of labeled) mark(place, known);
  for (const outline of outlines) for (const place of outline.batch) mark(place, outline);
}

/** A dot for each batch. @param {Chart} chart @param {number[]} random @param {number[]} scores @param {Rival[]} rivals */
function drawScores(chart, random, scores, rivals) {
  const { baseline, focus, em } = chart.theme;
  const columns = [
    { name: "random", scores: random, color: baseline, opacity: 0.7, size: 0.12 },
    { name: "the room", scores, color: focus, size: scores.length > 100 ? 0.13 : 0.2 },
  ];
  const span = padded(
    extent(
      random,
      scores,
      rivals.map(({ score }) => score),
    ),
    0.09,
  );
  chart.begin({
    title: "How much each batch tells",
    x: { label: "", span: [-0.5, 1.5], ticks: [0, 1], format: (i) => columns[i].name },
    y: { label: "mutual information (nats)", span },
    grid: false,
  });
  for (const [column, { scores, ...style }] of columns.entries()) {
    // Steps of the golden ratio spread the dots evenly across their column.
    const across = (/** @type {number} */ i) => column + 0.7 * (((0.5 + 0.618 * i) % 1) - 0.5);
    chart.symbols(
      scores.map((score, i) => [chart.x(across(i)), chart.y(score)]),
      style,
    );
  }
  for (const [i, { label, score, color }] of rivals.entries()) {
    chart.rule("y", score, { color, width: 2.5, dash: i ? "" : "8 4" });
    // Greedy is named under its line and the optimum above its own, since they may coincide.
    const height = chart.y(score) + (i ? -0.7 : 0.75) * em;
    chart.write(chart.plot.left + 0.3 * em, height, label, { color, bold: true, halo: true });
  }
}
