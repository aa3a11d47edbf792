// Numbers that travel to their new values, so that the eye can follow a step.

const MILLISECONDS = 350;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @typedef {{from: number[], to: number[], started: number}} Journey */

/** @param {Journey} journey @param {number} time */
function position({ from, to, started }, time) {
  const share = (time - started) / MILLISECONDS;
  if (share >= 1) return to;
  const eased = 1 - (1 - share) ** 3;
  return to.map((end, i) => (Number.isFinite(from[i]) ? from[i] + (end - from[i]) * eased : end));
}

export class Motion {
  /** @type {Map<string, Journey>} */
  #journeys = new Map();

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
  }

  /** @param {string} key @param {ArrayLike<number>} numbers @returns {number[]} */
  ease(key, numbers) {
    const [to, time] = [Array.from(numbers), performance.now()];
    let journey = this.#journeys.get(key);
    if (!journey || journey.to.length !== to.length || reducedMotion.matches) {
      journey = { from: to, to, started: -Infinity };
    } else if (journey.to.some((value, i) => !Object.is(value, to[i]))) {
      journey = { from: position(journey, time), to, started: time };
    }
    this.#journeys.set(key, journey);
    if (time - journey.started < MILLISECONDS) this.redraw();
    return position(journey, time);
  }
}
