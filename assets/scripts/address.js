// The address holds the viewer's state, and the stage: what only the browser needs, such as the map's position.
import { root } from "./dom.js";

const STAGE = ["map", "layers", "present", "tour"];

export class Address {
  read() {
    const page = location.pathname.slice(root.length).replace(/\/$/, "");
    const entries = [...new URLSearchParams(location.search)];
    const part = (isStage) => Object.fromEntries(entries.filter(([name]) => STAGE.includes(name) === isStage));
    this.isNew = false;
    return { state: { ...part(false), page: page || null }, stage: part(true) };
  }

  // The next one that is written becomes a new step for Back.
  remember() {
    if (!this.isNew) history.pushState(null, "", location.href);
    this.isNew = true;
  }

  write(path, values) {
    const said = Object.entries(values).filter(([name, value]) => name !== "page" && (value ?? "") !== "");
    history.replaceState(null, "", `${root}${path}?${new URLSearchParams(said)}`);
    this.isNew = false;
  }
}
