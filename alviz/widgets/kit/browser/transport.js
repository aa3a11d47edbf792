// Back, forward, play and a scrubber over frames that the browser already has.

import { button, el, fill } from "./dom.js";
import { clamp } from "./numbers.js";

/** @import { App } from "./app.js" */
/**
 * @typedef {object} Frames
 * @property {() => number} last  Frames run from 0 to this.
 * @property {() => number} current
 * @property {(frame: number) => void} go
 * @property {() => string} label  Says where we are.
 * @property {number} [pause]  Milliseconds on each frame while playing.
 */

/** Add the row of buttons, and give it the clicker's keys. @param {App} app @param {Frames} frames */
export function transport(app, { last, current, go, label, pause = 1200 }) {
  let timer = 0;
  const canMove = () => app.scene && !app.covered;
  const stop = () => {
    clearTimeout(timer);
    timer = 0;
    fill(play, "Play");
  };
  /** Go to a frame, and say whether that was a move. @param {number} wanted */
  const jump = (wanted) => {
    stop();
    if (!canMove()) return false;
    const frame = clamp(wanted, 0, last());
    if (frame === current()) return false;
    go(frame);
    return true;
  };
  // Each frame sets the timer for the next, so on a slow machine none queue up behind a pause.
  const advance = () => {
    go(current() < last() ? current() + 1 : 0);
    if (current() < last()) timer = setTimeout(advance, pause);
    else stop();
  };
  const toggle = () => {
    if (timer || !canMove()) return stop();
    fill(play, "Pause");
    advance();
  };
  // In a notebook the key is taken even at either end, or it would scroll the widget away.
  app.onStep = (by) => (app.scene && jump(current() + by)) || app.live;
  app.keys.Home = () => void jump(0);
  app.keys.End = () => void jump(Infinity);
  app.keys[" "] = toggle;
  app.lifetime.signal.addEventListener("abort", () => clearTimeout(timer));

  const play = button("Play", toggle, { class: "alviz-play", title: "Space" });
  const oninput = () => jump(scrubber.valueAsNumber);
  const scrubber = el("input", { type: "range", min: 0, "aria-label": "position", oninput });
  const place = el("span", { class: "alviz-place", "data-role": "place" });
  const row = el(
    "div",
    { class: "alviz-transport" },
    button("◀", () => app.onStep(-1), { "aria-label": "Back", title: "Left arrow or Page Up" }),
    button("▶", () => app.onStep(1), { "aria-label": "Step", title: "Right arrow or Page Down" }),
    play,
    el("div", { class: "alviz-control" }, place, scrubber),
  );
  app.bar.prepend(row);
  app.always(() => {
    row.hidden = !canMove();
    if (row.hidden) return;
    scrubber.max = `${last()}`;
    scrubber.value = `${current()}`;
    fill(place, label());
    scrubber.setAttribute("aria-valuetext", label());
  });
  return row;
}
