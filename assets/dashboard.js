// Holds the view, sends each change of it to the server, and hands the answer to the parts that draw.
"use strict";

class Dashboard {
  constructor(city, leafletMap) {
    this.city = city;
    this.root = JSON.parse(byId("_dash-config").textContent).requests_pathname_prefix;
    this.request = 0;
    for (const slot of document.querySelectorAll("[data-baked]")) slot.append(...build(JSON.parse(slot.dataset.baked)));
    new ResizeObserver(redrawCharts).observe(byId("details"));
    this.address = new Address(this);
    this.map = new CityMap(leafletMap, this);
    this.controls = new Controls(this);
    this.timeline = new Timeline(this);
    this.player = new Player(this);
    this.cells = new CellsPage(this);
    this.areas = new Areas(this);
    this.downloads = new Downloads(this);
    this.presenter = new Stage(this);
    this.pulse = new Pulse(this);

    document.addEventListener("click", (event) => this.onClick(event));
    // Before the map's own keys, and those of the Cells page.
    document.addEventListener("keydown", (event) => this.onKey(event), { capture: true });
    for (const name of ["pointerover", "focusin"]) {
      document.addEventListener(name, ({ target }) => this.map.pointAt(JSON.parse(target.closest("button")?.dataset.change ?? "{}").place));
    }
    leafletMap.on("moveend", () => this.scene && !this.scene.cells && !this.waiting && this.setStage({ map: this.map.position }));
    byId("skip").onclick = () => byId("play").focus();
    window.addEventListener("popstate", () => this.readAddress());
    this.applyTheme();
    this.readAddress();
  }

  // The backtest and the study of durations have no window, and nothing to play.
  get isStill() {
    if (this.scene?.cells) return this.scene.frames.length < 2;
    return this.view.page === "forecast" && ["backtest", "durations"].includes(this.view.subject);
  }

  get hasDetails() {
    return Boolean(this.view.place) && !this.player.hasAllFrames;
  }

  readAddress() {
    const { view, stage } = this.address.read();
    const opensOnCells = !this.view && view.page === "explore" && !this.city.hasWifi && this.city.hasCells;
    this.address.isNew = false;
    this.go(opensOnCells ? { ...view, page: "cells" } : view, stage);
  }

  // To a whole new view, where `change` alters the one at hand.
  go(view, stage) {
    this.player.stop();
    this.controls.taken = {};
    this.mustPlaceMap = Boolean(stage.map ?? this.view);
    Object.assign(this, { view, stage });
    this.showStage();
    this.change({});
  }

  setStage(change) {
    this.stage = { ...this.stage, ...change };
    this.showStage();
    if (!this.waiting) this.address.write();
  }

  showStage() {
    this.presenter.show();
    const kinds = this.stage.layers?.split("_") ?? [];
    for (const button of document.querySelectorAll("[data-layer]")) {
      const isOn = kinds.includes(button.dataset.layer);
      if (button.ariaPressed !== String(isOn)) this.map.setLayer(button.dataset.layer, isOn);
      button.ariaPressed = String(isOn);
    }
  }

  query(change = {}) {
    return new URLSearchParams(Object.entries({ ...this.view, ...change }).filter(([, value]) => value !== null));
  }

  // From a change until its scene arrives, the frames at hand belong to another view.
  get waiting() {
    return this.scene?.request !== this.request;
  }

  change(change, { paintFirst } = {}) {
    if (Object.keys(change).length) this.address.remember();
    if (TIME_FIELDS.some((name) => name in change)) change = { ...change, live: null };
    change = { ...this.controls.givenBack(change), ...change };
    if (change.live) this.player.stop();
    if (change.page && change.page !== this.view.page) {
      this.player.stop();
      if (change.page === "cells") change = { ...this.cells.choices, ...change };
    }
    this.player.hold();
    this.view = { ...this.view, ...change };
    this.controls.mark();
    if (byId("app").ariaBusy !== "true") this.settled = new Promise((resolve) => (this.settle = resolve));
    byId("app").ariaBusy = "true";
    const data = { ...this.view, request: ++this.request };
    const send = () => data.request === this.request && dash_clientside.set_props("view", { data });
    if (paintFirst) afterPaint(send);
    else send();
  }

