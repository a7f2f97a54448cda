// Draws the level's districts as a frame shades them. Their outlines come once, with the level.
import { fill, GREY, paintLabel, stroke } from "./canvas_shapes.js";

const MOST_NAMES = 60;

function shaded({ frame, level }) {
  return frame.shades.length === level.districts.length ? frame.shades.map((shade, index) => ({ ...level.districts[index], ...shade })) : [];
}

export function paintDistricts(context, painter) {
  for (const { rings, colour } of shaded(painter)) {
    context.beginPath();
    for (const ring of rings) painter.project(ring).forEach(({ x, y }, index) => context[index ? "lineTo" : "moveTo"](x, y));
    // The server winds a hole against its outer ring, so it is left empty.
    if (colour) fill(context, colour);
    context.setLineDash(colour ? [] : [3, 4]);
    stroke(context, colour ? painter.theme.soft : GREY, 1);
  }
  context.setLineDash([]);
}

export function paintDistrictNames(context, painter, taken, dots) {
  for (const { point, label } of shaded(painter).filter((district) => district.label).slice(0, MOST_NAMES)) {
    // A name goes in the middle of its district if there is room, and otherwise beside that.
    const [at] = painter.project(point);
    paintLabel(context, label, at.subtract([Math.min(context.measureText(label).width / 2, 110), 0]), 0, taken, dots.length > MOST_NAMES ? [] : dots, painter.theme);
  }
}

// What the tooltip says of the district under the pointer, as `CityMap.find` gives it.
export function districtAt(painter, pointer) {
  const found = shaded(painter).find(({ rings }) => rings.filter((ring) => encloses(painter.project(ring), pointer)).length % 2);
  return found && { title: found.name, text: found.tip, choose: found.change && (() => painter.dashboard.change(found.change)) };
}

function encloses(ring, { x, y }) {
  const crosses = (to, index) => {
    const from = ring.at(index - 1);
    return from.y > y !== to.y > y && x < from.x + ((y - from.y) / (to.y - from.y)) * (to.x - from.x);
  };
  return ring.filter(crosses).length % 2 === 1;
}
