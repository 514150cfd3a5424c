// The controls: how each shows the view, and how each changes it.

import { view } from "./address.js";
import { DAYS, hourName, timeName, weekName } from "./clock.js";
import { byId, element } from "./dom.js";
import { isZone, languageName, placeName } from "./phrase.js";

const TYPED = ["text", "venue", "category", "hours"];
const KEPT_TIPS = "timely-tips explorer: tips";

const numbered = (count, name) => Array.from({ length: count }, (_, n) => new Option(name(n), n));
const byName = (one, other) => one.text.localeCompare(other.text);

export function setUpControls() {
  byId("day").append(...numbered(DAYS.length, (day) => DAYS[day]));
  byId("hour-of-day").append(...numbered(24, timeName));
  byId("week-by-name").append(...numbered(48, weekName));
  const texts = byId("texts");
  texts.value = inThisTab((storage) => storage.getItem(KEPT_TIPS)) ?? texts.value;
  texts.addEventListener("input", () => inThisTab((kept) => kept.setItem(KEPT_TIPS, texts.value)));
}

// What a control's new value changes in the view.
export function changeBy({ id, value, checked }) {
  if (id === "day") return { hour: value * 24 + (view.hour % 24) };
  if (id === "hour-of-day") return { hour: view.hour - (view.hour % 24) + Number(value) };
  if (id === "hour") return { hour: Number(value) };
  if (id === "week" || id === "week-by-name") return { week: Number(value) };
  if (id === "menu-only") return { menu_only: checked };
  if (id === "raw") return { raw: checked };
  return id in view ? { [id]: value.toWellFormed() } : {};
}

export function showView() {
  for (const id of TYPED.filter((id) => byId(id).value !== view[id])) byId(id).value = view[id];
  offerLanguages([view.lang]);
  if (![...byId("place").options].some(({ value }) => value === view.place)) {
    byId("place").append(new Option(placeName(view.place), view.place));
  }
  byId("lang").value = view.lang;
  byId("place").value = view.place;
  byId("menu-only").checked = view.menu_only;
  byId("raw").checked = view.raw;
  byId("hour").value = view.hour;
  byId("hour").ariaValueText = hourName(view.hour);
  byId("day").value = Math.floor(view.hour / 24);
  byId("hour-of-day").value = view.hour % 24;
  byId("week").value = byId("week-by-name").value = view.week;
  byId("week").ariaValueText = weekName(view.week);
  byId("own-tips").hidden = Boolean(view.venue.trim());
}

export function offerLanguages(tags) {
  const options = [...byId("lang").options];
  const added = tags.filter((tag) => !options.some(({ value }) => value === tag));
  if (!added.length) return;
  options.push(...added.map((tag) => new Option(languageName(tag), tag)));
  byId("lang").replaceChildren(...options.sort(byName));
  byId("lang").value = view.lang;
}

export function offerChoices({ places, kinds }) {
  const options = places.map((place) => new Option(placeName(place), place)).sort(byName);
  byId("place").replaceChildren(
    new Option("Not given", ""),
    element("optgroup", { label: "Countries" }, ...options.filter(({ value }) => !isZone(value))),
    element("optgroup", { label: "Time zones" }, ...options.filter(({ value }) => isZone(value))),
  );
  byId("kinds").replaceChildren(...kinds.map((kind) => new Option(kind)));
  showView();
}

export function offerVenues(ids) {
  byId("venues").replaceChildren(...ids.map((id) => new Option(id, id)));
}

function inThisTab(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // storage is switched off or full, so a reload brings back the examples
  }
}
