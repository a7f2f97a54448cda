// The timeline of a scene that holds all its frames: a slider of the minutes ahead, or strips of steps.
import { byId, clamp, element, replaceIfChanged, setProps } from "../dom.js";

export class Steps {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.panel = "[]";
    const slider = (ariaLabel) => element("input", { type: "range", min: 0, ariaLabel, oninput: ({ target }) => dashboard.player.scrub(target.valueAsNumber) });
    const icon = (ariaLabel, text, by) => element("button", { className: "icon", ariaLabel, onclick: () => this.stepBy(by) }, text);
    this.sliders = [slider("Minutes ahead"), slider("Step")];
    this.labels = [element("b"), element("b")];
    this.strips = element("div", { className: "strips" });
    byId("ahead").append(this.sliders[0], this.labels[0]);
    byId("steps").append(icon("Step back", "‹", -1), this.labels[1], icon("Step on", "›", 1));
    byId("step-track").append(this.sliders[1], this.strips);
  }

  show({ frames, strips }) {
    for (const slider of this.sliders) slider.max = frames.length - 1;
    byId("step-track").style.setProperty("--steps", frames.length);
    replaceIfChanged(this.strips, strips, () => strips.flatMap(([name, colours]) => [element("span", {}, name), stripElement(colours)]));
  }

  draw({ panel, label, clock }) {
    const { ahead, hasAllFrames } = this.dashboard.player;
    const text = JSON.stringify(panel);
    if (text !== this.panel) setProps("step-panel", { children: JSON.parse(text) });
    this.panel = text;
    byId("app").classList.toggle("stepping", panel.length > 0);
    if (!hasAllFrames) return;
    for (const slider of this.sliders) Object.assign(slider, { value: ahead, ariaValueText: label });
    for (const each of this.labels) each.textContent = label;
    if (clock) byId("clock").textContent = clock;
    byId("step-track").style.setProperty("--step", ahead);
  }

  stepBy(steps) {
    const { player } = this.dashboard;
    player.scrub(clamp(player.ahead + steps, 0, player.frames.length - 1));
  }

  onKey({ key, target }) {
    const steps = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[key];
    if (!steps || this.dashboard.scene.playback !== "steps" || target.closest(".leaflet-container")) return false;
    this.stepBy(steps);
    return true;
  }
}

// One pixel for each step, stretched.
function stripElement(colours) {
  const canvas = element("canvas", { width: colours.length, height: 1 });
  const context = canvas.getContext("2d");
  colours.forEach((fillStyle, step) => Object.assign(context, { fillStyle }).fillRect(step, 0, 1, 1));
  return canvas;
}
