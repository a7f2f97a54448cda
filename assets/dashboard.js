// Holds the view, sends each change of it to the server, and hands the answer to the parts that draw.
"use strict";

const PAGE_PATHS = { explore: "", routes: "routes", forecast: "forecast", cells: "cells" };
const PICKERS = ["place", "origin", "destination"];

class Dashboard {
  constructor(city, leafletMap) {
    this.city = city;
    this.root = JSON.parse(byId("_dash-config").textContent).requests_pathname_prefix;
    this.request = 0;
    this.picked = {};
    this.map = new CityMap(leafletMap, this);
    this.timeline = new Timeline(this);
    this.player = new Player(this);
    this.cells = new CellsPage(this);

    document.addEventListener("click", (event) => this.onClick(event));
    document.addEventListener("keydown", (event) => this.onKey(event));
    for (const name of ["pointerover", "focusin"]) {
      document.addEventListener(name, ({ target }) => this.map.pointAt(JSON.parse(target.closest("button")?.dataset.change ?? "{}").place));
    }
    window.addEventListener("popstate", () => this.readAddress());
    this.applyTheme();
    this.readAddress();
  }

  // The backtest and the study of durations have no window, and nothing to play.
  get isStill() {
    if (this.scene?.cells) return this.scene.frames.length < 2;
    return this.view.page === "forecast" && ["backtest", "durations"].includes(this.view.subject);
  }

  readAddress() {
    const path = location.pathname.slice(this.root.length).replace(/\/$/, "");
    const page = Object.keys(PAGE_PATHS).find((name) => PAGE_PATHS[name] === path) ?? "explore";
    const opensOnCells = !this.view && page === "explore" && !this.city.hasWifi;
    this.player.stop();
    this.view = { ...Object.fromEntries(new URLSearchParams(location.search)), page: opensOnCells ? "cells" : page };
    this.change({});
  }

  query(change = {}) {
    return new URLSearchParams(Object.entries({ ...this.view, ...change }).filter(([, value]) => value !== null));
  }

  // From a change until its scene arrives, the frames at hand belong to another view.
  get waiting() {
    return this.scene?.request !== this.request;
  }

  change(change) {
    if (change.page && change.page !== this.view.page) {
      this.player.stop();
      history.pushState(null, "", location.href);
      if (change.page === "cells") change = { ...this.cells.choices, ...change };
    }
    this.player.hold();
    this.view = { ...this.view, ...change };
    this.markControls();
    byId("app").ariaBusy = "true";
    dash_clientside.set_props("view", { data: { ...this.view, request: ++this.request } });
  }

  show(scene) {
    if (scene.request !== this.request) return; // the viewer has moved on
    if (scene.error) {
      byId("app").ariaBusy = "false";
      return drawReadout({ figures: [], rows: [], notice: { text: scene.error, actions: [], urgent: true } });
    }
    const before = this.scene?.view ?? {};
    const { minute, minutes } = this.view;
    this.view = { ...scene.view, ...(this.timeline.dragging && { minute, minutes }) };
    const query = this.query({ page: null });
    history.replaceState(null, "", `${this.root}${PAGE_PATHS[this.view.page]}?${query}`);
    if (scene.edition !== this.city.edition) return location.reload(); // an import changed the places
    this.scene = scene;
    this.markControls();
    if (scene.cells) this.cells.show(scene, before);
    else {
      this.cells.leave();
      this.fillPickers(before.by !== this.view.by || before.page === "cells");
      this.map.setLevel(this.city.levels[this.view.by]);
      this.timeline.setDay(scene.day);
    }
    this.player.load(scene, before);
    const moved = ["place", "rank", "origin", "destination", "show"].some((name) => before[name] !== this.view[name]);
    if (moved && !scene.cells) requestAnimationFrame(() => this.map.reveal());
    byId("app").ariaBusy = "false";
    setTimeout(() => this.markControls()); // those that came with the details
    if (scene.unfinished) setTimeout(() => scene.request === this.request && this.change({}), 700);
  }

  draw(frame, glideMs) {
    this.map.setFrame(frame, glideMs);
    drawReadout(frame);
    if (this.scene.cells) this.cells.draw(frame);
    else this.timeline.drawWindow();
  }

