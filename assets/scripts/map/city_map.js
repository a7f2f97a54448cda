// What part of the city is in sight, and what is under the pointer.
import { byId, clamp, element } from "../dom.js";
import { districtAt } from "./districts.js";
import { cuesFor } from "./edge_cues.js";
import { findFlow } from "./flow_map.js";
import { FramePainter } from "./frame_painter.js";
import { Ground, HOME_FIT } from "./ground.js";
import { flattenTiles, L } from "./leaflet_private.js";

const KEPT_LEVELS = 6;

export class CityMap extends FramePainter {
  constructor(map, dashboard) {
    super(map, dashboard);
    this.ground = new Ground(map);
    this.levels = new Map();
    map.attributionControl.setPrefix(false);
    map.on("mousemove", (event) => this.hover(event));
    map.on("mouseout movestart", () => this.hover(null));
    map.on("click", (event) => (dashboard.areas.isDrawing ? dashboard.areas.addCorner(event) : this.find(event.layerPoint)?.choose?.()));
    map.on("moveend", () => flattenTiles(map));
    map.on("moveend", () => this.countFarSites());
    byId("beyond").onclick = () => (this.isRouteLost ? this.reveal(true) : map.fitBounds(this.sites.map(({ spot }) => spot), { padding: [90, 90] }));
    map.getContainer().addEventListener("error", () => {
      this.hasLostTiles = true;
      if (this.level.ground.is_online) map.attributionControl.setPrefix("The street map needs a network, or an extract on the Data page");
    }, { capture: true });
    map.getContainer().addEventListener("load", () => flattenTiles(map), { capture: true });
    new ResizeObserver(() => map.invalidateSize()).observe(map.getContainer());
  }

  get knownLevels() {
    return [...this.levels.keys()].join(" ");
  }

  // The server sends the places only when the browser does not have that version of them.
  keepLevel({ level, level_version: version }) {
    const kept = level ?? this.levels.get(version);
    this.levels.delete(version);
    this.levels = new Map([...this.levels, [version, kept]].slice(-KEPT_LEVELS));
  }

  setLevel(version) {
    if (version === this.level?.version) return;
    Object.assign(this, { level: this.levels.get(version), dots: new Map(), frame: null });
    this.ground.show(this.level);
  }

  restyle() {
    super.restyle();
    this.ground.redraw();
  }

  // Moves as the scene's camera says. A `position`, or "" for home, comes from the address and goes first.
  aim({ camera, focus }, { position, isNewPage, isNewPlace, hasMoved }) {
    const framing = camera === "fit" && String([this.level.ground.key, focus]);
    this.map.invalidateSize(); // The details may just have opened.
    this.ground.place();
    if (framing) {
      if (framing !== this.framing) this.fit(focus);
    } else if (position === false || !this.moveTo(position)) {
      if (camera === "close") this.closeIn(hasMoved || isNewPage);
      else if (hasMoved) this.reveal(!isNewPlace);
    }
    this.framing = framing;
    if (this.hasLostTiles) this.ground.redraw();
    this.hasLostTiles = false;
    this.ground.finish();
  }

  // The whole levels by which the map is closer than where it opens. Opening the details does not change it.
  get closer() {
    const { home } = this.level.ground;
    if (!home) return 0;
    const beside = this.boxOf("details");
    const detailsPx = beside && beside.min.x >= this.map.getSize().x - 1 ? beside.getSize().x : 0;
    const [acrossPx, downPx] = HOME_FIT.padding;
    const homeZoom = Math.min(this.map.getBoundsZoom(home, false, [2 * acrossPx - detailsPx, 2 * downPx]), HOME_FIT.maxZoom);
    const levels = this.map.getZoom() - homeZoom;
    return Math.trunc(levels + 0.25 * Math.sign(levels)) || 0;
  }

  goHome() {
    const { camera, focus } = this.dashboard.scene;
    if (camera === "fit") this.fit(focus);
    else this.moveTo(null);
  }

