// Building the page. Text only ever enters it as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const quiet = (text, tag = "span") => element(tag, { className: "quiet" }, text);

export function signed(score) {
  const size = Math.abs(score).toFixed(1);
  return Number(size) ? (score < 0 ? "−" : "+") + size : size;
}

export const isNotable = (score) => Math.abs(score) >= 0.15; // less is not worth the room
export const direction = (score) => (score < 0 ? "down" : "up");

// A button that looks its phrase up: main.js listens for clicks on all of them.
export function chip(phrase, lang, figure, className = "") {
  const button = element("button", { type: "button", className }, element("bdi", {}, phrase), " ");
  Object.assign(button.dataset, { phrase, lang, key: phrase });
  button.append(quiet(figure));
  return element("li", {}, button);
}

// Redraws a section, and leaves the keyboard's focus on the control with the same `data-key`.
export function keepingFocus(section, draw) {
  const focused = document.activeElement;
  const key = section.contains(focused) && keyOf(focused);
  draw();
  if (!key || focused.isConnected) return;
  const twin = [...section.querySelectorAll("[data-key]")].find((each) => keyOf(each) === key);
  (twin ?? section.querySelector("h2")).focus({ preventScroll: true });
}

// Keys nest, so that a phrase's chip in one tip differs from its chip in another.
function keyOf(control) {
  const keyed = control?.closest("[data-key]");
  return keyed ? `${keyOf(keyed.parentElement)}\n${keyed.dataset.key}` : "";
}

export function fill(list, items, ifEmpty) {
  list.replaceChildren(...(items.length ? items : [quiet(ifEmpty, "li")]));
}
