// Plays a deck. What a slide shows follows from how many of its fragments reveal.js has shown, so
// going back, reloading, the speaker's view and printing all agree.

import { el } from "../../widgets/kit/browser/dom.js";
import { SlideWidget } from "./slide-widget.js";
import { Vote } from "./vote.js";

/** @import { App } from "../../widgets/kit/browser/app.js" */
/** @import { Step } from "./slide-widget.js" */
/**
 * What _deck.py says about a slide. For a prediction, the title is its question.
 * @typedef {object} Plan
 * @property {string} id
 * @property {string} title
 * @property {Record<string, unknown>} [settings]
 * @property {Step[]} [steps]
 * @property {boolean} [build]
 * @property {{kind: string}} [activity]
 * @property {string[]} [options]
 * @property {number} [answer]
 * @property {number} [module]
 * @property {any} [state]
 */
/** @typedef {{step: (by: number) => boolean, leave: () => void}} Activity */
/**
 * The room's script, which `alviz present` adds to the deck.
 * @typedef {object} Room
 * @property {() => HTMLElement} joinPanel
 * @property {(slide: {id: string, title: string, vote?: object}) => void} show
 * @property {(id: string) => number[][]} tally  Counts by round, then by option.
 * @property {() => void} onChange
 * @property {(kind: string, slide: {id: string, title: string, app: App, side: HTMLElement, options: object}) => Activity} activity
 */

/** @type {Record<string, number>} */
const CLICKER = {
  PageDown: 1,
  ArrowRight: 1,
  ArrowDown: 1,
  PageUp: -1,
  ArrowLeft: -1,
  ArrowUp: -1,
};
// A prediction's presses: the vote is open, then its bars show, then the answer does.
const [OPEN, BARS, ANSWER] = [0, 1, 2];

const { Reveal, RevealNotes, alvizRoom } = /** @type {any} */ (globalThis);
/** @type {{modules: string[], slides: Plan[]}} */
const deck = JSON.parse(document.getElementById("deck")?.textContent ?? "");
const isPrinted = location.search.includes("print-pdf");
const isSpeakersCopy = location.search.includes("receiver");
/** @type {Room | undefined} */
const room = isPrinted || isSpeakersCopy ? undefined : alvizRoom;

class Slide {
  /** @type {Activity | undefined} */
  activity;
  press = 0;

  /** @param {HTMLElement} section @param {Plan} plan */
  constructor(section, plan) {
    this.section = section;
    this.plan = plan;
    const find = (/** @type {string} */ name) =>
      /** @type {HTMLElement} */ (section.querySelector(`.${name}`));
    this.side = find("side");
    this.lines = plan.build ? [...section.querySelectorAll(".line")] : [];
    this.vote = plan.options && new Vote(find("vote"), plan, room);
    this.widget = plan.state && new SlideWidget(find("widget"), plan, deck.modules);
    // After its answer and its steps, a prediction has one more press, which says why.
    const steps = Math.max(plan.steps?.length ?? 0, this.lines.length - 1);
    this.last = this.vote ? ANSWER + steps + 1 : steps;
    // An activity's steps are for a class with no room. The room has presses of its own.
    if (room && plan.activity) this.last = 0;
    for (let i = 0; i < this.last; i++) section.append(el("span", { class: "fragment" }));
    if (!room) return;
    find("join-large")?.append(room.joinPanel());
    if (plan.activity) this.side.prepend(el("div", { class: "activity" }));
    if (plan.activity || this.vote) {
      this.side.append(el("div", { class: "join-small" }, room.joinPanel()));
    }
  }

  /** Show the slide as it is after this many presses. @param {number} press */
  async show(press) {
    const { vote, plan, section } = this;
    this.press = press;
    const step = vote ? Math.max(press - ANSWER, 0) : press;
    for (const [i, line] of this.lines.entries()) line.classList.toggle("waiting", i > step);
    if (vote) {
      section.dataset.stage =
        press === this.last ? "why" : ["open", "bars", "answer"][Math.min(press, ANSWER)];
      vote.show({ isOpen: press === OPEN, isAnswered: press >= ANSWER });
    }
    if (!plan.activity) room?.show({ id: plan.id, title: plan.title, vote: vote?.forPhones });
    await this.widget?.show(step, Boolean(vote) && press < ANSWER);
  }

