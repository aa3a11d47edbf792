// The word oracle with no Python: it asks, learns and compares as the notebook's widget does.

import { percent, range } from "../kit/browser/numbers.js";
import { NO_CLASS } from "../labeling_kit/session.js";
import { verdicts } from "../maths/grads.js";
import { wilson } from "../maths/normal.js";
import { Asker } from "../maths/word-loop.js";

/** @import { Question } from "../labeling_kit/session.js" */
/** @import { Answer, Game } from "../maths/word-loop.js" */
/** @import { HitRate, Scene } from "./view.js" */

const RIVAL_QUERIES = 50; // the simulated runs are extended by this many at a time
const STRONGEST = 12;

export class Player {
  /** @type {Answer[]} */
  answers = [];
  /** Earlier lists of answers. @type {Answer[][]} */
  #undone = [];
  /** Lists that were taken back. @type {Answer[][]} */
  #redone = [];
  /** A word that is shown in place of the model's question. @type {number | null} */
  #detour = null;
  /** @type {Scene["effect"]} */
  #effect = null;
  /** The scene, and the settings that it was made for. @type {[string, Scene] | null} */
  #made = null;

  /** @param {Scene & {game: Game}} saved @param {(name: string) => any} setting */
  constructor(saved, setting) {
    this.saved = saved;
    this.game = saved.game;
    this.setting = setting;
    this.asker = new Asker(this.game, saved.classes.length);
  }

  /** Go on from these answers. @param {Answer[]} answers */
  resume(answers) {
    this.answers = answers;
    this.#undone = answers.map((_, count) => answers.slice(0, count));
    this.#redone = [];
    this.#detour = this.#effect = this.#made = null;
  }

  /** @returns {Scene} */
  get scene() {
    const scheme = this.setting("word_scheme");
    if (this.#made === null || this.#made[0] !== scheme) this.#made = [scheme, this.#describe()];
    return this.#made[1];
  }

  /** Do what Python's `_on_<action>` does. @param {string} action @param {any} values */
  act(action, { token, code, index, word } = {}) {
    const question = this.scene.question;
    if (action === "revisit") this.#detour = index === null ? null : this.answers[index].word;
    else if (action === "choose_word") this.#detour = this.#find(word);
    else if (action === "undo") this.#move(this.#undone, this.#redone, "undo");
    else if (action === "redo") this.#move(this.#redone, this.#undone, "redo");
    else if (action === "change") this.#label(this.answers[index].word, code, false);
    else if (question?.token === token)
      this.#label(this.#find(question?.text ?? ""), code, question?.isChosen ?? false);
    this.#made = null;
  }

  /** @param {string} typed */
  #find(typed) {
    const word = this.game.words.indexOf(typed.trim().toLowerCase());
    if (word >= 0) return word;
    throw new Error(`“${typed}” is not among this page’s words. Pick one that is suggested.`);
  }

