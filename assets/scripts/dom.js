// Small helpers for elements and requests. Text only ever goes in as text.

export const root = JSON.parse(byId("_dash-config").textContent).requests_pathname_prefix;

export function byId(id) {
  return document.getElementById(id);
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function changeButton(change, properties, ...children) {
  const made = element(change ? "button" : "div", properties, ...children);
  if (change) made.dataset.change = JSON.stringify(change);
  return made;
}

// A slot is left alone while its content is unchanged, so that a button can be pressed during play.
export function replaceIfChanged(slot, content, build) {
  const text = JSON.stringify(content);
  if (slot.drawn === text) return;
  slot.drawn = text;
  const restoreFocus = rememberFocus(slot);
  slot.replaceChildren(...(content ? build() : []));
  restoreFocus();
}

// The function that it gives puts the focus back on the same control, or else on the slot's first.
export function rememberFocus(slot) {
  const nameOf = (control) => control.id || control.ariaLabel || control.title || control.textContent;
  if (!slot?.contains(document.activeElement)) return () => {};
  const name = nameOf(document.activeElement);
  return () => {
    const focused = document.activeElement;
    const isLost = focused === document.body || focused.disabled;
    if (!isLost && (!slot.contains(focused) || nameOf(focused) === name)) return;
    const controls = [...slot.querySelectorAll(":is(button, input, select):enabled")];
    const successor = controls.find((control) => nameOf(control) === name) ?? (isLost ? controls[0] : null);
    successor?.focus({ preventScroll: true });
  };
}

export const NO_ANSWER = "That did not work. Is urmove still running?";

// It fails with the server's own words.
export async function request(path, options) {
  const response = await fetch(root + path, options).catch(() => null);
  if (response?.ok) return response;
  throw new Error(response?.headers.get("Content-Type")?.startsWith("text/plain") ? await response.text() : NO_ANSWER);
}

export function setProps(id, props) {
  window.dash_clientside.set_props(id, props);
}

export function afterPaint(work) {
  requestAnimationFrame(() => setTimeout(work, 10));
}

export function wait(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

export function mayAnimate() {
  return !matchMedia("(prefers-reduced-motion: reduce)").matches;
}
