// What part of the city is in sight, and what is under the pointer.
"use strict";

class CityMap extends Canvases {
  constructor(map, dashboard) {
    super(map, dashboard);
    map.attributionControl.setPrefix(false);
    map.on("mousemove", (event) => this.hover(event));
    map.on("mouseout movestart", () => this.hover(null));
    map.on("click", (event) => (dashboard.areas.isDrawing ? dashboard.areas.addCorner(event) : this.find(event.layerPoint)?.choose?.()));
    map.on("moveend", () => flattenTiles(map));
    map.on("moveend", () => this.countFarSites());
    byId("beyond").onclick = () => (this.isRouteLost ? this.reveal(true) : map.fitBounds(this.farSites(true), { padding: [90, 90] }));
    map.getContainer().addEventListener("error", () => {
      if (!dashboard.city.tiles) map.attributionControl.setPrefix("The street map needs a network, or an extract on the Data page");
    }, { capture: true, once: true });
    map.getContainer().addEventListener("load", () => flattenTiles(map), { capture: true });
    new ResizeObserver(() => map.invalidateSize()).observe(map.getContainer());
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
    const { bounds, fit } = this.dashboard.city;
    const isValid = Math.abs(lat) <= 85 && Math.abs(lon) <= 180 && zoom >= 0;
    this.map.invalidateSize(); // the details may just have opened
    if (isValid) this.map.setView([lat, lon], zoom, { animate: false });
    else if (bounds) this.map.fitBounds(bounds, { ...fit, animate: false });
    return isValid;
  }

  // Places with figures that lie far from where the page opens, such as another campus, and are out of sight.
  farSites(withTheRest) {
    const { bounds } = this.dashboard.city;
    if (!bounds || this.dashboard.scene?.cells) return [];
    const [home, inSight] = [L.latLngBounds(bounds).pad(1), this.map.getBounds()];
    return this.positionsOf([...this.dots].filter(([, dot]) => !dot.withheld).map(([code]) => code))
      .filter((spot) => withTheRest || !(inSight.contains(spot) || (home.contains(spot) && home.intersects(inSight))));
  }

  countFarSites() {
    const [{ length }, { isRouteLost }] = [this.farSites(), this];
    const textContent = isRouteLost ? "The chosen route is out of sight. Show it" : `${length} more far away. Show all`;
    Object.assign(byId("beyond"), { hidden: !length && !isRouteLost, textContent });
  }

  get isRouteLost() {
    const stops = this.dashboard.scene?.view.page === "routes" && this.frame ? this.pinned : [];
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
    const [place, route] = [this.positionsOf([this.selected]), this.pinned];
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
    const code = nearest(this.project(level.points), pointer, (index) => this.radiusPx(this.dots.get(index)) + 4);
    if (code >= 0) {
      return { title: level.names[code], text: this.dots.get(code)?.tip, choose: () => dashboard.choosePlace(level.ids[code]) };
    }
    const spot = this.frame.spots.findLast(({ point, badge }) => this.project(point)[0].distanceTo(pointer) < (badge ? 11 : 6));
    if (spot) return { title: spot.name, text: spot.tip };
    for (const { points, names, categories } of this.layers.values()) {
      const venue = nearest(this.project(points), pointer, () => 7);
      if (venue >= 0) return { title: names[venue], text: categories[venue] };
    }
    const line = this.lines.findLast(({ path, tip, width_px: widthPx }) => tip && path.some((point, index) =>
      index && L.LineUtil.pointToSegmentDistance(pointer, path[index - 1], point) < widthPx / 2 + 3));
    return line && { title: line.tip, choose: line.change && (() => dashboard.change(line.change)) };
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

// Leaflet's 3D transforms make each tile a layer, which a machine with no graphics card scales
// again for every frame. In 2D they are scaled once, and playback is two to three times as fast.
function flattenTiles(map) {
  if (map.getContainer().querySelector(".leaflet-zoom-anim")) return;
  for (const { style } of map.getContainer().querySelectorAll(".leaflet-tile, .leaflet-tile-container")) {
    style.transform = style.transform.replace(/translate3d\((.*), 0px\)/, "translate($1)");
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
