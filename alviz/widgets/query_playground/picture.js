// What the panels draw. The page works it out itself if it can; otherwise Python sends it.

import { range } from "../kit/browser/numbers.js";
import { cached } from "../maths/arrays.js";
import { QueryLoop } from "../maths/query-loop.js";
import { Sites } from "../maths/sites.js";
import { STRATEGIES } from "../maths/strategies.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Advice, Curve } from "../maths/query-loop.js" */
/** @import { Task } from "../maths/sites.js" */
/**
 * @typedef {object} Picture
 * @property {Task} task
 * @property {number[]} picks  Positions in the pool, in the order bought.
 * @property {Numbers} answers  The label that each point has or would get, wrong ones included.
 * @property {{points: Numbers[], grid: Numbers[]}} beliefs  Each class's probability.
 * @property {Advice[]} advice  The strategy's, and the rival's if there is one.
 * @property {number | null} accuracy
 * @property {string} measure  What the curves show: "accuracy", "recall" or "thresholds" left.
 * @property {Curve} own
 * @property {(Curve | null)[]} played  Null while Python is still computing it.
 * @property {Curve | null} band
 */

export const IN_THE_BROWSER = Object.keys(STRATEGIES);

/** The strategy's name, and the rival's if there is one. @param {App} app @returns {string[]} */
export function strategyKeys(app) {
  const strategy = app.get("strategy");
  const rival = app.get("rival") ?? (app.get("batch_size") > 1 ? "matrix" : strategy);
  return [...new Set([strategy, rival])];
}

/** The task that some settings choose, if the page has it. @param {App} app @param {Record<string, unknown>} [changed] @returns {Task | undefined} */
export const taskFor = (app, changed = {}) =>
  app.scene.tasks?.find((/** @type {Task} */ { settings }) =>
    Object.entries(settings).every(([name, value]) => (changed[name] ?? app.get(name)) === value),
  );

/** A scene may be sent again unchanged, so a task is known by its content. @param {Task} task */
const signature = (task) => [task.name, task.codes.length, ...task.points.subarray(0, 8)];

/** Return a function that keeps its last result. @template Value */
function lastOnly() {
  /** @type {[string, any] | undefined} */
  let last;
  return (/** @type {unknown[]} */ inputs, /** @type {() => Value} */ compute) => {
    if (last?.[0] !== JSON.stringify(inputs)) last = [JSON.stringify(inputs), compute()];
    return /** @type {Value} */ (last[1]);
  };
}

/** Return a function that gives the picture for the present settings. @param {App} app */
export function pictureSource(app) {
  const [keepSites, keepLoop, keepPicture, keepOnDemand] = range(4).map(() => lastOnly());
  /** @type {Picture | undefined} */
  let shown;

  /** @param {Task} task @param {string[]} keys @returns {Picture} */
  function workOut(task, keys) {
    const { draws, budget, bandCounts, strategyChoices } = app.scene;
    const [noise, batchSize] = [app.get("noise"), app.get("batch_size")];
    const pool = [signature(task), draws.flips[0]];
    const sites = /** @type {Sites} */ (keepSites(pool, () => new Sites(task)));
    const { loop, band, played } = keepLoop([pool, noise], () => {
      const loop = new QueryLoop(sites, draws, noise, budget);
      const played = cached((/** @type {string} */ run) => {
        const [key, size] = JSON.parse(run);
        return loop.playedCurve(key, size);
      });
      return { loop, band: loop.band(bandCounts), played };
    });
    const picks = /** @type {number[]} */ (app.get("picks"))
      .map((row) => task.rows.indexOf(row))
      .filter((point) => point >= 0 && !task.start.includes(point));
    return keepPicture([pool, noise, keys, batchSize, picks], () => {
      const model = loop.fit(picks, sites.size);
      /** @type {Float64Array[]} */
      const beliefs = model.beliefs();
      const titles = new Map(strategyChoices);
      return {
        task,
        picks,
        answers: loop.answers,
        beliefs: { points: beliefs, grid: beliefs.map((each) => each.subarray(sites.gridStart)) },
        advice: keys.map((key) => {
          return { key, title: titles.get(key), ...loop.advise(key, picks, batchSize, sites.size) };
        }),
        accuracy: loop.accuracy(model),
        measure: loop.measure,
        own: loop.curve(picks, range(picks.length + 1)),
        played: keys.map((key) => played(JSON.stringify([key, batchSize]))),
        band,
      };
    });
  }

  return () => {
    const { picture, tasks, onDemand } = app.scene;
    const [task, keys] = [taskFor(app), strategyKeys(app)];
    if (picture) {
      // Texts and classes come a moment after each scene, and the last ones serve until then.
      const known = Object.assign(
        keepOnDemand(signature(picture.task), () => ({})),
        onDemand,
      );
      shown = { ...picture, task: { ...picture.task, ...known } };
    } else if (task && keys.every((key) => IN_THE_BROWSER.includes(key)))
      shown = workOut(task, keys);
    // Otherwise Python is on its way, and the last picture stays until then.
    shown ??= workOut(task ?? tasks[0], ["uncertainty"]);
    return /** @type {Picture} */ (shown);
  };
}
