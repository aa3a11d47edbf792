// ClassResults's charts.

import { clamp, extent, padded, percent, range } from "../kit/browser/numbers.js";
import { classStyle } from "../kit/browser/theme.js";
import { accuracyAxis, axisWithRoom, nameEnds } from "../word_kit/curves.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/**
 * Player, Votes and Results are described in model.py.
 * @typedef {{name: string, accuracy: number[], nLabels: number}} Player
 */
/** @typedef {{words: string[], counts: number[][]}} Votes */
/**
 * @typedef {object} Results
 * @property {string[]} classes
 * @property {Player[]} students
 * @property {Player} oracle
 * @property {Player | null} majority  Null if no word got two votes.
 * @property {Votes} agreed
 * @property {Votes} disputed
 */

/** @param {Player} player */
export const nAnswers = ({ accuracy }) => accuracy.length - 1;

/** The most answers that a student gave. @param {Results} results */
export const lastQuery = ({ students }) => Math.max(...students.map(nAnswers));

/** Someone who stopped early stays where she was. @param {Player} player @param {number} query */
export const accuracyAt = ({ accuracy }, query) => accuracy[Math.min(query, accuracy.length - 1)];

/** The student whose curve passes under the pointer. @param {Chart} chart @param {Results} results @param {number} query */
export function studentAt(chart, { students }, query) {
  if (!chart.at) return undefined;
  const near = clamp(Math.round(chart.at.x), 0, query);
  const heights = students.map(({ accuracy }) => accuracy[near] ?? NaN);
  return students[
    chart.nearest(
      heights.map(() => near),
      heights,
    )
  ];
}

/** @param {Chart} chart @param {Results} results @param {number} query @param {Player | undefined} chosen */
export function drawCurves(chart, results, query, chosen) {
  const { theme } = chart;
  const { students, oracle, majority } = results;
  const faint = { color: theme.baseline, width: 1.2, opacity: students.length > 50 ? 0.5 : 0.7 };
  const isNarrow = chart.width < 30 * theme.em;
  const names = isNarrow ? ["majority", "oracle"] : ["majority vote", "simulated oracle"];
  const named = [
    { player: majority, name: names[0], color: theme.focus },
    { player: oracle, name: names[1], color: theme.best, dash: "7 7" },
    { player: chosen, name: chosen?.name ?? "", color: theme.rivals[2] },
  ];
  const curves = [...students, oracle, majority].map((player) => player?.accuracy ?? []);
  chart.begin({
    x: axisWithRoom(chart, "words answered", lastQuery(results), names),
    y: accuracyAxis(padded(extent(...curves))),
    legend: [chart.isStage && { key: "line", label: "a student", ...faint }],
  });
  // One element for the whole class, which is far quicker than one for each student.
  const xs = range(query + 1).map((q) => chart.x(q).toFixed(1));
  const outlines = students.map(({ accuracy }) => {
    const points = accuracy.slice(0, query + 1).map((y, q) => `${xs[q]},${chart.y(y).toFixed(1)}`);
    return `M${points.join("L")}`;
  });
  chart.path(outlines.join(""), { ...faint, role: "students" });
  const ends = named.flatMap(({ player, name, ...style }) => {
    if (!player) return [];
    const end = Math.min(query, nAnswers(player));
    chart.line(range(end + 1), player.accuracy, { ...style, width: 3.2, role: "curve" });
    chart.mark(end, player.accuracy[end], { color: style.color, size: 0.32 });
    return { name, y: player.accuracy[end], color: style.color };
  });
  nameEnds(chart, query, ends);
  const pointed = chart.isStage && studentAt(chart, results, query);
  if (!pointed) return;
  chart.line(range(Math.min(query, nAnswers(pointed)) + 1), pointed.accuracy, { width: 2 });
  chart.tip(`${pointed.name}: ${percent(accuracyAt(pointed, query), 1)}`);
}

/** A bar for each word, divided among its answers. @param {Chart} chart @param {string[]} classes @param {Votes} votes */
export function drawVotes(chart, classes, votes) {
  const { theme } = chart;
  const { em, baseline, paper } = theme;
  const answers = [
    ...classes.map((name, code) => ({
      label: name,
      color: classStyle(theme, code).color,
      shape: "square",
    })),
    { label: "don’t know", color: baseline, shape: "square", opacity: 0.4 },
  ];
  const room = chart.heading(chart.title, answers);
  const { counts } = votes;
  const words = votes.words.slice(0, Math.max(Math.floor(room.height / (1.35 * em)), 1));
  if (!words.length) chart.write(room.left, room.top + em, "no word so far");
  const step = Math.min(room.height / words.length, 2.2 * em);
  const nameWidth = Math.min(
    Math.max(...words.map((word) => chart.textWidth(word))),
    0.35 * room.width,
  );
  const width = room.width - nameWidth - 0.5 * em;
  const total = (/** @type {number[]} */ row) => row.reduce((sum, count) => sum + count, 0);
  const perVote = width / Math.max(1, ...counts.map(total));
  words.forEach((word, row) => {
    const y = room.top + (row + 0.5) * step;
    chart.write(room.left + nameWidth, y, word, {
      anchor: "end",
      fit: nameWidth + 1,
      role: "word",
    });
    let left = room.left + nameWidth + 0.5 * em;
    counts[row].forEach((count, code) => {
      const part = { left, top: y - 0.42 * step, width: count * perVote, height: 0.84 * step };
      if (!count) return;
      chart.box(part, answers[code]);
      left += part.width;
      const isClass = code < classes.length;
      const style = { anchor: "middle", size: 0.8, color: isClass ? paper : theme.ink };
      // The class's name says what the colour says, for those who cannot tell the colours apart.
      const texts = [`${count} ${answers[code].label}`, `${count}`];
      const text = texts.find((text) => chart.textWidth(text, style) + 0.3 * em < part.width);
      if (text) chart.write(left - part.width / 2, y, text, style);
    });
  });
}
