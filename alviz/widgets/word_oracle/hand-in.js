// A saved page's answers: kept in the browser through a reload, and downloaded to be handed in.

import { button, download, el, fill } from "../kit/browser/dom.js";
import { counted, form, NO_CLASS, randomName, textBox } from "../labeling_kit/session.js";
import { Player } from "./play.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Session } from "../labeling_kit/session.js" */
/** @import { Answer } from "../maths/word-loop.js" */
/** @typedef {{id: string, name: string, scheme: string, answers: Answer[]}} Kept */

const VERSION = 1;
const UNKEPT = "This browser cannot keep your answers. Download them before you leave the page.";

/** A number that stands for a text. @param {string} text */
const digest = (text) =>
  [...text].reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) >>> 0, 0);

/** Tells this oracle from any other on the site: by its page, its place there, and its game. @param {App} app */
function storageKey(app) {
  const hosts = [...document.querySelectorAll("div[id^='alviz-']")];
  const place = hosts.findIndex((host) => host.contains(app.root));
  const { setup, words } = app.scene.game;
  const game = digest(JSON.stringify([setup, words]));
  return `alviz-answers ${VERSION} ${location.pathname} ${place} ${game}`;
}

/** The file that `alviz.ClassResults` reads. @param {Player} player @param {string} id @param {string} name */
function answersFile({ game, answers }, id, name) {
  const { classes } = game.setup.settings;
  const given = answers.map(({ word, code, scheme, volunteered }) => ({
    word: game.words[word],
    label: code === NO_CLASS ? null : classes[code],
    scheme: volunteered ? null : scheme,
  }));
  const content = { format: "alviz-answers", version: VERSION, name, id, time: Date.now() };
  const json = JSON.stringify({ ...content, ...game.setup, answers: given });
  return new Blob([json], { type: "application/json" });
}

/**
 * Resume the answers that this browser has kept, and add the controls that hand them in.
 * @param {App} app @param {Player} player @returns {() => void} What keeps the present answers.
 */
function addHandIn(app, player) {
  const key = storageKey(app);
  const name = textBox("your name", { placeholder: "your name", maxlength: 80, required: true });
  const place = el("span", { class: "alviz-journal-place", "data-role": "journal" });
  let id = randomName();

  /** @param {(storage: Storage) => void} use */
  const withStorage = (use) => {
    try {
      use(localStorage);
      fill(place, "Your answers are kept in this browser.");
    } catch {
      fill(place, UNKEPT);
      place.classList.replace("alviz-journal-place", "alviz-aside");
    }
  };
  const keep = () => {
    /** @type {Kept} */
    const kept = { id, name: name.value, scheme: app.get("word_scheme"), answers: player.answers };
    withStorage((storage) => storage.setItem(key, JSON.stringify(kept)));
  };
  const restore = (/** @type {Storage} */ storage) => {
    /** @type {Kept | null} */
    const kept = JSON.parse(storage.getItem(key) ?? "null");
    if (!kept) return;
    [id, name.value] = [kept.id, kept.name];
    player.resume(kept.answers);
    app.set({ word_scheme: kept.scheme });
  };
  withStorage(restore);
  // The page may be open in two tabs, and neither must overwrite what the other has added.
  addEventListener("storage", (event) => event.key === key && withStorage(restore));
  app.listen("change:word_scheme", keep);
  name.addEventListener("input", keep);

  const handIn = () => {
    name.value = name.value.trim();
    if (!name.reportValidity()) return;
    const safe = name.value.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
    download(`${safe || "my"}.answers.json`, answersFile(player, id, name.value));
  };
  const startAfresh = () => {
    const question = `Discard your ${counted(player.answers.length, "answer")}, and start again?`;
    if (player.answers.length && !confirm(question)) return;
    id = randomName();
    player.resume([]);
    keep();
    app.redraw();
  };
  const controls = [
    name,
    button("Download my answers", handIn),
    button("Start afresh", startAfresh),
  ];
  app.bar.after(form("alviz-hand-in", handIn, ...controls, place));
  return keep;
}

/** The session of a saved page. @param {App} app @returns {Session} */
export function savedSession(app) {
  const player = new Player(app.scene, (name) => app.get(name));
  player.resume(player.game.answers);
  Object.assign(app, { player }); // on a slide, the room answers through it
  // On a slide nothing is kept, so that a rehearsal is not resumed in class.
  const keep = app.get("_on_slide") ? () => {} : addHandIn(app, player);
  const problem = el("p", { class: "alviz-error", role: "alert" });
  app.lead.append(problem);

  return {
    app,
    takesAnswers: true,
    get scene() {
      return player.scene;
    },
    async act(action, values) {
      app.redraw();
      try {
        player.act(action, values);
      } catch (error) {
        fill(problem, /** @type {Error} */ (error).message);
        return null;
      }
      fill(problem);
      keep();
      return true;
    },
  };
}
