// Draws a frame's flow map: half-arrows between discs. See `FlowMap` in frames.py.
import { clamp } from "../dom.js";
import { circle, fill, GREY, mixColours, stroke, trace } from "./canvas_shapes.js";
import { L } from "./leaflet_private.js";

const LANE_GAP_PX = 0.8; // from the line between two discs, so that the two directions lie side by side
const FAINT = 0.15; // A weaker arrow has no casing, which would wash it out.
const TOP = -Math.PI / 2;

// Where the discs and arrows are, in pixels.
export function layOut({ discs, arrows, radius_m: radiusM }, painter) {
  const largestPx = radiusM ? clamp((0.26 * radiusM) / painter.metresPerPx, 12, 24) : clamp(painter.largestPx, 11, 18);
  const placed = discs.map((disc) => ({ ...disc, at: painter.project(disc.point)[0], radiusPx: largestPx * (0.2 + 0.8 * disc.size) }));
  return {
    discs: placed,
    arrows: arrows.map((arrow) => ({ ...arrow, from: placed[arrow.origin], to: placed[arrow.destination] }))
      .map((arrow) => ({ ...arrow, ...halfArrow(arrow) })).filter(({ outline }) => outline),
  };
}

// It keeps to the right, widens as it goes, and has a barb on its outer side.
function halfArrow({ from, to, width_px: fullPx }) {
  const apartPx = from.at.distanceTo(to.at);
  const [startPx, endPx] = [from.radiusPx * 0.8, apartPx - to.radiusPx - 1.5];
  if (endPx - startPx < 3) return {};
  const along = to.at.subtract(from.at).divideBy(apartPx);
  const at = (forwardPx, rightPx) => from.at.add(along.multiplyBy(forwardPx)).add([-along.y * (rightPx + LANE_GAP_PX), along.x * (rightPx + LANE_GAP_PX)]);
  const neckPx = endPx - Math.min(7 + 1.5 * fullPx, 0.55 * (endPx - startPx));
  return {
    outline: [at(startPx, 0), at(endPx, 0), at(neckPx, fullPx + Math.min(0.55 * fullPx + 3, 0.4 * (endPx - neckPx))), at(neckPx, fullPx), at(startPx, 0.45 * fullPx)],
    middle: [at(startPx, fullPx / 2), at(endPx, fullPx / 2)],
  };
}

// Every place, faintly, to show what the clusters are made of.
export function paintPlaces(context, points) {
  Object.assign(context, { globalAlpha: 0.5, fillStyle: GREY });
  // Squares on whole pixels need no smoothing, which keeps thousands of them quick.
  for (const point of points) if (point) context.fillRect(Math.round(point.x) - 1, Math.round(point.y) - 1, 2, 2);
  context.globalAlpha = 1;
}

export function paintArrows(context, arrows, { ground, ink }) {
  for (const { outline, colour, strength } of arrows) {
    trace(context, outline);
    context.closePath();
    context.globalAlpha = Math.min(0.36 + strength, 1);
    if (strength > FAINT) stroke(context, ground, 1.5);
    fill(context, mixColours(colour, ink, 0.45 * strength ** 2));
  }
  context.globalAlpha = 1;
}

// `earlier` has the last frame's radii by place, from which these glide.
export function paintDiscs(context, discs, { arriving_colour: arriving, leaving_colour: leaving }, { theme, glide }, earlier) {
  for (const disc of discs) {
    const { at, arriving_share: share } = disc;
    const radiusPx = (earlier.get(disc.place) ?? disc.radiusPx) * (1 - glide) + disc.radiusPx * glide;
    const ringPx = Math.max(0.36 * radiusPx, 2);
    context.globalAlpha = disc.is_faded ? 0.3 : 1;
    circle(context, at, radiusPx);
    stroke(context, theme.ground, 2.5);
    fill(context, mixColours(theme.ground, GREY, share === null ? 0.7 : 0.25));
    const turn = TOP + 2 * Math.PI * share;
    context.lineCap = "butt";
    for (const [from, to, colour] of share === null ? [] : [[TOP, turn, arriving], [turn, TOP + 2 * Math.PI, leaving]]) {
      context.beginPath();
      context.arc(at.x, at.y, radiusPx - ringPx / 2, from, to);
      stroke(context, colour, ringPx);
    }
    context.lineCap = "round";
    if (!disc.is_chosen) continue;
    circle(context, at, radiusPx + 3);
    stroke(context, theme.ink, 2.5);
  }
  context.globalAlpha = 1;
}

// The disc or else the arrow under the pointer.
export function findFlow({ discs, arrows }, pointer, dashboard) {
  const disc = discs.findLast(({ at, radiusPx }) => at.distanceTo(pointer) <= radiusPx + 3);
  if (disc) return { title: disc.name, text: disc.tip, choose: () => dashboard.change({ clicked: disc.place }) };
  const arrow = arrows.findLast(({ middle, width_px: widthPx }) => L.LineUtil.pointToSegmentDistance(pointer, ...middle) < widthPx / 2 + 1.5);
  return arrow && { title: `${arrow.from.name} → ${arrow.to.name}`, text: arrow.tip };
}
