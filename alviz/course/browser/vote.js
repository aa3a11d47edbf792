// A prediction's options and their bars, from the room's phones or from typed counts of hands.

import { el, fill } from "../../widgets/kit/browser/dom.js";

/** @import { Plan, Room } from "./deck.js" */

/** @param {number[]} [counts] */
const total = (counts = []) => counts.reduce((sum, count) => sum + count, 0);

export class Vote {
  /** Counts of hands, by round and then by option. @type {number[][]} */
  #hands = [[], []];
  #round = 0;
  #isOpen = false;
  #wasClosed = false;
  #status = el("p", { class: "vote-status", role: "status" });

  /** @param {HTMLElement} node @param {Plan} plan @param {Room} [room] */
  constructor(node, plan, room) {
    this.plan = plan;
    this.room = room;
    this.options = (plan.options ?? []).map((text, i) => {
      const letter = "ABCD"[i];
      const oninput = () => {
        this.#hands[this.#round][i] = Number(hands.value.replace(/\D/g, ""));
      };
      const box = { inputmode: "numeric", maxlength: 4, placeholder: "hands", oninput };
      const hands = el("input", { ...box, "aria-label": `hands for ${letter}` });
      const bars = el("div", { class: "bars" });
      const item = el("li", {}, el("b", {}, letter), el("span", {}, text), !room && hands, bars);
      return { item, hands, bars };
    });
    fill(node, el("ol", {}, ...this.options.map(({ item }) => item)), this.#status);
  }

  get #rounds() {
    return this.room?.tally(this.plan.id) ?? this.#hands;
  }

  get hasVotes() {
    return this.#rounds.some((counts) => total(counts) > 0);
  }

  /** What a phone may know. */
  get forPhones() {
    return { options: this.plan.options, round: this.#round + 1, open: this.#isOpen };
  }

  /** @param {{isOpen: boolean, isAnswered: boolean}} stage */
  show({ isOpen, isAnswered }) {
    if (isOpen && !this.#isOpen) {
      // A first round that was closed with votes in it stays as it is, and the next is the second.
      const isSecond = (this.#wasClosed && this.hasVotes) || total(this.#rounds[1]) > 0;
      this.#round = isSecond ? 1 : 0;
      for (const [i, { hands }] of this.options.entries()) {
        hands.value = `${this.#hands[this.#round][i] ?? ""}`;
      }
    }
    this.#isOpen = isOpen;
    this.#wasClosed ||= !isOpen;
    for (const [i, { item }] of this.options.entries()) {
      item.dataset.verdict = isAnswered ? (i === this.plan.answer ? "right" : "wrong") : "";
    }
    this.draw();
  }

  draw() {
    const rounds = this.#isOpen ? [] : this.#rounds.filter((counts) => total(counts) > 0);
    for (const [i, { bars }] of this.options.entries()) {
      const bar = (/** @type {number[]} */ counts) => {
        const style = `--share: ${(counts[i] ?? 0) / total(counts)}`;
        return el("div", { class: "bar", style }, `${counts[i] ?? 0}`);
      };
      fill(bars, ...rounds.map(bar));
    }
    fill(this.#status, this.#isOpen ? this.#invitation() : this.#outcome(rounds));
  }

  #invitation() {
    const again = this.#round ? "Second round: " : "";
    if (!this.room) return again ? `${again}hands up again.` : "Hands up for each option.";
    const count = total(this.#rounds[this.#round]);
    return `${again}${count} ${count === 1 ? "has" : "have"} voted.`;
  }

  /** @param {number[][]} rounds */
  #outcome(rounds) {
    if (rounds.length > 1) return "Grey is the first round, and purple the second.";
    if (!rounds.length) return this.room ? "Nobody voted." : "";
    const most = Math.max(...rounds[0].filter(Boolean));
    const isTie = rounds[0].filter((count) => count === most).length > 1;
    return `${total(rounds[0])} voted${isTie ? ", and it is a tie" : ""}.`;
  }
}
