// Loads the scripts that Dash would fetch on first use, and tries again while the network is down.
import { element, root, wait } from "../dom.js";

const RETRY_MS = 1000;
let plotly;

async function loadScript(path) {
  const src = `${root}_dash-component-suites/${path}`;
  const attempt = (resolve) => document.head.append(element("script", { src, onload: () => resolve(true), onerror: () => resolve(false) }));
  while (!(await new Promise(attempt))) await wait(RETRY_MS);
}

export function loadComponents() {
  return Promise.all(["graph", "slider", "datepicker"].map((name) => loadScript(`dash/dcc/async-${name}.js`)));
}

// It is large, so the map comes first.
export function loadPlotly() {
  return (plotly ??= loadScript("plotly/package_data/plotly.min.js"));
}

// Plotly's first chart takes several times as long as the next, and loading it would freeze a map that is playing.
export async function warmCharts(isPlaying) {
  do await wait(1000);
  while (isPlaying());
  await loadPlotly();
  const slot = element("div");
  await window.Plotly.react(slot, ["bar", "scatter"].map((type) => ({ type, y: [1, 2] })), { width: 300, height: 120 }, { displayModeBar: false });
  window.Plotly.purge(slot);
}
