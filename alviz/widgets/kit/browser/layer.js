// Children that are redrawn in place: laying out new elements is most of a frame's cost.

export class Layer {
  /** The last frame's children, by what they were made from. @type {Map<string, Element[]>} */
  #spare = new Map();
  /** This frame's. @type {[string, Element][]} */
  #marks = [];

  /** @param {Element} node */
  constructor(node) {
    this.node = node;
  }

  /** Start again from the first child. */
  rewind() {
    for (const [key, mark] of this.#marks.splice(0)) {
      if (!this.#spare.get(key)?.push(mark)) this.#spare.set(key, [mark]);
    }
  }

  /** Put the next child, made only if there is none like it. @param {unknown} recipe @param {() => Element} make */
  put(recipe, make) {
    const key = JSON.stringify(recipe);
    this.#marks.push([key, this.#spare.get(key)?.shift() ?? make()]);
  }

  /** Show what this frame put, moving as little as possible. */
  commit() {
    for (const marks of this.#spare.values()) for (const mark of marks) mark.remove();
    this.#spare.clear();
    let next = this.node.firstElementChild;
    for (const [, mark] of this.#marks) {
      if (mark === next) next = mark.nextElementSibling;
      else this.node.insertBefore(mark, next);
    }
  }
}
