// The Cells page: its pickers, the trip's slider, and the panel that follows each step.
"use strict";

class CellsPage {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.ground = new CellsGround(dashboard.map.map);
    const input = (slot, tag, properties) => byId(slot).appendChild(element(tag, properties));
    const sends = (name) => ({ target }) => dashboard.change({ [name]: target.value });
    const icon = (ariaLabel, text, onclick) => element("button", { className: "icon", ariaLabel, onclick }, text);

    this.log = input("cell-log", "select", { ariaLabel: "Log" });
    this.log.onchange = () => dashboard.change({ log: this.log.value, trip: null, place: null, route: 1 });
    this.trip = element("select", { ariaLabel: "Trip", onchange: sends("trip") });
    this.earlier = icon("Trip before", "‹", () => this.shiftTrip(-1));
    this.later = icon("Trip after", "›", () => this.shiftTrip(1));
    byId("cell-trip").append(this.earlier, this.trip, this.later);

    this.settings = [...document.querySelectorAll("[data-setting]")].map((slot) => {
      const { name, ...range } = JSON.parse(slot.dataset.setting);
      const slider = element("input", { type: "range", name, ...range, onchange: sends(name) });
      const value = element("b");
      slider.oninput = () => (value.textContent = slider.value);
      slot.append(slider, value);
      return slider;
    });

    this.name = element("input", { ariaLabel: "Name of the base", placeholder: "Name it, like Home", maxLength: 60 });
    input("cell-name", "form", { onsubmit: (event) => this.rename(event) }).append(this.name, element("button", { className: "chip" }, "Save"));

