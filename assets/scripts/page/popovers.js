// A button with `data-opens` shows the panel of that id over the map, until a click elsewhere or Escape.
import { byId } from "../dom.js";

export class Popovers {
  constructor() {
    document.addEventListener("click", ({ target }) => {
      const id = target.closest("[data-opens]")?.dataset.opens;
      if (!id) return;
      this.open(id === this.id ? null : id);
      byId(this.id)?.querySelector("button, select, input")?.focus();
    });
    document.addEventListener("pointerdown", ({ target }) => this.id && !target.closest(`#${this.id}, #timeline, [data-opens]`) && this.open(null));
  }

  open(id) {
    this.id = id;
    this.show();
  }

  // True if one was open.
  close() {
    const opener = document.querySelector(`[data-opens="${this.id}"]`);
    opener?.focus();
    this.open(null);
    return Boolean(opener);
  }

  show() {
    for (const opener of document.querySelectorAll("[data-opens]")) {
      const isOpen = opener.dataset.opens === this.id;
      opener.ariaExpanded = String(isOpen);
      byId(opener.dataset.opens).hidden = !isOpen;
    }
  }
}
