// What both labelling widgets are made of, put together.

import { fill } from "../kit/browser/dom.js";
import { addAnswerList } from "./answer-list.js";
import { addCard } from "./card.js";
import { addClassEditor, addClassTable } from "./classes.js";
import { drawCurve } from "./curve.js";
import { addDataForm, addJournal } from "./files.js";
import { addFinder } from "./find.js";

/** @import { Wording } from "./card.js" */
/** @import { Desk } from "./desk.js" */

/**
 * Add the shared panels and controls. Call the result's `update` on every frame.
 * @param {Desk} desk
 * @param {Wording & {comparison: () => string, data: string, tables: string[]}} own
 *   `comparison` heads the list of answers, `data` labels the list of data sets, and `tables`
 *   names the downloads.
 */
export function addLabeling(desk, own) {
  const { app } = desk;
  const bar = addCard(desk, own);
  app.chart("curve", (chart) => drawCurve(chart, desk.scene.curve));
  addAnswerList(desk, own.comparison);
  addClassTable(desk);
  addFinder(desk);
  addDataForm(app, own.data);
  if (app.live) {
    addClassEditor(desk);
    addJournal(app, own.tables);
  }
  app.defaultPanels = () => desk.scene.panels;
  const update = () => {
    const { name, size, noun } = desk.scene;
    fill(app.facts, `${name}: ${size.toLocaleString("en")} ${noun}`);
    bar.update();
  };
  return { bar, update };
}
