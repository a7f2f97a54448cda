// Sends the viewer's steps to the server until it answers. The server holds every rule of the view.
import { byId, setProps } from "./dom.js";

const RETRY_MS = 1000;
const PATIENCE_MS = 30_000; // for a request that neither ends nor fails

export class Connection {
  constructor(knownLevels, onRefused) {
    this.knownLevels = knownLevels;
    this.state = {}; // What the viewer has chosen on all pages, as the server last gave it.
    this.steps = []; // The changes and actions that have no answer yet.
    this.request = 0;
    this.tries = 0;
    // Dash drops a failed request in silence, so the browser's own record tells when one has ended.
    new PerformanceObserver((list) => {
      const isLatest = ({ name, startTime }) => name.includes("_dash-update-component") && startTime >= this.sentMs;
      const ended = list.getEntries().find(isLatest);
      // A proxy answers 502 to 504 while the server is down. Any other error would only come again.
      if (ended?.responseStatus >= 400 && ended.responseStatus < 502) onRefused(ended.responseStatus);
      else if (ended) this.retryIn(RETRY_MS);
    }).observe({ type: "resource" });
  }

  restart(state) {
    this.state = state;
    this.steps = this.steps.filter((step) => step.action);
  }

  send(request) {
    if (request !== this.request || request === this.answered) return;
    const { state, steps, workspace } = this;
    this.sentMs = performance.now();
    setProps("view", { data: { ...state, steps: [...steps], request, workspace, levels: this.knownLevels(), try: ++this.tries } });
    this.retryIn(PATIENCE_MS);
  }

  retryIn(ms) {
    const { request } = this;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (request !== this.request || request === this.answered) return;
      byId("app").classList.add("unheard");
      this.send(request);
    }, ms);
  }

  // True if there were steps to give up.
  giveUp() {
    clearTimeout(this.timer);
    return this.steps.splice(0).length > 0;
  }

  // False if the viewer has moved on since.
  accept({ request, state, workspace }) {
    if (request !== this.request) return false;
    Object.assign(this, { state, workspace, steps: [], answered: request });
    byId("app").classList.remove("unheard");
    return true;
  }
}
