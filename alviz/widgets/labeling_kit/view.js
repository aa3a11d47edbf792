// What both labelling widgets are made of, put together.

import { checkbox } from "../kit/browser/controls.js";
import { fill } from "../kit/browser/dom.js";
import { addCard } from "./card.js";
import { addAnswerList, addClassTable, addDoubts, addFinder, drawCurve } from "./panels.js";
import { addClassEditor, addDataForm, addEncoderSwitch, addJournal } from "./settings.js";

/** @import { Wording } from "./card.js" */
/** @import { Session } from "./session.js" */

/**
 * Add the shared panels and controls. Call the result's `update` on every frame.
 * @param {Session} session
 * @param {Wording & {comparison: () => string, data: string, tables: string[]}} own
 *   `comparison` heads the list of answers, `data` labels the list of data sets, and `tables`
 *   names the downloads.
 */
export function addLabeling(session, own) {
  const { app } = session;
  const bar = addCard(session, own);
  app.chart("curve", (chart) => drawCurve(chart, session.scene.curve));
  addAnswerList(session, own.comparison);
  addDoubts(session);
  addClassTable(session);
  addFinder(session);
  const canTest = () => app.get("testing") || app.scene.canTest;
  checkbox(app, "testing", "label a random test set", { when: canTest });
  addDataForm(app, own.data);
  if (app.live) {
    addEncoderSwitch(app);
    addClassEditor(session);
    addJournal(app, own.tables);
  }
  app.defaultPanels = () => session.scene.panels;
  const update = () => {
    const { name, size, noun, readsMeaning } = session.scene;
    const read = readsMeaning ? ", by words and meaning" : ", by words alone";
    fill(
      app.facts,
      `${name}: ${size.toLocaleString("en")} ${noun}${readsMeaning === null ? "" : read}`,
    );
    bar.update();
  };
  return { bar, update };
}
