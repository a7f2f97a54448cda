// Everything that rests on Leaflet's private parts. Check this file when dash-leaflet is upgraded.

export const { L } = window; // dash-leaflet brings it.

// dash-leaflet makes the map, and this is how Leaflet hands it over.
export const leafletMap = new Promise((resolve) => {
  L.Map.addInitHook(function () {
    this.whenReady(() => resolve(this));
  });
});

// Leaflet's canvas renderer follows pans and zooms; only its painting is replaced.
export const PaintedCanvas = L.Canvas.extend({
  _draw() {
    this.paintOn(this._ctx);
  },
  paintOn(context) {
    this.options.paint(Object.assign(context, { lineCap: "round", lineJoin: "round", textBaseline: "middle", globalAlpha: 1 }));
  },
  repaint() {
    this._redraw();
  },
});

// Leaflet's 3D transforms make each tile a layer, which a machine with no graphics card scales
// again for every frame. In 2D they are scaled once, and playback is two to three times as fast.
export function flattenTiles(map) {
  if (map.getContainer().querySelector(".leaflet-zoom-anim")) return;
  for (const { style } of map.getContainer().querySelectorAll(".leaflet-tile, .leaflet-tile-container")) {
    style.transform = style.transform.replace(/translate3d\((.*), 0px\)/, "translate($1)");
  }
}
