// What DiffusionGraph says about the picture.

import { fixed, percent, short } from "../kit/browser/numbers.js";

/** @import { Scene, View } from "./view.js" */

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} score */
export const signed = (score) =>
  (score > 0 ? "+" : "") + (Math.abs(score) >= 0.01 ? fixed(score) : short(score, 1));

/** @param {string} text */
const quoted = (text) => `“${text.length > 60 ? `${[...text].slice(0, 58).join("")}…` : text}”`;

/** About the node under the pointer or the cursor. @param {View} view */
export function describeNode({ spread, active: i, isShown }) {
  const { classes, labels, leaning, distances, scores } = spread;
  const name = `The ${spread.is_word[i] ? "word" : "document"} ${spread.names[i] ? quoted(spread.names[i]) : "here"}`;
  let place = `is ${count(distances[i], "edge")} from a label`;
  if (distances[i] < 0) place = "has no path to a label";
  if (labels[i] >= 0) place = `is labelled ${classes[labels[i]]}`;
  if (!isShown(i)) return `${name} ${place}.`;
  if (leaning[i] < 0) return `${name} ${place}. Its score is 0, so it leans to no class.`;
  const why = distances[i] < 0 ? ", only through the overall balance of the classes" : "";
  return `${name} ${place}. Its score is ${signed(scores[i])}, so it leans to ${classes[leaning[i]]}${why}.`;
}

/** How the documents lean. @param {Scene} scene */
function outcome({ spread, nLeaning, nRight, nTested }) {
  const right =
    nTested > 100 ? `${percent(nRight / nTested, 1)} of the` : `${nRight} of ${nTested}`;
  if (nTested) return `${right} unlabelled documents lean to their true class.`;
  const shares = nLeaning.map((n, code) => `${n.toLocaleString("en")} ${spread.classes[code]}`);
  return shares.length > 4 ? "" : `Documents by leaning: ${shares.join(", ")}.`;
}

/** Why the picture may not be what one expects, or else how it comes about. @param {Scene} scene */
function explanation({ spread, form, nDocuments, nWords, limits }) {
  const { contrary, names, classes, leaning, labels, distances } = spread;
  const isOneSided = new Set(labels.filter((code) => code >= 0)).size === 1;
  if (form === "ridge")
    return "The ridge lets all scores shift together almost freely, so one class can flood the graph.";
  if (contrary >= 0 && nDocuments <= limits[0] && form) {
    const why = isOneSided
      ? "all the scores must balance around 0. Label another class too."
      : "the other labels count too, and all the scores must balance around 0.";
    return `${quoted(names[contrary])} leans to ${classes[leaning[contrary]]}, against its labelled word, because ${why}`;
  }
  if (!spread.edges)
    return `${count(nDocuments, "document")} and ${count(nWords, "word")} are too many to draw with edges, so this is a map: documents lie near their words.`;
  if (isOneSided && form)
    return "Only one class has a label, but the scores must balance around 0, so some lean the other way.";
  if (distances.some((edges, i) => edges < 0 && leaning[i] >= 0))
    return "Some sentences have no path to a label. They lean only through the overall balance of the classes.";
  return "An edge joins each document to the words that it holds, and the ringed labels spread along the edges.";
}

/** About the whole graph. @param {Scene} scene @param {number | null} reach @param {boolean} isCovered */
export function describeGraph(scene, reach, isCovered) {
  const { labels, edges } = scene.spread;
  if (labels.every((code) => code < 0)) {
    const start = "Nothing is labelled, so every score is 0. Click a word or a document.";
    return edges ? start : `${start} ${explanation({ ...scene, form: null })}`;
  }
  const setting = edges
    ? "An edge joins each document to the words that it holds. Only the ringed ones have a label."
    : "On this map, documents lie near their words. Only the ringed ones have a label.";
  if (isCovered) return `${setting} Which class will each of the others lean to?`;
  if (reach === 0) return `${setting} Step forward to see the labels spread.`;
  if (reach !== null)
    return `The labels have reached everything within ${count(reach, "edge")}. The model finds all the scores at once; the steps only uncover them.`;
  return `${explanation(scene)} ${outcome(scene)}`;
}
