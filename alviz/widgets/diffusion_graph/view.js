// DiffusionGraph: label nodes by pointer or keyboard, and step outwards from the labels.

import { defineWidget, suggest } from "../kit/browser/app.js";
import { dataPicker, liveButton, select, slider } from "../kit/browser/controls.js";
import { el, fill } from "../kit/browser/dom.js";
import { extent } from "../kit/browser/numbers.js";
import { transport } from "../kit/browser/transport.js";
import { drawDistance, drawGraph, drawMap, drawStrongest } from "./charts.js";
import { relabeled } from "./relabel.js";
import { count, describeGraph, describeNode } from "./words.js";

/** @import { App } from "../kit/browser/app.js" */
/** @import { Chart } from "../kit/browser/chart.js" */
/**
 * The nodes that are drawn, as plots/_diffusion.py describes them.
 * @typedef {object} Spread
 * @property {unknown[]} classes
 * @property {Int32Array} nodes
 * @property {Uint8Array} is_word
 * @property {string[]} names
 * @property {Float64Array} x
 * @property {Float64Array} y
 * @property {Float64Array} widths
 * @property {Float64Array} scores
 * @property {Int32Array} leaning
 * @property {Float64Array} shades
 * @property {Int32Array} labels
 * @property {Int32Array} distances
 * @property {Int32Array} strongest
 * @property {number} contrary
 * @property {[Int32Array, Int32Array, Float64Array] | null} edges
 */
/**
 * @typedef {object} Scene
 * @property {Spread} spread
 * @property {string} name
 * @property {number} nDocuments
 * @property {number} nWords
 * @property {number[]} limits  The most documents and words that are drawn as a graph.
 * @property {number} p
 * @property {string | null} form  Null unless the model is the paper's.
 * @property {number[]} nLeaning  Documents, by class.
 * @property {number} nRight
 * @property {number} nTested  Documents that are not labelled, but whose class is known.
 * @property {string[] | null} lines  The texts, unless they are too many to edit.
 * @property {boolean} isExample
 * @property {boolean} isTyped  Whether typed sentences stand in for the data's.
 * @property {import("./relabel.js").Solver} [solver]  In a saved page whose graph can be labelled.
 */
/**
 * @typedef {object} View
 * @property {Spread} spread
 * @property {(place: number) => boolean} isShown  Whether the steps have reached this node.
 * @property {ArrayLike<number>} shades  On their way to the spread's, as a node is reached.
 * @property {number} active  The node under the pointer or the keyboard's cursor, or −1.
 */

/** The panel for typing sentences, the button that opens it, and the way back. @param {App} app @param {() => void} onDrawn */
function addEditor(app, onDrawn) {
  const box = el("textarea", { "aria-label": "sentences", readonly: !app.live });
  const draw = liveButton(app, "Draw them", async () => {
    if (await app.ask("type", { text: box.value })) onDrawn();
  });
  const advice = el("span");
  let filled = "";
  const panel = app.panel("sentences", () => {
    const { lines, limits } = /** @type {Scene} */ (app.scene);
    const text = lines?.join("\n") ?? "";
    if (text !== filled) box.value = filled = text;
    box.hidden = draw.hidden = !lines;
    const rule = `One on each line. Beyond ${limits[0]} sentences or ${limits[1]} different words, the graph becomes a map.`;
    const lack = app.live
      ? "This corpus has too much text to edit here."
      : "They are not saved here.";
    fill(advice, lines ? rule : lack);
  });
  panel.append(el("b", {}, "Your sentences"), advice, box, draw);
  const isOpen = () => (app.get("panels") ?? []).includes("sentences");
  const toggle = liveButton(app, "Edit sentences", () => {
    app.set({ panels: isOpen() ? null : ["graph", "sentences"] });
    requestAnimationFrame(() => isOpen() && box.focus());
  });
  const restore = liveButton(app, "Back to the example", () => app.ask("restore"));
  app.control("edit", el("div", { class: "alviz-row" }, toggle, restore), () => app.scene.lines);
  app.always(() => {
    toggle.setAttribute("aria-expanded", `${isOpen()}`);
    restore.hidden = !app.scene?.isTyped;
    fill(restore, `Back to the ${app.get("data") === "sentences" ? "example" : "corpus"}`);
  });
}

