// Sends the viewer's steps to the server until it answers. The server holds every rule of the view.
import { byId, setProps } from "./dom.js";

const RETRY_MS = 1500;

export class Connection {
  constructor(knownLevels) {
    this.knownLevels = knownLevels;
    this.state = {}; // What the viewer has chosen on all pages, as the server last gave it.
    this.steps = []; // The changes and actions that have no answer yet.
    this.request = 0;
    this.tries = 0;
  }

  restart(state) {
    this.state = state;
    this.steps = this.steps.filter((step) => step.action);
  }

  send(request) {
    if (request !== this.request || request === this.answered) return;
    const { state, steps } = this;
    setProps("view", { data: { ...state, steps: [...steps], request, levels: this.knownLevels(), try: ++this.tries } });
    this.watch(request);
  }

  // Dash drops a failed request in silence, so it shows as one that has ended with no answer.
  watch(request) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      if (request !== this.request || request === this.answered) return;
      if (this.isAsking) return this.watch(request);
      byId("app").classList.add("unheard");
      this.send(request);
    }, RETRY_MS);
  }

  // False if the viewer has moved on since.
  accept({ request, state }) {
    if (request !== this.request) return false;
    Object.assign(this, { state, steps: [], answered: request });
    byId("app").classList.remove("unheard");
    return true;
  }
}
