// Labelled controls, each bound to one setting.

import { button, el, fill, flat } from "./dom.js";
import { short } from "./numbers.js";

/** @import { App } from "./app.js" */
/**
 * @typedef {object} Options
 * @property {() => unknown} [when]  The control is shown only while this is true.
 * @property {HTMLElement} [into]  By default, where the `controls` setting puts it.
 * @property {boolean} [offline]  A saved page acts on this setting itself, with no Python.
 * @property {string} [hint]  Shown on hover.
 */
/** @typedef {[unknown, string]} Choice  A value and its label. */

/**
 * Place a control, and keep it in step with its setting.
 * @param {App} app @param {string} name @param {string} label @param {Options} options
 * @param {HTMLInputElement | HTMLSelectElement} input @param {() => void} show
 * @param {HTMLElement} [readout]
 */
function bind(app, name, label, { when, into, hint, offline }, input, show, readout) {
  input.setAttribute("aria-label", flat(label));
  input.dataset.setting = name;
  input.disabled = !app.live && !offline && app.needsPython(name) && !app.offered(name);
  const title = input.disabled ? "Needs Python: open the notebook to change this" : hint;
  const caption = el("span", {}, label, readout && " ", readout);
  const node = el("label", { class: "alviz-control", title }, caption, input);
  if (into) {
    into.append(node);
    app.always(() => node.toggleAttribute("hidden", when ? !(app.scene && when()) : false));
  } else app.control(name, node, when);
  app.always(show);
  return node;
}

/**
 * A slider over the given values. One that Python must act on takes effect when it is let go.
 * @param {App} app @param {string} name @param {string} label
 * @param {number[] | (() => number[])} values
 * @param {Options & {format?: (value: number) => string, current?: () => number}} [options]
 *   `current` gives the value in force where the setting may be null.
 */
export function slider(app, name, label, values, options = {}) {
  const { format = (value) => short(value, 5), current: inForce = () => app.get(name) } = options;
  // Until Python has caught up, the value in force is an old one, and would pull the slider back.
  const current = () =>
    (app.needsPython(name) && app.isAhead(name) ? app.get(name) : null) ?? inForce();
  const readout = el("b");
  const input = el("input", { type: "range", min: 0, step: 1 });
  /** @type {number[]} */
  let stops = [];
  let isHeld = false;
  const describe = () => {
    fill(readout, stops.length > 0 && format(stops[input.valueAsNumber]));
    input.setAttribute("aria-valuetext", readout.textContent ?? "");
  };
  const apply = () => {
    isHeld = false;
    app.set({ [name]: stops[input.valueAsNumber] });
  };
  input.addEventListener("input", () => {
    isHeld = true;
    describe();
    if (!app.live || !app.needsPython(name)) apply();
  });
  input.addEventListener("change", apply);
  input.addEventListener("blur", () => {
    isHeld = false;
  });
  const show = () => {
    if (isHeld || !app.scene) return;
    const usual = typeof values === "function" ? values() : values;
    const offered = app.offered(name) ?? usual;
    stops = [...new Set([...offered, current()])].sort((a, b) => a - b);
    input.max = `${stops.length - 1}`;
    input.value = `${stops.indexOf(current())}`;
    describe();
  };
  return bind(app, name, label, options, input, show, readout);
}

/**
 * A drop-down list. Without `choices` it offers those that Python allows for the setting.
 * @param {App} app @param {string} name @param {string} label
 * @param {Options & {choices?: Choice[] | (() => Choice[])}} [options]
 */
export function select(app, name, label, options = {}) {
  const input = el("select", { onchange: () => app.set({ [name]: JSON.parse(input.value) }) });
  let listed = "";
  const show = () => {
    const { choices = app.get("_rules")[name].choices } = options;
    /** @type {Choice[]} */
    const offered = typeof choices === "function" ? choices() : choices;
    const labels = new Map(offered.map(([value, text]) => [JSON.stringify(value), text]));
    const saved = app.offered(name)?.map((value) => JSON.stringify(value));
    for (const value of labels.keys()) if (saved && !saved.includes(value)) labels.delete(value);
    const chosen = JSON.stringify(app.get(name));
    if (!labels.has(chosen)) labels.set(chosen, `${app.get(name)}`);
    const wanted = JSON.stringify([...labels]);
    if (listed !== wanted) {
      fill(input, ...[...labels].map(([value, text]) => el("option", { value }, flat(text))));
      listed = wanted;
    }
    if (input.value !== chosen) input.value = chosen;
  };
  return bind(app, name, label, options, input, show);
}

