// The stage of both labelling widgets: one question, and the buttons that answer it.

import { button, el, fill } from "../kit/browser/dom.js";
import { percent } from "../kit/browser/numbers.js";
import { AnswerBar } from "./answer-bar.js";
import { className, counted, GLYPHS, lookOf, NO_CLASS, Part } from "./session.js";

/** @import { Session, Question } from "./session.js" */
/**
 * @typedef {object} Wording
 * @property {() => string} standing  How far the session has come.
 * @property {(question: Question) => string} reason  Why the model asks this.
 * @property {() => [heading: string, advice: string]} ending  What shows in place of a question.
 */

/** @param {Session} session @param {Question} question */
function prompt(session, { kind, name, past, isChosen, match, suggested = null }) {
  const back = (/** @type {string} */ label) =>
    button(label, () => session.act("revisit", { index: null }));
  if (match) {
    const earlier = ["You answered ", className(session, match.code), ` for ${match.name}. `];
    const ask = ["Is ", el("b", { "data-role": "row" }, name), " that row, after a change? "];
    return el("span", { "data-role": "match" }, ...earlier, ...ask, back("Later"));
  }
  if (past !== null) {
    const said = [`Answer ${past + 1} was `, className(session, session.scene.codes[past])];
    const advice =
      suggested === null
        ? [". Answer again to change it. ", back("Keep it")]
        : [
            ", but your others suggest ",
            className(session, suggested),
            ". Which is right? ",
            back("Stop"),
          ];
    return el("span", { "data-role": "past" }, ...said, ...advice);
  }
  const words =
    kind === "word"
      ? ["Which class does this word suggest? "]
      : ["Which class is ", el("b", { "data-role": "row" }, name), "? "];
  const aside = kind === "test" && "It is held out: it only measures the model. ";
  return el("span", {}, ...words, aside, isChosen && back("Never mind"));
}

/** A stretch of a text, marked if it is a labelled word. @param {Session} session @param {[string, number]} piece */
function marked({ app, scene }, [text, code]) {
  if (code === NO_CLASS) return text;
  const { color, shape } = lookOf(app.theme, scene, code);
  const title = `You labelled this word ${scene.classes[code]}`;
  return el("mark", { style: `--color: ${color}`, "data-glyph": GLYPHS[shape], title }, text);
}

/** @param {Session} session @param {Question} question */
function content(
  session,
  { kind, text, pieces, contexts = [], picture, isCoarse, fields = [], name },
) {
  const role = { "data-role": "question" };
  if (kind === "word") {
    const lines = contexts.map(([before, match, after]) => {
      const parts = [el("span", {}, before), el("b", {}, match), el("span", {}, after)];
      return el("div", { class: "alviz-context" }, ...parts);
    });
    const word = el("div", { class: "alviz-word", ...role }, text);
    return el("div", { class: "alviz-centred" }, word, ...lines);
  }
  if (picture) {
    const style = isCoarse && "image-rendering: pixelated";
    return el("img", { src: picture, alt: `picture of ${name}`, style, ...role });
  }
  const scrolling = { tabindex: 0, role: "group", "aria-label": name, ...role };
  if (text !== undefined) {
    const kind = `alviz-reading alviz-scroll ${text.length < 200 ? "alviz-short" : ""}`;
    const shown = pieces?.map((piece) => marked(session, piece)) ?? [text];
    return el("div", { class: kind, dir: "auto", ...scrolling }, ...shown);
  }
  const cells = fields.map(([title, value]) =>
    el("div", { "data-long": value.length > 24 }, el("span", {}, title), el("b", {}, value)),
  );
  return el("div", { class: "alviz-fields alviz-scroll", ...scrolling }, ...cells);
}

