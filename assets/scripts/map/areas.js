// Drawing an area on the map. See outlines.py for an area's text.
import { byId, element } from "../dom.js";
import { circle, fill, stroke, trace } from "./canvas_shapes.js";

export class Areas {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.corners = [];
    const chip = (text, onclick) => element("button", { className: "chip", onclick }, text);
    this.advice = element("span");
    this.finisher = chip("Finish", () => this.finish());
    byId("sketch").append(this.advice, this.finisher, chip("Cancel", () => dashboard.change({ ask: null })));
  }

  get isDrawing() {
    return Boolean(this.dashboard.scene?.is_drawing);
  }

  show() {
    if (!this.isDrawing) this.corners = [];
    byId("app").classList.toggle("drawing", this.isDrawing);
    this.dashboard.map.map.doubleClickZoom[this.isDrawing ? "disable" : "enable"]();
    this.finisher.hidden = this.corners.length < 3;
    this.advice.textContent = this.finisher.hidden ? "Click the corners of your area on the map." : "Add corners, or click the first one again.";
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
