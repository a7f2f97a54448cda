// Tells the server where the map was clicked, if the scene asks for that.
const FINGER_PX = 14;
const DOUBLE_CLICK_MS = 220;

export function sendPoints(map, dashboard) {
  let waiting;
  map.on("click", ({ latlng, layerPoint }) => {
    if (!dashboard.scene?.takes_points) return;
    const reachM = latlng.distanceTo(map.layerPointToLatLng(layerPoint.add([FINGER_PX, 0])));
    // The click waits, since a double click only zooms.
    clearTimeout(waiting);
    waiting = setTimeout(() => dashboard.scene.takes_points && dashboard.change({ point: [latlng.lng, latlng.lat, reachM] }), DOUBLE_CLICK_MS);
  });
  map.on("dblclick", () => clearTimeout(waiting));
}
