// What waits behind Settings: the journal and its notices, the user's own file, and the classes.

import { select, uploadButton } from "../kit/browser/controls.js";
import { button, el, fill } from "../kit/browser/dom.js";
import { form, Part, randomName, textBox } from "./session.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Child } from "../kit/browser/dom.js" */
/** @import { Journal, Session } from "./session.js" */

const STOPPED = "This widget has stopped: a newer one has taken its journal over. Use that one.";
const VISITOR_KEY = "alviz-visitor 1";
/** The boxes that the upload form always has, with their hints. */
const BOXES = {
  classes: "with commas between",
  "text column": "one or several",
  "label column": "if there is one",
  "name column": "such as a ticket number",
};

/** @param {App} app @param {string} title @param {Child[]} children */
function section(app, title, ...children) {
  const node = el("div", { class: "alviz-row alviz-section" }, el("b", {}, title), ...children);
  app.drawer.append(node);
  return node;
}

/** @param {App} app @param {Journal["earlier"][number]} earlier */
function earlierSession(app, { name, title, time, canOpen }) {
  const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
  const when = time === null ? "" : `, ${new Date(1000 * time).toLocaleString(undefined, style)}`;
  return el(
    "div",
    { class: "alviz-row", "data-role": "earlier" },
    el("span", { title: name }, title + when),
    canOpen && button("Reopen", () => app.ask("reopen", { name })),
    button("Download", () => app.ask("download_earlier", { name })),
  );
}

/** Tell Python who this is, since Voilà starts a new kernel on every load. @param {App} app */
function introduceVisitor(app) {
  try {
    const secret = localStorage.getItem(VISITOR_KEY) ?? randomName() + randomName();
    localStorage.setItem(VISITOR_KEY, secret);
    app.ask("visit", { secret });
  } catch {
    // This browser keeps nothing, so the widget goes on saying that the answers are not saved.
  }
}

/** Say where the answers are saved, and offer them as files. @param {App} app @param {string[]} tables */
export function addJournal(app, tables) {
  const startAfresh = () => button("Start afresh", () => app.ask("start_afresh"));
  const notice = el("span", { "data-role": "notice" });
  const afresh = startAfresh();
  const carryOn = button("Carry on", () => app.ask("carry_on"));
  const banner = el("div", { class: "alviz-row alviz-banner", role: "status" });
  banner.append(notice, carryOn, afresh);
  app.lead.append(banner);
  const place = el("span", { class: "alviz-journal-place", "data-role": "journal" });
  app.bar.append(place);

  const downloads = [...tables, "journal"].map((what) => {
    const name = what === "journal" ? what : `${what}.csv`;
    return button(name, () => app.ask("download", { what }), { "aria-label": `Download ${name}` });
  });
  section(app, "Download", ...downloads);
  const upload = uploadButton(app, "Upload journal…", () => app.ask("read_journal"));
  const kept = el("span", { class: "alviz-aside" }, "Either way, the present answers are kept.");
  const own = section(app, "Session", startAfresh(), upload, kept);
  const list = new Part(el("div", { class: "alviz-earlier" }));
  const others = section(app, "Earlier sessions", list.node);

  let isIntroduced = false;
  app.always(() => {
    banner.hidden = !app.scene;
    if (!app.scene) return;
    /** @type {Journal} */
    const { path, notices, stopped, earlier, awaitsVisitor = false } = app.scene.journal;
    if (awaitsVisitor && !isIntroduced) introduceVisitor(app);
    isIntroduced = awaitsVisitor;
    fill(notice, stopped ? STOPPED : notices.join(" "));
    banner.hidden = !stopped && notices.length === 0;
    carryOn.hidden = own.hidden = stopped;
    afresh.hidden = stopped || app.scene.answers.length === 0;
    fill(place, path ? `Saved in ${path}` : "Not saved: download the journal under Settings.");
    place.title = place.textContent ?? "";
    others.hidden = stopped || earlier.length === 0;
    list.show(earlier, () => earlier.map((each) => earlierSession(app, each)));
  });
}

