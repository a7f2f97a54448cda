// Passes the viewer's input to the server, and each scene that comes back to the parts that draw.
import { Address } from "./address.js";
import { Connection } from "./connection.js";
import { afterPaint, byId } from "./dom.js";
import { Areas } from "./map/areas.js";
import { CityMap } from "./map/city_map.js";
import { sendPoints } from "./map/points.js";
import { warmCharts } from "./page/charts.js";
import { Downloads } from "./page/downloads.js";
import { Fields } from "./page/fields.js";
import { drawGrids } from "./page/grids.js";
import { Popovers } from "./page/popovers.js";
import { drawReadout, refuse } from "./page/readout.js";
import { Sharing } from "./page/sharing.js";
import { Slots } from "./page/slots.js";
import { Stage } from "./page/stage.js";
import { Uploads } from "./page/uploads.js";
import { Player } from "./playback/player.js";
import { Steps } from "./playback/steps.js";
import { Timeline } from "./playback/timeline.js";
import { followPulse } from "./pulse.js";
import { switchTheme } from "./theme.js";

const UNFINISHED_MS = 500;
const REFUSALS = { 401: "Open the link that you were given. If it no longer works, ask for a new one.", 403: "This link is read-only." };

export class Dashboard {
  constructor(leafletMap) {
    this.view = {};
    this.address = new Address();
    this.map = new CityMap(leafletMap, this);
    this.connection = new Connection(() => this.map.knownLevels, (status) => this.onRefused(status));
    this.fields = new Fields(this);
    this.slots = new Slots(this.fields, () => this.change({}));
    this.popovers = new Popovers();
    this.sharing = new Sharing(this);
    this.timeline = new Timeline(this);
    this.steps = new Steps(this);
    this.player = new Player(this);
    this.areas = new Areas(this);
    this.downloads = new Downloads(this);
    this.uploads = new Uploads(this);
    this.presenter = new Stage(this);
    followPulse(this);
    sendPoints(leafletMap, this);

    document.addEventListener("click", (event) => this.onClick(event));
    document.addEventListener("keydown", (event) => this.onKey(event), { capture: true }); // before the map's own keys
    for (const name of ["pointerover", "focusin"]) {
      document.addEventListener(name, ({ target }) => this.map.pointAt(JSON.parse(target.closest("button")?.dataset.change ?? "{}").place));
    }
    leafletMap.on("moveend", () => this.scene && !this.mustPlaceMap && this.scene.camera !== "fit" && this.map.level.ground.home && this.setStage({ map: this.map.position }));
    leafletMap.on("zoomend", () => this.waiting || this.followZoom());
    byId("skip").onclick = () => byId("play").focus();
    window.addEventListener("popstate", () => this.readAddress());
    this.map.restyle();
    this.readAddress();
  }

  // From a change until its scene is shown, the frames at hand belong to another view.
  get waiting() {
    return this.scene?.request !== this.connection.request;
  }

  get hasDetails() {
    return Boolean(this.view.place) && !this.player.hasAllFrames;
  }

  // Each request must say if the viewer is on a visit to the real sample.
  get visit() {
    const { sample } = this.connection.state;
    return sample ? { sample } : {};
  }

  readAddress() {
    const { state, stage } = this.address.read();
    this.go(state, stage);
  }

  // It replaces all that the viewer has chosen, where `change` alters a part.
  go(state, stage) {
    this.player.stop();
    this.connection.restart(state);
    Object.assign(this, { stage, moved: null, askedCloser: null, mustPlaceMap: Boolean(stage.map ?? this.scene) });
    this.showStage();
    this.change({});
  }

  setStage(change) {
    this.stage = { ...this.stage, ...change };
    this.showStage();
    if (!this.waiting) this.writeAddress();
  }

  showStage() {
    this.presenter.show();
    this.map.showLayers(this.stage.layers?.split("_") ?? []);
  }

  writeAddress() {
    this.address.write(this.scene.path, { ...this.connection.state, ...this.stage, of: this.scene.of });
    this.sharing.follow();
  }

  query(change = {}) {
    return new URLSearchParams(Object.entries({ ...this.view, ...this.visit, ...change }).filter(([, value]) => value !== null));
  }

  // The window moves in the browser while it is played or dragged. The server hears of it with the next change.
  moveWindow(window) {
    this.moved = { ...this.moved, ...window };
    Object.assign(this.view, window, { live: null });
  }

  change(change, { paintFirst } = {}) {
    const isEmpty = !Object.keys(change).length;
    if (!isEmpty) this.address.remember();
    if (change.live || (change.page && change.page !== this.view.page)) this.player.stop();
    this.ask(isEmpty ? null : { change }, paintFirst);
  }

  // A scene may follow the zoom. That is no step for Back, as moving the map is none.
  followZoom() {
    const name = this.scene?.zoom_parameter;
    if (!name || this.askedCloser === this.map.closer) return;
    this.askedCloser = this.map.closer;
    if (this.askedCloser !== this.view[name]) this.ask({ change: { [name]: this.askedCloser } });
  }

  act(action, value) {
    this.ask({ action, value, id: crypto.getRandomValues(new Uint32Array(3)).join("-") });
  }

  ask(step, paintFirst) {
    const { connection } = this;
    if (this.moved) connection.steps.push({ change: this.moved });
    this.moved = null;
    if (step) {
      connection.steps.push(step);
      refuse("");
    }
    this.player.hold();
    if (byId("app").ariaBusy !== "true") this.settled = new Promise((resolve) => (this.settle = resolve));
    byId("app").ariaBusy = "true";
    const request = ++connection.request;
    if (paintFirst) afterPaint(() => connection.send(request));
    else connection.send(request);
  }

