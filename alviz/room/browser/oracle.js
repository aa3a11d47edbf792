// Be the word oracle, together: the saved widget's loop asks, and the room's vote answers.

import { drawVotes } from "../../widgets/class_results/charts.js";
import { el } from "../../widgets/kit/browser/dom.js";
import { extent, percent, range } from "../../widgets/kit/browser/numbers.js";
import { NO_CLASS } from "../../widgets/labeling_kit/session.js";
import { accuracyAxis, axisWithRoom, nameEnds } from "../../widgets/word_kit/curves.js";
import { large, line, total } from "./side.js";

/** @import { Chart } from "../../widgets/kit/browser/chart.js" */
/** @import { Player } from "../../widgets/word_oracle/play.js" */
/** @import { Activity, Presenter, Slide } from "./presenter.js" */

export const ASK = "Which class does this word suggest?";

/** The scheme of each question, given how many words each asks about. @param {Record<string, number>} words */
export const scheduleOf = (words = { certainty: 15, uncertainty: 5 }) =>
  Object.entries(words).flatMap(([scheme, count]) => range(count).map(() => scheme));

/** The last option is "don't know". @param {string[]} classes */
export const optionsFor = (classes) => [...classes, "don’t know"];

/** @param {Slide} slide @param {Presenter} room @returns {Activity} */
export function oracleTogether({ id, app, options }, room) {
  /** @type {Player} */
  const player = /** @type {any} */ (app).player;
  const { game } = player;
  const { classes } = player.scene;
  const schedule = scheduleOf(options.words);
  const { length } = schedule;
  // The page's path holds the room's code, so a reload goes on and a new room starts afresh.
  const key = `${location.pathname} ${id}`;
  player.resume(JSON.parse(localStorage.getItem(key) ?? "[]"));
  app.set({ controls: ["word_scheme"] });
  let scheduled = "";
  /** The word whose vote is closing, and the word on which nobody voted. */
  let [closing, ignored] = ["", ""];

  const asked = () => (player.answers.length < length && player.scene.question?.text) || "";
  /** @param {string} word @returns {number[]} */
  const countsOn = (word) => room.tallies[`${id}/${word}`]?.counts ?? [];
  const isIgnored = () => ignored !== "" && ignored === asked() && !total(countsOn(ignored));
  app.chart("room-curve", (chart) => drawRoomsCurve(chart, player, length));
  app.chart("room-votes", (chart) => {
    chart.title = "The votes, latest first";
    const latest = player.answers.map(({ word }) => game.words[word]).reverse();
    drawVotes(chart, classes, { words: latest, counts: latest.map(countsOn) });
  });

  /** Teach the model once the room has confirmed the close, so that no counted vote is left out. */
  function finishClosing() {
    if (!closing || !room.isCaughtUp) return;
    const counts = countsOn(closing);
    if (!total(counts)) ignored = closing;
    else if (closing === asked()) {
      player.act("answer", { token: player.scene.question?.token, code: verdict(counts) });
    }
    closing = "";
  }

  /** Change the scheme when its turn comes. In between, the lecturer may choose another. */
  function followTheSchedule() {
    const due = schedule[Math.min(player.answers.length, length - 1)];
    if (due !== scheduled) app.set({ word_scheme: due });
    scheduled = due;
  }

  /** @param {string} word */
  function questionOn(word) {
    const reply = game.oracle?.[game.words.indexOf(word)] ?? NO_CLASS;
    const likely = room.isSimulated ? { [word]: reply < 0 ? classes.length : reply } : {};
    return { id: `${id}/${word}`, title: ASK, options: optionsFor(classes), word, likely };
  }

  function sentence() {
    const last = player.answers.at(-1);
    if (isIgnored()) {
      return "Nobody has voted. Count hands and press the answer’s key, or press forward to go on.";
    }
    if (!last) return "The model asks, and the room’s commonest answer teaches it.";
    const word = game.words[last.word];
    const counts = countsOn(word);
    const choice = optionsFor(classes).at(last.code);
    const tally = total(counts) ? ` (${counts.at(last.code)} of ${total(counts)} votes)` : "";
    const said = isTie(counts)
      ? `The vote on “${word}” was a tie`
      : `The room said “${choice}” to “${word}”${tally}`;
    if (last.code === NO_CLASS) return `${said}, so the model learnt nothing.`;
    const [before, after] = [player.answers.slice(0, -1), player.answers].map((answers) =>
      percent(player.asker.accuracy(answers), 1),
    );
    return `${said}. Accuracy ${before === after ? "stayed at" : `went from ${before} to`} ${after}.`;
  }

  /** For each scheme, the share of its votes that were "don't know". */
  function doubts() {
    return [...Map.groupBy(player.answers, ({ scheme }) => scheme)].flatMap(([scheme, answers]) => {
      const rows = answers.map(({ word }) => countsOn(game.words[word]));
      const share = total(rows.map((counts) => counts.at(-1) ?? 0)) / total(rows.flat());
      if (Number.isNaN(share)) return [];
      const bar = { class: "room-share", style: `--share: ${percent(share)}` };
      return el("p", bar, `by ${scheme} `, el("b", {}, percent(share)));
    });
  }

  /** @param {string} word */
  function side(word) {
    const place = `Word ${player.answers.length + 1} of ${length}, by ${app.get("word_scheme")}`;
    const count = total(countsOn(word));
    const voting = [line(place), large(word, `${count} ${count === 1 ? "has" : "have"} voted`)];
    const bars = doubts();
    return [
      ...(word ? voting : [line("That was the last word.")]),
      bars.length > 0 && line("Votes for “don’t know”:"),
      ...bars,
    ];
  }

  return {
    moment() {
      finishClosing();
      followTheSchedule();
      localStorage.setItem(key, JSON.stringify(player.answers));
      const word = asked();
      return {
        question: word ? questionOn(word) : null,
        isOpen: !closing,
        panels: isIgnored() ? ["question", "room-curve"] : ["room-curve", "room-votes"],
        sentence: sentence(),
        side: side(word),
      };
    },
    step(by) {
      if (closing) return true;
      const word = asked();
      if (by < 0) {
        if (!player.answers.length) return false;
        player.act("undo", {});
        return true;
      }
      if (!word || isIgnored()) return false;
      closing = word;
      room.close();
      return true;
    },
  };
}

