// The panels beside the card: the curve, the past and doubtful answers, the classes, the search.

import { button, el, fill } from "../kit/browser/dom.js";
import { Layer } from "../kit/browser/layer.js";
import { clamp, extent, padded, percent, range, short } from "../kit/browser/numbers.js";
import { className, counted, form, lookOf, NO_CLASS, Part, textBox } from "./session.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Child } from "../kit/browser/dom.js" */
/** @import { Numbers, Span } from "../kit/browser/numbers.js" */
/** @import { Style } from "../kit/browser/surface.js" */
/** @import { Session } from "./session.js" */
/**
 * @typedef {object} Curve
 * @property {string} title
 * @property {string} x  The axis's name.
 * @property {string} y
 * @property {number} right  The x axis reaches at least so far.
 * @property {boolean} fromZero
 * @property {{role: string, label: string, x: Numbers, y: Numbers}[]} lines
 * @property {{x: number, low: number, high: number, label: string} | null} interval  Of the latest accuracy.
 * @property {[x: number, scheme: string][]} switches  Where the way of asking was changed.
 */

/** A line's entry in the legend. @param {string} label @param {Style} style */
const keyOf = (label, style) => ({ key: /** @type {const} */ ("line"), label, ...style });

/** @param {Chart} chart @param {Curve} curve */
export function drawCurve(chart, { title, x, y, right, fromZero, lines, interval, switches }) {
  const { focus, best, baseline, ink, em } = chart.theme;
  /** @type {Record<string, Style>} */
  const styles = {
    you: { color: focus, width: 3 },
    oracle: { color: best, dash: "8 4" },
    random: { color: baseline, dash: "2 3" },
    coverage: { color: ink, dash: "8 4" },
    movement: { color: baseline },
  };
  const ends = interval ? [interval.low, interval.high] : [];
  const band = { color: focus, width: 8, opacity: 0.3 };
  const [low, high] = padded(extent(...lines.map((line) => line.y), ends), 0.15);
  /** @type {Span} */
  const span = [fromZero ? 0 : clamp(low, 0, 1), clamp(high, 0.1, 1)];
  chart.begin({
    title,
    x: { label: x, span: [0, 1.03 * extent(...lines.map((line) => line.x), [right])[1]] },
    y: { label: y, span, format: (share) => `${short(100 * share)}%` },
    legend: [
      ...lines.map(({ role, label }) => keyOf(label, styles[role])),
      interval !== null && keyOf(interval.label, band),
    ],
  });
  if (interval) chart.line([interval.x, interval.x], ends, { ...band, role: "interval" });
  switches.forEach(([at, scheme], i) => {
    chart.rule("x", at, { color: baseline, width: 1, role: "switch" });
    const room = chart.x(switches[i + 1]?.[0] ?? chart.xSpan[1]) - chart.x(at) - 0.4 * em;
    const style = { size: 0.85, halo: true, fit: room };
    if (room > 3 * em)
      chart.write(chart.x(at) + 0.3 * em, chart.plot.top + 0.7 * em, scheme, style);
  });
  for (const line of lines.toReversed()) {
    chart.line(line.x, line.y, { ...styles[line.role], role: line.role });
    const last = line.x.length - 1;
    if (line.role === "you") chart.mark(line.x[last], line.y[last], { color: focus, size: 0.4 });
  }
}

const LISTED_AT_A_TIME = 40;

/** @param {Session} session @param {number} index */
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

/** Add the panel "answers". @param {Session} session @param {() => string} summarise  Its heading. */
export function addAnswerList(session, summarise) {
  const { app } = session;
  let limit = LISTED_AT_A_TIME;
  const rows = new Layer(el("table"));
  const heading = el("b", { "data-role": "comparison" });
  const more = button("Show older answers", () => {
    limit *= 3;
    app.redraw();
  });
  const revisit = (/** @type {number} */ index) => {
    if (!app.stage.shown.includes("question")) app.stage.promote("question");
    session.act("revisit", { index });
  };
  const panel = app.panel("answers", () => {
    const { answers, codes, classes, reference, start = [] } = session.scene;
    const compared = app.covered ? [] : reference.codes;
    const titles = ["Asked", "Your answer", ...(compared.length ? [reference.title] : [])];
    const look = [titles, classes, session.takesAnswers, app.theme.paper];
    /** @param {string} tag @param {unknown} content @param {() => Child[]} cells */
    const put = (tag, content, cells) =>
      rows.put([content, look], () => {
        const shown = cells().slice(0, titles.length);
        return el("tr", {}, ...shown.map((cell) => el(/** @type {"td"} */ (tag), {}, cell)));
      });
    rows.rewind();
    put("th", null, () => titles);
    for (const index of range(answers.length).slice(-limit).reverse()) {
      const attributes = { title: "Look at it again", disabled: !session.takesAnswers };
      put("td", [index, answers[index], codes[index], compared[index]], () => [
        button(`${index + 1}. ${answers[index]}`, () => revisit(index), attributes),
        answerSelect(session, index),
        index < compared.length && className(session, compared[index]),
      ]);
    }
    for (const [word, code] of start) {
      put("td", [word, code], () => [`given: ${word}`, className(session, code), ""]);
    }
    rows.commit();
    more.hidden = answers.length <= limit;
    fill(heading, (compared.length > 0 && summarise()) || "Your answers, newest first");
  });
  panel.classList.add("alviz-list");
  panel.append(heading, rows.node, more);
}

