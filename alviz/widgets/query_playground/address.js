// A saved page keeps each playground's state in its address, as in ?q1=1&q1.data=wave&q1.picks=3-17
// "q1" is the first widget on the page, and its value is the version of this format.

import { IN_THE_BROWSER, taskFor } from "./picture.js";

/** @import { App } from "../kit/browser/app.js" */

const VERSION = "1";

/** @param {string} text */
const list = (text) => (text ? text.split("-") : []);

/** @param {string} text */
const toNumber = (text) => (/^\d+(\.\d+)?$/.test(text) ? Number(text) : NaN);

/**
 * How each setting is read from the address: its value, or undefined if it makes no sense.
 * @param {App} app @returns {Record<string, (text: string) => unknown>}
 */
function readers(app) {
  /** @param {unknown[]} allowed @param {unknown} value */
  const among = (allowed, value) => (allowed.includes(value) ? value : undefined);
  const flag = (/** @type {string} */ text) =>
    among(["true", "false"], text) ? text === "true" : undefined;
  const seeds = app.offered("random_state") ?? [app.get("random_state")];
  return {
    random_state: (text) => among(seeds, toNumber(text)),
    data: (text) => text,
    features: (text) => among(["words", "embeddings"], text),
    free_labels: (text) => among(["examples", "names"], text),
    strategy: (text) => among(IN_THE_BROWSER, text),
    rival: (text) => (text ? among(IN_THE_BROWSER, text) : null),
    batch_size: (text) => among([1, 2, 3, 4, 5, 6, 7, 8, 9, 10], toNumber(text)),
    noise: (text) => (toNumber(text) <= 0.5 ? toNumber(text) : undefined),
    show_classes: flag,
    reveal: flag,
    panels(text) {
      const names = [...new Set(list(text))];
      const known = Object.keys(app.get("_parts").panels);
      if (!names.length) return null;
      return names.every((name) => known.includes(name)) ? names : undefined;
    },
    picks: (text) => [...new Set(list(text).map(toNumber))],
  };
}

/** @param {unknown} value */
const written = (value) => (Array.isArray(value) ? value.join("-") : `${value ?? ""}`);

/** The settings that the address gives, or null if any is damaged. @param {App} app @param {URLSearchParams} query @param {string} prefix */
function settingsIn(app, query, prefix) {
  const given = Object.entries(readers(app)).flatMap(([name, read]) => {
    const text = query.get(`${prefix}.${name}`);
    return text === null ? [] : [[name, read(text)]];
  });
  /** @type {Record<string, any>} */
  const settings = Object.fromEntries(given);
  if (!given.length && !query.has(prefix)) return settings;
  if (query.get(prefix) !== VERSION || Object.values(settings).includes(undefined)) return null;
  const task = taskFor(app, settings);
  if (!task) return null;
  const isInPool = (/** @type {number} */ row) => task.rows.includes(row);
  return (settings.picks ?? []).every(isInPool) ? settings : null;
}

/**
 * Take the state from the address, and from now on keep it there.
 * @param {App} app @returns {string}  A note if the address was damaged.
 */
export function keepInAddress(app) {
  const widgets = [...document.querySelectorAll("div:has(> script[type='application/json'])")];
  const prefix = `q${widgets.findIndex((widget) => widget.contains(app.root)) + 1}`;
  const names = Object.keys(readers(app));
  const state = () => names.map((name) => written(app.get(name)));
  const saved = state();
  const settings = settingsIn(app, new URLSearchParams(location.search), prefix);
  if (settings) app.set(settings);

  let last = `${state()}`;
  app.always(() => {
    const present = state();
    if (last === `${present}`) return;
    last = `${present}`;
    const address = new URL(location.href);
    const query = address.searchParams;
    for (const name of [prefix, ...names.map((name) => `${prefix}.${name}`)]) query.delete(name);
    if (last !== `${saved}`) query.set(prefix, VERSION);
    names.forEach((name, i) => {
      if (present[i] !== saved[i]) query.set(`${prefix}.${name}`, present[i]);
    });
    try {
      history.replaceState(history.state, "", address);
    } catch {
      // A sandboxed frame may not change its address. The playground works all the same.
    }
  });
  return settings ? "" : "The address is damaged or meant for another page, so it was ignored.";
}
