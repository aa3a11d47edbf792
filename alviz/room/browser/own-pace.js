// Each phone is the word oracle at its own pace, and a `ClassResults` fills in as they play.

import { nAnswers } from "../../widgets/class_results/charts.js";
import { el } from "../../widgets/kit/browser/dom.js";
import { ASK, optionsFor, scheduleOf } from "./oracle.js";
import { large, line } from "./side.js";

/** @import { Results } from "../../widgets/class_results/charts.js" */
/** @import { Activity, Presenter, Slide } from "./presenter.js" */

/** @param {Slide} slide @param {Presenter} room @returns {Activity} */
export function ownPace({ id, app, options }, room) {
  const saved = app.scene;
  const schedule = scheduleOf(options.words);
  const game = { corpus: saved.corpus, seed: app.get("random_state"), schemes: schedule };
  const question = { id, title: ASK, options: optionsFor(saved.results.classes), game };
  app.panel("waiting").append(el("p", { class: "room-waiting" }, "The curves will appear here."));
  app.set({ query: null, student: null });
  let isOpen = true;
  /** @type {Results | undefined} */
  let shown;

  return {
    moment() {
      /** @type {{results?: Results, problem?: string}} */
      const { results, problem } = room.tallies[id] ?? {};
      if (results && results !== shown) {
        app.model.set("_scene", { ...saved, results, isSimulated: room.isSimulated });
      }
      shown = results;
      const answered = results?.students.map(nAnswers) ?? [];
      const nFinished = answered.filter((count) => count === schedule.length).length;
      const task = `Answer ${schedule.length} words on your phone, at your own pace.`;
      const panels = isOpen ? ["curves"] : ["curves", "disputed"];
      return {
        question: problem ? null : question,
        isOpen,
        panels: results ? panels : ["waiting"],
        sentence:
          problem ??
          (results ? undefined : isOpen ? "Each of you teaches a model." : "Nobody played."),
        side: [
          line(isOpen ? task : "The game has closed."),
          large(answered.length, answered.length === 1 ? "has started" : "have started"),
          large(nFinished, nFinished === 1 ? "has finished" : "have finished"),
        ],
      };
    },
    step(by) {
      if (isOpen !== by > 0) return false;
      isOpen = !isOpen;
      return true;
    },
  };
}
