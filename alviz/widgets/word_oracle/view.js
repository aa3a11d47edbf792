// WordOracle: one question at a time, with what the answers have done to the model.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { select } from "../kit/browser/controls.js";
import { el, fill, uniqueId } from "../kit/browser/dom.js";
import { percent } from "../kit/browser/numbers.js";
import { form, Part, pythonSession, textBox } from "../labeling_kit/session.js";
import { addLabeling } from "../labeling_kit/view.js";
import { drawHitRates, drawStrongest } from "./charts.js";
import { savedSession } from "./hand-in.js";
import { comparison, headline, reasonFor, sentenceParts, standing } from "./wording.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Choice } from "../kit/browser/controls.js" */
/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { AnswerBar } from "../labeling_kit/answer-bar.js" */
/** @import { Session, Scene as SharedScene } from "../labeling_kit/session.js" */
/** @typedef {{scheme: string, you: number[], oracle: number[]}} HitRate  Words labelled, and asked. */
/**
 * What the latest answer, change or undo did.
 * @typedef {object} Effect
 * @property {string} verb
 * @property {string | null} word  Null for a document.
 * @property {boolean} isTest
 * @property {number} code
 * @property {number} flipped
 * @property {number} among
 * @property {(number | null)[]} accuracy  Before and after.
 * @property {string[]} along
 */
/**
 * @typedef {object} OwnScene
 * @property {Numbers} lacking  The classes without a label.
 * @property {{cost: number, accuracy: number | null}} progress
 * @property {HitRate[]} hitRates
 * @property {[word: string, strength: number, isLabeled: boolean][][]} strongest
 * @property {Effect | null} effect
 * @property {{code: number, parts: [string, number][], rest: number} | null} explanation
 */
/** @typedef {SharedScene & OwnScene} Scene */

/** @param {App} app */
function addSettings(app) {
  const models = () => [[null, "default"], ...app.get("_rules").model.choices];
  select(app, "model", "model", { choices: models });
  const shares = [0.2, 0.5, 0.8].map((p) => /** @type {Choice} */ ([p, percent(p)]));
  /** @type {Choice[]} */
  const mixes = [[null, "default"], [0, "never"], ...shares, [1, "always"], ["auto", "auto"]];
  select(app, "interleave", "ask about texts", { choices: mixes });
  select(app, "document_scheme", "texts by");
}

/** The box that puts a word of one's own on the card. @param {App} app @param {AnswerBar} bar */
function addVolunteering(app, bar) {
  const suggestions = el("datalist", { id: uniqueId() });
  const oninput = async () => {
    const start = box.value.trim().toLowerCase();
    /** @type {string[] | null} */
    const words = app.scene.game?.words ?? (await app.ask("complete", { start }));
    const matches = (words ?? []).filter((word) => start && word.startsWith(start));
    fill(suggestions, ...matches.slice(0, 12).map((value) => el("option", { value })));
  };
  const attributes = { list: suggestions.id, placeholder: "type, then Enter", oninput };
  const box = textBox("your own word", { ...attributes, autocapitalize: "none" });
  const choose = async () => {
    if (!box.value.trim() || !(await bar.send("choose_word", { word: box.value }))) return;
    box.value = "";
    if (!app.stage.shown.includes("question")) app.stage.promote("question");
    app.focus();
  };
  const label = el("label", { class: "alviz-control" }, el("span", {}, "your own word"), box);
  app.control("volunteer", form("alviz-volunteer", choose, label, suggestions));
  app.keys["/"] = () => box.focus();
}

/** Add the panel "sentence". @param {Session} session @param {() => Scene} scene */
function addSentence(session, scene) {
  const { app } = session;
  const box = textBox("sentence to score", {
    "data-setting": "sentence",
    placeholder: app.live ? "type any sentence" : "scoring a sentence needs Python",
    disabled: !app.live,
    // Naming the panels keeps this one on show while its box is empty.
    oninput: () => app.set({ sentence: box.value, panels: app.stage.shown }),
  });
  const parts = new Part(el("div", { class: "alviz-parts" }));
  const panel = app.panel("sentence", () => {
    if (!box.matches(":focus")) box.value = app.get("sentence");
    const { explanation, classes } = scene();
    parts.show([explanation, classes, app.theme.paper], () => sentenceParts(session, scene()));
  });
  const entry = el("div", { class: "alviz-row alviz-entry" }, box);
  panel.append(el("b", {}, "Score a sentence"), entry, parts.node);
}

/** @param {App} app */
function build(app) {
  const isPlayable = !app.live && Boolean(app.scene.game);
  const session = isPlayable ? savedSession(app) : pythonSession(app);
  const scene = () => /** @type {Scene} */ (session.scene);
  select(app, "word_scheme", "words by", { offline: isPlayable });
  const { bar, update } = addLabeling(session, {
    data: "corpus",
    tables: ["labels", "words", "predictions"],
    standing: () => standing(session, scene()),
    reason: ({ kind }) => (kind === "word" ? reasonFor(app.get("word_scheme"), scene()) : ""),
    comparison: () => comparison(scene()),
    ending: () => ["Finished", "Nothing is left to ask."],
  });
  if (app.live || isPlayable) addVolunteering(app, bar);
  addSettings(app);
  app.chart("words", (chart) => drawStrongest(chart, scene()));
  app.chart("schemes", (chart) => drawHitRates(chart, scene()));
  addSentence(session, scene);
  const isOwnModel = app.scene?.game?.isSameModel === false;

  return () => {
    update();
    app.say(headline(session, scene()));
    const hasOracle = scene().curve.lines.some(({ role }) => role === "oracle");
    suggest(
      app,
      app.live || isPlayable
        ? "click the question, and answer with the keys on the buttons. Say “don’t know” unless a word clearly points to one class."
        : "open the notebook to answer. This page is only a picture.",
      [
        hasOracle && "After 15 words, ask 5 by uncertainty: how many can you still label?",
        isOwnModel && "This saved page runs plain GRADS on words alone, not the notebook’s model.",
      ]
        .filter(Boolean)
        .join(" "),
    );
  };
}

export default defineWidget("oracle", "Be the oracle", build);
