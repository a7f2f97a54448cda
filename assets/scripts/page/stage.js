// The guided tour, and the presentation mode with its keys.
import { byId, element, mayAnimate, replaceIfChanged, root } from "../dom.js";

const PRESENTING_SCALE = 1.3;

export class Stage {
  constructor(dashboard) {
    this.dashboard = dashboard;
    byId("present").onclick = () => this.present(!this.isPresenting);
    document.addEventListener("click", ({ target }) => target.id === "start-tour" && this.goTo(1));
  }

  get stops() {
    return this.dashboard.scene?.tour ?? [];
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
    if (this.dashboard.scene?.camera === "fit") this.dashboard.map.goHome();
    document.activeElement.blur(); // or Space would press it again
  }

  goTo(number) {
    const { dashboard } = this;
    const stop = this.stops[number - 1];
    if (!stop) return dashboard.setStage({ tour: null });
    dashboard.address.remember();
    dashboard.go(stop.view, { ...dashboard.stage, tour: number, map: null });
    if (number === 2) this.stops.slice(-2).forEach(({ view }) => this.prepare(view));
    if (stop.plays && mayAnimate()) dashboard.player.setPlaying(true);
  }

  // Starts the server on a view that takes it some seconds.
  prepare(value) {
    const asked = { output: "scene.data", outputs: { id: "scene", property: "data" }, inputs: [{ id: "view", property: "data", value }] };
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(asked) };
    fetch(`${root}_dash-update-component`, options).catch(() => {});
  }

  show() {
    const { stop, stops, isPresenting } = this;
    byId("app").classList.toggle("presenting", isPresenting);
    byId("app").classList.toggle("touring", Boolean(stop));
    byId("present").ariaPressed = String(isPresenting);
    this.dashboard.map.setTextScale(isPresenting ? PRESENTING_SCALE : 1);
    const focusedId = byId("tour").contains(document.activeElement) || document.activeElement.id === "start-tour" ? document.activeElement.id || "next-stop" : null;
    const wasShown = byId("tour").drawn;
    const chip = (text, to, more) => element("button", { className: "chip", onclick: () => this.goTo(to), ...more }, text);
    replaceIfChanged(byId("tour"), stop, () => [
      element("h2", {}, stops[stop - 1].title),
      chip("×", 0, { className: "close", ariaLabel: "End the tour" }),
      element("p", {}, stops[stop - 1].text),
      element("div", {}, element("span", {}, `${stop} of ${stops.length}`), chip("Back", stop - 1, { id: "last-stop", disabled: stop === 1 }),
        chip(stop < stops.length ? "Next" : "Finish", stop + 1, { id: "next-stop" })),
    ]);
    if (!focusedId || wasShown === byId("tour").drawn) return;
    const staysOnBack = focusedId === "last-stop" && stop > 1;
    byId(!stop ? "start-tour" : staysOnBack ? "last-stop" : "next-stop")?.focus();
  }

  // A presenter's clicker sends Page Down and Page Up.
  onKey({ key, shiftKey, target }) {
    const { player, timeline, steps, scene } = this.dashboard;
    const [step, turn] = [{ ArrowLeft: -1, ArrowRight: 1 }[key], { PageUp: -1, PageDown: 1 }[key]];
    if (key.toLowerCase() === "p") this.present(!this.isPresenting);
    else if (key === "Escape" && this.isPresenting && !this.dashboard.hasDetails) this.present(false);
    else if (turn && this.stop) this.goTo(Math.max(this.stop + turn, 1));
    else if (!this.isPresenting || !(step ?? turn) || scene.playback === "steps" || player.isStill || target.closest("#track")) return false;
    else if (player.hasAllFrames) steps.stepBy(step ?? turn);
    else {
      player.stop();
      timeline.shiftWindow((step ?? turn) * (shiftKey ? 60 : 15));
    }
    return true;
  }
}