/** The list of data sets, and the form for a file of one's own. @param {App} app @param {string} label */
export function addDataForm(app, label) {
  select(app, "data", label, { choices: () => app.get("_data_names") });
  if (!app.live) return;
  const boxes = el("span", { class: "alviz-row" });
  /** Return the box with this name, which is added if need be. @param {string} name @param {string} [placeholder] */
  const box = (name, placeholder) => {
    const found = [...boxes.querySelectorAll("input")].find((each) => each.name === name);
    const input = found ?? textBox(name, { name, placeholder });
    if (!found) boxes.append(el("label", { class: "alviz-control" }, name, input));
    return input;
  };
  const unlabeled = el("input", { type: "checkbox" });
  const advice = el("p", { class: "alviz-summary", "data-role": "advice", role: "status" });
  const read = async () => {
    const typed = [...boxes.querySelectorAll("input")].map(({ name, value }) => [
      name,
      value.trim(),
    ]);
    if (unlabeled.checked) typed.push(["label column", "none"]);
    const reply = await app.ask("read_upload", Object.fromEntries(typed));
    fill(advice, reply?.message ?? "");
    if (reply?.box) Object.assign(box(reply.box), { value: reply.value }).focus();
  };
  const fields = form(
    "alviz-upload",
    read,
    boxes,
    el("label", { class: "alviz-control alviz-check" }, "no labels", unlabeled),
    el("button", {}, "Read again"),
    button("Done", () => fields.toggleAttribute("hidden", true)),
    advice,
  );
  fields.hidden = true;
  const upload = uploadButton(app, "Upload your own file…", () => {
    fields.reset(); // what was typed described the file before
    fill(boxes);
    for (const [name, hint] of Object.entries(BOXES)) box(name, hint);
    fields.hidden = false;
    read();
  });
  const summary = el("p", { class: "alviz-summary" });
  const about = el("details", {}, el("summary", { tabindex: 0 }, "How the data was read"), summary);
  section(app, "Data", upload, about, fields);
  app.always(() => {
    const error = app.get("_status").error ?? "";
    for (const [, name] of error.matchAll(/the box “([a-z ]+)”/g)) box(name);
    fill(summary, app.scene?.summary ?? "");
  });
}

/** The switch for the encoder, where the model can use one. @param {App} app */
export function addEncoderSwitch(app) {
  const onchange = () => app.ask("use_encoder", { is_on: input.checked });
  const input = el("input", { type: "checkbox", onchange });
  const label = el(
    "label",
    { class: "alviz-control alviz-check" },
    "use the texts’ meaning",
    input,
  );
  app.control("encoder", label, () => app.scene.readsMeaning !== null);
  app.always(() => {
    input.checked = Boolean(app.scene?.readsMeaning);
  });
}

/** Put the class editor behind Settings. @param {Session} session */
export function addClassEditor(session) {
  const { app, act } = session;
  const list = new Part(el("span", { class: "alviz-row" }));
  const added = textBox("new class", { placeholder: "new class" });
  const add = async () => {
    const name = added.value.trim();
    if (name && (await act("add_class", { name }))) added.value = "";
  };
  section(app, "Classes", list.node, form("alviz-class", add, added, button("Add", add)));

  /** @param {string} name @param {number} code */
  const editor = (name, code) => {
    const box = textBox(`name of the class ${name}`, { value: name, title: "Type, then Enter" });
    let asked = name; // Enter and leaving the box both tell of one change
    box.addEventListener("change", async () => {
      if (box.value.trim() === asked) return;
      asked = box.value.trim();
      if (!(await act("rename_class", { code, name: asked }))) box.value = asked = name;
    });
    const isUsed = session.scene.isUsed[code];
    const drop = button("✕", () => act("drop_class", { code }), {
      "aria-label": `Drop the class ${name}`,
      title: isUsed ? "It has labels, so it can only be renamed" : "Drop this class",
      disabled: isUsed,
    });
    return el("span", { class: "alviz-row alviz-class" }, box, drop);
  };
  app.always(() => {
    if (!app.scene || app.drawer.hidden) return;
    const { classes, isUsed } = session.scene;
    list.show([classes, isUsed], () => classes.map(editor));
  });
}
