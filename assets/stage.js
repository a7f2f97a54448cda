// The guided tour, and the presentation mode with its keys.
"use strict";

const PRESENTING_SCALE = 1.3;

class Stage {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.stops = dashboard.city.tour ?? [];
    byId("present").onclick = () => this.present(!this.isPresenting);
    byId("start-tour")?.addEventListener("click", () => this.goTo(1));
  }

  get isPresenting() {
    return Boolean(this.dashboard.stage.present);
  }

  get stop() {
    const number = Number(this.dashboard.stage.tour);
    return this.stops[number - 1] ? number : 0;
  }

  present(on) {
    this.dashboard.setStage({ present: on ? 1 : null });
    if (this.dashboard.scene?.cells) this.dashboard.cells.frameFocus();
    document.activeElement.blur(); // or Space would press it again
  }

  goTo(number) {
    const { dashboard } = this;
    const stop = this.stops[number - 1];
    if (!stop) return dashboard.setStage({ tour: null });
    dashboard.address.remember();
    dashboard.go(stop.view, { ...dashboard.stage, tour: number, map: null });
    if (number === 2) this.prepare(this.stops.at(-1).view);
    if (stop.plays && !matchMedia("(prefers-reduced-motion: reduce)").matches) dashboard.player.setPlaying(true);
  }

  // Starts the server on a view that takes it some seconds.
  prepare(value) {
    const asked = { output: "scene.data", outputs: { id: "scene", property: "data" }, inputs: [{ id: "view", property: "data", value }] };
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(asked) };
    fetch(`${this.dashboard.root}_dash-update-component`, options).catch(() => {});
  }

  show() {
    const { stop, stops, isPresenting } = this;
    byId("app").classList.toggle("presenting", isPresenting);
    byId("app").classList.toggle("touring", Boolean(stop));
    byId("present").ariaPressed = String(isPresenting);
    this.dashboard.map.setTextScale(isPresenting ? PRESENTING_SCALE : 1);
    const hadFocus = byId("tour").contains(document.activeElement) || document.activeElement.id === "start-tour";
    const chip = (text, to, more) => element("button", { className: "chip", onclick: () => this.goTo(to), ...more }, text);
    replaceIfChanged(byId("tour"), stop, () => [
      element("h2", {}, stops[stop - 1].title),
      chip("×", 0, { className: "close", ariaLabel: "End the tour" }),
      element("p", {}, stops[stop - 1].text),
      element("div", {}, element("span", {}, `${stop} of ${stops.length}`), chip("Back", stop - 1, { disabled: stop === 1 }),
        chip(stop < stops.length ? "Next" : "Finish", stop + 1, { id: "next-stop" })),
    ]);
    if (hadFocus && !byId("tour").contains(document.activeElement)) byId("next-stop")?.focus();
  }

  // A presenter's clicker sends Page Down and Page Up.
  onKey({ key, shiftKey, target }) {
    const { player, timeline, view } = this.dashboard;
    const [step, turn] = [{ ArrowLeft: -1, ArrowRight: 1 }[key], { PageUp: -1, PageDown: 1 }[key]];
    if (key.toLowerCase() === "p") this.present(!this.isPresenting);
    else if (key === "Escape" && this.isPresenting && !this.dashboard.hasDetails) this.present(false);
    else if (turn && this.stop) this.goTo(Math.max(this.stop + turn, 1));
    else if (!this.isPresenting || !(step ?? turn) || view.page === "cells" || this.dashboard.isStill || target.closest("#track")) return false;
    else if (player.hasAllFrames) player.scrub(clamp(player.ahead + (step ?? turn), 0, player.frames.length - 1));
    else {
      player.stop();
      timeline.shiftWindow((step ?? turn) * (shiftKey ? 60 : 15));
    }
    return true;
  }
}
