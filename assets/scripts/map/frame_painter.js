// Draws frames on two canvases: lines under the street names, and dots over them. Nothing is rebuilt from one frame to the next.
import { byId, clamp, request } from "../dom.js";
import { arcPath, circle, fill, GREY, mark, mixColours, paintLabel, paintLine, shiftedPath, silentMark, stroke } from "./canvas_shapes.js";
import { paintDistrictNames, paintDistricts } from "./districts.js";
import { paintCues } from "./edge_cues.js";
import { layOut, paintArrows, paintDiscs, paintPlaces } from "./flow_map.js";
import { L, PaintedCanvas } from "./leaflet_private.js";

const [MOST_DOTS_AVOIDED, MOST_LANDMARKS] = [1000, 80];
const COVERS = ["legend", "layers"];
const SMALL_COVERS = ["tools", "beyond", "banner"]; // Names keep clear of these too, but the camera need not.
const [MOST_ARROWS_AVOIDED, MOST_DISC_NAMES] = [40, 12];
const [ZOOM_BUTTONS_PX, SCALE_BAR_PX] = [[48, 80], [180, 48]];
const WITHHELD_COLOUR = -2;
const SILENT_COLOUR = -3;
const SERVICE_COLOUR = "#e0600a";
const STAY_COLOUR = "#00a884";

export class FramePainter {
  constructor(map, dashboard) {
    Object.assign(this, { map, dashboard, layers: new Map(), dots: new Map(), earlierDots: new Map(), glide: 1, textScale: 1, cues: [] });
    this.projected = new WeakMap();
    map.on("zoomend viewreset", () => (this.projected = new WeakMap()));
    const canvas = (pane, zIndex, paint) => {
      Object.assign(map.createPane(pane).style, { zIndex, pointerEvents: "none" });
      return new PaintedCanvas({ pane, padding: 0.05, paint: (context) => this.frame && paint(context) }).addTo(map);
    };
    this.lower = canvas("lines", 410, (context) => this.paintLines(context));
    this.upper = canvas("dots", 430, (context) => this.paintDots(context));
    document.fonts.ready.then(() => this.upper.repaint());
    // Measured as they change, since measuring in each frame would lay the page out again.
    this.covers = [];
    const watcher = new ResizeObserver(() => {
      this.covers = [...this.measureCovers(), ...SMALL_COVERS.map((id) => this.boxOf(id)).filter(Boolean)];
      this.upper.repaint();
    });
    for (const cover of [map.getContainer(), ...[...COVERS, ...SMALL_COVERS].map(byId).filter(Boolean)]) watcher.observe(cover);
  }

  measureCovers() {
    return COVERS.map((id) => this.boxOf(id)).filter(Boolean);
  }

  // Where a panel lies over the map, if it is shown.
  boxOf(id) {
    const [box, { x, y }] = [byId(id)?.getBoundingClientRect(), this.map.getContainer().getBoundingClientRect()];
    return box?.width ? L.bounds([box.left - x, box.top - y], [box.right - x, box.bottom - y]) : null;
  }

  restyle() {
    const style = getComputedStyle(document.documentElement);
    this.theme = Object.fromEntries(["ink", "soft", "ground", "rim"].map((name) => [name, style.getPropertyValue(`--${name}`)]));
    this.lower.repaint();
    this.upper.repaint();
  }

  setTextScale(scale) {
    if (scale === this.textScale) return;
    this.textScale = scale;
    this.upper.repaint();
  }

  // Switches on the layers of these kinds, and off the rest.
  showLayers(kinds) {
    for (const button of document.querySelectorAll("[data-layer]")) {
      const isOn = kinds.includes(button.dataset.layer) && Boolean(this.level?.ground.tiles);
      if (button.ariaPressed !== String(isOn)) this.setLayer(button.dataset.layer, isOn);
      button.ariaPressed = String(isOn);
    }
  }

  async setLayer(kind, on) {
    const wanted = { lines: [], points: [] };
    if (on) this.layers.set(kind, wanted);
    else this.layers.delete(kind);
    if (on) Object.assign(wanted, await request(`layers/${kind}`).then((response) => response.json(), () => ({})));
    this.lower.repaint();
  }

