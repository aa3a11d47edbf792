// The phone's page: it shows the open question, and sends the answer.

import { button, el, fill } from "../../widgets/kit/browser/dom.js";
import { Connection } from "./connection.js";

/**
 * @typedef {object} Question
 * @property {string} id
 * @property {string[]} options
 * @property {number} size  How many options make an answer.
 * @property {number[][] | null} points  Where the options lie, in a picture that is 1 wide.
 * @property {string | null} word  Null while a game has no word for this phone.
 */
/**
 * What `Room.view_for` sends.
 * @typedef {object} View
 * @property {string} title
 * @property {string} [name]
 * @property {Question} [question]
 * @property {boolean} [isOpen]
 * @property {number[] | null} [answer]
 * @property {number | null} [nAnswered]  In a game at one's own pace.
 * @property {boolean} [isFinished]
 * @property {boolean} [isUncounted]  Whether the latest vote has just been turned down.
 */

const GLANCE_MS = 400; // a tap that was meant for the last question must not answer this one

/** @type {View} */
let view = { title: "" };
/** The options that are marked, which may not yet be a whole answer. @type {number[]} */
let picks = [];
let wasUncounted = false;
/** @type {HTMLButtonElement[]} */
let buttons = [];
let isSeen = false;
let glance = 0;

const title = el("h1");
const word = el("p", { class: "word" });
const choices = el("div");
const status = el("p", { role: "status" });
const nickname = el("input", { maxlength: 24, autocomplete: "off", enterkeyhint: "done" });
const footer = el("label", {}, "Nickname for the screen (optional)", nickname);
document.body.append(el("main", {}, title, word, choices, status), el("footer", {}, footer));

const connection = new Connection(`phone/${phoneId()}`, receive);
nickname.addEventListener("change", () => connection.send("name", { name: nickname.value }));
draw();

/** The same after a reload, so that this phone counts once. */
function phoneId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const id = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  try {
    localStorage.alvizPhone ??= id;
    return localStorage.alvizPhone;
  } catch {
    history.replaceState(history.state ?? id, ""); // where storage is blocked, the tab keeps it
    return history.state;
  }
}

/** @param {View} [next] */
function receive(next) {
  if (!next) return draw();
  const isNew = JSON.stringify(next.question) !== JSON.stringify(view.question);
  const isHalfPicked = !isNew && next.isOpen && picks.length < (next.question?.size ?? 0);
  const isSending = !isNew && connection.unheard.has("vote");
  if (!(isSending || (isHalfPicked && picks.length))) picks = next.answer ?? [];
  wasUncounted = Boolean(next.isUncounted) || (wasUncounted && !isNew);
  view = next;
  if (!nickname.matches(":focus") && !connection.unheard.has("name")) {
    nickname.value = view.name ?? "";
  }
  if (isNew) layOut();
  draw();
}

/** Mark an option. The oldest pick makes room, and a point can be dropped again. @param {number} option */
function pick(option) {
  const { question, isOpen } = view;
  if (!question || !isOpen || !isSeen || question.word === null) return;
  const others = picks.filter((other) => other !== option);
  const isDropped = question.size > 1 && others.length < picks.length;
  picks = isDropped ? others : [...others, option].slice(-question.size);
  wasUncounted = false;
  if (picks.length === question.size) {
    connection.send("vote", { id: question.id, word: question.word, answer: picks });
  }
  draw();
}

function layOut() {
  const { question } = view;
  const { options = [], points } = question ?? {};
  const isLettered = question?.word === "";
  buttons = options.map((text, i) => {
    if (points) return el("button", { type: "button", "aria-label": text });
    return button(el("span", {}, isLettered && el("b", {}, "ABCD"[i]), text), () => pick(i));
  });
  fill(choices, points ? plane(points) : el("div", { class: "options" }, ...buttons));
  isSeen = false;
  clearTimeout(glance);
  glance = setTimeout(() => {
    isSeen = true;
    draw();
  }, GLANCE_MS);
}

/** Points are smaller than a thumb, so a tap picks the nearest. @param {number[][]} points */
function plane(points) {
  const height = Math.max(...points.map(([, y]) => y), 0.1);
  for (const [i, [x, y]] of points.entries()) {
    Object.assign(buttons[i].style, { left: `${100 * x}%`, bottom: `${(100 * y) / height}%` });
  }
  const onclick = (/** @type {MouseEvent} */ { clientX, clientY, detail, target }) => {
    const distances = buttons.map((point) => {
      const { x, y, width } = point.getBoundingClientRect();
      return Math.hypot(x + width / 2 - clientX, y + width / 2 - clientY);
    });
    const isByKey = detail === 0 && target instanceof HTMLButtonElement;
    pick(isByKey ? buttons.indexOf(target) : distances.indexOf(Math.min(...distances)));
  };
  const inner = el("div", { style: `aspect-ratio: ${1 / height}` }, ...buttons);
  return el("div", { class: "plane", onclick }, inner);
}

function draw() {
  const { question, isOpen, isFinished } = view;
  fill(title, view.title || "You are in the room");
  word.hidden = !question || question.word === "" || Boolean(isFinished);
  fill(word, question?.word ?? "…");
  choices.hidden = Boolean(isFinished);
  for (const [i, each] of buttons.entries()) {
    each.setAttribute("aria-pressed", `${picks.includes(i)}`);
    each.disabled = !isOpen || !isSeen || question?.word === null;
  }
  const late = wasUncounted ? "Your last answer came too late, and was not counted. " : "";
  fill(status, connection.problem || late + standing());
  status.classList.toggle("problem", Boolean(connection.problem || late));
}

function standing() {
  const { question, isOpen, answer, nAnswered, isFinished } = view;
  if (!question) return "Look at the screen. The next question will appear here.";
  if (connection.unheard.has("vote")) return "Sending…";
  if (isFinished) return `You have answered all ${nAnswered} words. Thank you!`;
  if (!isOpen) return answer ? "The vote has closed. Yours was counted." : "The vote has closed.";
  if (nAnswered !== null) return `Go at your own pace. You have answered ${nAnswered}.`;
  const missing = question.size - picks.length;
  if (!missing) return "Counted. You can change it until the vote closes.";
  if (!question.points) return "Choose one.";
  return `Tap ${missing}${picks.length ? " more" : ""} point${missing > 1 ? "s" : ""}.`;
}
