// The deck's side of the room. course/browser/deck.js calls it as `alvizRoom`.

import { button, el, fill } from "../../widgets/kit/browser/dom.js";
import { pickABatch } from "./batch.js";
import { Connection } from "./connection.js";
import { oracleTogether } from "./oracle.js";
import { ownPace } from "./own-pace.js";

/** @import { App } from "../../widgets/kit/browser/app.js" */
/** @import { Child } from "../../widgets/kit/browser/dom.js" */
/** @typedef {{id: string, title: string, app: App, side: HTMLElement, options: any}} Slide */
/**
 * What an activity shows at one moment.
 * @typedef {object} Moment
 * @property {object | null} question  For the phones; _room.py has its fields.
 * @property {boolean} isOpen
 * @property {string[]} panels  The widget's.
 * @property {string} [sentence]  Replaces the widget's own.
 * @property {Child[]} side
 */
/** @typedef {{moment: () => Moment, step: (by: number) => boolean}} Activity */

/** @type {Record<string, (slide: Slide, room: Presenter) => Activity>} */
const ACTIVITIES = { batch: pickABatch, oracle: oracleTogether, results: ownPace };

/** @type {{address: string, qr: string, isReachable: boolean, isSimulated: boolean, isResumed: boolean}} */
const about = JSON.parse(document.getElementById("room")?.textContent ?? "");

const RESUMED = "This room has earlier votes. For another class, start it with --new.";

export class Presenter {
  /** What `Room.tally` has sent, by question. @type {Record<string, any>} */
  tallies = {};
  isSimulated = about.isSimulated;
  /** Called when a tally has changed. */
  onChange = () => {};
  #status = { nPhones: 0, hidesNames: false, problem: "" };
  /** @type {Connection | undefined} */
  #connection;
  /** The latest message about what is on show. */
  #shown = "";
  /** Each slide's activity, which goes on where it was left. @type {Map<App, Activity>} */
  #activities = new Map();
  #refreshActivity = () => {};
  #notice = el("span", { role: "status" });
  #hider = button("", () => {
    this.#connection?.send("names", { hidden: !this.#status.hidesNames });
    this.#hider.blur(); // or the space bar would press it again
  });

  /** Whether the tallies hold every vote that came before the latest slide, as far as we can tell. */
  get isCaughtUp() {
    return Boolean(this.#connection?.problem) || !this.#connection?.unheard.has("show");
  }

  /** Close the vote that is open. */
  close() {
    const { title, question } = JSON.parse(this.#shown);
    this.#ask(title, question, false);
  }

  joinPanel() {
    const [host, code] = about.address.replace(/^https?:\/\//, "").split(/(?=\/\w+$)/);
    const way = about.isReachable
      ? [
          el("img", { src: about.qr, alt: "QR code of the room’s address" }),
          el("p", { "data-role": "address" }, el("span", {}, host), el("b", {}, code)),
        ]
      : [];
    const count = el("p", { class: "room-count" });
    const resumed = about.isResumed && el("p", { class: "room-resumed" }, RESUMED);
    return el("div", { class: "room-join" }, ...way, count, resumed);
  }

  /** @param {{id: string, title: string, vote?: {options: string[], round: number, open: boolean}}} slide */
  show({ id, title, vote }) {
    const question = vote && { id: `${id}/round ${vote.round}`, title, options: vote.options };
    this.#ask(title, question ?? null, vote?.open ?? false);
  }

  /** A prediction's counts, by round and then by option. @param {string} id */
  tally(id) {
    return [1, 2].map((round) => this.tallies[`${id}/round ${round}`]?.counts ?? []);
  }

  /** Let an activity take over the slide's widget and its side. @param {string} kind @param {Slide} slide */
  activity(kind, slide) {
    const { app, side, title } = slide;
    const activity = this.#activities.get(app) ?? ACTIVITIES[kind](slide, this);
    this.#activities.set(app, activity);
    app.root.classList.add("room-activity");
    const { draw } = app;
    let panels = "";
    const follow = () => {
      const moment = activity.moment();
      this.#ask(title, moment.question, moment.isOpen);
      fill(side, ...moment.side);
      // Only when they change, so that the lecturer can enlarge a side panel.
      if (panels !== `${moment.panels}`) app.set({ panels: moment.panels });
      panels = `${moment.panels}`;
      return moment;
    };
    // The lecturer may also work the widget by hand, and then it draws.
    app.draw = () => {
      draw();
      const { sentence } = follow();
      if (sentence) app.say(sentence);
    };
    this.#refreshActivity = () => {
      follow();
      app.redraw();
    };
    this.#refreshActivity();
    return {
      step: (/** @type {number} */ by) => {
        const hasMoved = activity.step(by);
        if (hasMoved) this.#refreshActivity();
        return hasMoved;
      },
      leave: () => {
        app.draw = draw;
        this.#refreshActivity = () => {};
      },
    };
  }

  /** @param {string} title @param {object | null} question @param {boolean} open */
  #ask(title, question, open) {
    this.#connection ??= this.#connect();
    const message = JSON.stringify({ title, question, open });
    if (message !== this.#shown) this.#connection.send("show", JSON.parse(message));
    this.#shown = message;
  }

  #connect() {
    const mark = this.isSimulated && el("b", {}, "SIMULATED CROWD");
    const votes = el("a", { href: "deck/votes.csv", download: true }, "Download the votes");
    document.body.append(
      el("div", { class: "room-corner" }, mark, this.#hider, votes, this.#notice),
    );
    // The deck may be open in two tabs. The phones follow the one that the lecturer turns to.
    addEventListener("focus", () => this.#connection?.send("show", JSON.parse(this.#shown)));
    return new Connection("socket", (message) => this.#receive(message));
  }

  /** @param {any} [message] */
  #receive(message) {
    this.#status = message ?? this.#status;
    Object.assign(this.tallies, message?.tallies);
    const { nPhones, hidesNames, problem } = this.#status;
    const phones = `${nPhones} phone${nPhones === 1 ? "" : "s"}`;
    for (const node of document.querySelectorAll(".room-count")) fill(node, phones);
    fill(this.#hider, hidesNames ? "Show names" : "Hide names");
    fill(this.#notice, this.#connection?.problem || problem);
    this.#refreshActivity();
    this.onChange();
  }
}

Object.assign(globalThis, { alvizRoom: new Presenter() });