  setFrame(frame, glideMs) {
    const { place, colour, size, tip, palette } = frame.dots;
    const hadLines = !this.frame || this.frame.lines.length || this.frame.shades.length || this.frame.flow_map;
    const dots = place.map((code, index) => [code, {
      size: size[index],
      tip: tip[index],
      colour: palette[colour[index]] ?? GREY,
      withheld: [WITHHELD_COLOUR, SILENT_COLOUR].includes(colour[index]),
      silent: colour[index] === SILENT_COLOUR,
    }]);
    this.frame = frame;
    this.earlierRadiiPx = new Map(this.flows?.discs.map(({ place: id, radiusPx }) => [id, radiusPx]));
    this.earlierDots = this.dots;
    this.earlierRings = this.rings ?? new Map();
    this.rings = new Map(frame.rings);
    this.dots = new Map(dots.sort(([, a], [, b]) => b.size - a.size)); // small ones on top
    if (hadLines || frame.lines.length || frame.shades.length || frame.flow_map) this.lower.repaint();

    cancelAnimationFrame(this.animation);
    const beganMs = performance.now();
    const step = () => {
      this.glide = glideMs ? Math.min((performance.now() - beganMs) / glideMs, 1) : 1;
      this.upper.repaint();
      if (this.glide < 1) this.animation = requestAnimationFrame(step);
    };
    step();
  }

  // From [lon, lat, lon, lat…]; null for a place that is not on the map.
  project(flat) {
    if (!this.projected.has(flat)) {
      const origin = this.map.getPixelOrigin();
      const at = (index) => flat[2 * index] === null ? null : this.map.project([flat[2 * index + 1], flat[2 * index]]).subtract(origin);
      this.projected.set(flat, Array.from({ length: flat.length / 2 }, (_, index) => at(index)));
    }
    return this.projected.get(flat);
  }

  get selected() {
    return this.level.ids.indexOf(this.dashboard.scene.view.place);
  }

  // Dots grow with the space between them.
  measure() {
    this.metresPerPx = (156543 * Math.cos((this.map.getCenter().lat * Math.PI) / 180)) / 2 ** this.map.getZoom();
    this.largestPx = clamp((0.56 * this.level.gap_m) / this.metresPerPx, this.level.ids.length < 100 ? 24 : 7, 34);
  }

  radiusPx(dot) {
    if (!dot || dot.withheld) return clamp(this.largestPx / 6, 1.5, 4);
    return this.largestPx * (0.18 + 0.82 * dot.size);
  }

  paintLines(context) {
    this.measure();
    paintDistricts(context, this);
    this.lines = [...[...this.layers.values()].flatMap((layer) => layer.lines), ...this.frame.lines]
      .filter((line) => line.points.length)
      .map((line) => {
        const path = this.project(line.points);
        if (line.style === "arc") return { ...line, path: arcPath(path, this.largestPx * 0.5 + line.width_px + 3) };
        return { ...line, path: line.style === "route" ? shiftedPath(path, line.shift_px) : path };
      });
    for (const line of this.lines) {
      // Street segments overlap at their ends, where real transparency would show as beads.
      const solid = line.style === "street";
      context.globalAlpha = solid ? 1 : line.opacity;
      paintLine(context, solid ? { ...line, colour: mixColours(this.theme.ground, line.colour, line.opacity) } : line, this.theme.ground);
    }
    context.globalAlpha = 1;
    this.flows = this.frame.flow_map && layOut(this.frame.flow_map, this);
    if (this.flows) {
      paintPlaces(context, this.project(this.level.points));
      paintArrows(context, this.flows.arrows, this.theme);
    }
    const sizePx = clamp(this.map.getZoom() - 12, 2.5, 6);
    for (const { points, shape, colour } of this.layers.values()) {
      for (const point of this.project(points)) {
        mark(context, shape, point, sizePx);
        stroke(context, this.theme.ground, 2);
        fill(context, colour);
      }
    }
  }

