// Reports what is chosen or typed in the pages' lists and fields. See inputs.py for the other side.
import { replaceIfChanged, setProps } from "../dom.js";

const NAME_ORDER = new Intl.Collator(undefined, { numeric: true });
const TYPING_PAUSE_MS = 1200;

export class Fields {
  constructor(dashboard) {
    this.dashboard = dashboard;
    const on = (name, handle) => document.addEventListener(name, (event) => event.target.closest?.("[data-sends]") && handle(event.target, event));
    on("input", (control, event) => this.onInput(control, event));
    on("change", (control) => control.matches("select, [type=range], [type=date]:valid") && this.send(control));
    on("focusout", (control) => this.send(control));
    on("keydown", (control, { key }) => key === "Enter" && !control.matches("textarea") && this.send(control));
    on("click", (control) => isPlaceField(control) && !this.unsent && control.select());
    on("focusin", (control) => this.onFocus(control));
  }

  onFocus(control) {
    if (!isPlaceField(control)) return;
    control.select(); // Typing then replaces the place that it holds.
    const { version, ids, names } = this.dashboard.map.level;
    replaceIfChanged(control.list, version, () => {
      const isShared = (name) => names.indexOf(name) !== names.lastIndexOf(name);
      const texts = names.map((name, code) => (isShared(name) ? `${name} · ${ids[code]}` : name));
      return texts.sort(NAME_ORDER.compare).map((text) => new Option(text));
    });
  }

  onInput(control, { inputType }) {
    this.unsent = { id: control.id, value: control.value };
    if (control.type === "range") control.closest("[data-sends]").dataset.shown = control.value;
    clearTimeout(this.timer);
    // A date passes through others as it is typed, so one outside the log is sent only after a pause.
    if (control.type === "date" && control.value) this.timer = setTimeout(() => this.send(control), TYPING_PAUSE_MS);
    const isPicked = control.list && [undefined, "insertReplacementText"].includes(inputType);
    if (isPicked) this.send(control);
  }

  send(control) {
    if (this.unsent?.id !== control.id || (control.type === "date" && !control.value && control === document.activeElement)) return;
    const { value } = this.unsent;
    this.unsent = null;
    const [kind, name] = JSON.parse(control.closest("[data-sends]").dataset.sends);
    if (kind === "action") this.dashboard.act(name, value);
    else this.dashboard.change({ [name]: value || null });
  }

  // A field that Dash is about to draw again keeps what is being typed in it.
  withUnsent(part) {
    const isTypedIn = ["Input", "Textarea"].includes(part?.type) && this.unsent && part.props.id === this.unsent.id;
    return isTypedIn ? { ...part, props: { ...part.props, value: this.unsent.value } } : part;
  }

  // Each field shows the server's value, unless the viewer is still typing in it.
  show() {
    for (const label of document.querySelectorAll("[data-sends]")) {
      const control = label.querySelector("select, input, textarea");
      if (!control) continue;
      const isUnsent = this.unsent?.id === control.id;
      if (!isUnsent && this.dashboard.waiting) continue;
      const value = isUnsent ? this.unsent.value : label.dataset.value;
      label.dataset.shown = value;
      if (control.value === value) continue;
      if (control.matches("select")) control.value = value;
      else setProps(control.id, { value });
      if (isPlaceField(control) && control === document.activeElement && !isUnsent) requestAnimationFrame(() => this.unsent || control.select());
    }
  }

  // For Dash components whose id is `bound(name)`. Dash also reports them when they are only drawn.
  readBound(triggered) {
    for (const { prop_id: path, value } of triggered) {
      if (!path.startsWith("{")) continue;
      const { parameter } = JSON.parse(path.slice(0, path.lastIndexOf(".")));
      const { arrived, waiting } = this.dashboard;
      const isAsDrawn = JSON.stringify(value ?? null) === JSON.stringify(arrived.view[parameter] ?? null);
      if (!isAsDrawn || (waiting && this.dashboard.connection.steps.length)) this.dashboard.change({ [parameter]: value ?? null });
    }
  }
}

function isPlaceField(control) {
  return control.list?.id === "place-names";
}
