// Asks the server whether there is anything new: in live mode, and while a workspace waits for its first rows.
"use strict";

const PULSE_MS = 400;
const TIME_FIELDS = ["day", "minute", "days", "weekdays", "ask"];

class Pulse {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.listen();
  }

  async listen() {
    const { dashboard } = this;
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, PULSE_MS));
      const isWanted = () => (dashboard.view.live || !dashboard.city.hasWifi) && !document.hidden && byId("app").ariaBusy === "false";
      if (!isWanted()) continue;
      const response = await fetch(`${dashboard.root}pulse?${dashboard.view.live ? "live=1" : ""}`).catch(() => null);
      const pulse = response?.ok && await response.text();
      byId("app").classList.toggle("unheard", !pulse);
      if (pulse && pulse !== dashboard.scene?.pulse && isWanted()) dashboard.change({});
    }
  }
}
