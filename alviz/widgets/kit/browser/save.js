// Saving the charts, as they stand on the screen, in one SVG or PNG file.

import { download, el, svg } from "./dom.js";
import { extent } from "./numbers.js";

/** @import { Surface } from "./surface.js" */

/** @param {Surface[]} surfaces */
function compose(surfaces) {
  const shown = surfaces.filter((surface) => surface.width);
  const boxes = shown.map((surface) => surface.node.getBoundingClientRect());
  const [left, right] = extent(boxes.flatMap((box) => [box.left, box.right]));
  const [top, bottom] = extent(boxes.flatMap((box) => [box.top, box.bottom]));
  const [width, height] = [Math.ceil(right - left), Math.ceil(bottom - top)];
  const { font, paper } = surfaces[0].theme;
  const page = svg("svg", {
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    "font-family": font,
  });
  page.append(svg("rect", { width, height, fill: paper }));
  shown.forEach((surface, i) => {
    const group = svg("g", {
      transform: `translate(${boxes[i].left - left},${boxes[i].top - top})`,
    });
    for (const canvas of surface.rasters.querySelectorAll("canvas")) {
      const { style } = canvas;
      const [x, y, w, h] = [style.left, style.top, style.width, style.height].map(parseFloat);
      // Enlarged here, because many slide programs blur an image that they scale up.
      const sharp = el("canvas", { width: Math.ceil(2 * w), height: Math.ceil(2 * h) });
      const context = /** @type {CanvasRenderingContext2D} */ (sharp.getContext("2d"));
      context.imageSmoothingEnabled = style.imageRendering === "auto";
      context.drawImage(canvas, 0, 0, sharp.width, sharp.height);
      group.append(svg("image", { href: sharp.toDataURL(), x, y, width: w, height: h }));
    }
    group.append(...[...surface.picture.children].map((mark) => mark.cloneNode(true)));
    page.append(group);
  });
  return { source: new XMLSerializer().serializeToString(page), width, height };
}

/** @param {Surface[]} surfaces @param {string} name @param {string} format  "svg" or "png". */
export async function saveView(surfaces, name, format) {
  if (!surfaces.some((surface) => surface.width)) return;
  const { source, width, height } = compose(surfaces);
  if (format === "svg")
    return download(`${name}.svg`, new Blob([source], { type: "image/svg+xml" }));
  const image = el("img", {
    src: `data:image/svg+xml,${encodeURIComponent(source.toWellFormed())}`,
  });
  await image.decode();
  const canvas = el("canvas", { width: 2 * width, height: 2 * height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => blob && download(`${name}.png`, blob));
}