  // Above the legend or beside it, whichever leaves more room.
  fit(bounds) {
    const { map } = this;
    if (!bounds) return;
    map.invalidateSize();
    const { x, y } = map.getSize();
    const [sidePx, edgePx] = [Math.min(x / 8, 90), Math.min(y / 9, 70)];
    const legend = this.boxOf("legend");
    const [best] = [[sidePx, legend ? y - legend.min.y + 25 : edgePx], [(legend?.max.x ?? 0) + 30, edgePx / 1.5]]
      .map(([leftPx, bottomPx]) => ({
        paddingTopLeft: [leftPx, edgePx],
        paddingBottomRight: [sidePx, bottomPx],
        room: map.getBoundsZoom(bounds, false, [Math.min(leftPx + sidePx, x - 1), edgePx + bottomPx]),
      }))
      .sort((a, b) => b.room - a.room);
    map.fitBounds(bounds, { ...best, maxZoom: 17, animate: false });
  }

  setFrame(frame, glideMs) {
    super.setFrame(frame, glideMs);
    if (this.pointer) this.hover(this.pointer);
    this.countFarSites();
  }

  get position() {
    const { lat, lng } = this.map.getCenter();
    return [lat.toFixed(5), lng.toFixed(5), this.map.getZoom()].join("_");
  }

  // To a position as above, which it says; or else to where the page opens.
  moveTo(position) {
    const [lat, lon, zoom] = position?.split("_").map(Number) ?? [];
    const { home } = this.level.ground;
    const isValid = Math.abs(lat) <= 85 && Math.abs(lon) <= 180 && zoom >= 0;
    this.map.invalidateSize(); // the details may just have opened
    if (isValid) this.map.setView([lat, lon], zoom, { animate: false });
    else if (home) this.map.fitBounds(home, HOME_FIT);
    return isValid;
  }

  // The places or clusters that have figures, largest first.
  get sites() {
    const discs = this.frame?.flow_map?.discs;
    if (discs) return discs.map(({ point: [lon, lat], name }) => ({ spot: [lat, lon], name }));
    return [...this.dots].filter(([, dot]) => !dot.withheld)
      .flatMap(([code]) => this.positionsOf([code]).map((spot) => ({ spot, name: this.level.names[code] })));
  }

  // Those that lie far from where the page opens, such as another campus, and are out of sight.
  farSites() {
    const bounds = this.level?.ground.home;
    if (!bounds) return [];
    const [home, inSight] = [L.latLngBounds(bounds).pad(1), this.map.getBounds()];
    return this.sites.filter(({ spot }) => !(inSight.contains(spot) || (home.contains(spot) && home.intersects(inSight))));
  }

  countFarSites() {
    const far = this.farSites();
    const [{ length }, { isRouteLost }] = [far, this];
    const hadCues = this.cues.length;
    this.cues = cuesFor(far, this.map);
    if (hadCues || length) this.upper.repaint();
    const textContent = isRouteLost ? "The chosen route is out of sight. Show it" : `${length} more far away. Show all`;
    Object.assign(byId("beyond"), { hidden: !length && !isRouteLost, textContent });
  }

  get isRouteLost() {
    const stops = this.dashboard.scene?.camera === "route" && this.frame ? this.pinned : [];
    return stops.length > 1 && !this.map.getBounds().intersects(stops);
  }

  get pinned() {
    return this.positionsOf(this.frame.pins.map(([code]) => code));
  }

  positionsOf(codes) {
    return codes.map((code) => [this.level.points[2 * code + 1], this.level.points[2 * code]]).filter(([lat]) => Number.isFinite(lat));
  }

  // Marks the place of the row that the pointer or the keyboard is on.
  pointAt(id) {
    const code = this.level?.ids.indexOf(id);
    if (code === this.pointedAt) return;
    this.pointedAt = code;
    this.upper.repaint();
  }

  // Brings the chosen place or route into sight, if it is not.
  reveal(isRouteFirst) {
    this.map.invalidateSize(); // the details may just have opened
    const chosen = this.frame.flow_map?.discs.filter((disc) => disc.is_chosen).map(({ point: [lon, lat] }) => [lat, lon]);
    const [place, route] = [chosen ?? this.positionsOf([this.selected]), this.pinned];
    const spots = (isRouteFirst && route.length) || !place.length ? route : place;
    if (this.selected < 0) spots.push(...this.frame.outline.flatMap((ring) => ring.flatMap((lon, at) => (at % 2 ? [] : [[ring[at + 1], lon]]))));
    if (this.areInSight(spots)) return;
    const isNear = spots.length === 1 && this.map.getBounds().pad(0.5).contains(spots);
    if (isNear) this.map.panInside(spots[0], this.margins);
    else this.map.fitBounds(spots, { maxZoom: this.map.getZoom(), ...this.margins });
  }

