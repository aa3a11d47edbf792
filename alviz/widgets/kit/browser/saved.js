// Shows a widget in a saved page, with a stand-in for the model that Jupyter would provide.

/** @import { App } from "./app.js" */
/** @import { Model } from "./link.js" */

/** Restore the arrays, which were compressed and written as base 64. @param {any} value */
async function unpack(value) {
  if (value === null || typeof value !== "object") return;
  if (typeof value.dtype === "string" && typeof value.bytes === "string") {
    const packed = Uint8Array.from(atob(value.bytes), (letter) => letter.charCodeAt(0));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    value.bytes = new DataView(await new Response(stream).arrayBuffer());
  } else {
    await Promise.all(Object.values(value).map(unpack));
  }
}

/** A model that switches between the scenes saved with it. @param {any} state @returns {Model} */
function savedModel(state) {
  const events = new EventTarget();
  /** @type {string[]} */
  const varied = Object.keys(state._offered);
  const chosen = () => JSON.stringify(varied.map((name) => state[name]));
  return {
    get: (name) => state[name],
    set(name, value) {
      state[name] = value;
      if (varied.includes(name)) {
        const isChosen = (/** @type {any} */ { values }) => JSON.stringify(values) === chosen();
        Object.assign(state, state._variants.find(isChosen)?.state);
      }
      for (const type of [`change:${name}`, "change"]) events.dispatchEvent(new Event(type));
    },
    on: (type, listener) => events.addEventListener(type, listener),
    off: (type, listener) => events.removeEventListener(type, listener),
    send() {},
  };
}

/** Keep a widget on the same variant as the one that it follows. @param {Model} model @param {Model} leader */
function follow(model, leader) {
  model.leader = leader;
  for (const name of Object.keys(model.get("_offered"))) {
    leader.on(`change:${name}`, () => model.set(name, leader.get(name)));
  }
}

/**
 * Draw a saved widget in an element.
 * @param {HTMLElement} el @param {string} module @param {any} state
 * @param {Model} model @returns {Promise<App>}
 */
async function draw(el, module, state, model) {
  await unpack(state);
  const address = URL.createObjectURL(new Blob([module], { type: "text/javascript" }));
  const widget = (await import(address)).default;
  return new Promise((onApp) => widget.render({ model, el, onApp }));
}

/**
 * Draw a saved widget on a slide, with that slide's settings.
 * @param {HTMLElement} el @param {string} module @param {any} state @param {object} settings
 */
export function render(el, module, state, settings) {
  const model = savedModel(state);
  for (const [name, value] of Object.entries({ ...settings, _on_slide: true })) {
    model.set(name, value);
  }
  return draw(el, module, state, model);
}

/** @param {HTMLElement} el  Holds the widget's module and state as JSON. */
export async function mount(el) {
  const { module, state } = JSON.parse(el.textContent ?? "");
  const model = savedModel(state);
  // Each widget has a script of its own, so they find one another through the page.
  const page = /** @type {{alvizModels?: Map<string, Model>}} */ (globalThis);
  page.alvizModels ??= new Map();
  page.alvizModels.set(state._identity, model);
  const leader = page.alvizModels.get(state._leader_identity);
  if (leader) follow(model, leader);
  const app = await draw(el, module, state, model);

  if (!state._fills_page) return;
  if (window === window.parent) return app.focus();
  // reveal.js sends this to a frame when its slide appears. The first slide appears before this
  // page is ready, so we ask the deck to say it again.
  addEventListener("message", ({ data }) => data === "slide:start" && app.focus());
  window.parent.postMessage(JSON.stringify({ method: "sync" }), "*");
}
