// Decides which of a scene's panels Dash must draw again. An unchanged one keeps what is typed or dragged in it.
import { byId, rememberFocus } from "../dom.js";
import { loadPlotly } from "./charts.js";

export class Slots {
  constructor(fields, onChartsReady) {
    this.fields = fields;
    this.onChartsReady = onChartsReady;
    this.drawn = {};
  }

  // The children for each of the callback's slots, in its order.
  changed(panels) {
    const { no_update: unchanged, callback_context: context } = window.dash_clientside;
    const ids = context.outputs_list.filter(({ property }) => property === "children").map(({ id }) => id);
    this.restoreFocus = rememberFocus(ids.map(byId).find((slot) => slot.contains(document.activeElement)));
    this.due = {};
    return ids.map((id) => {
      const text = JSON.stringify(panels[id] ?? [], (_, part) => this.drawable(part));
      if (text === this.drawn[id]) return unchanged;
      // Dash may yet drop this answer for a later one, so the slot is unknown until `confirm`.
      this.due[id] = text;
      this.drawn[id] = null;
      return JSON.parse(text, (_, part) => this.fields.withUnsent(part));
    });
  }

  confirm() {
    Object.assign(this.drawn, this.due);
  }

  // Dash gives up on a chart for good if Plotly fails to load, so a chart waits until it has.
  drawable(part) {
    if (part?.type !== "Graph" || !part.namespace || window.Plotly) return part;
    this.plotly ??= loadPlotly().then(this.onChartsReady);
    return { type: "Div", namespace: "dash_html_components", props: { className: "chart-due", style: part.props.style } };
  }
}
