// A socket to the room that comes back by itself, and sends again what the room has not heard.

const BEAT_MS = 8000;

export class Connection {
  /** Why it is not connected, or "" while it is. */
  problem = "Connecting…";
  /** The latest message of each kind, until it is acknowledged. @type {Map<string, any>} */
  unheard = new Map();
  #address;
  #onChange;
  /** @type {WebSocket | undefined} */
  #socket;
  #count = 0;
  #isSilent = false;
  #retry = 0;

  /**
   * @param {string} path  Follows the page's own path, which a proxy may have lengthened.
   * @param {(message?: any) => void} onChange  Called with each message, and when the link is lost.
   */
  constructor(path, onChange) {
    const page = location.origin.replace("http", "ws") + location.pathname.replace(/\/$/, "");
    this.#address = `${page}/${path}`;
    this.#onChange = onChange;
    this.#open();
    // A phone that has slept, or has moved to another access point, may hold a dead socket.
    setInterval(() => {
      if (this.#isSilent) return this.#lose();
      this.#isSilent = true;
      this.send("ping");
    }, BEAT_MS);
    document.addEventListener("visibilitychange", () => document.hidden || this.#open());
  }

  /** @param {string} kind @param {object} [content] */
  send(kind, content) {
    const message = { kind, number: ++this.#count, ...content };
    this.unheard.delete(kind); // which keeps the messages in the order of their numbers
    this.unheard.set(kind, message);
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  #open() {
    this.#drop();
    const socket = new WebSocket(this.#address);
    this.#socket = socket;
    socket.onopen = () => {
      for (const message of this.unheard.values()) socket.send(JSON.stringify(message));
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      for (const [kind, { number }] of this.unheard) {
        if (number <= message.heard) this.unheard.delete(kind);
      }
      [this.problem, this.#isSilent] = ["", false];
      this.#onChange(message);
    };
    socket.onclose = ({ reason }) => this.#lose(reason);
  }

  /** @param {string} [reason] */
  #lose(reason) {
    this.#drop();
    this.problem = `${reason || "The room cannot be reached."} Trying again…`;
    // At different moments, so that a whole hall does not come back at once.
    this.#retry = setTimeout(() => this.#open(), 500 + 1500 * Math.random());
    this.#onChange();
  }

  #drop() {
    clearTimeout(this.#retry);
    this.#isSilent = false;
    if (!this.#socket) return;
    this.#socket.onclose = null;
    this.#socket.close();
  }
}
