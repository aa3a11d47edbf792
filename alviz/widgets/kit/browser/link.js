// The link to Python: settings, scenes, requests and files.

import { download, uniqueId } from "./dom.js";

/**
 * The part of anywidget's model that is used; a saved page has a stand-in for it.
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(event: string, listener: (...args: any[]) => void) => void} on
 * @property {(event: string, listener: (...args: any[]) => void) => void} off
 * @property {(content: unknown, callbacks?: unknown, buffers?: ArrayBuffer[]) => void} send
 * @property {any} [widget_manager]  Jupyter's; a saved page has none.
 * @property {Model} [leader]  In a saved page, the model of the widget that this one follows.
 */

/** @type {Record<string, new (buffer: ArrayBuffer) => ArrayLike<number>>} */
const ARRAYS = {
  uint8: Uint8Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};
/** @type {[number, string][]} */
const PATIENCE = [
  [700, "Waiting for Python…"],
  [8000, "Still waiting for Python. If its kernel was restarted, run this cell again."],
];
const CHUNK_BYTES = 4_000_000; // the Jupyter server drops messages above 10 MB

/** Turn the binary arrays in a scene into flat typed arrays. @param {any} value @returns {any} */
function decode(value) {
  if (Array.isArray(value)) return value.map(decode);
  if (value === null || typeof value !== "object") return value ?? null;
  if (ArrayBuffer.isView(value.bytes)) {
    const { buffer, byteOffset, byteLength } = value.bytes;
    return new ARRAYS[value.dtype](buffer.slice(byteOffset, byteOffset + byteLength));
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decode(item)]));
}

export class Link {
  /** @type {unknown} */
  #encoded;
  /** @type {any} */
  #decoded;
  /** @type {Map<string, (result: any) => void>} */
  #waiting = new Map();
  /**
   * Settings changed here and not yet sent. In the model, Python's echo of an earlier value would
   * overwrite them.
   * @type {Record<string, unknown>}
   */
  #unsent = {};
  #isSending = false;
  /** Called when a setting or the scene has changed. */
  onChange = () => {};
  /** Called at once after each `set`. Drawing waits for a frame, and may cover several. */
  onSet = () => {};
  /** Told what to say while Python does not answer, and "" when it does. @type {(note: string) => void} */
  onSilence = () => {};
  /** Aborted when the view goes away. */
  lifetime = new AbortController();

  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    /** False in a saved page, where there is no Python. */
    this.live = !model.get("_saved");
    this.listen("change", () => this.#isSending || this.onChange());
    this.listen("msg:custom", ({ reply, result, file }, buffers) => {
      const resolve = this.#waiting.get(reply);
      if (resolve && file) download(file, new Blob(buffers));
      resolve?.(result);
      this.#waiting.delete(reply);
    });
  }

  /** @param {string} event @param {(...args: any[]) => void} listener */
  listen(event, listener) {
    this.model.on(event, listener);
    this.lifetime.signal.addEventListener("abort", () => this.model.off(event, listener));
  }

  /** What Python last computed; null until there is something to draw. */
  get scene() {
    const encoded = this.model.get("_scene");
    if (encoded !== this.#encoded) {
      [this.#encoded, this.#decoded] = [encoded, decode(encoded)];
      if (this.#decoded?.offScreen) this.#complete(this.#decoded);
    }
    return this.#decoded;
  }

  /** Fetch the parts of the user's data that a notebook must not store. @param {object} scene */
  async #complete(scene) {
    const rest = await this.ask("off_screen", {}, undefined, { isQuiet: true });
    if (scene !== this.#decoded || !rest) return;
    this.#decoded = { ...scene, ...decode(rest) };
    this.onChange();
  }

  /** Read a setting. @param {string} name */
  get(name) {
    return name in this.#unsent ? this.#unsent[name] : this.model.get(name);
  }

  /** Change settings, in one message. @param {Record<string, unknown>} values */
  set(values) {
    Object.assign(this.#unsent, values);
    this.onSet();
    this.onChange();
    if (!this.live) this.#send();
    else if (Object.keys(values).some((name) => this.needsPython(name))) this.ask("ping");
    // The picture comes first: telling Python also sets the notebook's own machinery going.
    else requestAnimationFrame(() => setTimeout(() => this.#send()));
  }

  #send() {
    const values = this.#unsent;
    this.#unsent = {};
    this.#isSending = true;
    for (const [name, value] of Object.entries(values)) this.model.set(name, value);
    this.#isSending = false;
    this.model.save_changes();
  }

  /** Whether Python must compute when this setting changes. @param {string} name @returns {boolean} */
  needsPython(name) {
    return this.get("_rules")[name]?.computes ?? false;
  }

  /**
   * In a saved page, the values of a setting whose scenes were saved with it.
   * @param {string} name @returns {any[] | undefined}
   */
  offered(name) {
    return this.live || this.model.leader ? undefined : this.get("_offered")[name];
  }

  /**
   * Call the Python method `_on_<action>`. Resolves with its result, or null if it failed.
   * @param {string} action @param {object} [values] @param {ArrayBuffer} [content]
   * @param {{isQuiet?: boolean}} [options]  Quiet, if nobody is waiting for the answer.
   * @returns {Promise<any>}
   */
  ask(action, values = {}, content = undefined, { isQuiet = false } = {}) {
    if (!this.live) return Promise.resolve(null);
    const reply = uniqueId();
    try {
      this.#send();
      this.model.send({ action, values, reply }, undefined, content ? [content] : []);
    } catch {
      if (!isQuiet)
        this.onSilence("Python is gone. If its kernel was restarted, run this cell again.");
      return Promise.resolve(null);
    }
    const answered = new Promise((resolve) => this.#waiting.set(reply, resolve));
    if (isQuiet) return answered;
    const timers = PATIENCE.map(([delay, note]) => setTimeout(() => this.onSilence(note), delay));
    return answered.finally(() => {
      timers.forEach(clearTimeout);
      this.onSilence("");
    });
  }

  /** Send a file to Python's temporary folder, and say whether it arrived. @param {File} file */
  async upload(file) {
    for (let offset = 0; offset === 0 || offset < file.size; offset += CHUNK_BYTES) {
      const content = await file.slice(offset, offset + CHUNK_BYTES).arrayBuffer();
      const values = { name: file.name, size: file.size, offset };
      if (!(await this.ask("upload", values, content))) return false;
    }
    return true;
  }
}