/** @param {number[]} counts */
const isTie = (counts) =>
  counts.filter((count) => count && count === Math.max(...counts)).length > 1;

/** The commonest answer, or "don't know" on a tie. @param {number[]} counts */
function verdict(counts) {
  const option = counts.indexOf(Math.max(...counts));
  return isTie(counts) || option === counts.length - 1 ? NO_CLASS : option;
}

/** The widget's own curves, as far as the room has come. @param {Chart} chart @param {Player} player @param {number} length */
function drawRoomsCurve(chart, { scene: { curve }, answers }, length) {
  const { focus, best, baseline, em } = chart.theme;
  const lines = [
    { role: "you", name: "the room", color: focus, width: 4.5 },
    { role: "oracle", name: "oracle", color: best, width: 2.5, dash: "7 7" },
  ].flatMap((style) => {
    const whole = curve.lines.find(({ role }) => role === style.role);
    return whole ? { ...style, accuracy: [...whole.y].slice(0, length + 1) } : [];
  });
  const [low, high] = extent(...lines.map(({ accuracy }) => accuracy));
  chart.begin({
    title: curve.title,
    x: axisWithRoom(chart, "words asked", length, ["the room"]),
    y: accuracyAxis([low - 0.02, high + 0.02 + 0.1 * (high - low)]), // the schemes' names go on top
    legend: lines.slice(1).map((style) => ({ ...style, key: "line", label: "simulated oracle" })),
  });
  for (const [i, { scheme }] of answers.entries()) {
    if (scheme === answers[i - 1]?.scheme) continue;
    chart.rule("x", i, { color: baseline, width: 1 });
    chart.write(chart.x(i) + 0.3 * em, chart.plot.top + 0.7 * em, scheme, { halo: true });
  }
  const now = answers.length;
  for (const { accuracy, ...style } of lines) {
    chart.line(range(now + 1), accuracy, style);
    chart.mark(now, accuracy[now], { color: style.color, size: 0.08 * style.width });
  }
  nameEnds(
    chart,
    now,
    lines.map(({ name, color, accuracy }) => ({ name, color, y: accuracy[now] })),
  );
}
