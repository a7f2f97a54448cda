// The figures, ranked list and notice of a frame. Text only ever goes in as text.
import { byId, changeButton, element, replaceIfChanged } from "../dom.js";

// Says why the viewer's last step was not taken, until their next one.
export function refuse(reason) {
  byId("refusal").textContent = reason;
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

export function drawReadout({ figures, title, rows, notice }) {
  replaceIfChanged(byId("readout"), (figures.length || rows.length) && [figures, title, rows], () => [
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