/** A box for a word, with a list of classes. @param {App} app @param {(node: number) => void} onLabelled */
function addWordForm(app, onLabelled) {
  const word = el("input", { type: "text", placeholder: "then Enter", disabled: !app.live });
  const choice = el("select", { "aria-label": "class of the word", disabled: !app.live });
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const node = await app.ask("label_word", { word: word.value, code: Number(choice.value) });
    word.select();
    if (node !== null) onLabelled(node);
  };
  const form = el(
    "form",
    { class: "alviz-row", onsubmit },
    el("label", { class: "alviz-control" }, el("span", {}, "label a word"), word),
    el("label", { class: "alviz-control" }, el("span", {}, "as"), choice),
  );
  // One who types the word first and then picks its class has no box left to press Enter in.
  choice.addEventListener("change", () => requestAnimationFrame(() => word.focus()));
  app.control("label_word", form);
  let listed = "";
  app.always(() => {
    /** @type {unknown[]} */
    const classes = app.scene?.spread.classes ?? [];
    if (listed === JSON.stringify(classes)) return;
    listed = JSON.stringify(classes);
    const options = classes.map((name, code) => el("option", { value: code }, `${name}`));
    fill(choice, ...options, el("option", { value: -1 }, "no label"));
    choice.value = `${classes.length - 1}`;
  });
}

/** @param {App} app */
function addModelControls(app) {
  const isPapers = () => app.scene.form;
  app.control(
    "clear",
    liveButton(app, "Clear labels", () => app.ask("clear")),
  );
  dataPicker(app, "corpus", { fields: ["text column", "label column"] });
  select(app, "model", "model");
  slider(app, "p", "power p", [1, 2, 3, 4, 5, 6, 8], { current: () => app.scene.p });
  slider(app, "mu", "regularisation μ", [0.001, 0.01, 0.1, 1, 10, 100], { when: isPapers });
  select(app, "form", "kernel", { when: isPapers });
}

/** @param {App} app @param {Scene} scene */
function suggestFor(app, { isExample, solver }) {
  const start =
    "press Play. Nobody labelled “delight”, nor any word of its sentence, yet it leans to pos.";
  const pointing = "point at a word or a document to read its score, or choose it with ↑ ↓.";
  const labelling =
    "Click a word or a document to label it (or use ↑ ↓ and Enter). Each further click gives the next class, then none. Ctrl+Z undoes.";
  suggest(app, isExample ? start : pointing, app.live || solver ? labelling : "");
}

