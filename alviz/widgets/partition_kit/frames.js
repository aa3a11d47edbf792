// Where in a run a stepper stands. `Moment` in optimizer_stepper/model.py is the same in Python.

/** @import { Problem } from "./problem.js" */

export const PHASES = ["gradient", "vertex", "search", "update"];

/** @param {Problem} scene @param {{get: (name: string) => any}} stepper  Gives its settings. */
export function momentOf(scene, stepper) {
  const iteration = Math.min(stepper.get("iteration"), scene.scores.length - 1);
  /** @type {string} */
  const phase = scene.run && iteration > 0 ? stepper.get("phase") : "update";
  return {
    iteration,
    phase,
    /** How many updates have been made. */
    state: iteration - (phase === "update" ? 0 : 1),
    /** The position in the run of the iteration on show, or at the start of the first. */
    step: Math.max(iteration - 1, 0),
    /** @param {string} other */
    hasReached: (other) => iteration > 0 && PHASES.indexOf(phase) >= PHASES.indexOf(other),
  };
}
