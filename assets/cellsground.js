// What lies under a cell log: its transitions, on the streets or, with no positions, on nothing.
// It borrows the map from the other pages, and gives it back as it was.
"use strict";

class CellsGround {
  constructor(map) {
    this.map = map;
    this.edges = L.layerGroup().addTo(map);
    this.renderer = L.canvas({ padding: 0.5 });
  }

  show({ version, points, edges, ground, tiles }) {
    if (version === this.version) return;
    const { map } = this;
    this.version = version;
    this.edges.clearLayers();
    this.due = [];
    if (ground === "kept") return;
    this.borrowed ??= this.borrow();
    map.setMaxBounds(null);
    map.options.minZoom = 2;
    for (const layer of this.borrowed.tiles) {
      if (ground === "graph" || tiles) layer.remove();
      if (tiles) layer.setUrl(tiles);
      if (ground === "map") this.due.push(layer);
    }
    byId("app").dataset.ground = ground;
    const at = (code) => [points[2 * code + 1], points[2 * code]];
    for (const [pairs, weight, opacity] of edges) {
      const options = { renderer: this.renderer, color: GREY, weight, opacity, interactive: false };
      this.edges.addLayer(L.polyline(pairs.map((pair) => pair.map(at)), options));
    }
  }

  // Only once the view has moved, or tiles would be fetched for where the last graph lay.
  addTiles() {
    for (const layer of this.due) layer.addTo(this.map);
  }

  borrow() {
    const { map } = this;
    const tiles = [];
    map.eachLayer((layer) => layer instanceof L.TileLayer && tiles.push(layer));
    const { minZoom, maxBounds } = map.options;
    return { tiles, minZoom, maxBounds, centre: map.getCenter(), zoom: map.getZoom() };
  }

  restore() {
    this.version = null;
    if (!this.borrowed) return;
    const { tiles, minZoom, maxBounds, centre, zoom } = this.borrowed;
    this.borrowed = null;
    delete byId("app").dataset.ground;
    this.edges.clearLayers();
    this.map.setView(centre, zoom, { animate: false }).setMaxBounds(maxBounds).options.minZoom = minZoom;
    for (const layer of tiles) layer.addTo(this.map);
  }
}
