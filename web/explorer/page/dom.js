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
export function chip(phrase, figure, className = "") {
  const button = element("button", { type: "button", className }, element("bdi", {}, phrase), " ");
  button.dataset.phrase = phrase;
  button.append(quiet(figure));
  return element("li", {}, button);
}

export function fill(list, items, ifEmpty) {
  list.replaceChildren(...(items.length ? items : [quiet(ifEmpty, "li")]));
}
