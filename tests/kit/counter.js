// The smallest widget that uses every part of the kit.

import { defineWidget, suggest } from "../../alviz/widgets/kit/browser/app.js";
import { seed, select, slider } from "../../alviz/widgets/kit/browser/controls.js";
import { el, fill } from "../../alviz/widgets/kit/browser/dom.js";
import { transport } from "../../alviz/widgets/kit/browser/transport.js";

export default defineWidget("counter", "Powers", (app) => {
  slider(app, "count", "count", [2, 3, 4, 5]);
  select(app, "power", "power");
  seed(app);
  const typed = el("textarea", { "aria-label": "notes" });
  app.drawer.append(typed);
  let presses = 0;
  app.keys.u = app.keys[1] = () => {
    app.root.dataset.presses = ++presses;
  };
  transport(app, {
    last: () => app.scene.values.length - 1,
    current: () => app.get("frame"),
    go: (frame) => app.set({ frame }),
    label: () => `frame ${app.get("frame")}`,
  });
  for (const name of ["curve", "square", "spare"]) {
    app.chart(name, (chart) => {
      const [x, y] = ["x", "y"].map((label) => ({ label, span: [0.3, 4.6] }));
      chart.begin({ title: name, x, y, square: name === "square" });
      chart.box(chart.plot, { hollow: true, role: "plot" });
    });
  }
  app.panel("list", (node) => fill(node, app.scene.values.join(" ")));
  return () => {
    app.say(`The values are ${app.scene.values.join(" ")}, from seed ${app.scene.seed}.`);
    suggest(app, "step.");
  };
});