/** @param {App} app */
function build(app) {
  /** @type {View} */
  let view;
  /** The node under the keyboard's cursor, by its number in the whole graph. */
  let cursor = -1;
  /** For each chart, the place in the scene of the node under the pointer. @type {Map<Chart, number>} */
  const pointedAt = new Map();
  /** The clicks in a saved page, as node and label. @type {[number, number][]} */
  const clicks = [];
  /** @type {[number, number][]} */
  const undone = [];
  /** @type {{from: Scene, scene: Scene} | null} */
  let solved = null;
  /** Python's scene, or in a saved page the one that the clicks have made of it. @returns {Scene} */
  const current = () => {
    const from = /** @type {Scene} */ (app.scene);
    if (!from.solver || !clicks.length) return from;
    if (solved?.from !== from) {
      const { nodes, labels } = from.spread;
      const clicked = new Map(clicks);
      const given = labels.map((code, place) => clicked.get(nodes[place]) ?? code);
      solved = { from, scene: relabeled(from, from.solver, given) };
    }
    return solved.scene;
  };
  const last = () => Math.max(extent(current().spread.distances)[1], 0);
  const reach = () => ((app.get("reach") ?? Infinity) < last() ? app.get("reach") : null);
  const replay = () => {
    if (!app.scene.spread.edges || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const key of ["End", " "]) app.keys[key](new KeyboardEvent("keydown"));
  };
  /** @param {number} place */
  const label = async (place) => {
    if (place < 0) return;
    const { spread, solver } = current();
    const [node, code] = [spread.nodes[place], spread.labels[place]];
    if (solver) {
      clicks.push([node, (code < 0 ? spread.classes.length : code) - 1]);
      undone.length = 0;
      solved = null;
      app.set({ reach: null });
      app.redraw();
    } else if (!(await app.ask("label", { node }))) return;
    replay();
  };
  /** @param {string} action @param {unknown[]} from @param {unknown[]} to */
  const travel = (action, from, to) => () => {
    if (app.live) return void app.ask(action);
    to.push(...from.splice(-1));
    solved = null;
    app.redraw();
  };
  app.keys.u = app.keys["Ctrl+z"] = travel("undo", clicks, undone);
  app.keys.r = app.keys["Ctrl+Shift+z"] = travel("redo", undone, clicks);

  addWordForm(app, (node) => {
    // On a map the word is hard to find, so the cursor marks it.
    cursor = app.scene.spread.edges ? -1 : node;
    replay();
    app.redraw();
  });
  addModelControls(app);
  transport(app, {
    last,
    current: () => reach() ?? last(),
    go: (frame) => app.set({ reach: frame < last() ? frame : null }),
    label: () => (reach() === null ? "spread everywhere" : `spread by ${count(reach(), "edge")}`),
    pause: 500,
  });

  /** @type {Record<string, (chart: Chart, view: View) => number>} */
  const painters = {
    graph: (chart) => (view.spread.edges ? drawGraph : drawMap)(chart, view),
    distance: drawDistance,
    strongest: drawStrongest,
  };
  for (const [name, paint] of Object.entries(painters)) {
    const chart = app.chart(name, () => {
      const place = paint(chart, view);
      // The sentence and the other charts follow the pointer on the next frame.
      if (place !== (pointedAt.get(chart) ?? -1)) app.redraw();
      pointedAt.set(chart, place);
      const canLabel = app.live || "solver" in app.scene;
      chart.node.dataset.over = `${canLabel && chart.isStage && place >= 0}`;
    });
    // A finger has left the chart by the time of its click, so the node is found as it comes down.
    let pressed = -1;
    chart.node.addEventListener("pointerdown", () => {
      pressed = paint(chart, view);
    });
    chart.node.addEventListener("click", () => {
      cursor = -1;
      label(pressed);
    });
  }
  addEditor(app, replay);
  app.defaultPanels = () => (app.scene.spread.edges ? ["graph"] : ["graph", "strongest"]);

  /** Words first, since on a map they are few and the documents hundreds. @param {number} by */
  const move = (by) => {
    if (!app.scene) return;
    const { nodes, is_word: isWord } = /** @type {Spread} */ (app.scene.spread);
    const place = nodes.indexOf(cursor);
    cursor = nodes[place < 0 ? isWord.indexOf(1) : (place + by + nodes.length) % nodes.length];
    app.redraw();
  };
  app.keys.ArrowDown = () => move(1);
  app.keys.ArrowUp = () => move(-1);
  app.keys.Enter = (event) => {
    if (cursor >= 0 && !event.repeat) label(app.scene.spread.nodes.indexOf(cursor));
  };

  return () => {
    const scene = current();
    const { spread } = scene;
    const limit = app.covered ? 0 : reach();
    const isShown = (/** @type {number} */ i) =>
      limit === null || (spread.distances[i] >= 0 && spread.distances[i] <= limit);
    const shades = spread.shades.map((shade, i) => (isShown(i) ? shade : -0.6));
    const pointed = app.stage.charts.map((chart) =>
      chart.pointer ? (pointedAt.get(chart) ?? -1) : -1,
    );
    const over = pointed.find((place) => place >= 0 && place < spread.nodes.length);
    view = {
      spread,
      isShown,
      // A map has too many marks to fade in smoothly.
      shades: spread.edges ? app.ease("shades", shades) : shades,
      active: over ?? spread.nodes.indexOf(cursor),
    };
    app.say(view.active < 0 ? describeGraph(scene, limit, app.covered) : describeNode(view));
    const size = `${count(scene.nDocuments, "document")}, ${count(scene.nWords, "word")}`;
    fill(app.facts, `${scene.name}: ${size}`);
    suggestFor(app, scene);
  };
}

export default defineWidget("diffusion", "How labels spread", build);
