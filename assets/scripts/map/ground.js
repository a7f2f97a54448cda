// What lies under the frames: a street map or nothing, and the fixed edges between places.
import { byId, element, root } from "../dom.js";
import { GREY } from "./canvas_shapes.js";
import { L } from "./leaflet_private.js";

const OSM_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";
const CREDIT = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';
const NO_TILE = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";
export const HOME_FIT = { maxZoom: 17, padding: [24, 24], animate: false };

export class Ground {
  constructor(map) {
    this.map = map;
    this.tiles = [];
    this.leftAt = new Map(); // The centre and the zoom, by the key of each ground seen before.
    this.edges = L.layerGroup().addTo(map);
    this.renderer = L.canvas({ padding: 0.5 });
    map.createPane("names").style.zIndex = 420;
  }

  show({ ground, points, edges }) {
    if (JSON.stringify(ground) !== JSON.stringify(this.ground)) this.replace(ground);
    this.edges.clearLayers();
    const at = (code) => [points[2 * code + 1], points[2 * code]];
    for (const [pairs, weight, opacity] of edges) {
      const options = { renderer: this.renderer, color: GREY, weight, opacity, interactive: false };
      this.edges.addLayer(L.polyline(pairs.map((pair) => pair.map(at)), options));
    }
  }

  replace(ground) {
    const { map, ground: old } = this;
    this.ground = ground;
    if (old?.home) this.leftAt.set(old.key, [map.getCenter(), map.getZoom()]);
    if (old?.key !== ground.key) this.isUnplaced = true;
    if (this.isUnplaced || old.tiles !== ground.tiles || old.is_online !== ground.is_online || JSON.stringify(old.server) !== JSON.stringify(ground.server)) this.makeTiles();
    map.setMaxBounds(null);
    map.options.minZoom = ground.limits ? ground.zooms[0] : 2;
    byId("layers").hidden = !ground.tiles;
    byId("app").classList.toggle("groundless", !ground.tiles && !ground.is_online);
  }

  makeTiles() {
    const { tiles, is_online: isOnline, server, covered: bounds, zooms: [minZoom, maxNativeZoom] } = this.ground;
    for (const layer of this.tiles) layer.remove();
    const own = { bounds, minZoom, maxNativeZoom, maxZoom: 20, theme: () => document.documentElement.dataset.theme };
    // Without `crossOrigin`, the browser would refuse to save the map as a picture.
    const online = { referrerPolicy: "strict-origin-when-cross-origin", crossOrigin: "anonymous", errorTileUrl: NO_TILE, maxNativeZoom: 19, maxZoom: 20 };
    this.tiles = [];
    if (server) {
      // Leaflet reads an attribution as HTML. With an extract, the lines on the map are still OpenStreetMap's.
      const attribution = element("span", {}, server.credit).innerHTML + (tiles ? ` · Streets ${CREDIT}` : "");
      this.tiles.push(this.withoutCorsIfNeeded(L.tileLayer(server.url, { ...online, className: "online", attribution })));
    } else if (isOnline) this.tiles.push(L.tileLayer(OSM_TILES, { ...online, className: "online", attribution: CREDIT }));
    else if (tiles) {
      this.tiles.push(L.tileLayer(root + tiles, { ...own, layer: "ground", attribution: CREDIT }));
      this.tiles.push(L.tileLayer(root + tiles, { ...own, layer: "names", pane: "names" }));
    }
  }

  // A server that sends no CORS header can still be shown, though its tiles cannot be saved in a picture.
  withoutCorsIfNeeded(layer) {
    const untried = new WeakMap();
    layer.on("tileloadstart", ({ tile }) => untried.set(tile, tile.src));
    return layer.on("tileerror", ({ tile }) => {
      if (!untried.has(tile)) return;
      Object.assign(tile, { crossOrigin: null, src: untried.get(tile) });
      tile.dataset.unreadable = "true";
      untried.delete(tile);
      tile.addEventListener("load", () => tile.src !== NO_TILE && this.map.attributionControl.setPrefix(false));
    });
  }

  // A new ground opens where the viewer left it, or else at its home.
  place() {
    if (!this.isUnplaced) return;
    const { key, home } = this.ground;
    this.isUnplaced = false;
    if (this.leftAt.has(key)) this.map.setView(...this.leftAt.get(key), { animate: false });
    else if (home) this.map.fitBounds(home, HOME_FIT);
  }

  // This comes once the map has moved, or tiles would be fetched for where it was before.
  finish() {
    for (const layer of this.tiles) layer.addTo(this.map);
    if (this.ground.limits && !this.map.options.maxBounds?.isValid()) this.map.setMaxBounds(this.ground.limits);
  }

  // For a new theme, or after the network was lost.
  redraw() {
    for (const layer of this.ground?.tiles ? this.tiles : []) layer.redraw();
  }
}