  /** @param {number} word @param {number} code @param {boolean} volunteered */
  #label(word, code, volunteered) {
    const index = this.answers.findIndex((answer) => answer.word === word);
    this.#detour = null;
    if (this.answers[index]?.code === code) return;
    const next =
      index < 0
        ? [...this.answers, { word, code, volunteered, scheme: this.setting("word_scheme") }]
        : this.answers.with(index, { ...this.answers[index], code });
    this.#redone = [next];
    this.#move(this.#redone, this.#undone, "answer");
  }

  /** Take the answers from one stack, and note what that does. @param {Answer[][]} from @param {Answer[][]} to @param {string} verb */
  #move(from, to, verb) {
    const [former, next] = [this.answers, from.pop()];
    if (!next) return;
    to.push(former);
    [this.answers, this.#detour] = [next, null];
    const [longer, other] = next.length < former.length ? [former, next] : [next, former];
    const { word, code } = longer.filter((answer, i) => answer.code !== other[i]?.code)[0];
    const [before, after] = [this.asker.fit(former), this.asker.fit(next)];
    const shifts = after.scores.map((each, c) => each.map((f, j) => f - before.scores[c][j]));
    const isChange = next.length === former.length;
    this.#effect = {
      verb: verb === "undo" ? verb : isChange ? "change" : "answer",
      word: this.game.words[word],
      isTest: false,
      code,
      flipped: after.predicted.filter((each, row) => each !== before.predicted[row]).length,
      among: after.predicted.length,
      accuracy: [before.accuracy, after.accuracy],
      along: strongestOf(shifts, code, 4)
        .filter(([j]) => j !== word)
        .slice(0, 3)
        .map(([j]) => this.game.words[j]),
    };
  }

  /** @param {Float64Array[]} scores @returns {Question | null} */
  #question(scores) {
    const word = this.#detour ?? this.asker.ask(this.answers, this.setting("word_scheme"));
    if (word === null) return null;
    const index = this.answers.findIndex((answer) => answer.word === word);
    return {
      token: `${word} ${index}`,
      kind: "word",
      text: this.game.words[word],
      contexts: this.game.contexts[word],
      ranked: range(scores.length).sort((a, b) => scores[b][word] - scores[a][word]),
      past: index < 0 ? null : index,
      isChosen: this.#detour !== null && index < 0,
    };
  }

  /** The simulated oracle's runs, which change their scheme when the person did. */
  #rivals() {
    if (!this.game.oracle) return null;
    const count = RIVAL_QUERIES * (Math.floor((this.answers.length + 5) / RIVAL_QUERIES) + 1);
    const schemes = range(count).map((i) => this.answers[i]?.scheme ?? this.setting("word_scheme"));
    const atRandom = schemes.map(() => "random");
    return { oracle: this.asker.simulate(schemes), random: this.asker.simulate(atRandom) };
  }

  /** @param {Record<string, Answer[]> | null} rivals @returns {Scene["curve"]} */
  #curve(rivals) {
    const { answers, asker, saved } = this;
    const cost = this.game.setup.settings.word_cost;
    const tested = this.game.truth.length;
    const runs = Object.entries(tested ? { you: answers, ...rivals } : {});
    const schemes = [...answers.map(({ scheme }) => scheme), this.setting("word_scheme")];
    const accuracy = asker.accuracy(answers);
    const [low, high] = wilson(accuracy, tested);
    const label = `95% interval: ${percent(low)} to ${percent(high)}`;
    return {
      ...saved.curve,
      title: tested
        ? `Accuracy on ${tested} unseen texts: ${percent(accuracy, 1)}`
        : "No text to test on",
      interval: tested ? { x: answers.length * cost, low, high, label } : null,
      y: "accuracy",
      lines: runs.map(([role, run]) => ({
        role,
        label: saved.curve.lines.find((line) => line.role === role)?.label ?? role,
        x: range(run.length + 1).map((count) => count * cost),
        y: range(run.length + 1).map((count) => asker.accuracy(run.slice(0, count))),
      })),
      switches: range(schemes.length)
        .filter((i) => i > 0 && schemes[i] !== schemes[i - 1])
        .map((i) => [i * cost, schemes[i]]),
    };
  }

  /** @returns {Scene} */
  #describe() {
    const { answers, game, saved } = this;
    const { scores, predicted, labels, accuracy } = this.asker.fit(answers);
    const rivals = this.#rivals();
    const hitRates = countHits(answers, rivals?.oracle ?? []);
    const codes = [...saved.classes.keys()];
    const round = this.setting("round_length");
    const compared = game.oracle ? answers.slice(0, answers.length - (answers.length % round)) : [];
    /** @param {number[]} classes @param {number} code */
    const share = (classes, code) => classes.filter((c) => c === code).length / classes.length;
    return {
      ...saved,
      readsMeaning: null,
      doubts: [],
      canTest: false,
      question: this.#question(scores),
      answers: answers.map(({ word }) => game.words[word]),
      codes: answers.map(({ code }) => code),
      reference: {
        ...saved.reference,
        codes: compared.map(({ word }) => game.oracle?.[word] ?? 0),
      },
      start: game.start,
      canUndo: this.#undone.length > 0,
      canRedo: this.#redone.length > 0,
      lacking: codes.filter((code) => !labels.some((label) => label[1] === code)),
      progress: { cost: answers.length * game.setup.settings.word_cost, accuracy },
      effect: this.#effect,
      explanation: null,
      curve: this.#curve(rivals),
      hitRates,
      strongest: codes.map((code) =>
        strongestOf(scores, code, STRONGEST).map(([j, strength]) => {
          return [game.words[j], strength, labels.some(([word]) => word === j)];
        }),
      ),
      byClass: {
        answers: codes.map((code) => answers.filter((answer) => answer.code === code).length),
        predicted: null, // this model has no probabilities, and counting its winners misleads
        recall: codes.map((code) => {
          const ofClass = predicted.filter((_, row) => game.truth[row] === code);
          return share(ofClass, code);
        }),
        tested: codes.map((code) => [...game.truth].filter((each) => each === code).length),
        nTested: game.truth.length,
        caution: "",
      },
      panels: [
        "question",
        game.truth.length ? "curve" : "classes",
        hitRates[1] ? "schemes" : "words",
      ],
    };
  }
}

/** The words that lean most to a class, with their margins. @param {Float64Array[]} scores @param {number} code @param {number} count */
function strongestOf(scores, code, count) {
  return verdicts(scores)
    .map((verdict, j) => [j, verdict.code === code ? verdict.margin : 0])
    .filter(([, margin]) => margin > 0)
    .sort((a, b) => b[1] - a[1])
    .slice(0, count);
}

/** @param {Answer[]} answers @param {Answer[]} oracle  Its own run. @returns {HitRate[]} */
function countHits(answers, oracle) {
  const asked = range(answers.length).filter((i) => !answers[i].volunteered);
  return [...new Set(asked.map((i) => answers[i].scheme))].map((scheme) => {
    /** @param {Answer[]} run */
    const hits = (run) => {
      const own = asked.filter((i) => answers[i].scheme === scheme && i < run.length);
      return [own.filter((i) => run[i].code !== NO_CLASS).length, own.length];
    };
    return { scheme, you: hits(answers), oracle: hits(oracle) };
  });
}