/** Why the model asks, and what it would answer itself. @param {Session} session @param {Question} question @param {string} reason */
function background(session, { likeliest = [] }, reason) {
  const guesses = (session.app.covered ? [] : likeliest).flatMap(([code, share], i) => [
    i ? ", then " : " The model’s guess: ",
    className(session, code),
    ` (${percent(share)})`,
  ]);
  const parts = [el("span", { "data-role": "reason" }, reason), ...guesses];
  return (reason || guesses.length > 0) && el("p", { class: "alviz-aside" }, ...parts);
}

/** How many answers have lost their rows, and the way to their likely matches. @param {Session} session */
function setAsideNote({ scene, act, takesAnswers }) {
  const { count, nLikely } = scene.setAside;
  if (!count) return [];
  const canCheck = nLikely > 0 && takesAnswers && !scene.question?.match;
  const matches = nLikely === 1 ? "1 likely match" : `${nLikely} likely matches`;
  const title = "Their rows were not found in the data. They are kept, but not used.";
  return [
    el("b", { title }, `${counted(count, "answer")} set aside `),
    canCheck && button(`Check ${matches}`, () => act("check_matches")),
  ];
}

/** Scroll a long text by a page, and say whether it moved. @param {Element} card @param {number} by */
function turnPage(card, by) {
  const text = card.querySelector(".alviz-scroll");
  if (!text) return false;
  const before = text.scrollTop;
  text.scrollTop += 0.85 * by * text.clientHeight;
  return text.scrollTop !== before;
}

/** Add the panel "question" and its keys. @param {Session} session @param {Wording} wording */
export function addCard(session, wording) {
  const { app } = session;
  const bar = new AnswerBar(session);
  const body = new Part(el("div", { class: "alviz-question", "aria-live": "polite" }));
  const standing = el("span", { class: "alviz-standing", "data-role": "standing" });
  const aside = new Part(el("span", { "data-role": "set-aside" }));
  const panel = app.panel("question", () => {
    const { question, classes, setAside } = session.scene;
    aside.show([setAside, question?.match, session.takesAnswers], () => setAsideNote(session));
    fill(standing, wording.standing());
    const isAsked = question?.past === null && !question.isChosen && !question.match;
    const reason = isAsked ? wording.reason(question) : "";
    const shown = [question ?? wording.ending(), reason, classes, app.covered, app.theme.paper];
    body.show(shown, () => {
      if (question) {
        const problem = question.problem && el("i", { "data-role": "problem" }, question.problem);
        return [
          prompt(session, question),
          problem,
          content(session, question),
          background(session, question, reason),
        ];
      }
      const [heading, advice] = wording.ending();
      const notice = { class: "alviz-centred", "data-role": "question" };
      return [el("div", notice, el("div", { class: "alviz-ending" }, heading), advice)];
    });
  });
  panel.classList.add("alviz-card");
  panel.append(
    el("div", { class: "alviz-card-top" }, standing, aside.node),
    body.node,
    bar.classBox.node,
    bar.node,
  );

  /** A clicker goes back through the answers and forward again; beyond, it says "don't know". */
  const click = (/** @type {number} */ by) => {
    const { canUndo, canRedo, question } = session.scene;
    if (by < 0) return canUndo && bar.send("undo");
    return canRedo ? bar.send("redo") : question !== null && bar.answer({ code: NO_CLASS });
  };
  const revisit = (/** @type {number} */ by) => {
    const { question, answers } = session.scene;
    const index = (question?.past ?? answers.length) + by;
    if (index < 0 || index > answers.length) return false;
    return bar.send("revisit", { index: index < answers.length ? index : null });
  };
  app.onStep = (by, event) => {
    // The questions never run out, so in a deck the clicker must turn the slides instead.
    if (!event || (!app.live && (window !== window.parent || app.get("_on_slide")))) return false;
    const isPageKey = event.key.startsWith("Page");
    if (isPageKey && !app.get("presentation")) return turnPage(panel, by);
    if (!session.takesAnswers) return false;
    return isPageKey ? event.repeat || click(by) : revisit(by);
  };
  return bar;
}
