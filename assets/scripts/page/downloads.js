// The download menu. Tables and reports come from the server; the picture is made here, from what is on the screen.
import { byId, element, request } from "../dom.js";
import { circle, fill, GREY, mark, MARK_CORNERS, silentMark, stroke, trace } from "../map/canvas_shapes.js";

const PICTURE_SCALE = 2;
const TITLE_PX = 64;

export class Downloads {
  constructor(dashboard) {
    this.dashboard = dashboard;
    byId("share").dataset.opens = "downloads";
    document.addEventListener("click", ({ target }) => target.dataset?.download && this.save(target.dataset.download, target.closest("#downloads, .field").querySelector(".saving")));
  }

  async save(name, status) {
    const { dashboard } = this;
    status.replaceChildren("Preparing…", element("progress"));
    try {
      if (dashboard.player.playing) dashboard.player.pause();
      await dashboard.settled;
      const content = name === "map.png" ? await this.picture() : await (await request(`download/${name}?${dashboard.query()}`)).blob();
      const href = URL.createObjectURL(content);
      element("a", { href, download: `${dashboard.scene.file_stem ?? dashboard.view.page}-${name}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      status.textContent = "";
    } catch (error) {
      status.textContent = error.message;
    }
  }

  async picture() {
    const { scene, map, player } = this.dashboard;
    while (map.glide < 1) await new Promise(requestAnimationFrame);
    const container = map.map.getContainer();
    const box = container.getBoundingClientRect();
    const canvas = element("canvas", { width: box.width * PICTURE_SCALE, height: (box.height + TITLE_PX) * PICTURE_SCALE });
    const context = canvas.getContext("2d");
    context.scale(PICTURE_SCALE, PICTURE_SCALE);
    context.translate(-box.x, TITLE_PX - box.y);
    context.fillStyle = map.theme.ground;
    context.fillRect(box.x, box.y, box.width, box.height);
    const copyTiles = (pane) => {
      for (const tile of container.querySelectorAll(`.leaflet-${pane}-pane .leaflet-tile-loaded`)) {
        const { x, y, width, height } = tile.getBoundingClientRect();
        context.filter = getComputedStyle(tile.closest(".leaflet-layer")).filter;
        if (tile.naturalWidth && !tile.dataset.unreadable) context.drawImage(tile, x, y, width + 0.5, height + 0.5);
      }
      context.filter = "none";
    };
    // Painted anew, so that it is sharp whatever the screen.
    const paintCanvas = (painted) => {
      const { x, y } = map.map.layerPointToContainerPoint([0, 0]);
      context.save();
      context.translate(box.x + x, box.y + y);
      painted.paintOn(context);
      context.restore();
    };
    copyTiles("tile");
    paintCanvas(map.lower);
    copyTiles("names");
    paintCanvas(map.upper);
    for (const part of document.querySelectorAll("#legend, .leaflet-control-scale-line, .leaflet-control-attribution")) copyElement(context, part);

    context.fillStyle = getComputedStyle(byId("timeline")).backgroundColor;
    context.fillRect(box.x, box.y - TITLE_PX, box.width, TITLE_PX);
    const ahead = scene.playback === "ahead" ? ` · forecast for ${player.frames[player.ahead].label}` : "";
    const lines = [[scene.title ?? "", "650 18px", map.theme.ink, scene.credit ? 15 : 22], [(scene.caption ?? "") + ahead, "400 14px", map.theme.soft, scene.credit ? 35 : 45]];
    if (scene.credit) lines.push([scene.credit, "400 11px", map.theme.soft, 53]);
    for (const [text, font, fillStyle, downPx] of lines) {
      Object.assign(context, { font: `${font} Inter, sans-serif`, fillStyle, textBaseline: "middle", textAlign: "left" });
      context.fillText(text, box.x + 14, box.y - TITLE_PX + downPx, box.width - 28);
    }
    return new Promise((resolve) => canvas.toBlob(resolve));
  }
}

// As much of the style sheet as a legend uses: backgrounds, words, keys and the labels of a ramp.
function copyElement(context, part) {
  const style = getComputedStyle(part);
  const { x, y, width, height } = part.getBoundingClientRect();
  if (!width) return;
  context.beginPath();
  context.roundRect(x, y, width, height, parseFloat(style.borderRadius));
  fill(context, style.backgroundColor);
  if (parseFloat(style.borderBottomWidth)) {
    trace(context, [{ x, y }, { x, y: y + height }, { x: x + width, y: y + height }, { x: x + width, y }]);
    stroke(context, style.borderBottomColor, 1.5);
  }
  if (part.matches(".key")) copyKey(context, part, { x: x + parseFloat(getComputedStyle(part, "::before").width) / 2, y: y + height / 2 });
  const lettering = { font: `${style.fontWeight} ${style.fontSize} Inter, sans-serif`, fillStyle: style.color, textBaseline: "middle" };
  if (part.dataset.label) Object.assign(context, lettering, { textAlign: "center" }).fillText(part.dataset.label, x + width, y + height + 10);
  for (const node of part.childNodes) {
    if (node instanceof Element) copyElement(context, node);
    else for (const { 0: word, index } of node.data.matchAll(/\S+/g)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const at = range.getBoundingClientRect();
      Object.assign(context, lettering, { textAlign: "left" }).fillText(word, at.x, at.y + at.height / 2 + 1, at.width);
    }
  }
}

function copyKey(context, key, middle) {
  const [, shape] = key.className.match(/key-(\w+)/);
  const colour = key.style.getPropertyValue("--colour");
  context.setLineDash(["dashed", "outline"].includes(shape) ? [3, 4] : []);
  if (shape === "silent") silentMark(context, middle, 4);
  else if (["line", "dashed"].includes(shape)) {
    trace(context, [{ ...middle, x: middle.x - 10 }, { ...middle, x: middle.x + 10 }]);
    stroke(context, colour, shape === "line" ? parseFloat(key.style.getPropertyValue("--width")) : 1.5);
  } else {
    if (shape in MARK_CORNERS) mark(context, shape, middle, 5);
    else circle(context, middle, shape === "ring" ? 3.5 : 5);
    if (!["ring", "outline"].includes(shape)) fill(context, colour);
    stroke(context, GREY, shape === "dot" ? 0.5 : 1.2);
  }
  context.setLineDash([]);
}
