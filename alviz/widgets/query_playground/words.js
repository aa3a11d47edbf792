// The playground's sentences: what has just happened, and what each strategy looks for.

import { percent, range, short } from "../kit/browser/numbers.js";
import { STRATEGIES } from "../maths/strategies.js";
import { brief } from "../plane_kit/plane.js";
import { quoted, wrapped } from "./things.js";

/** @import { Advice } from "../maths/query-loop.js" */
/** @import { Picture } from "./picture.js" */

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The version space after so many labels: from the last A to the first B. @param {Picture} picture @param {number} count */
export function versionSpace({ task, picks, answers }, count) {
  const labeled = [...task.start, ...picks.slice(0, count)];
  const low = Math.max(...labeled.filter((point) => answers[point] === 0));
  const high = Math.min(...labeled.filter((point) => answers[point] === 1));
  return { low, high, size: Math.max(high - low, 0) };
}

/** How to read the model's picture, or how good it has become. @param {Picture} picture @param {boolean} isCovered */
export function describeBeliefs({ picks, accuracy, measure }, isCovered) {
  if (isCovered || !picks.length || accuracy === null || measure !== "accuracy")
    return "the stronger the colour, the surer it is";
  return `${percent(accuracy)} right, with ${counted(picks.length, "label")} bought`;
}

/** @param {Picture} picture */
function describeGame(picture) {
  const { task, picks } = picture;
  const { low, high, size } = versionSpace(picture, picks.length);
  const spent = counted(picks.length, "label");
  if (!picks.length) {
    return `Class A ends and class B begins in one of these ${size} gaps. Click grey points to buy their labels, and find the gap with as few as you can.`;
  }
  if (!size) return `After ${spent}, no threshold fits them all: at least one label is wrong.`;
  if (size > 1) {
    return `After ${spent}, the threshold can still be in ${size} gaps, between ${low} and ${high}. Those thresholds are the version space.`;
  }
  const truth = task.codes.indexOf(1);
  const found = `After ${spent}, one threshold is left, between ${low} and ${high}.`;
  if (high === truth) return `${found} It is the true one.`;
  return `${found} But a wrong label has ruled out the true one, between ${truth - 1} and ${truth}.`;
}

/** What has just happened. @param {Picture} picture @param {boolean} canStep */
export function describeState(picture, canStep) {
  const { task, picks, answers, accuracy, advice, own } = picture;
  if (task.is_threshold) return describeGame(picture);
  if (accuracy === null) return "This learner needs more labels before it can be fitted. Buy some.";
  if (!picks.length) {
    const step = canStep ? `, or press Step to let ${brief(advice[0].title, 24)} choose` : "";
    if (task.is_search)
      return `Find the points of class “${task.classes[task.rarest]}” with as few labels as you can. Click a grey point to buy its label${step}.`;
    return `Labels cost money, so the grey points have none yet. Click one to buy its label${step}.`;
  }
  if (!advice[0].picks.length) {
    return `Every label is bought. The model gets ${percent(accuracy)} of the test points right.`;
  }
  const label = brief(task.classes[answers[picks[picks.length - 1]]], 24);
  const last = picks[picks.length - 1];
  const news =
    task.is_text && task.texts[last]
      ? `${quoted(task, last, 50)} is ${label}`
      : `The last label says ${label}`;
  if (picture.measure === "recall") {
    const rare = (/** @type {number[]} */ points) =>
      points.filter((point) => task.codes[point] === task.rarest).length;
    return `${news}. With ${counted(picks.length, "label")} bought, you have found ${rare(picks)} of the ${rare(range(task.codes.length)) - 1} that you seek: a recall of ${percent(own.scores[picks.length])}.`;
  }
  const first = Number.isFinite(own.scores[0])
    ? `, against ${percent(own.scores[0])} at first`
    : "";
  return `${news}. With ${counted(picks.length, "label")} bought, the model gets ${percent(accuracy)} of the test points right${first}.`;
}

/** The mean distance between a batch's points. @param {Picture} picture @param {number[]} batch */
function spreadOf({ task: { points } }, batch) {
  const distances = batch.flatMap((a, i) =>
    range(i).map((j) => {
      const b = batch[j];
      return Math.hypot(points[2 * a] - points[2 * b], points[2 * a + 1] - points[2 * b + 1]);
    }),
  );
  return distances.reduce((sum, distance) => sum + distance, 0) / distances.length;
}

/** A strategy's name, with how far apart its batch lies. @param {Picture} picture @param {Advice} advice */
export function captionOf(picture, { title, picks }) {
  const name = brief(title, 24);
  if (picks.length < 2 || !picture.task.grid[0]) return name; // a map's distances mean little
  return `${name}: its ${picks.length} picks are ${short(spreadOf(picture, picks), 2)} apart on average`;
}

/** What the strategies look for. @param {Picture} picture */
export function describeStrategies({ task, advice }) {
  const [{ key, title, points, picks }] = advice;
  if (task.is_text && task.texts[picks[0]]) {
    const letters = 110 / advice.length - 10;
    return advice
      .map(
        (each) =>
          `${brief(each.title, 24)} would ask about ${quoted(task, each.picks[0], letters)}`,
      )
      .join(" · ");
  }
  const rules = advice.map((each) => {
    return `${brief(each.title, 24)} ${STRATEGIES[each.key]?.asks ?? "asks where the purple is strongest"}.`;
  });
  if (advice.length > 1 || !(key in STRATEGIES)) return rules.join(" ");
  if (key === "committee" && ![...points].some((value) => value > 1e-9)) {
    return `The ten models of the ${title.toLowerCase()} agree on every point so far, so it picks at random.`;
  }
  return `${rules[0]} A point’s score, or utility, is ${STRATEGIES[key].measure}.`;
}

/** The lines of a point's tip. @param {Picture} picture @param {number} point @param {Advice[]} advisers */
export function describePoint({ task, picks, answers, beliefs }, point, advisers) {
  const ranked = range(task.classes.length)
    .sort((a, b) => beliefs.points[b][point] - beliefs.points[a][point])
    .slice(0, 3)
    .map(
      (code) =>
        `${percent(beliefs.points[code][point])} ${task.pictures ? "for " : ""}${brief(task.classes[code], 14)}`,
    );
  const belief = `The model says ${ranked.join(", ")}`;
  const text = wrapped(quoted(task, point, 170));
  if (task.start.includes(point) || picks.includes(point)) {
    const how = picks.includes(point) ? `label ${picks.indexOf(point) + 1} bought` : "a free label";
    return [
      `Row ${task.rows[point]} is ${brief(task.classes[answers[point]], 24)}: ${how}`,
      ...text,
      belief,
    ];
  }
  const opinions = advisers.flatMap(({ key, title, points }) => {
    const [value, scored] = [points[point], [...points].filter((each) => !Number.isNaN(each))];
    if (Number.isNaN(value)) return [`${brief(title, 24)} did not score this point`];
    const rank = 1 + scored.filter((other) => other > value + 1e-9).length;
    const line = `${brief(title, 24)}: utility ${short(value, 2)}, rank ${rank} of ${scored.length}`;
    return key in STRATEGIES ? [line, `(${STRATEGIES[key].reading(value)})`] : [line];
  });
  return [`Row ${task.rows[point]} has no label yet`, ...text, belief, ...opinions];
}
