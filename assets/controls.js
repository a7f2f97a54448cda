// Keeps the sidebar's buttons, lists and dates in step with the view, and sends what is chosen in them.
"use strict";

const PICKERS = ["place", "origin", "destination"];
const FILTERS = ["weekdays", "language", "age", "gender"];
const NAME_ORDER = new Intl.Collator(undefined, { numeric: true });

class Controls {
  constructor(dashboard) {
    this.dashboard = dashboard;
    this.picked = {};
    this.taken = {};
    this.listed = {};
    this.periods = [...document.querySelectorAll("[data-period]")].map((slot) => this.addPeriod(slot));
    document.addEventListener("change", ({ target }) => target.dataset.field && this.choose(target.dataset.field, target.value || null));
    byId("filter")?.addEventListener("click", () => this.openFilters(byId("filters").hidden));
  }

  addPeriod(slot) {
    const [label, dayField, daysField] = JSON.parse(slot.dataset.period);
    const { firstDay: min, lastDay: max } = this.dashboard.city;
    const [first, last] = ["first", "last"].map((which) => element("input", { type: "date", min, max, required: true, ariaLabel: `${label}: ${which} day` }));
    const send = (from, to) => this.dashboard.change({ [dayField]: from, [daysField]: daysBetween(from, to) + 1 });
    // A single day moves whole; a longer period keeps its other end.
    first.onchange = () => first.validity.valid && send(first.value, this.dashboard.view[daysField] > 1 && last.value > first.value ? last.value : first.value);
    last.onchange = () => last.validity.valid && send(first.value < last.value ? first.value : last.value, last.value);
    slot.append(first, "–", last);
    return (view) => {
      if (!view[dayField]) return;
      const values = [view[dayField], addDays(view[dayField], (view[daysField] ?? 1) - 1)];
      [first, last].forEach((input, index) => input.value !== values[index] && (input.value = values[index]));
    };
  }

  choose(field, value) {
    const { view, city } = this.dashboard;
    const change = { [field]: value };
    if (field === "weekdays" && value && view.days === 1 && view.ask !== "compare") { // one day has no weekdays to choose among
      const day = [[addDays(view.day, -14), addDays(city.lastDay, -27)].sort()[0], city.firstDay].sort()[1];
      Object.assign(change, { day, days: 28 });
    }
    this.dashboard.change(change);
  }

  ask(change) {
    // An hour or less is too little to compare or to study, and is most likely as the page opened.
    const widens = change.ask !== "unusual" && this.dashboard.view.minutes <= 60;
    const { minute, minutes } = this.dashboard.view;
    if (widens) this.taken.window = { minute, minutes };
    this.openFilters(false); // or the answer would be below the fold
    this.dashboard.change({ ...change, ...(widens && { minute: 0, minutes: 1500 }) });
  }

  // A question widens the window, Recommend needs access points, and a forecast picks a place. Leaving them undoes that.
  givenBack({ page, ask, subject, place }) {
    const { view } = this.dashboard;
    const back = {};
    const needsMoment = ["forecast", "recommend"].includes(page);
    if (view.minutes >= 1440 && (needsMoment || (view.ask && ask === null))) {
      Object.assign(back, this.taken.window ?? (needsMoment && { minute: 720, minutes: 15 }));
      this.taken.window = null;
    }
    if (place) this.taken.guess = null;
    if ((page ?? subject) && view.place === this.taken.guess) back.place = null;
    if (page === "recommend" && view.page !== page) this.taken.level = { by: view.by, place: "place" in back ? null : view.place };
    else if (page && page !== view.page && view.page === "recommend") Object.assign(back, this.taken.level);
    return back;
  }

  openFilters(open) {
    byId("filters").hidden = !open;
    byId("filter").ariaExpanded = String(open);
  }

  pick(values) {
    const { dashboard } = this;
    PICKERS.forEach((name, index) => {
      const value = values[index] ?? null;
      if (value === (this.picked[name] ?? null)) return;
      this.picked[name] = value;
      if (name === "place" && dashboard.view.page === "forecast") dashboard.choosePlace(value);
      else dashboard.change(name === "place" ? { place: value } : { [name]: value, rank: 1 });
    });
  }

  fillPickers() {
    const { view, city } = this.dashboard;
    const { ids, names } = city.levels[view.by];
    // Dash indexes each list for searching, which takes a while, so hidden ones wait.
    for (const name of view.page === "routes" && view.show === "between" ? PICKERS : ["place"]) {
      const options = this.listed[name] !== view.by && ids
        .map((id, index) => ({ value: id, label: names[index], search: searchText(names[index], id) }))
        .sort((a, b) => NAME_ORDER.compare(a.label, b.label));
      this.listed[name] = view.by;
      const value = view[name];
      if (!options && value === this.picked[name]) continue;
      this.picked[name] = value;
      dash_clientside.set_props(`pick-${name}`, options ? { value, options } : { value });
    }
  }

  mark() {
    const { view } = this.dashboard;
    for (const button of document.querySelectorAll(".choice button, [data-toggle]")) {
      const entries = Object.entries(JSON.parse(button.dataset.change)).slice(0, button.dataset.toggle ? 1 : undefined);
      button.ariaPressed = String(entries.every(([name, value]) => view[name] === value));
    }
    for (const part of document.querySelectorAll("[data-only]")) {
      const tests = part.dataset.only.split(" ").filter(Boolean).map((test) => test.split("="));
      part.classList.toggle("applies", tests.every(([name, values]) => values.split(",").includes(view[name] ?? "")));
    }
    for (const list of document.querySelectorAll("[data-field]")) {
      const value = view[list.dataset.field] ?? "";
      if (![...list.options].some((option) => option.value === value)) list.add(new Option(value)); // typed into the address
      list.value = value;
    }
    for (const show of this.periods) show(view);
    Object.assign(byId("app").dataset, { page: view.page, show: view.show, subject: view.subject, tab: view.tab, ask: view.ask });
    if (!byId("filter")) return;
    const inUse = FILTERS.filter((name) => view[name]).length + (view.days > 1 && view.ask !== "compare");
    byId("filter").dataset.count = inUse || "";
    if (byId("filter").ariaExpanded === null || (inUse && !this.filtersInUse)) this.openFilters(inUse > 0);
    this.filtersInUse = inUse;
  }
}

// So that "paarakennus" finds "Päärakennus".
function searchText(name, id) {
  return `${name} ${name.normalize("NFD").replace(/\p{M}/gu, "")} ${id}`;
}