  onRefused(status) {
    refuse(REFUSALS[status] ?? "That did not work. The server's terminal says why.");
    if (this.connection.giveUp()) this.change({});
    else byId("app").ariaBusy = "false";
  }

  // Gives Dash the panels to draw. It calls `show` when it has.
  receive(scene) {
    if (!this.connection.accept(scene)) throw window.dash_clientside.PreventUpdate;
    if (scene.refusal) refuse(scene.refusal);
    this.map.keepLevel(scene);
    this.arrived = scene;
    return [...this.slots.changed(scene.panels), scene.request];
  }

  show(request) {
    const scene = this.arrived;
    if (scene.request !== request) return;
    this.slots.confirm();
    if (request !== this.connection.request) return; // The viewer has moved on.
    const before = this.scene;
    if (before ? before.workspace !== scene.workspace : scene.refusal) Object.assign(this, { stage: {}, mustPlaceMap: false, askedCloser: null });
    const isNewPage = scene.view.page !== before?.view.page;
    const isNewSubject = !isNewPage && scene.subject !== before.subject;
    const isNewPlace = !before || scene.view.place !== before.view.place;
    const { stage, mustPlaceMap, wasRowChosen } = this;
    Object.assign(this, { scene, view: { ...scene.view, ...this.moved }, mustPlaceMap: false, wasRowChosen: false });
    this.writeAddress();
    Object.assign(byId("app").dataset, { page: scene.view.page, playback: scene.playback ?? "none", details: scene.details_width });
    byId("app").classList.toggle("has-sheet", scene.panels.sheet?.length > 0);
    byId("narrowing").textContent = scene.narrowing ?? "";
    byId("unmapped").hidden = !scene.is_unmapped;
    this.map.setLevel(scene.level_version);
    this.showStage();
    this.areas.show();
    this.timeline.setDay(scene.day);
    this.steps.show(scene);
    this.player.load(scene, { isFresh: isNewPage || isNewSubject || isNewPlace, glides: scene.level_version === before?.level_version });
    if (!before && !matchMedia("(pointer: coarse)").matches) warmCharts(() => this.player.playing);
    if (scene.unfinished) setTimeout(() => this.waiting || this.scene !== scene || this.change({}), UNFINISHED_MS);

    // By the next frame the panels have their sizes, and so has the map.
    requestAnimationFrame(() => {
      if (scene !== this.scene) return;
      this.fields.show();
      drawGrids();
      this.popovers.show();
      this.slots.restoreFocus();
      this.scrollToAnswer(wasRowChosen);
      this.map.aim(scene, { position: mustPlaceMap && (stage.map ?? ""), isNewPage, isNewPlace, hasMoved: wasRowChosen || isNewPlace || isNewSubject });
      if (!this.waiting) this.followZoom();
      if (this.waiting) return;
      byId("app").ariaBusy = "false";
      this.settle();
    });
  }

  // The details begin with the answer, so a new one must not arrive scrolled out of sight.
  // On a phone they lie above the controls, and so may open off the top of the screen.
  scrollToAnswer(wasRowChosen) {
    const details = byId("details");
    const answer = details.querySelector("h2")?.textContent;
    const hasOpenedAbove = answer && !this.answer && details.getBoundingClientRect().top < 0;
    if (answer !== this.answer) details.scrollTop = 0;
    this.answer = answer;
    if (!matchMedia("(max-width: 860px)").matches) return;
    if (wasRowChosen || hasOpenedAbove) byId(this.hasDetails ? "details" : "map").scrollIntoView();
  }

  draw(frame, glideMs) {
    this.map.setFrame(frame, glideMs);
    drawReadout(frame);
    this.steps.draw(frame);
    this.timeline.drawWindow();
  }

  onClick({ target }) {
    const button = target.closest("button");
    const { change, action, value, layer } = button?.dataset ?? {};
    if (change && button.matches(".row")) this.wasRowChosen = true; // perhaps again, to see it
    if (change) this.change(JSON.parse(change));
    if (action) this.act(action, value);
    if (layer) {
      const others = (this.stage.layers?.split("_") ?? []).filter((kind) => kind !== layer);
      this.setStage({ layers: [...others, ...(button.ariaPressed === "true" ? [] : [layer])].join("_") || null });
    }
    if (button?.id === "home" && this.scene) this.map.goHome();
    if (button?.id === "theme") {
      switchTheme();
      this.map.restyle();
    }
  }

  onKey(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !this.scene) return;
    if (key === "Escape" && this.popovers.close()) return;
    if (target.closest("input, select, textarea, .dash-slider-container, .dash-dropdown-wrapper, .dash-dropdown-content") && !target.closest("#step-track")) return;
    const shortcut = [...document.querySelectorAll("[aria-keyshortcuts]")].find((button) => button.ariaKeyShortcuts === key);
    if ((this.areas.isDrawing && this.areas.onKey(event)) || this.presenter.onKey(event) || this.steps.onKey(event)) event.stopPropagation();
    else if (shortcut) shortcut.click();
    else if (key === "Escape" && this.hasDetails) this.change({ place: null });
    else if (key === " " && !this.player.isStill && (this.presenter.isPresenting || target.closest("#tour") || !target.closest("button, a, summary"))) this.player.toggle();
    else return;
    event.preventDefault();
  }
}
