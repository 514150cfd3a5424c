// The view: all that the page shows, except the user's own tips. The address always spells it.

import { bucketsNow } from "./clock.js";

const DEFAULTS = {
  text: "brunch",
  lang: "en",
  place: "",
  venue: "",
  category: "",
  hours: "",
  menu_only: false,
  raw: false,
};
const BUCKETS = { hour: 168, week: 48 };
const LONGEST = { text: 200, venue: 256, category: 200, hours: 1000 };
const FORMS = { lang: /^[a-z]{2,3}$/, place: /^([A-Z]{2}|[\w+-]+(\/[\w+-]+)+)$/ };

export const view = {};
let lastGesture = null;

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  Object.assign(view, DEFAULTS, bucketsNow());
  for (const [name, value] of given) {
    if (Object.hasOwn(BUCKETS, name)) {
      if (/^\d+$/.test(value) && value < BUCKETS[name]) view[name] = Number(value);
    } else if (typeof DEFAULTS[name] === "boolean") {
      view[name] = value === "true";
    } else if (Object.hasOwn(DEFAULTS, name) && (FORMS[name]?.test(value) ?? true)) {
      view[name] = value.slice(0, LONGEST[name]).toWellFormed();
    }
  }
  lastGesture = null;
  mendAddress();
}

// Each choice is a step for Back. Changes in one `gesture`, such as typing a word, are one step.
export function writeAddress(gesture) {
  if (location.hash === spelled()) return;
  write(gesture && gesture === lastGesture ? "replaceState" : "pushState");
  lastGesture = gesture;
}

export function endGesture() {
  lastGesture = null;
}

export function mendAddress() {
  if (location.hash !== spelled()) write("replaceState");
}

function spelled() {
  const said = Object.entries(view).filter(([name, value]) => value !== DEFAULTS[name]);
  return `#${new URLSearchParams(said)}`;
}

function write(method) {
  try {
    history[method](null, "", spelled());
  } catch {
    // Browsers refuse very many changes in a short time. `mendAddress` makes up for it later.
  }
}
