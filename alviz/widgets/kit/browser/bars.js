// The title bar with its three buttons, and the status line.

import { button, el, fill } from "./dom.js";
import { saveView } from "./save.js";

/** @import { App } from "./app.js" */

const TEXTS_LEFT_OUT =
  "Of the data’s texts and names, this page holds only those on screen. Its author can save a page with all of them: to_html(path, include_texts=True).";

/** A button that shows and hides a node. @param {string} label @param {HTMLElement} node */
function opener(label, node) {
  const toggle = button(label, () => {
    node.hidden = !node.hidden;
    node.scrollIntoView({ block: "nearest" });
  });
  const sync = () => toggle.setAttribute("aria-expanded", `${!node.hidden}`);
  new MutationObserver(sync).observe(node, { attributeFilter: ["hidden"] });
  sync();
  return toggle;
}

/** @param {App} app @param {string} name @param {string} title */
export function titleBar(app, name, title) {
  const present = button("", () => {
    app.set({ presentation: !app.get("presentation") });
    // Where full screen is refused, as in a frame, the type is large all the same.
    const whole = app.isInOutputFrame ? app.root : document.documentElement;
    if (app.get("presentation")) whole.requestFullscreen?.().catch(() => {});
  });
  app.always(() => fill(present, app.get("presentation") ? "Leave (Esc)" : "Present"));
  const formats = el("span", { class: "alviz-menu", hidden: true });
  for (const format of ["svg", "png"]) {
    const save = () => {
      formats.hidden = true;
      saveView(app.stage.charts, name, format);
    };
    formats.append(button(`Save as ${format.toUpperCase()}`, save));
  }
  const buttons = [opener("Settings", app.drawer), opener("Save", formats), formats, present];
  const tools = el("span", { class: "alviz-tools" }, ...buttons);
  return el("div", { class: "alviz-title" }, el("strong", {}, title), app.facts, tools);
}

/**
 * Put an error beside whatever was last used, and call each setting what its control does.
 * @param {App} app @param {HTMLElement} problem @param {string} error
 */
function showError(app, problem, error) {
  const [message, ...usersCode] = error.split("\n");
  const named = message.replace(/\b[a-z]+(_[a-z]+)+\b/g, (name) => {
    const label = app.root.querySelector(`[data-setting=${name}]`)?.getAttribute("aria-label");
    return label ? `“${label}”` : name;
  });
  fill(problem, [named, ...usersCode].join("\n"));
  const { lastUsed } = app.keyboard;
  const part = [app.drawer, app.bar].find((each) => each.contains(lastUsed) && !each.hidden);
  if (part) part.after(problem);
  else app.lead.append(problem);
  if (error && lastUsed) problem.scrollIntoView({ block: "nearest" });
}

/** @param {App} app */
export function statusBar(app) {
  const message = el("span", { role: "status", "data-role": "status" });
  const problem = el("p", { class: "alviz-error", role: "alert" });
  const bar = el("progress", { max: 1, "aria-label": "progress" });
  const cancel = button("Cancel", () => app.ask("cancel"));
  const resume = button("Resume", () => app.ask("resume"));
  const row = el("div", { class: "alviz-status" }, bar, cancel, resume, message);
  let [silence, lastError] = ["", ""];
  app.onSilence = (/** @type {string} */ note) => {
    if (note !== silence) app.redraw();
    silence = note;
  };
  app.always(() => {
    const { error = "", note = "", progress = null, paused = false } = app.get("_status");
    if (error !== lastError) showError(app, problem, error);
    lastError = error;
    const leftOut = app.get("_texts_left_out") ? TEXTS_LEFT_OUT : "";
    fill(message, silence || `${note} ${leftOut}`.trim());
    bar.hidden = progress === null;
    bar.value = progress ?? 0;
    cancel.hidden = progress === null || paused;
    resume.hidden = !paused;
    app.root.dataset.busy = `${!cancel.hidden}`;
  });
  app.lead.append(problem);
  return row;
}
