// Draws Dash's html components and graphs as plain elements, which is far quicker than React. Text only ever goes in as text.
"use strict";

const charts = new Map(); // by id: Plotly redraws one faster than it makes one

function build(part) {
  if (Array.isArray(part)) return part.flatMap(build);
  if (part === null || part === undefined) return [];
  if (typeof part !== "object") return [String(part)];
  if (part.type === "Graph") return [chart(part.props)];
  const { children, style = {}, className, ...attributes } = part.props;
  const made = element(part.type, className ? { className } : {}, ...build(children));
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== false) made.setAttribute(name, value === true ? "" : value);
  }
  for (const [name, value] of Object.entries(style)) made.style.setProperty(name, value);
  return [made];
}

function drawPanel(id, parts) {
  replaceIfChanged(byId(id), parts, () => build(parts));
}

function chart({ id, figure, config }) {
  if (!charts.has(id)) charts.set(id, element("div", { id, className: "chart" }));
  const slot = charts.get(id);
  Object.assign(slot, { figure, config }).style.height = `${figure.layout.height}px`;
  slot.ariaBusy = "true";
  loadPlotly().then(() => drawChart(slot));
  return slot;
}

async function drawChart(slot) {
  const { figure, config, clientWidth: width } = slot;
  if (width) await Plotly.react(slot, figure.data, { ...structuredClone(figure.layout), width }, config);
  slot.ariaBusy = "false";
}

function redrawCharts() {
  for (const slot of window.Plotly ? charts.values() : []) {
    if (slot.clientWidth && slot.clientWidth !== slot.layout?.width) drawChart(slot);
  }
}

// Its first chart takes several times as long as the next.
async function warmCharts() {
  if (dashboard.player.playing) return setTimeout(warmCharts, 500); // loading would freeze the map for a second
  await loadPlotly();
  const slot = element("div");
  await Plotly.react(slot, ["bar", "scatter"].map((type) => ({ type, y: [1, 2] })), { width: 300, height: 120 }, { displayModeBar: false });
  Plotly.purge(slot);
}

// It is large, so the map comes first. Dash serves it.
function loadPlotly() {
  const src = `${dashboard.root}_dash-component-suites/plotly/package_data/plotly.min.js`;
  return (loadPlotly.loaded ??= new Promise((onload) => document.head.append(element("script", { src, onload }))));
}