    this.count = element("b");
    byId("cell-steps").append(icon("Step back", "‹", () => this.stepBy(-1)), this.count, icon("Step on", "›", () => this.stepBy(1)));
    this.slider = input("cell-track", "input", { type: "range", min: 0, ariaLabel: "Step" });
    this.slider.oninput = () => dashboard.player.scrub(this.slider.valueAsNumber);
    this.strips = input("cell-track", "div", { className: "strips" });
    document.addEventListener("keydown", (event) => this.onKey(event));
  }

  show({ cells, view, frames }, before) {
    const { map, player } = this.dashboard;
    const fill = (select, options, value) => {
      replaceIfChanged(select, options, () => options.map(([key, label]) => new Option(label, key)));
      select.value = value;
    };
    const { log, tab, trip, route, predictor, threshold, history } = view;
    this.choices = { log, tab, trip, route, predictor, threshold, history }; // for when the viewer comes back
    fill(this.log, cells.logs, view.log);
    fill(this.trip, cells.trips, view.trip);
    this.earlier.disabled = this.trip.selectedIndex < 1;
    this.later.disabled = this.trip.selectedIndex >= cells.trips.length - 1;
    for (const slider of this.settings) {
      slider.value = view[slider.name];
      slider.oninput();
    }
    this.name.value = cells.base_name;
    this.name.form.hidden = !view.place;
    this.slider.max = frames.length - 1;
    this.strips.replaceChildren(...cells.strips.flatMap(([name, colours]) => [element("span", {}, name), stripElement(colours)]));
    byId("cell-track").style.setProperty("--steps", frames.length);
    byId("app").dataset.cells = !cells.logs.length ? "none" : frames.length > 1 ? "trip" : "still";

    if (view.log !== before.log || view.trip !== before.trip) player.ahead = 0;
    map.setLevel(cells.level);
    this.ground.show(cells.level);
    const framing = String([cells.level.version, cells.focus]);
    if (framing !== this.framing) {
      Object.assign(this, { framing, focus: cells.focus });
      requestAnimationFrame(() => requestAnimationFrame(() => this.frameFocus())); // once the panels have their size
    }
  }

  leave() {
    delete byId("app").dataset.cells;
    this.framing = this.focus = null;
    this.ground.restore();
    drawStep(null);
  }

  frameFocus() {
    const { map } = this.dashboard.map;
    if (!this.focus) return;
    map.invalidateSize();
    const { x, y } = map.getSize();
    const [sidePx, edgePx] = [Math.min(x / 8, 90), Math.min(y / 9, 70)];
    const legend = this.dashboard.map.boxOf("legend");
    // Above the legend or beside it, whichever leaves more room.
    const [best] = [[sidePx, legend ? y - legend.min.y + 25 : edgePx], [(legend?.max.x ?? 0) + 30, edgePx / 1.5]]
      .map(([leftPx, bottomPx]) => ({
        paddingTopLeft: [leftPx, edgePx],
        paddingBottomRight: [sidePx, bottomPx],
        room: map.getBoundsZoom(this.focus, false, [Math.min(leftPx + sidePx, x - 1), edgePx + bottomPx]),
      }))
      .sort((a, b) => b.room - a.room);
    map.fitBounds(this.focus, { ...best, maxZoom: 17, animate: false });
    this.ground.addTiles();
  }

  draw({ step }) {
    const { ahead } = this.dashboard.player;
    drawStep(step);
    this.slider.value = ahead;
    this.count.textContent = this.slider.ariaValueText = step?.count ?? "";
    byId("clock").textContent = step?.clock ?? "";
    byId("cell-track").style.setProperty("--step", ahead);
  }

  choosePlace(id) {
    const { scene, map } = this.dashboard;
    if (new Map(scene.marks).has(map.level.ids.indexOf(id))) this.dashboard.change({ tab: "bases", place: id });
  }

  stepBy(steps) {
    const { player, scene } = this.dashboard;
    if (scene?.cells) player.scrub(clamp(player.ahead + steps, 0, player.frames.length - 1));
  }

  shiftTrip(by) {
    const option = this.trip.options[this.trip.selectedIndex + by];
    if (option) this.dashboard.change({ trip: (this.trip.value = option.value) });
  }

  onKey(event) {
    const { view, isStill } = this.dashboard;
    if (view.page !== "cells" || isStill || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.target !== this.slider && event.target.closest("input, select, .leaflet-container")) return;
    const steps = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    const trips = { PageUp: -1, PageDown: 1 }[event.key];
    if (steps) this.stepBy(steps);
    else if (trips) this.shiftTrip(trips);
    else if (event.key === " " && event.target === this.slider) this.dashboard.player.toggle();
    else return;
    event.preventDefault();
  }

  async rename(event) {
    event.preventDefault();
    const { root, view } = this.dashboard;
    const body = JSON.stringify({ log: view.log, place: view.place, name: this.name.value });
    const answer = await fetch(`${root}cells/name`, { method: "PUT", headers: { "Content-Type": "application/json" }, body }).catch(() => null);
    if (answer?.ok) return this.dashboard.change({});
    this.name.setCustomValidity(answer ? await answer.text() : "No answer. Is urmove still running?");
    this.name.reportValidity();
    this.name.oninput = () => this.name.setCustomValidity("");
  }
}

// One pixel for each step, stretched.
function stripElement(colours) {
  const canvas = element("canvas", { width: colours.length, height: 1 });
  const context = canvas.getContext("2d");
  colours.forEach((fillStyle, step) => Object.assign(context, { fillStyle }).fillRect(step, 0, 1, 1));
  return canvas;
}

function drawStep(step) {
  const hint = (text) => element("p", { className: "hint" }, text);
  const section = (title, ...children) => element("section", {}, element("h3", {}, title), ...children);
  const key = (text, colour) => element("span", { className: "key key-square", style: `--colour:${colour}` }, text);
  const pair = ([seen, learnt, kind]) =>
    element("div", { className: kind }, element("span", { title: seen }, seen), element("span", { title: learnt }, learnt));
  const said = ({ model, base, chance, outcome, colour, chosen }) => element("tr", { ariaCurrent: chosen },
    element("th", {}, model), element("td", { title: base }, base), element("td", {}, chance), element("td", {}, key(outcome, colour)));
  replaceIfChanged(byId("cell-step"), step, () => [
    element("header", {}, element("h2", {}, step.title), hint(step.about)),
    element("p", { className: "verdict", style: `--colour:${step.colour}` }, element("b", {}, step.outcome), step.why),
    section(step.said_title, element("table", { className: "said" }, element("tbody", {}, ...step.said.map(said)))),
    section(step.lineup_title, element("div", { className: "lineup" }, ...step.lineup.map(pair)), hint(step.lineup_note)),
  ]);
}
