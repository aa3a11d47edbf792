// A saved page's ask/tell loop on words. It follows dual/_loop.py, and is tested equal to it.

import { range } from "../kit/browser/numbers.js";
import { Grads, verdicts } from "./grads.js";

/** @import { Numbers } from "../kit/browser/numbers.js" */
/** @import { Graph, Label } from "./grads.js" */
/** @typedef {{word: number, code: number, scheme: string, volunteered: boolean}} Answer */
/**
 * @typedef {object} Game
 * @property {string[]} words
 * @property {[string, string, string][][]} contexts
 * @property {Graph} graph
 * @property {Numbers} truth  The test rows' classes.
 * @property {Numbers | null} oracle  The simulated oracle's answer about each word.
 * @property {Record<string, number[]>} orders  For the schemes that read no labels.
 * @property {[string, number][]} start
 * @property {Answer[]} answers  Those that had been given when the page was saved.
 * @property {boolean} isSameModel  Whether the notebook's widget has this very model.
 * @property {{settings: {classes: unknown[], word_cost: number}}} setup  What a handed-in file belongs to.
 */

const NO_CLASS = -1; // the answer "don't know"
const QUESTIONS_PER_WORD = 10;

/** The first open word of highest utility; rounding errors count as ties. @param {number[]} open @param {(word: number) => number} utility */
function firstBest(open, utility) {
  const best = Math.max(...open.map(utility));
  return open.find((word) => utility(word) >= best - 1e-9 * Math.abs(best)) ?? open[0];
}

/** By how much a word's score for one class beats its best for another. @param {Float64Array[]} scores @param {number} code @param {number} word */
function lead(scores, code, word) {
  if (scores.length === 1) return scores[0][word] * (2 * code - 1);
  const others = scores.filter((_, other) => other !== code).map((each) => each[word]);
  return scores[code][word] - Math.max(...others);
}

export class Asker {
  /** @type {Map<string, number>} */
  #accuracies = new Map();
  /** The simulated oracle's answer after each sequence of schemes. @type {Map<string, Answer>} */
  #simulated = new Map();

  /** @param {Game} game @param {number} nClasses */
  constructor(game, nClasses) {
    this.game = game;
    this.nClasses = nClasses;
    this.model = new Grads(game.graph, game.words.length, nClasses);
    /** @type {Label[]} */
    this.start = game.start.map(([word, code]) => [game.words.indexOf(word), code]);
  }

  /** The model that some answers give. @param {Answer[]} answers */
  fit(answers) {
    const labels = this.#labels(answers);
    const scores = this.model.fit(labels);
    const predicted = this.model.predict(scores);
    const right = predicted.filter((code, row) => code === this.game.truth[row]);
    return { labels, scores, predicted, accuracy: right.length / this.game.truth.length };
  }

  /** @param {Answer[]} answers */
  accuracy(answers) {
    const key = `${this.#labels(answers)}`;
    const accuracy = this.#accuracies.get(key) ?? this.fit(answers).accuracy;
    this.#accuracies.set(key, accuracy);
    return accuracy;
  }

  /** The word to ask about next, or null if none is left. @param {Answer[]} answers @param {string} scheme */
  ask(answers, scheme) {
    const told = this.#told(answers);
    const open = range(this.game.words.length).filter((word) => !told.has(word));
    if (!open.length) return null;
    const labels = this.#labels(answers);
    const seen = new Set(labels.map(([, code]) => code)).size;
    // Scores are no guide until two classes have a label. The rest are sought half the time.
    const isBlind = seen < 2 || (seen < this.nClasses && answers.length % 2 === 1);
    const order = this.game.orders[isBlind && scheme !== "random" ? "variance" : scheme];
    if (order) return order.find((word) => !told.has(word)) ?? open[0];
    const scores = this.model.fit(labels);
    if (scheme === "turns") {
      const code = this.#classInTurn(answers);
      return firstBest(open, (word) => lead(scores, code, word));
    }
    const leanings = verdicts(scores);
    return firstBest(open, (word) => (scheme === "uncertainty" ? -1 : 1) * leanings[word].margin);
  }

  /** The simulated oracle's run, with one query under each scheme. @param {string[]} schemes */
  simulate(schemes) {
    /** @type {Answer[]} */
    const run = [];
    let key = "";
    for (const scheme of schemes) {
      key += scheme[0];
      const word = this.#simulated.get(key)?.word ?? this.ask(run, scheme);
      if (word === null) break;
      const answer = {
        word,
        code: this.game.oracle?.[word] ?? NO_CLASS,
        scheme,
        volunteered: false,
      };
      this.#simulated.set(key, answer);
      run.push(answer);
    }
    return run;
  }

  /** The class with the fewest words. Each question counts a little for the class it was asked for. @param {Answer[]} answers */
  #classInTurn(answers) {
    const counts = range(this.nClasses).fill(0);
    const fewest = () => counts.indexOf(Math.min(...counts));
    for (const [, code] of this.start) counts[code] += QUESTIONS_PER_WORD;
    for (const { code } of answers) {
      counts[fewest()] += 1;
      if (code !== NO_CLASS) counts[code] += QUESTIONS_PER_WORD;
    }
    return fewest();
  }

  /** @param {Answer[]} answers */
  #told(answers) {
    const given = answers.map(({ word, code }) => /** @type {Label} */ ([word, code]));
    return new Map([...this.start, ...given]);
  }

  /** @param {Answer[]} answers */
  #labels(answers) {
    return [...this.#told(answers)].filter(([, code]) => code !== NO_CLASS);
  }
}
