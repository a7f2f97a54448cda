// The figures, ranked list and notice of a frame. Text only ever goes in as text.
"use strict";

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Fails with the server's own words.
async function request(url, options) {
  const response = await fetch(url, options).catch(() => null);
  if (response?.ok) return response;
  throw new Error(response?.headers.get("Content-Type").startsWith("text/plain") ? await response.text() : "That did not work. Is urmove still running?");
}

function changeButton(change, properties, ...children) {
  const made = element(change ? "button" : "div", properties, ...children);
  if (change) made.dataset.change = JSON.stringify(change);
  return made;
}

function rowElement({ label, value, share, colour, change, note, badge, chosen, actual }) {
  const row = changeButton(change, { className: badge ? "row ranked" : "row", title: label, ariaCurrent: chosen },
    element("span", {}, label), element("b", {}, value));
  if (actual) row.append(element("em", {}, actual));
  if (badge) row.prepend(element("i", {}, badge));
  if (note) row.append(element("small", {}, note));
  row.style.setProperty("--share", Math.min(share, 1));
  row.style.setProperty("--colour", colour);
  return row;
}

// Left alone while unchanged, so that a button can be pressed during play.
function replaceIfChanged(slot, content, build) {
  const text = JSON.stringify(content);
  if (slot.drawn === text) return;
  slot.drawn = text;
  const focused = slot.contains(document.activeElement) && document.activeElement.dataset.change;
  slot.replaceChildren(...(content ? build() : []));
  if (focused) [...slot.querySelectorAll("button")].find((button) => button.dataset.change === focused)?.focus();
}

function drawReadout({ figures, title, rows, notice }) {
  replaceIfChanged(byId("readout"), [figures, title, rows], () => [
    element("div", { className: "figures" }, ...figures.map(([value, what]) => element("p", {}, element("b", {}, value), what))),
    ...(rows.length ? [element("h2", {}, title, ...(rows[0].actual ? [element("em", {}, "actual")] : [])), ...rows.map(rowElement)] : []),
  ]);
  for (const [id, urgent] of [["banner", true], ["notice", false]]) {
    replaceIfChanged(byId(id), notice?.urgent === urgent && notice, () => [
      element("p", {}, notice.text),
      ...notice.actions.map(([label, change]) => changeButton(change, { className: "chip" }, label)),
    ]);
  }
}
