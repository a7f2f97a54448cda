// The address holds the view, and the stage: what only the browser needs, such as the map's position.
"use strict";

const PAGE_PATHS = { explore: "", routes: "routes", forecast: "forecast", recommend: "recommend", cells: "cells" };
const STAGE = ["map", "layers", "present", "tour"];

class Address {
  constructor(dashboard) {
    this.dashboard = dashboard;
  }

  read() {
    const path = location.pathname.slice(this.dashboard.root.length).replace(/\/$/, "");
    const page = Object.keys(PAGE_PATHS).find((name) => PAGE_PATHS[name] === path) ?? "explore";
    const entries = [...new URLSearchParams(location.search)];
    const part = (isStage) => Object.fromEntries(entries.filter(([name]) => STAGE.includes(name) === isStage));
    return { view: { ...part(false), page }, stage: part(true) };
  }

  // The next one that is written becomes a new step for Back.
  remember() {
    if (!this.isNew) history.pushState(null, "", location.href);
    this.isNew = true;
  }

  write() {
    const { view, stage, city, root } = this.dashboard;
    const isWorthSaying = ([name, value]) => name !== "page" && (value ?? "") !== "" && value !== city.defaults?.[name];
    const query = new URLSearchParams(Object.entries({ ...view, ...stage }).filter(isWorthSaying));
    history.replaceState(null, "", `${root}${PAGE_PATHS[view.page]}?${query}`);
    this.isNew = false;
  }
}
