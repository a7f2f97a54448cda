// Shapes on a canvas, in pixels. A path is an array of {x, y}.
import { L } from "./leaflet_private.js";

export const GREY = "#8b93a1";

export function trace(context, path) {
  context.beginPath();
  for (const { x, y } of path) context.lineTo(x, y);
}

export function stroke(context, colour, widthPx) {
  Object.assign(context, { strokeStyle: colour, lineWidth: widthPx });
  context.stroke();
}

export function fill(context, colour) {
  context.fillStyle = colour;
  context.fill();
}

export function circle(context, { x, y }, radiusPx) {
  context.beginPath();
  context.arc(x, y, radiusPx, 0, 2 * Math.PI);
}

// Bends to the right, so that the two directions of a pair do not cover each other.
export function arcPath([from, to], gapPx) {
  const along = to.subtract(from);
  const control = from.add(along.divideBy(2)).add(L.point(-along.y, along.x).multiplyBy(0.16));
  const reach = Math.max(1 - gapPx / from.distanceTo(to), 0.6);
  return Array.from({ length: 13 }, (_, step) => {
    const t = (step / 12) * reach;
    return from.multiplyBy((1 - t) ** 2).add(control.multiplyBy(2 * t * (1 - t))).add(to.multiplyBy(t * t));
  });
}

export function shiftedPath(path, byPx) {
  const corners = L.LineUtil.simplify(path, 2.5);
  return corners.map((corner, index) => {
    const unit = (from, to) => (from && to ? to.subtract(from).divideBy(from.distanceTo(to) || 1) : L.point(0, 0));
    const along = unit(L.point(0, 0), unit(corners[index - 1], corner).add(unit(corner, corners[index + 1])));
    return corner.add([-along.y * byPx, along.x * byPx]);
  });
}

export function arrowhead(context, from, tip, sizePx) {
  const angle = Math.atan2(tip.y - from.y, tip.x - from.x);
  const corner = (turn) => ({ x: tip.x - sizePx * Math.cos(angle + turn), y: tip.y - sizePx * Math.sin(angle + turn) });
  trace(context, [corner(0.55), tip, corner(-0.55)]);
}

export function chevrons(context, path, widthPx) {
  let untilNextPx = 18;
  for (let index = 1; index < path.length; index++) {
    const [from, to] = [path[index - 1], path[index]];
    const lengthPx = from.distanceTo(to);
    for (; untilNextPx < lengthPx; untilNextPx += 14 + 3 * widthPx) {
      const tip = from.add(to.subtract(from).multiplyBy((untilNextPx + 0.01) / lengthPx));
      arrowhead(context, from, tip, widthPx * 0.7 + 1);
      stroke(context, "#fff", 1.2 + widthPx / 12);
    }
    untilNextPx -= lengthPx;
  }
}

export function paintLine(context, { path, colour, width_px: widthPx, style }, casing) {
  trace(context, path);
  if (style === "route") stroke(context, casing, widthPx + 3);
  if (style === "dashed") context.setLineDash([3, 4]);
  stroke(context, colour, widthPx);
  if (style === "dashed") context.setLineDash([]);
  if (style === "route") chevrons(context, path, widthPx);
  if (style === "arc") {
    const [before, end] = path.slice(-2);
    const beyond = end.add(end.subtract(before).multiplyBy((widthPx + 2) / (before.distanceTo(end) || 1)));
    arrowhead(context, before, beyond, 5 + widthPx * 1.7);
    fill(context, colour);
  }
}

export const MARK_CORNERS = {
  square: [[-0.8, -0.8], [0.8, -0.8], [0.8, 0.8], [-0.8, 0.8]],
  diamond: [[0, -1.1], [1.1, 0], [0, 1.1], [-1.1, 0]],
  hexagon: [[-0.5, -0.87], [0.5, -0.87], [1, 0], [0.5, 0.87], [-0.5, 0.87], [-1, 0]],
  dash: [[-1, -0.3], [1, -0.3], [1, 0.3], [-1, 0.3]],
  triangle: [[0, -1.1], [1.1, 0.8], [-1.1, 0.8]],
  cross: [[-1, -0.4], [-0.4, -0.4], [-0.4, -1], [0.4, -1], [0.4, -0.4], [1, -0.4], [1, 0.4], [0.4, 0.4], [0.4, 1], [-0.4, 1], [-0.4, 0.4], [-1, 0.4]],
};

export function mark(context, shape, { x, y }, sizePx) {
  trace(context, MARK_CORNERS[shape].map(([dx, dy]) => ({ x: x + dx * sizePx, y: y + dy * sizePx })));
  context.closePath();
}

export function silentMark(context, { x, y }, sizePx) {
  context.beginPath();
  for (const side of [-sizePx, sizePx]) {
    context.moveTo(x - sizePx, y - side);
    context.lineTo(x + sizePx, y + side);
  }
  stroke(context, GREY, 1.6);
}

// Beside its point, on the free side that covers least of the `dots`. `taken` gathers the boxes in use.
export function paintLabel(context, text, point, gapPx, taken, dots, { ink, ground }) {
  const shown = text.length > 34 ? `${text.slice(0, 33)}…` : text;
  const width = context.measureText(shown).width;
  const height = Number(context.font.match(/([\d.]+)px/)[1]) + 4;
  const corners = [[gapPx, -height / 2], [-gapPx - width, -height / 2], [-width / 2, gapPx - 2], [-width / 2, 2 - gapPx - height],
    ...[0.7 * gapPx, -0.7 * gapPx - width].flatMap((dx) => [[dx, 0.7 * gapPx - 2], [dx, 2 - 0.7 * gapPx - height]])];
  const covered = (box, boxes) => boxes.reduce((sum, other) => sum + (other.overlaps(box) ? other.getSize().x ** 2 : 0), 0); // large ones matter more
  const [box] = corners
    .map(([dx, dy]) => L.bounds(point.add([dx - 3, dy]), point.add([dx + width + 3, dy + height])))
    .filter((candidate) => !covered(candidate, taken))
    .map((candidate) => Object.assign(candidate, { hides: covered(candidate, dots) }))
    .sort((a, b) => a.hides - b.hides);
  if (!box) return;
  taken.push(box);
  // The street map has names of its own, which a plate hides where an outline would not.
  context.beginPath();
  context.roundRect(box.min.x, box.min.y, width + 6, height, 4);
  context.globalAlpha = 0.88;
  fill(context, ground);
  Object.assign(context, { globalAlpha: 1, fillStyle: ink, textAlign: "left" }).fillText(shown, box.min.x + 3, box.min.y + height / 2);
}

export function mixColours(from, to, share) {
  if (from === to || share >= 1) return to;
  const channel = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => Math.round(channel(from, at) * (1 - share) + channel(to, at) * share));
  return `rgb(${mixed})`;
}