  paintDots(context) {
    this.measure();
    const { theme, glide, selected } = this;
    const points = this.project(this.level.points);
    if (this.frame.flow_map) return this.paintFlowDiscs(context);
    const marks = new Map(this.dashboard.scene.marks);
    context.globalAlpha = 0.55;
    points.forEach((point, code) => {
      if (!point || this.dots.has(code)) return;
      if (marks.has(code)) {
        const stays = marks.get(code) === "stay";
        mark(context, stays ? "hexagon" : "dash", point, clamp(this.largestPx / 4, 2.5, 6));
        return fill(context, stays ? STAY_COLOUR : GREY);
      }
      circle(context, point, Math.max(this.radiusPx() * 0.6, 1.3));
      fill(context, GREY);
    });
    context.globalAlpha = 1;
    for (const [code, dot] of this.dots) {
      if (points[code] && dot.silent) silentMark(context, points[code], this.radiusPx(dot) + 0.5);
      if (!points[code] || !dot.withheld || dot.silent) continue;
      circle(context, points[code], this.radiusPx(dot));
      stroke(context, GREY, 1.2);
    }
    for (const [code, dot] of this.dots) {
      if (!points[code] || dot.withheld) continue;
      const earlier = this.earlierDots.get(code);
      circle(context, points[code], this.radiusPx(earlier) * (1 - glide) + this.radiusPx(dot) * glide);
      fill(context, mixColours(earlier?.colour ?? dot.colour, dot.colour, glide));
      stroke(context, theme.rim, 1);
    }
    for (const [code, size] of this.rings) {
      if (!points[code]) continue;
      circle(context, points[code], this.radiusPx({ size: (this.earlierRings.get(code) ?? size) * (1 - glide) + size * glide }));
      context.setLineDash([3, 3]);
      stroke(context, theme.ink, 1.5);
      context.setLineDash([]);
    }
    for (const code of [selected, this.pointedAt].filter((code) => points[code])) {
      circle(context, points[code], this.radiusPx(this.dots.get(code)) + 4);
      stroke(context, theme.ground, 5);
      stroke(context, theme.ink, 2.5);
    }
    for (const { point, badge } of this.frame.spots) {
      if (badge) continue;
      mark(context, "diamond", this.project(point)[0], 3.5);
      fill(context, GREY);
    }
    this.dashboard.areas.paint(context, this);
    this.paintNames(context, points, selected);
  }

  paintFlowDiscs(context) {
    const { discs } = layOut({ ...this.frame.flow_map, arrows: [] }, this);
    paintDiscs(context, discs, this.frame.flow_map, this, this.earlierRadiiPx);
    const { inSight } = this;
    const seen = discs.filter(({ at }) => inSight.contains(at));
    const square = (at, halfPx) => L.bounds(at.subtract([halfPx, halfPx]), at.add([halfPx, halfPx]));
    const boxes = seen.filter((disc) => !disc.is_faded).map(({ at, radiusPx }) => square(at, 0.7 * radiusPx));
    const taken = [...this.paintEdges(context, boxes), ...boxes];
    const heads = (this.flows?.arrows ?? []).slice(-MOST_ARROWS_AVOIDED).flatMap(({ middle: [from, to], width_px: widthPx }) =>
      [0.15, 0.4, 0.65, 0.9].map((share) => square(from.add(to.subtract(from).multiplyBy(share)), widthPx + 2)));
    context.font = `600 ${12 * this.textScale}px Inter, sans-serif`;
    const pointed = seen.filter((disc) => disc.is_chosen || disc.place === this.level.ids[this.pointedAt]);
    for (const { at, name, radiusPx } of new Set([...pointed, ...seen.filter((disc) => !disc.is_faded).slice(0, MOST_DISC_NAMES)])) {
      paintLabel(context, name, at, radiusPx + 7, taken, heads, this.theme);
    }
  }

  get inSight() {
    const corner = this.map.containerPointToLayerPoint([0, 0]);
    return L.bounds(corner, corner.add(this.map.getSize()));
  }

