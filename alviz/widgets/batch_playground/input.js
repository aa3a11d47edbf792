// Picking, moving, adding and erasing points, with the pointer or with the keys.

import { clamp } from "../kit/browser/numbers.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Playground } from "./state.js" */

const DRAG_PIXELS = 4;
const BRUSH_EM = 1.3;
export const KEYS =
  "Keys: ↑ and ↓ choose a point, Enter picks it, Shift with an arrow moves it, A adds one, X erases it, and U undoes.";

/** The point under the pointer, or −1. @param {Chart} plane @param {Playground} state */
export const pointAt = (plane, { points }) =>
  plane.nearest(
    points.map((point) => point[1]),
    points.map((point) => point[2]),
  );

/** Move a point, but not out of sight. @param {Chart} plane @param {Playground} state @param {number} place @param {number} x @param {number} y */
const moveWithin = (plane, state, place, x, y) =>
  state.move(place, clamp(x, ...plane.xSpan), clamp(y, ...plane.ySpan));

/** Let the pointer pick and edit. The function returned gives the point being held, or −1. @param {App} app @param {Playground} state @param {Chart} plane */
export function followPointer(app, state, plane) {
  /** @type {{place: number, from: [number, number], hasMoved: boolean} | null} */
  let press = null;
  /** @param {number} em */
  const inData = (em) => (em * app.theme.em * (plane.xSpan[1] - plane.xSpan[0])) / plane.plot.width;
  plane.node.addEventListener("pointerdown", (event) => {
    if (event.button || !app.scene || !plane.pointer || !plane.at) return;
    plane.node.setPointerCapture(event.pointerId);
    const [tool, place] = [app.get("tool"), pointAt(plane, state)];
    press = { place: tool === "pick" ? place : -1, from: plane.pointer, hasMoved: false };
    if (tool === "paint") state.add(plane.at.x, plane.at.y);
    if (tool === "erase" && place >= 0) state.erase(place);
  });
  plane.node.addEventListener("pointermove", () => {
    const { pointer, at } = plane;
    if (!press || !pointer || !at) return;
    const travelled = Math.hypot(pointer[0] - press.from[0], pointer[1] - press.from[1]);
    press.hasMoved ||= travelled > DRAG_PIXELS;
    const [tool, place] = [app.get("tool"), pointAt(plane, state)];
    if (press.place >= 0 && press.hasMoved) state.move(press.place, at.x, at.y);
    if (tool === "erase" && place >= 0) state.erase(place);
    if (tool === "paint" && travelled > BRUSH_EM * app.theme.em) {
      const scatter = () => inData(BRUSH_EM) * (2 * Math.random() - 1);
      state.add(clamp(at.x + scatter(), ...plane.xSpan), clamp(at.y + scatter(), ...plane.ySpan));
      press.from = pointer;
    }
  });
  for (const type of ["pointerup", "pointercancel"]) {
    plane.node.addEventListener(type, () => {
      if (type === "pointerup" && press && !press.hasMoved) state.toggle(press.place);
      press = null;
      state.commit();
    });
  }
  return () => press?.place ?? -1;
}

/** Let the keys pick and edit. The function returned gives the chosen point, or −1. @param {App} app @param {Playground} state @param {Chart} plane */
export function followKeys(app, state, plane) {
  let row = -1;
  const chosen = () => state.points.findIndex((point) => point[0] === row);
  /** @param {number} by */
  const walk = (by) => {
    const { order } = state;
    const next = chosen() < 0 ? 0 : (order.indexOf(chosen()) + by) % order.length;
    [row] = state.points[order.at(next) ?? 0];
    app.redraw();
  };
  /** @param {(place: number, x: number, y: number, step: number) => void} change */
  const edit = (change) => {
    if (chosen() < 0) return walk(0);
    const [, x, y] = state.points[chosen()];
    change(chosen(), x, y, (plane.xSpan[1] - plane.xSpan[0]) / 50);
    state.commit();
  };
  const arrows = { ArrowUp: [0, 1], ArrowDown: [0, -1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };
  for (const [key, [across, up]] of Object.entries(arrows)) {
    app.keys[key] = ({ shiftKey }) => {
      if (!shiftKey) return across ? app.onStep(across) : walk(-up);
      edit((place, x, y, step) =>
        moveWithin(plane, state, place, x + across * step, y + up * step),
      );
    };
  }
  app.keys.Enter = () => edit((place) => state.toggle(place));
  app.keys.x = app.keys.Delete = () => edit((place) => state.erase(place));
  app.keys.a = () =>
    edit((_, x, y, step) => {
      state.add(x + step, y);
      [row] = state.points[state.points.length - 1];
    });
  plane.node.addEventListener("pointerdown", () => {
    row = -1;
  });
  return chosen;
}
