// Two time limits in the libraries beneath us leave a widget dead if the page stalls while loading.

/** @import { Model } from "./link.js" */

/**
 * anywidget 0.11 gives a module two seconds to load. After that it still draws the widget, but drops
 * every message from Python. If that has happened, listen directly, and ask for what was missed.
 * @param {Model} model
 */
export async function recoverFromSlowStart(model) {
  const inner = await model.widget_manager?.get_model?.(model.get("_identity"));
  if (!inner?.comm) return;
  try {
    await inner._handle_comm_msg({ content: { data: {} } });
  } catch {
    const jupyterModel = Object.getPrototypeOf(Object.getPrototypeOf(inner));
    inner._handle_comm_msg = jupyterModel._handle_comm_msg.bind(inner);
    inner.comm.on_msg(inner._handle_comm_msg);
    inner.comm.send({ method: "request_state" });
  }
}

/** @param {Element} output */
const isForWidget = (output) =>
  output.matches(".jupyter-widgets, :has(.lm-Widget)") ||
  output.textContent?.startsWith("Loading widget");

/**
 * Under Voilà an output waits two seconds for its model. If the model arrives in the last moment,
 * as it does on a busy machine, the output says "model not found" although the model is there.
 * Put the widget into its output then.
 * @param {Model} model
 */
export async function recoverLostOutput(model) {
  const cells = document.getElementById("rendered_cells");
  const number = model.get("_output_number");
  if (!cells || number === null) return;
  const inner = await model.widget_manager.get_model(model.get("_identity"));
  while (inner.comm && !Object.keys(inner.views).length) {
    const outputs = [...cells.querySelectorAll(".jp-OutputArea-output")];
    const output = outputs.filter(isForWidget)[number];
    if (output?.textContent?.includes("model not found")) {
      output.replaceChildren((await model.widget_manager.create_view(inner)).el);
    }
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
}
