// The past answers, newest first. Each can be looked at again, or changed where it stands.

import { button, el, fill } from "../kit/browser/dom.js";
import { Layer } from "../kit/browser/layer.js";
import { range } from "../kit/browser/numbers.js";
import { className, NO_CLASS } from "./desk.js";

/** @import { Child } from "../kit/browser/dom.js" */
/** @import { Desk } from "./desk.js" */

const LISTED_AT_A_TIME = 40;

/** @param {Desk} desk @param {number} index */
function answerSelect({ scene, act, takesAnswers }, index) {
  const [name, code] = [scene.answers[index], scene.codes[index]];
  const onchange = () => {
    const wanted = Number(list.value);
    list.value = `${code}`; // until the change is saved
    act("change", { index, code: wanted });
  };
  const options = [...scene.classes.keys(), NO_CLASS].map((value) =>
    el("option", { value, selected: value === code }, scene.classes[value] ?? "don’t know"),
  );
  const attributes = { "aria-label": `answer for ${name}`, onchange, disabled: !takesAnswers };
  const list = el("select", attributes, ...options);
  return list;
}

/** Add the panel "answers". @param {Desk} desk @param {() => string} summarise  Its heading. */
export function addAnswerList(desk, summarise) {
  const { app } = desk;
  let limit = LISTED_AT_A_TIME;
  const rows = new Layer(el("table"));
  const heading = el("b", { "data-role": "comparison" });
  const more = button("Show older answers", () => {
    limit *= 3;
    app.redraw();
  });
  const revisit = (/** @type {number} */ index) => {
    if (!app.stage.shown.includes("question")) app.stage.promote("question");
    desk.act("revisit", { index });
  };
  const panel = app.panel("answers", () => {
    const { answers, codes, classes, reference, start = [] } = desk.scene;
    const compared = app.covered ? [] : reference.codes;
    const titles = ["Asked", "Your answer", ...(compared.length ? [reference.title] : [])];
    const look = [titles, classes, desk.takesAnswers, app.theme.paper];
    /** @param {string} tag @param {unknown} content @param {() => Child[]} cells */
    const put = (tag, content, cells) =>
      rows.put([content, look], () => {
        const shown = cells().slice(0, titles.length);
        return el("tr", {}, ...shown.map((cell) => el(/** @type {"td"} */ (tag), {}, cell)));
      });
    rows.rewind();
    put("th", null, () => titles);
    for (const index of range(answers.length).slice(-limit).reverse()) {
      const attributes = { title: "Look at it again", disabled: !desk.takesAnswers };
      put("td", [index, answers[index], codes[index], compared[index]], () => [
        button(`${index + 1}. ${answers[index]}`, () => revisit(index), attributes),
        answerSelect(desk, index),
        index < compared.length && className(desk, compared[index]),
      ]);
    }
    for (const [word, code] of start) {
      put("td", [word, code], () => [`given: ${word}`, className(desk, code), ""]);
    }
    rows.commit();
    more.hidden = answers.length <= limit;
    fill(heading, (compared.length > 0 && summarise()) || "Your answers, newest first");
  });
  panel.classList.add("alviz-list");
  panel.append(heading, rows.node, more);
}
