// The word oracle's own charts: which words the model leans on, and how often a scheme hits.

import { extent, percent } from "../kit/browser/numbers.js";
import { lookOf } from "../labeling_kit/session.js";

/** @import { Chart } from "../kit/browser/chart.js" */
/** @import { Scene } from "./view.js" */

/** A column of bars for each class, in as many rows as fit. @param {Chart} chart @param {Scene} scene */
export function drawStrongest(chart, scene) {
  const { strongest, classes } = scene;
  const { em, baseline } = chart.theme;
  const room = chart.heading("The model’s strongest words", [
    { key: "band", label: "strength", color: baseline },
    { label: "has a label", shape: "diamond", size: 0.25 },
  ]);
  if (strongest.every((words) => words.length === 0)) {
    return chart.write(room.left, room.top + em, "No word stands out yet.");
  }
  const step = 1.3 * em;
  const lines = Math.floor(room.height / step);
  const across = Math.max(1, Math.min(classes.length, Math.floor(room.width / (5.5 * em))));
  const down = Math.max(1, Math.min(Math.ceil(classes.length / across), Math.floor(lines / 3)));
  const [width, count] = [room.width / across, Math.floor(lines / down) - 1];
  const shown = strongest.slice(0, across * down);
  const most = extent(strongest.flat().map(([, strength]) => strength))[1];
  shown.forEach((words, code) => {
    const { color, shape } = lookOf(chart.theme, scene, code);
    const left = room.left + (code % across) * width;
    const top = room.top + Math.floor(code / across) * (count + 1) * step;
    const hidden = code === shown.length - 1 ? classes.length - shown.length : 0;
    const fit = width - 1.4 * em;
    chart.symbol(left + 0.45 * em, top + step / 2, { color, shape, size: 0.35 });
    const name = hidden ? `${classes[code]} (+${hidden})` : classes[code];
    chart.write(left + 1.1 * em, top + step / 2, name, { bold: true, fit });
    words.slice(0, count).forEach(([word, strength, isLabeled], i) => {
      const y = top + (i + 1.5) * step;
      const length = ((width - 0.6 * em) * strength) / most;
      const bar = { left, top: y - 0.45 * step, width: length, height: 0.9 * step };
      chart.box(bar, { color, opacity: 0.3 });
      if (isLabeled) chart.symbol(left + 0.5 * em, y, { shape: "diamond", size: 0.25 });
      chart.write(left + 1.1 * em, y, word, {
        size: 1,
        fit,
        role: `word-${code}`,
        value: strength,
      });
    });
  });
}

/** For each scheme used, the share of its words that got a label. @param {Chart} chart @param {Scene} scene */
export function drawHitRates(chart, { hitRates }) {
  const { em, focus, best } = chart.theme;
  const hasOracle = hitRates.some(({ oracle }) => oracle[1] > 0);
  const room = chart.heading("Hit rate: words that got a label", [
    { key: "band", label: "you", color: focus, opacity: 0.6 },
    hasOracle && { key: "band", label: "simulated oracle", color: best, opacity: 0.6 },
  ]);
  if (!hitRates.length) chart.write(room.left, room.top + em, "No word has been asked about yet.");
  const step = Math.min(room.height / hitRates.length, (chart.isStage ? 6 : 3.6) * em);
  const [left, height] = [room.left + 5.8 * em, 0.42 * step];
  const width = Math.max(room.width - 12.6 * em, em);
  hitRates.forEach(({ scheme, you, oracle }, row) => {
    const top = room.top + row * step;
    const bars = hasOracle ? [you, oracle] : [you];
    chart.write(room.left, top + (bars.length * height) / 2, scheme, { fit: 5.5 * em });
    bars.forEach(([hits, asked], i) => {
      if (!asked) return;
      const box = { left, top: top + i * height, width, height: 0.88 * height };
      chart.box(box, { color: chart.theme.grid });
      chart.box(
        { ...box, width: (width * hits) / asked },
        { color: i ? best : focus, opacity: 0.6 },
      );
      const style = { role: i ? "oracle-hits" : "your-hits", size: Math.min(0.92, height / em) };
      const figure = `${percent(hits / asked)} (${hits} of ${asked})`;
      chart.write(left + width + 0.3 * em, box.top + box.height / 2, figure, {
        ...style,
        fit: 6.8 * em,
      });
    });
  });
}
