// The day's curve with a window to drag, and the day picker.
import { byId, clamp, element } from "../dom.js";

const DAY_MS = 86_400_000;

export class Timeline {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.date = element("input", { type: "date", required: true, ariaLabel: "Day" });
    this.date.onchange = () => this.date.validity.valid && dashboard.change({ day: this.date.value });
    this.date.onclick = () => this.date.showPicker();
    this.dayName = element("span");
    this.earlier = element("button", { className: "icon", ariaLabel: "Day before", onclick: () => this.shiftDay(-1) }, "‹");
    this.later = element("button", { className: "icon", ariaLabel: "Day after", onclick: () => this.shiftDay(1) }, "›");
    this.earlier.disabled = this.later.disabled = true; // until there is a day
    byId("days").append(this.earlier, element("label", {}, this.dayName, this.date), this.later);

    this.track = byId("track");
    this.track.innerHTML = `<svg preserveAspectRatio="none" aria-hidden="true"><path/></svg>
      <div class="ticks"></div><small></small>
      <div class="window" role="slider" tabindex="0" aria-label="Start of the window" aria-valuemin="0">
        <i data-edge="start"></i><i data-edge="end"></i>
      </div>`;
    this.window = this.track.querySelector(".window");
    this.track.onpointerdown = (event) => this.drag(event);
    this.window.onfocus = () => this.day && !this.dragging && dashboard.player.fetchAround(this.day.strideMinutes);
    this.window.onkeydown = (event) => this.onKey(event);
  }

  get width() {
    return Math.min(this.dashboard.view.minutes, this.dayMinutes);
  }

  setDay(day) {
    const { view } = this.dashboard;
    this.day = day;
    if (!day) return;
    const [min, max] = day.limits;
    this.dayMinutes = day.people.length * day.stepMinutes;
    Object.assign(this.date, { min, max, value: view.day });
    this.dayName.textContent = day.name;
    this.earlier.disabled = view.day <= min;
    this.later.disabled = addDays(view.day, view.days) > max;

    const most = Math.max(...day.people, 1);
    const heights = day.people.map((people, step) => `L${step + 0.5},${100 - (96 * people) / most}`);
    this.track.querySelector("svg").setAttribute("viewBox", `0 0 ${day.people.length} 100`);
    this.track.querySelector("path").setAttribute("d", `M0.5,102${heights.join("")}V102`);
    this.track.querySelector("small").textContent =
      most > 1 ? `Peak: ${most.toLocaleString("en")} ${day.what}` : day.blank;
    this.track.querySelector(".ticks").replaceChildren(
      ...day.ticks.map(([minute, label]) => element("span", { style: `left:${this.percent(minute)}` }, label)),
    );
  }

  percent(minutes) {
    return `${(100 * minutes) / this.dayMinutes}%`;
  }

  drawWindow() {
    const { view, scene } = this.dashboard;
    if (!this.day) return;
    const clock = (minute) => this.day.clock[Math.round(Math.min(minute, this.dayMinutes) / this.day.stepMinutes)];
    const over = view.minute % this.day.stepMinutes; // a live forecast is made at any minute
    const start = clock(view.minute - over).replace(/\d\d$/, (minutes) => String(Number(minutes) + over).padStart(2, "0"));
    const text = { ahead: `from ${start}`, moment: `at ${start}` }[scene.playback] ?? `${start}–${clock(view.minute + this.width)}`;
    byId("clock").textContent = text;
    Object.assign(this.window.style, { left: this.percent(view.minute), width: this.percent(this.width) });
    Object.assign(this.window, { ariaValueNow: view.minute, ariaValueMax: this.dayMinutes, ariaValueText: text });
  }

  shiftDay(days) {
    const { dashboard } = this;
    // The view at hand moves too, so that quick clicks add up before an answer comes.
    dashboard.view.day = addDays(dashboard.view.day, days);
    dashboard.change({ day: dashboard.view.day });
  }

  moveTo(minute) {
    const step = this.day.strideMinutes;
    this.dashboard.moveWindow({ minute: clamp(Math.round(minute / step) * step, 0, this.dayMinutes - this.width) });
  }

  drag(down) {
    if (!this.day || down.button || this.dashboard.scene.playback === "day") return;
    const { dashboard, track } = this;
    const step = this.day.stepMinutes;
    const box = track.getBoundingClientRect();
    const minuteAt = (event) => clamp((event.clientX - box.left) / box.width, 0, 1) * this.dayMinutes;
    const [start, end] = [dashboard.view.minute, dashboard.view.minute + this.width];
    const grip = down.target === this.window ? minuteAt(down) - start : this.width / 2;
    const { edge } = down.target.dataset;
    const follow = (event) => {
      const snapped = Math.round(minuteAt(event) / step) * step;
      const minute = edge === "start" ? Math.min(snapped, end - step) : start;
      if (edge) dashboard.moveWindow({ minute, minutes: Math.max((edge === "end" ? snapped : end) - minute, step) });
      else this.moveTo(minuteAt(event) - grip);
      this.drawWindow();
      dashboard.player.preview();
    };
    dashboard.player.stop();
    track.setPointerCapture(down.pointerId);
    this.dragging = true;
    track.onpointermove = follow;
    track.onlostpointercapture = () => {
      this.dragging = false;
      track.onpointermove = null;
      if (dashboard.moved) dashboard.address.remember();
      dashboard.change({});
    };
    if (!edge) follow(down);
  }

  onKey(event) {
    if (!this.day) return;
    const step = Math.max(event.shiftKey ? 60 : 0, this.day.strideMinutes);
    const by = { ArrowLeft: -step, ArrowRight: step, Home: -this.dayMinutes, End: this.dayMinutes }[event.key];
    if (!by) return;
    event.preventDefault();
    this.shiftWindow(by);
  }

  shiftWindow(minutes) {
    this.moveTo(this.dashboard.view.minute + minutes);
    this.drawWindow();
    this.dashboard.player.step(Math.abs(minutes));
  }
}

function addDays(day, days) {
  const time = Date.parse(day) + days * DAY_MS;
  return Number.isFinite(time) ? new Date(time).toISOString().slice(0, 10) : "";
}
