// The link to Python: settings, scenes, requests and files.

import { download, uniqueId } from "./dom.js";

/**
 * The part of anywidget's model that is used; a saved page has a stand-in for it.
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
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
const GONE = "Python is gone. If its kernel was restarted, run this cell again.";
const GATHERING_MILLISECONDS = 1000; // the longest that changes wait for Python to take earlier ones
const CHUNK_BYTES = 4_000_000; // the Jupyter server drops messages above 10 MB

/** Turn the binary arrays in a scene into flat typed arrays. @param {any} value @returns {any} */
function decode(value) {
  if (Array.isArray(value)) return value.map(decode);
  if (value === null || typeof value !== "object") return value ?? null;
  if (Object.hasOwn(ARRAYS, value.dtype) && "bytes" in value) {
    const { buffer, byteOffset, byteLength } = ArrayBuffer.isView(value.bytes)
      ? value.bytes
      : Uint8Array.from(atob(value.bytes), (letter) => letter.charCodeAt(0));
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
  /** The user's data that a notebook must not store comes beside its scene. */
  #offScreen = { sceneNumber: 0, rest: {} };
  /**
   * Settings changed here and not yet sent, and those that Python has not yet taken. They stand in
   * front of the model's, so that an answer to an earlier change cannot undo a later one.
   * @type {Record<string, unknown>}
   */
  #unsent = {};
  /** @type {Record<string, unknown>} */
  #untaken = {};
  #timer = 0;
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
    this.listen("change", () => this.onChange());
    this.listen("msg:custom", ({ reply, result, file, sceneNumber, rest }, buffers) => {
      if (rest) this.#takeOffScreen(sceneNumber, rest);
      const resolve = this.#waiting.get(reply);
      if (resolve && file) download(file, new Blob(buffers));
      resolve?.({ result });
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
      const { sceneNumber, rest } = this.#offScreen;
      const isWhole = encoded?.sceneNumber === sceneNumber;
      [this.#encoded, this.#decoded] = [
        encoded,
        decode(isWhole ? { ...encoded, ...rest } : encoded),
      ];
      // A view that was opened after the scene came has missed the message.
      if (encoded?.sceneNumber > sceneNumber) this.#request("off_screen", {}, false);
    }
    return this.#decoded;
  }

  /** @param {number} sceneNumber @param {object} rest */
  #takeOffScreen(sceneNumber, rest) {
    const isMissing =
      sceneNumber !== this.#offScreen.sceneNumber &&
      sceneNumber === this.model.get("_scene")?.sceneNumber;
    this.#offScreen = { sceneNumber, rest };
    if (!isMissing) return;
    this.#encoded = undefined;
    this.onChange();
  }

  /** Read a setting. @param {string} name */
  get(name) {
    const ahead = [this.#unsent, this.#untaken].find((values) => name in values);
    return ahead ? ahead[name] : this.model.get(name);
  }

  /** Whether the picture may not show this setting yet. @param {string} name */
  isAhead(name) {
    const isComputing = "progress" in this.get("_status") && !this.get("_status").paused;
    return name in this.#unsent || name in this.#untaken || isComputing;
  }

  /** Change settings, in one message. @param {Record<string, unknown>} values */
  set(values) {
    Object.assign(this.#unsent, values);
    this.onSet();
    this.onChange();
    if (!this.live) this.#send();
    else if (Object.keys(this.#untaken).length) {
      // Quick changes are gathered, so that a slow Python computes for the last of them alone.
      this.#timer ||= setTimeout(() => this.#send(), GATHERING_MILLISECONDS);
    } else if (Object.keys(values).some((name) => this.needsPython(name))) this.#send();
    // The picture comes first: telling Python also sets the notebook's own machinery going.
    else requestAnimationFrame(() => setTimeout(() => this.#send()));
  }

  // Not through the model's own syncing, which lets a later request overtake a setting.
  async #send() {
    const [values, names] = [this.#unsent, Object.keys(this.#unsent)];
    clearTimeout(this.#timer);
    [this.#unsent, this.#timer] = [{}, 0];
    if (!this.live) for (const name of names) this.model.set(name, values[name]);
    if (!this.live || !names.length) return;
    const sent = { ...this.#untaken, ...values };
    this.#untaken = sent;
    const isAwaited = names.some((name) => this.needsPython(name));
    const hasArrived = await this.#request("set", values, isAwaited);
    if (!hasArrived || sent !== this.#untaken) return;
    this.#untaken = {};
    this.#send();
    this.onChange();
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
    return this.live || this.model.leader ? undefined : this.get("_offered")?.[name];
  }

  /**
   * Call the Python method `_on_<action>`. Resolves with its result, or null if it failed.
   * @param {string} action @param {object} [values] @param {ArrayBuffer} [content]
   * @returns {Promise<any>}
   */
  async ask(action, values = {}, content) {
    if (!this.live) return null;
    this.#send();
    return (await this.#request(action, values, true, content))?.result ?? null;
  }

  /**
   * Resolves with Python's reply, or with null if there is no Python to send to.
   * @param {string} action @param {object} values
   * @param {boolean} isAwaited  Whether the person should be told of a delay.
   * @param {ArrayBuffer} [content] @returns {Promise<{result: any} | null>}
   */
  async #request(action, values, isAwaited, content) {
    const reply = uniqueId();
    try {
      this.model.send({ action, values, reply }, undefined, content ? [content] : []);
    } catch {
      if (isAwaited) this.onSilence(GONE);
      return null;
    }
    const answered = new Promise((resolve) => this.#waiting.set(reply, resolve));
    if (!isAwaited) return answered;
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