  // Paints the cues clear of the `dots`, and gives the boxes that names must avoid.
  paintEdges(context, dots) {
    const { inSight } = this;
    const corner = inSight.min;
    const taken = [...around(inSight), ...this.covers.map(({ min, max }) => L.bounds(min.add(corner), max.add(corner)))];
    taken.push(L.bounds(corner, corner.add(ZOOM_BUTTONS_PX)), L.bounds(inSight.max.subtract(SCALE_BAR_PX), inSight.max));
    context.font = "600 12px Inter, sans-serif";
    paintCues(context, this.cues, inSight, taken, dots, this.theme);
    return taken;
  }

  paintNames(context, points, selected) {
    const pins = this.frame.pins.filter(([code]) => points[code]);
    const box = (code, halfPx) => L.bounds(points[code].subtract([halfPx, halfPx]), points[code].add([halfPx, halfPx]));
    const { inSight } = this;
    const seen = [...this.dots].filter(([code]) => points[code] && inSight.contains(points[code]));
    // Among very many dots no side is free, and looking for one is slow.
    const dots = seen.length > MOST_DOTS_AVOIDED ? [] : seen.map(([code, dot]) => box(code, this.radiusPx(dot) * 0.8));
    const taken = [...this.paintEdges(context, dots), ...pins.map(([code]) => box(code, 9))];
    context.font = "600 12px Inter, sans-serif";
    for (const [code, text, colour] of pins) {
      circle(context, points[code], text ? 11 : 6.5);
      fill(context, text ? colour : "#fff");
      stroke(context, text ? "#fff" : colour, text ? 2 : 3);
      Object.assign(context, { fillStyle: "#fff", textAlign: "center" });
      context.fillText(text, points[code].x, points[code].y + 0.5);
    }
    const offers = this.frame.spots.filter(({ badge }) => badge).map((spot) => ({ ...spot, at: this.project(spot.point)[0] }));
    for (const { at, badge } of offers) {
      circle(context, at, 10);
      fill(context, SERVICE_COLOUR);
      stroke(context, "#fff", 2);
      Object.assign(context, { fillStyle: "#fff", textAlign: "center" }).fillText(badge, at.x, at.y + 0.5);
      taken.push(L.bounds(at.subtract([10, 10]), at.add([10, 10])));
    }
    for (const { at, name } of offers.reverse()) paintLabel(context, name, at, 15, taken, dots, this.theme);
    context.font = `600 ${12 * this.textScale}px Inter, sans-serif`;
    // An audience cannot point at a row to find its place.
    const { stop, isPresenting } = this.dashboard.presenter;
    const listed = (stop || isPresenting) && !this.frame.labels.length ? this.frame.rows.slice(0, 6).map(({ change }) => this.level.ids.indexOf(change?.place)) : [];
    for (const code of new Set([this.pointedAt, selected, ...this.frame.labels, ...listed])) {
      if (!points[code] || !inSight.contains(points[code])) continue;
      const gapPx = Math.max(this.radiusPx(this.dots.get(code)), pins.length ? 10 : 0) + (code === selected || code === this.pointedAt ? 9 : 5);
      paintLabel(context, this.level.names[code], points[code], gapPx, taken, dots, this.theme);
    }
    paintDistrictNames(context, this, taken, dots);
    // With no street map of our own, the zones' names are the only landmarks that are sure to be there.
    const { landmarks } = this.level;
    if (!landmarks) return;
    context.font = `500 ${11 * this.textScale}px Inter, sans-serif`;
    const gapPx = Math.min(26 / this.metresPerPx + 6, 60);
    const zones = [...this.project(landmarks.points).entries()].filter(([, point]) => point && inSight.contains(point));
    for (const [code, point] of zones.length > MOST_LANDMARKS ? [] : zones) {
      paintLabel(context, landmarks.names[code], point, gapPx, taken, dots, { ...this.theme, ink: this.theme.soft });
    }
  }
}

// Four boxes that fill everything outside one, so that no name is cut by the map's edge.
function around({ min, max }, far = 1e6) {
  return [[-far, -far, min.x, far], [max.x, -far, far, far], [-far, -far, far, min.y], [-far, max.y, far, far]]
    .map(([left, top, right, bottom]) => L.bounds([left, top], [right, bottom]));
}
