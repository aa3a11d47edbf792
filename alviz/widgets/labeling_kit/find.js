// Finding a row to label, rather than waiting for the model to ask about it.

import { button, el, fill } from "../kit/browser/dom.js";
import { form, textBox } from "./desk.js";

/** @import { Desk } from "./desk.js" */

/** Add the panel "find". @param {Desk} desk */
export function addFinder({ app, act }) {
  const placeholder = app.live ? "a word in it, or its name" : "searching needs Python";
  const box = textBox("what to find", { placeholder, disabled: !app.live });
  const found = el("div", { class: "alviz-found" });
  const choose = async (/** @type {number} */ row) => {
    await act("choose_row", { row });
    if (app.stage.shown[0] !== "question") app.stage.promote("question");
    app.focus();
  };
  const search = async () => {
    /** @type {[number, string][] | null} */
    const rows = box.value.trim() ? await act("find", { text: box.value }) : null;
    const choices = (rows ?? []).map(([row, line]) => button(line, () => choose(row)));
    fill(found, ...choices, rows?.length === 0 && "Nothing matches.");
  };
  const find = button("Find", search, { disabled: !app.live });
  const panel = app.panel("find");
  panel.append(el("b", {}, "Find one to label"), form("alviz-entry", search, box, find), found);
  // The rows that were found belong to the data that was searched.
  app.listen("change:data", () => fill(found));
}