  show(scene) {
    if (scene.request !== this.request) return; // the viewer has moved on
    this.settle();
    if (scene.error) {
      byId("app").ariaBusy = "false";
      for (const id of ["legend", "details"]) drawPanel(id, []);
      return drawReadout({ figures: [], rows: [], notice: { text: scene.error, actions: [], urgent: true } });
    }
    const before = this.scene?.view ?? {};
    const { minute, minutes } = this.view;
    if (!this.view.place) this.controls.taken.guess = scene.view.place;
    this.view = { ...scene.view, ...(this.timeline.dragging && { minute, minutes }) };
    this.address.write();
    if (scene.edition !== this.city.edition) return location.reload(); // an import changed the places
    const position = this.stage.map;
    if (!this.scene && !matchMedia("(pointer: coarse)").matches) setTimeout(warmCharts, 1000);
    this.scene = scene;
    for (const id of ["legend", "details"]) drawPanel(id, scene[id]);
    this.controls.mark();
    this.areas.show();
    if (scene.cells) this.cells.show(scene, before);
    else {
      this.cells.leave();
      afterPaint(() => this.scene.cells || this.controls.fillPickers());
      this.map.setLevel(this.city.levels[this.view.by]);
      this.timeline.setDay(scene.day);
    }
    this.player.load(scene, before);
    const { wasRowChosen } = this;
    this.wasRowChosen = false;
    if (wasRowChosen && matchMedia("(max-width: 860px)").matches) byId(this.view.place && this.view.page !== "forecast" ? "details" : "map").scrollIntoView();
    const moved = wasRowChosen || ["place", "rank", "origin", "destination", "show", "area"].some((name) => before[name] !== this.view[name]);
    const { mustPlaceMap } = this;
    this.mustPlaceMap = false;
    if (!scene.cells) requestAnimationFrame(() => {
      const isPlaced = mustPlaceMap && this.map.moveTo(position);
      if (isPlaced) return;
      if (scene.view.page === "recommend") this.map.closeIn(moved || before.page !== "recommend");
      else if (moved) this.map.reveal(before.place === this.view.place);
    });
    byId("app").ariaBusy = "false";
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
    else if (page !== "routes" || show !== "between" || this.view.ask) this.change({ place: id });
    else if (origin && !destination) this.change({ destination: id, rank: 1 });
    else this.change({ origin: id, destination: null });
  }

  onClick({ target }) {
    const button = target.closest("button");
    const { change, toggle, layer } = button?.dataset ?? {};
    if (change && button.matches(".row")) this.wasRowChosen = true; // perhaps again, to see it
    if (toggle && button.ariaPressed === "true") this.change({ [toggle]: null });
    else if (toggle === "ask") this.controls.ask(JSON.parse(change));
    else if (change) this.change(JSON.parse(change));
    if (layer) {
      const others = (this.stage.layers?.split("_") ?? []).filter((kind) => kind !== layer);
      this.setStage({ layers: [...others, ...(button.ariaPressed === "true" ? [] : [layer])].join("_") || null });
    }
    if (button?.id === "home" && this.scene?.cells) this.cells.frameFocus();
    else if (button?.id === "home") this.map.moveTo(null);
    if (button?.id === "theme") {
      switchTheme();
      this.applyTheme();
    }
  }

  onKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select, .dash-dropdown-wrapper, .dash-dropdown-content")) return;
    if (key === "Escape" && this.downloads.isOpen) {
      this.downloads.open(false);
      byId("share").focus();
    } else if ((this.areas.isDrawing && this.areas.onKey(event)) || this.presenter.onKey(event)) event.stopPropagation();
    else if (key === "Escape" && this.hasDetails) this.change({ place: null });
    else if (key === " " && (this.presenter.isPresenting || target.closest("#tour") || !target.closest("button, a"))) this.player.toggle();
    else return;
    event.preventDefault();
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

function afterPaint(work) {
  requestAnimationFrame(() => setTimeout(work, 10));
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
      window.dashboard?.controls.pick(values);
    },
  },
});
