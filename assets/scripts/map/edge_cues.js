// Pointers at the map's edge to sites that are far out of sight, such as another campus.
import { clamp } from "../dom.js";
import { arrowhead, fill, stroke } from "./canvas_shapes.js";
import { L } from "./leaflet_private.js";

const [MOST_CUES, DIRECTIONS] = [3, 8];
const [HEIGHT_PX, MARGIN_PX, SLIDE_PX, MOST_LETTERS] = [24, 10, 14, 22];

// One for each direction that has sites, named for its largest. `sites` are {spot, name}, largest first.
export function cuesFor(sites, map) {
  const middle = map.getSize().divideBy(2);
  const cues = new Map();
  for (const { spot, name } of sites) {
    const toward = map.latLngToContainerPoint(spot).subtract(middle);
    const direction = (Math.round((Math.atan2(toward.y, toward.x) / (2 * Math.PI)) * DIRECTIONS) + DIRECTIONS) % DIRECTIONS;
    if (!cues.has(direction)) cues.set(direction, { toward, name, awayKm: map.distance(map.getCenter(), spot) / 1000, spots: [] });
    cues.get(direction).spots.push(spot);
  }
  return [...cues.values()].slice(0, MOST_CUES);
}

// Each gets its `box`, which is added to those `taken`. It slides along the edge until it is free,
// and on past the boxes of the `dots` if there is room beyond them.
export function paintCues(context, cues, inSight, taken, dots, { ink, ground, soft }) {
  for (const cue of cues) {
    const { toward, name, awayKm } = cue;
    const text = `${name.length > MOST_LETTERS ? `${name.slice(0, MOST_LETTERS - 1)}…` : name} · ${awayKm.toFixed(awayKm < 10 ? 1 : 0)} km`;
    const half = L.point(context.measureText(text).width / 2 + 20, HEIGHT_PX / 2);
    const reach = inSight.getSize().divideBy(2).subtract(half).subtract([MARGIN_PX, MARGIN_PX]);
    const [acrossShare, downShare] = [reach.x / Math.abs(toward.x), reach.y / Math.abs(toward.y)];
    const onEdge = toward.multiplyBy(Math.min(acrossShare, downShare));
    const slide = acrossShare < downShare ? L.point(0, SLIDE_PX) : L.point(SLIDE_PX, 0);
    const free = Array.from({ length: 60 }, (_, step) => onEdge.add(slide.multiplyBy(step % 2 ? (step + 1) / 2 : -step / 2)))
      .map(({ x, y }) => inSight.getCenter().add([clamp(x, -reach.x, reach.x), clamp(y, -reach.y, reach.y)]))
      .map((centre) => L.bounds(centre.subtract(half), centre.add(half)))
      .filter((box) => !taken.some((other) => other.overlaps(box)));
    cue.box = free.find((box) => !dots.some((dot) => dot.overlaps(box))) ?? free[0];
    if (!cue.box) continue;
    taken.push(cue.box);
    const { min } = cue.box;
    context.beginPath();
    context.roundRect(min.x, min.y, 2 * half.x, HEIGHT_PX, HEIGHT_PX / 2);
    fill(context, ground);
    stroke(context, soft, 1);
    const step = toward.divideBy(Math.hypot(toward.x, toward.y) / 6);
    const [tail, tip] = [min.add([15, half.y]).subtract(step), min.add([15, half.y]).add(step)];
    arrowhead(context, tail, tip, 6);
    context.moveTo(tail.x, tail.y);
    context.lineTo(tip.x, tip.y);
    stroke(context, ink, 1.8);
    Object.assign(context, { fillStyle: ink, textAlign: "left" }).fillText(text, min.x + 28, min.y + half.y + 0.5);
  }
}