/** @param {App} app @param {string} name @param {string} label @param {Options} [options] */
export function checkbox(app, name, label, options = {}) {
  const input = el("input", {
    type: "checkbox",
    onchange: () => app.set({ [name]: input.checked }),
  });
  const node = bind(app, name, label, options, input, () => {
    input.checked = app.get(name);
  });
  node.classList.add("alviz-check");
  return node;
}

/** @param {App} app @param {Options} [options] */
export function seed(app, options = {}) {
  const saved = app.offered("random_state");
  if (saved) {
    const choices = saved.map((value) => /** @type {Choice} */ ([value, `${value}`]));
    return select(app, "random_state", "seed", { ...options, choices });
  }
  const onchange = () => app.set({ random_state: Number(input.value) });
  const input = el("input", { type: "number", min: 0, step: 1, onchange });
  return bind(app, "random_state", "seed", options, input, () => {
    if (!input.matches(":focus")) input.value = app.get("random_state");
  });
}

/**
 * A button that needs Python, and so is off in a saved page.
 * @param {App} app @param {string} label @param {() => void} onclick
 */
export const liveButton = (app, label, onclick) =>
  button(label, onclick, { disabled: !app.live, title: !app.live && "Needs Python" });

/**
 * A button that lets the user pick a file, sends it to Python, and then calls `onArrival`.
 * @param {App} app @param {string} label @param {() => void} onArrival
 */
export function uploadButton(app, label, onArrival) {
  const onchange = async () => {
    const file = input.files?.[0];
    if (file && (await app.upload(file))) onArrival();
    input.value = "";
  };
  const input = el("input", { type: "file", hidden: true, "aria-label": label, onchange });
  return el(
    "span",
    {},
    liveButton(app, label, () => input.click()),
    input,
  );
}

/**
 * The list of data sets, and the way to bring one's own file.
 * @param {App} app @param {string} label
 * @param {Options & {fields?: string[]}} [options]
 *   `fields` are the loader's arguments that always have a box. Others get one when it is needed.
 */
export function dataPicker(app, label, options = {}) {
  const { fields = ["label column"], when } = options;
  select(app, "data", label, { when, choices: () => app.get("_data_names") });
  const boxes = el("span", { class: "alviz-row" });
  const inputs = () => [...boxes.querySelectorAll("input")];
  /** @param {string} name */
  const addBox = (name) => {
    if (inputs().some((input) => input.name === name)) return;
    const input = el("input", { type: "text", name });
    boxes.append(el("label", { class: "alviz-control" }, name, input));
  };
  const read = async () => {
    const given = Object.fromEntries(inputs().map((input) => [input.name, input.value.trim()]));
    fill(summary, (await app.ask("read_upload", given)) ?? "");
  };
  const summary = el("p", { class: "alviz-summary" });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    read();
  };
  const form = el(
    "form",
    { class: "alviz-row alviz-upload", hidden: true, onsubmit },
    boxes,
    el("button", {}, "Read again"),
    button("Done", () => form.toggleAttribute("hidden", true)),
    summary,
  );
  const upload = uploadButton(app, "Upload…", () => {
    fill(boxes); // what was typed belongs to the file before
    fields.forEach(addBox);
    form.hidden = false;
    read();
  });
  app.always(() => {
    const error = app.get("_status").error ?? "";
    for (const [, name] of error.matchAll(/the box “([a-z ]+)”/g)) addBox(name);
  });
  app.drawer.append(upload, form);
  app.always(() => upload.toggleAttribute("hidden", when ? !(app.scene && when()) : false));
}
