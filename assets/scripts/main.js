// The entry point. Dash starts once this has run, and calls the functions below.
import { Dashboard } from "./dashboard.js";
import { leafletMap } from "./map/leaflet_private.js";
import { loadComponents } from "./page/charts.js";
import "./theme.js";

export let dashboard;

leafletMap.then((map) => setTimeout(() => (dashboard = new Dashboard(map))));

window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
  urmove: {
    fillSlots: (text) => dashboard.receive(JSON.parse(text)),
    showScene: (request) => void dashboard.show(request),
    readBound: () => void dashboard?.fields.readBound(window.dash_clientside.callback_context.triggered),
  },
});

await loadComponents();
