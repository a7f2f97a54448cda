// Plays frames: a day's windows, fetched in batches, or a forecast's minutes or a trip's steps, which come with it.
import { byId, mayAnimate, request, wait } from "../dom.js";

const STEP_MS = 600;
const SPEEDS = [1, 2, 4];
const BATCH_FRAMES = 8;
const GLIDE_MS = 160;

export class Player {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.speed = 1;
    this.ahead = 5; // the forecast's minute, or the trip's step
    this.ready = new Map(); // frames, by the query of their view
    this.run = 0; // answers to an earlier run are dropped
    byId("play").onclick = () => this.toggle();
    byId("speed").onclick = () => {
      this.speed = SPEEDS[(SPEEDS.indexOf(this.speed) + 1) % SPEEDS.length];
      byId("speed").textContent = `${this.speed}×`;
    };
  }

  get hasAllFrames() {
    return ["ahead", "steps"].includes(this.dashboard.scene?.playback);
  }

  get isStill() {
    const { scene } = this.dashboard;
    return Boolean(scene) && !(this.hasAllFrames ? scene.frames.length > 1 : scene.can_play && ["window", "moment"].includes(scene.playback));
  }

  // `isFresh` frames are about something new, so they play from the start.
  load({ frames, playback }, { isFresh, glides }) {
    this.frames = frames;
    this.isFresh ||= isFresh; // The frames may come some scenes later, when a job has made them.
    if (this.isStill) {
      this.stop();
      return this.dashboard.draw(frames[0], 0);
    }
    if (this.hasAllFrames) this.ahead = Math.min(this.ahead, frames.length - 1);
    if (this.hasAllFrames && this.isFresh && !this.wasScrubbed) {
      if (mayAnimate() || playback === "steps") this.ahead = 0;
      if (mayAnimate()) this.setPlaying(true);
    }
    this.wasScrubbed = this.isFresh = false;
    this.dashboard.draw(frames[this.hasAllFrames ? this.ahead : 0], glides ? GLIDE_MS : 0);
    if (this.playing) this.play();
    else this.preview();
  }

  toggle() {
    if (this.isStill) return;
    if (this.playing) return this.pause();
    if (this.dashboard.view.live && !this.hasAllFrames) return this.dashboard.change({ live: null }); // it pauses live, too
    this.setPlaying(true);
    const { view, timeline, waiting } = this.dashboard;
    if (waiting) return; // the scene starts it
    if (this.hasAllFrames) this.ahead %= this.frames.length - 1;
    else if (view.minute + view.minutes >= timeline.dayMinutes) {
      return this.dashboard.change({ minute: 0, minutes: view.minutes < timeline.dayMinutes ? view.minutes : 60 });
    }
    this.play();
  }

  setPlaying(playing) {
    this.playing = playing;
    byId("app").classList.toggle("playing", playing);
    byId("play").ariaLabel = playing ? "Pause" : "Play";
  }

  // Until the next scene arrives.
  hold() {
    this.run++;
  }

  stop() {
    this.hold();
    this.setPlaying(false);
  }

  pause() {
    this.stop();
    if (!this.hasAllFrames) this.dashboard.change({}); // brings the details up to date
  }

  async play() {
    const run = ++this.run;
    let dueMs = performance.now() + GLIDE_MS;
    for await (const show of this.hasAllFrames ? this.minutesAhead() : this.laterWindows()) {
      await wait(dueMs - performance.now());
      if (run !== this.run) return;
      dueMs = performance.now() + STEP_MS / this.speed;
      this.dashboard.draw(show(), STEP_MS / this.speed);
    }
    if (run === this.run) this.pause();
  }

  *minutesAhead() {
    for (let minute = this.ahead + 1; minute < this.frames.length; minute++) {
      yield () => this.frames[(this.ahead = minute)];
    }
  }

  async *laterWindows() {
    let batch = await this.fetchFrames({ after: 1, count: 2 });
    while (batch.length) {
      const next = this.fetchFrames({ after: 1, count: BATCH_FRAMES, minute: batch.at(-1)[0] });
      for (const [minute, frame] of batch) {
        yield () => {
          this.dashboard.moveWindow({ minute });
          return frame;
        };
      }
      batch = await next;
    }
  }

  // The window has moved by a key. Its frame is drawn at once if it was fetched ahead; the rest follows.
  async step(byMinutes) {
    const { dashboard } = this;
    const frame = this.ready.get(String(dashboard.query()));
    if (frame) dashboard.draw(frame, 0);
    dashboard.change({}, { paintFirst: Boolean(frame) });
    await dashboard.settled;
    this.fetchAround(byMinutes);
  }

  async fetchAround(minutes) {
    const { dashboard } = this;
    if (this.hasAllFrames || dashboard.waiting || dashboard.view.live) return;
    const asked = dashboard.query();
    const frames = await this.fetchFrames({ around: minutes });
    this.ready = new Map(frames.map(([minute, frame]) => (asked.set("minute", minute), [String(asked), frame])));
  }

  scrub(minute) {
    this.stop();
    this.ahead = minute;
    this.wasScrubbed = this.dashboard.waiting;
    if (!this.dashboard.waiting) this.dashboard.draw(this.frames[minute], GLIDE_MS);
  }

  // While the window is dragged: one request at a time, always for where it is now.
  async preview() {
    if (this.previewing || this.hasAllFrames) return;
    this.previewing = true;
    const { dashboard } = this;
    for (let shown; dashboard.timeline.dragging && !dashboard.waiting && shown !== String(dashboard.query()); ) {
      const run = this.run;
      shown = String(dashboard.query());
      for (const [, frame] of await this.fetchFrames({})) if (run === this.run) dashboard.draw(frame, 0);
    }
    this.previewing = false;
  }

  fetchFrames(change) {
    return request(`frames?${this.dashboard.query(change)}`).then((response) => response.json()).catch(() => []);
  }
}
