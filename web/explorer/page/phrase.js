// One phrase: its week, its year, its regions and its neighbours.

import { extremes, heatMap, yearBars, yearStrip } from "./charts.js";
import { hourName, weekName } from "./clock.js";
import { byId, chip, element, fill } from "./dom.js";

const NAMES_SHOWN = 3;
const countries = new Intl.DisplayNames("en", { type: "region" });
const languages = new Intl.DisplayNames("en", { type: "language" });

export const languageName = (tag) => languages.of(tag);
export const isZone = (place) => place.includes("/");
export const placeName = (place) =>
  isZone(place) ? place.replaceAll("_", " ") : countries.of(place);

export function showPhrase({ description, similar, regions }, { place, raw }) {
  const { timeliness, seasonality, lang } = description;
  byId("facts").textContent = factsOf(description).filter(Boolean).join(" ");

  const week = description.time_sensitive ? extremes(timeliness, hourName) : "not time-sensitive";
  showChart("heat-map", "week-facts", week, heatMap(description, raw));
  const year = description.seasonal ? extremes(seasonality, weekName) : "not seasonal here";
  showChart(
    "year",
    "year-facts",
    year,
    raw || description.seasonal ? yearBars(description, raw) : [],
  );

  const holdsPlace = (group) => place && String(group.seasonality) === String(seasonality);
  const rows = regions.map((group) => regionRow(group, holdsPlace(group) ? [place] : []));
  fill(byId("regions"), rows, "It has no season anywhere.");
  const chips = similar.map(({ phrase, score }) => chip(phrase, lang, score.toFixed(3)));
  fill(byId("similar"), chips, "None among the phrases from the shouts.");
}

function factsOf({ mentions, source, lang, no_pattern, form_of, hours_from, seasons_from }) {
  const language = languageName(lang);
  const whyNot = {
    unknown: `No pattern: it is not on the ${language} menu, and too few ${language} shouts name it, if any. Is that its language?`,
    too_few_shouts: "No pattern yet: too few shouts name it to show one.",
    evenly_used: "No pattern: people say it about as often at any hour and in any season.",
    not_in_this_place: "No pattern in this place, though it has one elsewhere.",
  };
  const sources = {
    shouts: "Its scores are learned from shouts.",
    menu: "Its scores come from the menu, the built-in list of what suits which time.",
  };
  const inherited = (what, country) =>
    country &&
    `Its ${what} is inherited from ${placeName(country)}: this place has too few shouts of its own.`;
  return [
    mentions && `${mentions.toLocaleString("en")} ${mentions === 1 ? "mention" : "mentions"}.`,
    whyNot[no_pattern] ?? sources[source],
    form_of.length && `It is read as a form of “${form_of.join("”, “")}”.`,
    inherited("week", hours_from),
    inherited("year", seasons_from),
  ];
}

function showChart(id, factsId, facts, parts) {
  byId(factsId).textContent = byId(id).ariaLabel = facts;
  byId(id).replaceChildren(...parts);
  byId(id).hidden = !parts.length;
}

function regionRow({ areas, places, seasonality }, first) {
  const names = [...new Set([...first.map(placeName), ...areas, ...places.map(placeName)])];
  const [shown, more] = [names.slice(0, NAMES_SHOWN).join(", "), names.slice(NAMES_SHOWN)];
  if (!more.length) return element("li", {}, shown, yearStrip(seasonality));
  const summary = element("summary", {}, `${shown} and ${more.length} more`);
  summary.dataset.key = shown;
  const open = [...byId("regions").querySelectorAll("[open] > summary")].some(
    (before) => before.dataset.key === shown,
  );
  const label = element("details", { open }, summary, more.join(", "));
  return element("li", {}, label, yearStrip(seasonality));
}