/** Add the panel "doubts". Finding them takes a while, so it waits until it is on show. @param {Session} session */
export function addDoubts(session) {
  const { app, act } = session;
  const check = (/** @type {number} */ first) => {
    if (app.stage.shown[0] !== "question") app.stage.promote("question");
    act("check_doubts", { first });
    app.focus();
  };
  const part = new Part(
    app.panel("doubts", () => {
      const { doubts, answers, codes, classes } = session.scene;
      const disabled = !app.live || !session.takesAnswers;
      if (!doubts && !disabled && !isLooking) look();
      part.show([doubts, codes, classes, disabled, app.theme.paper], () => {
        const heading = el("b", {}, "Doubtful labels ");
        if (!doubts) return [heading, el("p", {}, disabled ? "This needs Python." : "Looking…")];
        const rows = doubts.map(([index, code], place) => {
          const name = button(answers[index], () => check(place), { disabled });
          const cells = [name, className(session, codes[index]), className(session, code)];
          return el("tr", { "data-role": "doubt" }, ...cells.map((cell) => el("td", {}, cell)));
        });
        const titles = ["Asked", "You said", "The rest suggest"].map((each) => el("th", {}, each));
        const note = rows.length
          ? "Your other answers contradict these most. Many are merely hard cases."
          : "No label stands out.";
        return [
          heading,
          rows.length > 0 && button("Go through them", () => check(0), { disabled }),
          " ",
          button("Look again", look, { disabled }),
          rows.length > 0 &&
            el("table", { class: "alviz-doubts" }, el("tr", {}, ...titles), ...rows),
          el("p", { class: "alviz-aside" }, note),
        ];
      });
    }),
  );
  part.node.classList.add("alviz-list");
  let isLooking = false;
  async function look() {
    isLooking = true;
    // After a failure it stays set, so that the panel does not ask again on every frame.
    isLooking = !(await act("find_doubts"));
  }
}

/** A cell with a share, drawn as a bar behind its figure. @param {number} share @param {string} color @param {string} role */
function shareCell(share, color, role, figure = percent(share)) {
  if (!Number.isFinite(share)) return el("td", { "data-role": role }, "–");
  const style = `--share: ${100 * share}%; --color: ${color}`;
  return el("td", { class: "alviz-share", style, "data-role": role }, figure);
}

/** @param {(number | null)[]} ends */
const stretch = ([low, high]) =>
  low === null || high === null ? "–" : `${Math.round(100 * low)}–${percent(high)}`;

/** Add the panel "classes". @param {Session} session */
export function addClassTable(session) {
  const { app } = session;
  const part = new Part(
    app.panel("classes", () => {
      const { classes, byClass, noun } = session.scene;
      const isTested = byClass.nTested > 0 && !app.covered;
      const [shares, intervals] = [byClass.predicted, isTested && byClass.intervals];
      part.show([classes, byClass, isTested, app.theme.paper], () => {
        const titles = [
          "Class",
          "Labels",
          ...(shares ? ["Share"] : []),
          ...(intervals ? ["95% interval"] : []),
          ...(isTested ? ["Recall"] : []),
        ];
        const rows = classes.map((_, code) => {
          const { color } = lookOf(app.theme, session.scene, code);
          const [recall, size] = [byClass.recall[code], byClass.tested[code]];
          return el(
            "tr",
            {},
            el("td", {}, className(session, code)),
            el("td", { "data-role": "count" }, `${byClass.answers[code]}`),
            shares && shareCell(shares[code], color, "predicted"),
            intervals && el("td", { "data-role": "share-interval" }, stretch(intervals[code])),
            isTested && shareCell(recall, color, "recall", `${Math.round(recall * size)}/${size}`),
          );
        });
        const tested = counted(byClass.nTested, `held-out ${noun.slice(0, -1)}`);
        const notes = [
          byClass.caution,
          shares
            ? Number.isFinite(shares[0])
              ? `“Share” is the model’s estimate of the share of the ${noun} in the class.`
              : "The model knows too little yet to estimate the classes’ shares."
            : "Estimating the classes’ shares needs Python.",
          intervals && `The interval is corrected by ${tested}, and is the figure to report.`,
          !byClass.nTested && session.scene.canTest && "A random test set gives intervals.",
          isTested && "“Recall” counts the class’s held-out members that the model finds.",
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

/** Add the panel "find". @param {Session} session */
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
