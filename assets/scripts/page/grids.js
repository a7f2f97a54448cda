// Draws the grids of shaded cells, and moves the focus within them. See grids.py for the other side.
import { changeButton, element, replaceIfChanged } from "../dom.js";

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export function drawGrids() {
  for (const slot of document.querySelectorAll("[data-grid]")) {
    replaceIfChanged(slot, slot.dataset.grid, () => partsOf(JSON.parse(slot.dataset.grid)));
  }
}

function placed(part, row, column) {
  part.style.gridArea = `${row + 2} / ${column + 2}`;
  return part;
}

function cellElement([row, column, shade, tip, style, text, change]) {
  const cell = changeButton(change, { className: `cell ${style}`, ariaLabel: tip, tabIndex: -1 }, text);
  if (!change) cell.role = "img";
  if (shade === null) cell.classList.add("blank");
  else cell.style.setProperty("--shade", shade);
  return placed(Object.assign(cell, { row, column }), row, column);
}

function partsOf({ rows, ticks, columns, cells, prompt }) {
  const drawn = cells.map(cellElement);
  const reading = element("p", { className: "hint", ariaHidden: true }, prompt);
  const table = element("div", {},
    ...ticks.map(([column, text]) => placed(element("span", { ariaHidden: true }, text), -1, column)),
    ...rows.map((text, row) => placed(element("b", { title: text, ariaHidden: true }, text), row, -1)),
    ...drawn);
  table.style.setProperty("--columns", columns);
  // One cell at a time is a stop for Tab, and the arrows lead to the others.
  let stop = drawn[0];
  if (stop) stop.tabIndex = 0;
  const read = (cell) => (reading.textContent = cell?.ariaLabel ?? prompt);
  table.addEventListener("pointerover", ({ target }) => target.ariaLabel && read(target));
  for (const name of ["pointerleave", "focusout"]) table.addEventListener(name, ({ pointerType }) => pointerType === "touch" || read(null));
  table.addEventListener("focusin", ({ target }) => {
    stop.tabIndex = -1;
    stop = Object.assign(target, { tabIndex: 0 });
    read(target);
  });
  table.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    neighbour(drawn, event.target, ...ARROWS[event.key])?.focus();
  });
  return [table, reading];
}

function neighbour(cells, from, down, right) {
  if (right) return cells[cells.indexOf(from) + right];
  const away = (cell) => Math.abs(cell.column - from.column);
  return cells.filter(({ row }) => row === from.row + down).sort((a, b) => away(a) - away(b))[0];
}