  choosePlace(id) {
    const { page, show, origin, destination } = this.view;
    if (page === "cells") this.cells.choosePlace(id);
    else if (page === "forecast") this.change({ place: id, subject: this.view.subject === "crowd" ? "crowd" : "person" });
    else if (page !== "routes" || show !== "between") this.change({ place: id });
    else if (origin && !destination) this.change({ destination: id, rank: 1 });
    else this.change({ origin: id, destination: null });
  }

  pick(values) {
    PICKERS.forEach((name, index) => {
      const value = values[index] ?? null;
      if (value === (this.picked[name] ?? null)) return;
      this.picked[name] = value;
      if (name === "place" && this.view.page === "forecast") this.choosePlace(value);
      else this.change(name === "place" ? { place: value } : { [name]: value, rank: 1 });
    });
  }

  fillPickers(levelChanged) {
    const { ids, names } = this.city.levels[this.view.by];
    const options = levelChanged && ids
      .map((id, index) => ({ value: id, label: names[index], search: searchText(names[index], id) }))
      .sort((a, b) => NAME_ORDER.compare(a.label, b.label));
    for (const name of PICKERS) {
      const value = this.view[name];
      if (!options && value === this.picked[name]) continue;
      this.picked[name] = value;
      dash_clientside.set_props(`pick-${name}`, options ? { value, options } : { value });
    }
  }

  markControls() {
    for (const button of document.querySelectorAll(".choice button")) {
      const [[name, value]] = Object.entries(JSON.parse(button.dataset.change));
      button.ariaPressed = String(this.view[name] === value);
    }
    for (const element of document.querySelectorAll("[data-only]")) {
      const tests = element.dataset.only.split(" ").filter(Boolean).map((test) => test.split("="));
      element.classList.toggle("applies", tests.every(([name, values]) => values.split(",").includes(this.view[name])));
    }
    Object.assign(byId("app").dataset, { page: this.view.page, show: this.view.show, subject: this.view.subject, tab: this.view.tab });
  }

  onClick({ target }) {
    const button = target.closest("button");
    if (button?.dataset.change) this.change(JSON.parse(button.dataset.change));
    if (button?.dataset.layer) {
      button.ariaPressed = String(button.ariaPressed !== "true");
      this.map.setLayer(button.dataset.layer, button.ariaPressed === "true");
    }
    if (button?.id === "home" && this.scene?.cells) this.cells.frameFocus();
    else if (button?.id === "home" && this.city.bounds) this.map.map.fitBounds(this.city.bounds, this.city.fit);
    if (button?.id === "theme") {
      switchTheme();
      this.applyTheme();
    }
  }

  onKey(event) {
    if (event.defaultPrevented || event.target.closest("input, select, .dash-dropdown-content")) return;
    if (event.key === "Escape" && !this.player.hasAllFrames) this.change({ place: null });
    if (event.key === " " && !event.target.closest("button, a")) {
      event.preventDefault();
      this.player.toggle();
    }
  }

  applyTheme() {
    const { theme } = document.documentElement.dataset;
    for (const layer of this.city.tiles ? ["ground", "names"] : []) {
      const url = this.root + this.city.tiles.replace("{layer}", layer).replace("{theme}", theme);
      dash_clientside.set_props(layer, { url });
    }
    this.map.restyle();
  }
}

const NAME_ORDER = new Intl.Collator(undefined, { numeric: true });

// So that "paarakennus" finds "Päärakennus".
function searchText(name, id) {
  return `${name} ${name.normalize("NFD").replace(/\p{M}/gu, "")} ${id}`;
}

// dash-leaflet makes the map; this is how Leaflet hands it over.
const leafletReady = new Promise((resolve) => L.Map.addInitHook(function () { this.whenReady(() => resolve(this)); }));

window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
  urmove: {
    start(city) {
      leafletReady.then((map) => setTimeout(() => (window.dashboard = new Dashboard(city, map))));
    },
    show(scene) {
      window.dashboard.show(JSON.parse(scene));
    },
    pick(...values) {
      window.dashboard?.pick(values);
    },
  },
});