  // Not at the very edge, nor under a panel.
  areInSight(spots) {
    const [inside, covers] = [this.map.getBounds().pad(-0.02), this.measureCovers()];
    return spots.every((spot) => inside.contains(spot) && !covers.some((box) => box.contains(this.map.latLngToContainerPoint(spot))));
  }

  get margins() {
    const { y } = this.map.getSize();
    const legendPx = y - (this.boxOf("legend")?.min.y ?? y);
    return { paddingTopLeft: [70, 70], paddingBottomRight: [70, clamp(legendPx + 20, 60, y / 2)] };
  }

  // Around the pins and the recommended services, which are too close to tell apart from far away.
  // At the same place, only a new ranking that is partly out of sight moves the map.
  closeIn(isNewPlace) {
    this.map.invalidateSize();
    const spots = [...this.pinned, ...this.frame.spots.filter(({ badge }) => badge).map(({ point: [lon, lat] }) => [lat, lon])];
    const isLost = String(spots) !== this.closedInOn && !this.areInSight(spots);
    this.closedInOn = String(spots);
    if (isLost || (spots.length && isNewPlace)) this.map.fitBounds(spots, { maxZoom: 17.5, ...this.margins });
  }

  find(pointer) {
    if (!this.frame) return null;
    const { dashboard, level } = this;
    const cue = this.cues.find(({ box }) => box?.contains(pointer));
    if (cue) return { title: cue.name, text: "Click to go there.", choose: () => this.map.fitBounds(cue.spots, { maxZoom: this.map.getZoom(), ...this.margins }) };
    const flow = this.flows && findFlow(this.flows, pointer, dashboard);
    if (flow) return flow;
    const code = this.flows ? -1 : nearest(this.project(level.points), pointer, (index) => this.radiusPx(this.dots.get(index)) + 4);
    if (code >= 0) {
      const canChoose = !level.only_marks_choose || new Map(dashboard.scene.marks).has(code);
      return { title: level.names[code], text: this.dots.get(code)?.tip, choose: canChoose ? () => dashboard.change({ clicked: level.ids[code] }) : null };
    }
    const spot = this.frame.spots.findLast(({ point, badge }) => this.project(point)[0].distanceTo(pointer) < (badge ? 11 : 6));
    if (spot) return { title: spot.name, text: spot.tip };
    for (const { points, names, categories } of this.layers.values()) {
      const venue = nearest(this.project(points), pointer, () => 7);
      if (venue >= 0) return { title: names[venue], text: categories[venue] };
    }
    const line = this.lines.findLast(({ path, tip, width_px: widthPx }) => tip && path.some((point, index) =>
      index && L.LineUtil.pointToSegmentDistance(pointer, path[index - 1], point) < widthPx / 2 + 3));
    if (!line) return districtAt(this, pointer);
    return { title: line.tip, choose: line.change && (() => dashboard.change(line.change)) };
  }

  hover(event) {
    this.pointer = event;
    const { isDrawing, corners } = this.dashboard.areas;
    if (corners.length) this.upper.repaint();
    const found = event && !isDrawing && this.find(event.layerPoint);
    const tooltip = byId("tooltip");
    tooltip.hidden = !found;
    this.map.getContainer().style.cursor = isDrawing ? "crosshair" : found?.choose ? "pointer" : "";
    if (!found) return;
    tooltip.replaceChildren(element("b", {}, found.title), found.text ?? "");
    const { x, y } = event.containerPoint;
    const left = clamp(x - tooltip.offsetWidth / 2, 4, this.map.getSize().x - tooltip.offsetWidth - 4);
    tooltip.style.translate = `${left}px ${y > 90 ? y - tooltip.offsetHeight - 14 : y + 22}px`;
  }
}

// The index of the closest point that reaches the pointer, or -1.
function nearest(points, pointer, reachPx) {
  let [best, bestPx] = [-1, Infinity];
  points.forEach((point, index) => {
    const awayPx = point?.distanceTo(pointer) ?? Infinity;
    if (awayPx < bestPx && awayPx <= reachPx(index)) [best, bestPx] = [index, awayPx];
  });
  return best;
}
