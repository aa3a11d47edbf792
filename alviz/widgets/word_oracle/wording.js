// What the word oracle says: what an answer did, how the oracle compares, a sentence's parts.

import { el } from "../kit/browser/dom.js";
import { fixed, percent, short } from "../kit/browser/numbers.js";
import { className, counted, NO_CLASS } from "../labeling_kit/session.js";

/** @import { Session } from "../labeling_kit/session.js" */
/** @import { Scene } from "./view.js" */

/** @type {Record<string, string>} */
const REASONS = {
  certainty: "Asked by certainty: of the words that are left, the model is surest about this one.",
  turns: "Asked in turns: the model’s surest word for a class that has few words so far.",
  uncertainty: "Asked by uncertainty: the model is least sure about this word.",
  variance: "Asked by variance: this word’s label would say most about the texts’ scores.",
  random: "Asked at random.",
};

/** Why the model asks about a word. @param {string} scheme @param {Scene} scene */
export function reasonFor(scheme, { lacking }) {
  const isGuided = ["variance", "random"].includes(scheme) || lacking.length === 0;
  return isGuided ? REASONS[scheme] : "The model is still looking for words of every class.";
}

/** @param {Session} session @param {Scene} scene */
function opening({ app }, { answers, start = [], progress }) {
  if (answers.length) return `You have given ${counted(answers.length, "answer")} so far.`;
  const from = start.length ? `It starts with ${counted(start.length, "labelled word")}` : "";
  const accuracy = app.covered ? NaN : (progress.accuracy ?? NaN);
  const gets = accuracy >= 0 ? `, and gets ${percent(accuracy, 1)} of unseen texts right` : "";
  return `You are the oracle: the expert whom the model asks. ${from && `${from}${gets}.`}`;
}

/** What the latest action did, in a sentence or two. @param {Session} session @param {NonNullable<Scene["effect"]>} effect */
function consequence(session, { verb, word, isTest, code, flipped, among, accuracy, along }) {
  const name = word === null ? "that text" : `“${word}”`;
  if (verb !== "undo" && isTest)
    return ["That text only measures the model, which does not learn from it."];
  if (verb === "answer" && code === NO_CLASS)
    return [`You gave ${name} no label. The question was paid for, and taught the model nothing.`];
  const action = {
    answer: [`You labelled ${name} `, className(session, code)],
    change: [`You changed ${name} to `, className(session, code)],
    undo: [`You took back your last answer about ${name}`],
  }[verb];
  const [before, after] = accuracy.map((share) => percent(share ?? NaN, 1));
  const isMeasured = !session.app.covered && accuracy.every(Number.isFinite);
  const moved = before === after ? `stayed at ${after}` : `went from ${before} to ${after}`;
  const pulled = verb !== "undo" && along.length > 0;
  return [
    ...(action ?? []),
    `. That changed ${flipped.toLocaleString("en")} of ${counted(among, "prediction")}`,
    isMeasured ? `, and accuracy ${moved}.` : ".",
    pulled && ` These words moved with it: ${along.join(", ")}.`,
  ];
}

/** The sentence over the stage. @param {Session} session @param {Scene} scene */
export function headline(session, scene) {
  const { effect, answers, reference, classes, start } = scene;
  const lacking = [...scene.lacking].map((code) => classes[code]);
  const parts = effect ? consequence(session, effect) : [opening(session, scene)];
  if (lacking.length) {
    const names = lacking.slice(0, 3).join(", ") + (lacking.length > 3 ? " and others" : "");
    const advice = ` No label yet for ${names}: type a typical word under “your own word”.`;
    return el("span", {}, ...(effect || !start?.length ? parts.slice(0, 4) : []), advice);
  }
  const endsRound =
    !session.app.covered && answers.length > 0 && answers.length === reference.codes.length;
  if (endsRound && (!effect || effect.verb === "answer")) return el("span", {}, comparison(scene));
  return el("span", {}, ...parts);
}

/** @param {Session} session @param {Scene} scene */
export function standing({ app }, { answers, progress, hitRates }) {
  const [hits, asked] = [0, 1].map((i) => hitRates.reduce((sum, { you }) => sum + you[i], 0));
  const tally = `${counted(answers.length, "answer")}, cost ${short(progress.cost, 5)}`;
  return asked && !app.covered
    ? `${tally} · you labelled ${hits} of ${counted(asked, "word")} asked`
    : tally;
}

/** The person against the simulated oracle, over the finished rounds. @param {Scene} scene */
export function comparison({ codes, reference }) {
  const oracle = [...reference.codes];
  /** @param {(mine: number, its: number) => boolean} test */
  const count = (test) => oracle.filter((its, i) => test(codes[i], its)).length;
  const onlyYou = count((mine, its) => mine !== NO_CLASS && its === NO_CLASS);
  const onlyIt = count((mine, its) => mine === NO_CLASS && its !== NO_CLASS);
  const same = count((mine, its) => mine === its);
  return (
    `The simulated oracle gives the same answer as you to ${same} of the first ${oracle.length} questions. ` +
    `Only you labelled ${onlyYou}, only it labelled ${onlyIt}, ` +
    `and you chose different classes for ${oracle.length - same - onlyYou - onlyIt}.`
  );
}

/** @param {Session} session @param {Scene} scene */
export function sentenceParts(session, { explanation, classes }) {
  if (!explanation) return ["Each word adds its part to the sentence’s score."];
  const { code, parts, rest } = explanation;
  if (!parts.length) return ["None of these words is in the vocabulary."];
  const towards = classes[classes.length === 2 ? 1 : code];
  /** @param {string} name @param {number} size */
  const part = (name, size) => {
    const figure = el("b", {}, `${size > 0 ? "+" : ""}${fixed(size, 3)}`);
    return el("span", { "data-role": "part" }, `${name} `, figure);
  };
  const verdict = el("b", {}, "Predicted: ", className(session, code));
  return [
    el("p", {}, verdict, ` (+ is towards ${towards})`),
    ...parts.map(([word, size]) => part(word, size)),
    rest !== 0 && part("(all else)", rest),
  ];
}
