// Asks the server whether there is anything new: in live mode, and while a page waits for its data.
import { byId, root, wait } from "./dom.js";

const PULSE_MS = 400;

export async function followPulse(dashboard) {
  const isWanted = () => dashboard.scene?.pulse && !document.hidden && !dashboard.waiting && !dashboard.timeline.dragging;
  for (;;) {
    await wait(PULSE_MS);
    if (!isWanted()) continue;
    const pulse = await fetch(`${root}pulse?${new URLSearchParams({ ...dashboard.visit, ...(dashboard.view.live && { live: 1 }) })}`)
      .then((response) => response.ok && response.text())
      .catch(() => null);
    byId("app").classList.toggle("unheard", !pulse);
    if (pulse && isWanted() && pulse !== dashboard.scene.pulse) dashboard.change({});
  }
}
