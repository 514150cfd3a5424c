// Asking the server, and keeping a section of the page in step with its answers.

import { byId, keepingFocus } from "./dom.js";

const PATIENCE_MS = 10_000;
const REFUSALS = {
  413: "These tips are too long for the explorer, which takes 256 kB.",
  500: "The server could not answer this. Its log has the cause.",
};

// Resolves to the answer's text. An error's message is fit to show.
export async function ask(path, { query = {}, body, patience = PATIENCE_MS } = {}) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let response, text;
  try {
    const signal = AbortSignal.timeout(patience);
    response = await fetch(`explore/${path}?${new URLSearchParams(query)}`, { signal, ...post });
    text = await response.text();
  } catch {
    throw new Error("The server does not answer.");
  }
  if (response.ok) return text;
  const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain");
  const said = isOurs ? asSentence(text) : `The server is unavailable (status ${response.status}).`;
  throw new Error(REFUSALS[response.status] ?? said);
}

function asSentence(message) {
  const plain = message.replace("`hours`", "the opening hours").replaceAll("`", "").trim();
  return plain.charAt(0).toUpperCase() + plain.slice(1) + (plain.endsWith(".") ? "" : ".");
}

// A section has one request out at a time, and catches up when that returns. If it fails, the
// section shows why in place of its old results.
export class Section {
  hasFailed = false;
  #isBehind = false;
  #shown = null;

  // `load` resolves to a `key` for what it got and a function to `draw` that; or to nothing.
  constructor(id, load) {
    this.element = byId(id);
    this.load = load;
  }

  async update() {
    this.#isBehind = true;
    if (this.element.ariaBusy === "true") return;
    this.element.ariaBusy = "true";
    while (this.#isBehind) {
      this.#isBehind = false;
      try {
        this.#show(await this.load(), "");
      } catch (error) {
        this.#show(null, error.message);
      }
    }
    this.element.ariaBusy = "false";
  }

  #show(loaded, problem) {
    this.hasFailed = Boolean(problem);
    const alert = this.element.querySelector(".problem");
    if (alert.textContent !== problem) alert.textContent = problem;
    this.element.querySelector(".results").hidden = !loaded;
    if (loaded && loaded.key !== this.#shown) keepingFocus(this.element, loaded.draw);
    this.#shown = loaded?.key;
  }
}