  /** Take the keys, and start the room's activity. */
  async arrive() {
    const app = await this.widget?.app;
    const { id, title, activity: options } = this.plan;
    if (!app || this !== current()) return;
    app.focus();
    const side = /** @type {HTMLElement} */ (this.side?.firstElementChild);
    if (options) this.activity ??= room?.activity(options.kind, { id, title, app, side, options });
  }

  leave() {
    this.activity?.leave();
    this.activity = undefined;
    this.section.querySelector(".activity")?.replaceChildren();
  }
}

const sections = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".slides > *"));
const slides = deck.slides.map((plan, i) => new Slide(sections[i], plan));
const current = () => slides[Reveal.getIndices().h];
/** Presses wait for a widget that is still loading, so that none is lost. */
let settled = Promise.resolve();
/** @type {Slide | undefined} */
let shown;

async function follow() {
  const slide = current();
  const isNew = slide !== shown;
  if (isNew) shown?.leave();
  shown = slide;
  await slide.show(slide.section.querySelectorAll(".fragment.visible").length);
  if (isNew) await slide.arrive();
}

/** One press of the clicker. @param {number} by */
function press(by) {
  // The speaker's view holds copies of the deck. Only the deck on the projector decides.
  if (isSpeakersCopy) return window.parent.opener.postMessage({ alvizPress: by }, "*");
  const move = async () => {
    const slide = current();
    if (slide.activity?.step(by)) return;
    const hasNoBars = slide.vote && !room && !slide.vote.hasVotes;
    if (hasNoBars && slide.press + by === BARS) Reveal.navigateFragment(null, by);
    if (by > 0) Reveal.next();
    else Reveal.prev();
    await follow();
  };
  settled = settled.then(move).catch(reportError);
}

/** Takes the clicker's keys before a widget can. @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target, altKey, ctrlKey, metaKey } = event;
  const isTyping = target instanceof Element && target.matches("textarea, [type=text]");
  const by = key === " " && target === document.body ? 1 : CLICKER[key];
  if (!by || altKey || ctrlKey || metaKey || Reveal.isOverview()) return;
  if (isTyping && !key.startsWith("Page")) return;
  event.preventDefault();
  event.stopPropagation();
  press(by);
}

async function layOutForPrinting() {
  await Promise.all(slides.map((slide) => slide.show(slide.last)));
  document.body.dataset.ready = "true";
}

if (isPrinted) Reveal.on("pdf-ready", layOutForPrinting);
const [forward, back] = [() => press(1), () => press(-1)];
await Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 4,
  center: false,
  controls: false,
  hash: true,
  slideNumber: "c/t",
  transition: "none",
  touch: false, // a swipe would also drag a widget's points
  scrollActivationWidth: null,
  pdfSeparateFragments: false,
  pdfMaxPagesPerSlide: 1,
  // The speaker's view sends its keys by their codes.
  keyboard: isSpeakersCopy ? { 32: forward, 34: forward, 39: forward, 33: back, 37: back } : true,
  plugins: [RevealNotes],
});
if (!isPrinted) {
  for (const type of ["slidechanged", "fragmentshown", "fragmenthidden"]) {
    Reveal.on(type, () => {
      settled = settled.then(follow).catch(reportError);
    });
  }
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("message", ({ data, source }) => {
    const speakersView = /** @type {Window | null} */ (source)?.parent;
    if (data?.alvizPress && speakersView?.opener === window) press(data.alvizPress);
  });
  if (room) room.onChange = () => current().vote?.draw();
  settled = follow();
  await settled;
  document.body.dataset.ready = "true";
}
