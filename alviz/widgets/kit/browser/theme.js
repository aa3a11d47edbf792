// One meaning per colour, as in plots/_style.py; shape, dash or a label always says it too.

const LIGHT = {
  focus: "#7b3fbf", // what is being chosen or followed
  best: "#00845f", // the reference to beat
  baseline: "#767676", // random choices, and the background
  classes: ["#c85200", "#0072b2", "#8a8a00", "#56b4e9", "#8c564b", "#4d5d6c"],
  rivals: ["#7b3fbf", "#b07800", "#c2388f", "#008fa3", "#222222", "#5b7c00"], // methods compared
};
const DARK = {
  focus: "#c59cff",
  best: "#3ed0a0",
  baseline: "#a3a3a3",
  classes: ["#ff9150", "#5cb8f2", "#d6d64a", "#c4e6fa", "#cf9d92", "#9fb2c4"],
  rivals: ["#c59cff", "#f0bc42", "#f584c8", "#45cfe0", "#eeeeee", "#a8cc4a"],
};

export const CLASS_SHAPES = ["triangle", "circle", "square", "diamond", "plus", "cross"];
export const DASHES = ["", "8 4", "9 3 2 3", "9 3 2 3 2 3", "14 4", "3 2"];

/** @typedef {typeof LIGHT & {ink: string, paper: string, grid: string, font: string, em: number}} Theme */

/** @param {string} color  As "#rrggbb" or "rgb(…)". */
export function channels(color) {
  if (color.startsWith("#")) return [1, 3, 5].map((i) => parseInt(color.slice(i, i + 2), 16));
  return (color.match(/[\d.]+/g) ?? []).slice(0, 3).map(Number);
}

/** The colour a given share of the way. @param {string} from @param {string} to @param {number} share */
export function mix(from, to, share) {
  const [a, b] = [channels(from), channels(to)];
  return `rgb(${a.map((value, i) => Math.round(value + (b[i] - value) * share)).join(",")})`;
}

/**
 * Read the page's colours and type size, and give the palette to the style sheet.
 * @param {HTMLElement} root @returns {Theme}
 */
export function readTheme(root) {
  const { color: ink, backgroundColor: paper, fontFamily: font, fontSize } = getComputedStyle(root);
  const palette = channels(paper)[1] < 128 ? DARK : LIGHT;
  root.style.colorScheme = palette === DARK ? "dark" : "light";
  root.style.setProperty("--focus", palette.focus);
  root.style.setProperty("--best", palette.best);
  return { ...palette, ink, paper, grid: mix(paper, ink, 0.12), font, em: parseFloat(fontSize) };
}

/** How the class with this number is drawn. @param {Theme} theme @param {number} code */
export const classStyle = (theme, code) => ({
  color: theme.classes[code % theme.classes.length],
  // Shifted on each round of the palette, so that many classes still differ.
  shape: CLASS_SHAPES[(code + Math.floor(code / theme.classes.length)) % CLASS_SHAPES.length],
});
