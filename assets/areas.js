// Drawing an area on the map, and choosing one from a file. See outlines.py for an area's text.
"use strict";

class Areas {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.corners = [];
    this.loaded = JSON.parse(sessionStorage[this.storageKey] ?? "[]");
    if (!byId("areas")) return;
    const chip = (text, onclick) => element("button", { className: "chip", onclick }, text);
    this.file = element("input", { type: "file", accept: ".geojson,.json,.gpkg,.zip", hidden: true, onchange: () => this.load() });
    this.list = element("select", { ariaLabel: "Loaded areas", onchange: () => this.choose(this.list.value) });
    this.status = element("p", { className: "hint", role: "status" });
    byId("areas").append(
      element("div", { className: "chips" }, chip("Draw a new area", () => dashboard.change({ area: null, place: null })), chip("Load zones…", () => this.file.click())),
      this.list, this.status, this.file);
    this.advice = element("span");
    this.finisher = chip("Finish", () => this.finish());
    byId("sketch").append(this.advice, this.finisher, chip("Cancel", () => dashboard.change({ ask: null })));
  }

  get storageKey() {
    return `areas ${this.dashboard.city.name}`;
  }

  get isDrawing() {
    const { view } = this.dashboard;
    return view.ask === "area" && !view.area;
  }

  show() {
    if (!this.isDrawing) this.corners = [];
    byId("app").classList.toggle("drawing", this.isDrawing);
    this.dashboard.map.map.doubleClickZoom[this.isDrawing ? "disable" : "enable"]();
    if (!this.list) return;
    this.finisher.hidden = this.corners.length < 3;
    this.advice.textContent = this.finisher.hidden ? "Click the corners of your area on the map." : "Add corners, or click the first one again.";
    replaceIfChanged(this.list, this.loaded, () => [new Option("Choose a zone…", ""), ...this.loaded.map(([name, area]) => new Option(name, area))]);
    this.list.hidden = !this.loaded.length;
    this.list.value = this.loaded.some(([, area]) => area === this.dashboard.view.area) ? this.dashboard.view.area : "";
  }

  addCorner({ latlng, layerPoint }) {
    const { map } = this.dashboard;
    const isOn = (corner) => corner && map.map.latLngToLayerPoint(corner).distanceTo(layerPoint) < 10;
    if (isOn(this.corners[0]) || isOn(this.corners.at(-1))) return this.finish();
    this.corners.push(latlng);
    this.show();
    map.upper.repaint();
  }

  finish() {
    if (this.corners.length < 3) return;
    const corners = this.corners.splice(0); // if they lie on a line, the drawing starts again
    this.dashboard.change({ area: corners.flatMap(({ lng, lat }) => [lng.toFixed(6), lat.toFixed(6)]).join("_") });
  }

  onKey({ key, target }) {
    if (key === "Enter" && !target.closest("button")) this.finish();
    else if (key === "Escape") this.dashboard.change({ ask: null });
    else if (key === "Backspace") this.corners.pop();
    else return false;
    this.show();
    this.dashboard.map.upper.repaint();
    return true;
  }

  choose(area) {
    if (area) this.dashboard.change({ area, place: null });
  }

  async load() {
    const [file] = this.file.files;
    if (!file) return;
    this.status.textContent = `Reading ${file.name}…`;
    try {
      const response = await request(`${this.dashboard.root}areas?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file });
      const { areas, empty } = await response.json();
      this.loaded = areas;
      this.status.textContent = empty ? `Left out, with no access point: ${empty}.` : "";
      this.choose(areas[0][1]);
      sessionStorage[this.storageKey] = JSON.stringify(areas);
    } catch (error) {
      this.status.textContent = error.message;
    }
    this.file.value = "";
  }

  paint(context, map) {
    const { ink, ground } = map.theme;
    const drawn = this.corners.map((corner) => map.map.latLngToLayerPoint(corner));
    for (const ring of map.frame.outline) {
      trace(context, map.project(ring));
      stroke(context, ground, 5);
      stroke(context, ink, 2.5);
    }
    if (!drawn.length) return;
    trace(context, [...drawn, ...(map.pointer ? [map.pointer.layerPoint] : [])]);
    context.globalAlpha = 0.12;
    fill(context, ink);
    context.globalAlpha = 1;
    stroke(context, ink, 2);
    drawn.forEach((corner, index) => {
      circle(context, corner, index ? 4 : 7);
      fill(context, ground);
      stroke(context, ink, 2);
    });
  }
}
