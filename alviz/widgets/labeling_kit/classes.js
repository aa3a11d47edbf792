// The classes: how each is doing, and the editor that adds, renames and drops them.

import { button, el } from "../kit/browser/dom.js";
import { percent } from "../kit/browser/numbers.js";
import { classStyle } from "../kit/browser/theme.js";
import { className, counted, form, Part, textBox } from "./desk.js";

/** @import { Desk } from "./desk.js" */

/** A cell with a share, drawn as a bar behind its figure. @param {number} share @param {string} color @param {string} role */
function shareCell(share, color, role) {
  if (!Number.isFinite(share)) return el("td", { "data-role": role }, "–");
  const style = `--share: ${100 * share}%; --color: ${color}`;
  return el("td", { class: "alviz-share", style, "data-role": role }, percent(share));
}

/** Add the panel "classes". @param {Desk} desk */
export function addClassTable(desk) {
  const { app } = desk;
  const part = new Part(
    app.panel("classes", () => {
      const { classes, byClass, noun } = desk.scene;
      const isTested = byClass.nTested > 0 && !app.covered;
      part.show([classes, byClass, isTested, app.theme.paper], () => {
        const titles = ["Class", "Labels", "Predicted", ...(isTested ? ["Recall"] : [])];
        const rows = classes.map((_, code) => {
          const { color } = classStyle(app.theme, code);
          return el(
            "tr",
            {},
            el("td", {}, className(desk, code)),
            el("td", { "data-role": "count" }, `${byClass.answers[code]}`),
            shareCell(byClass.predicted[code], color, "predicted"),
            isTested && shareCell(byClass.recall[code], color, "recall"),
          );
        });
        const tested = counted(byClass.nTested, `held-out ${noun.slice(0, -1)}`);
        const notes = [
          byClass.caution,
          `“Predicted” is the share of ${noun} that the model puts in the class.`,
          isTested && `“Recall” is the share of the class that it finds, among ${tested}.`,
        ];
        return [
          el("table", {}, el("tr", {}, ...titles.map((title) => el("th", {}, title))), ...rows),
          el("p", { class: "alviz-aside" }, notes.filter(Boolean).join(" ")),
        ];
      });
    }),
  );
  part.node.classList.add("alviz-classes");
}

/** Put the class editor behind Settings. @param {Desk} desk */
export function addClassEditor(desk) {
  const { app, act } = desk;
  const list = new Part(el("span", { class: "alviz-row" }));
  const added = textBox("new class", { placeholder: "new class" });
  const add = async () => {
    const name = added.value.trim();
    if (name && (await act("add_class", { name }))) added.value = "";
  };
  const adder = form("alviz-class", add, added, button("Add", add));
  const title = el("b", {}, "Classes");
  app.drawer.append(el("div", { class: "alviz-row alviz-section" }, title, list.node, adder));

  /** @param {string} name @param {number} code */
  const editor = (name, code) => {
    const box = textBox(`name of the class ${name}`, { value: name, title: "Type, then Enter" });
    let asked = name; // Enter and leaving the box both tell of one change
    box.addEventListener("change", async () => {
      if (box.value.trim() === asked) return;
      asked = box.value.trim();
      if (!(await act("rename_class", { code, name: asked }))) box.value = asked = name;
    });
    const isUsed = desk.scene.isUsed[code];
    const drop = button("✕", () => act("drop_class", { code }), {
      "aria-label": `Drop the class ${name}`,
      title: isUsed ? "It has labels, so it can only be renamed" : "Drop this class",
      disabled: isUsed,
    });
    return el("span", { class: "alviz-row alviz-class" }, box, drop);
  };
  app.always(() => {
    if (!app.scene || app.drawer.hidden) return;
    const { classes, isUsed } = desk.scene;
    list.show([classes, isUsed], () => classes.map(editor));
  });
}
