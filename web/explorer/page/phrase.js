// One phrase: its week, its year, its regions and its neighbours.

import { extremes, heatMap, yearBars, yearStrip } from "./charts.js";
import { hourName, weekName } from "./clock.js";
import { byId, chip, element, fill } from "./dom.js";

const SOURCES = { shouts: "scores learned from shouts", menu: "scores from the menu" };
const NAMES_SHOWN = 3;
const countries = new Intl.DisplayNames("en", { type: "region" });

export const isZone = (place) => place.includes("/");
export const placeName = (place) =>
  isZone(place) ? place.replaceAll("_", " ") : countries.of(place);

export function showPhrase({ description, similar, regions }, place, raw) {
  const { mentions, source, timeliness, seasonality } = description;
  const scores = SOURCES[source] ?? "no scores, so it moves no tip";
  byId("facts").textContent = `${mentions.toLocaleString("en")} mentions · ${scores}`;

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
  const chips = similar.map(({ phrase, score }) => chip(phrase, score.toFixed(3)));
  fill(byId("similar"), chips, "None.");
}

function showChart(id, factsId, facts, parts) {
  byId(factsId).textContent = byId(id).ariaLabel = facts;
  byId(id).replaceChildren(...parts);
  byId(id).hidden = !parts.length;
}

function regionRow({ areas, places, seasonality }, first) {
  const names = [...new Set([...first.map(placeName), ...areas, ...places.map(placeName)])];
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
  const label = names.slice(0, NAMES_SHOWN).join(", ") + more;
  return element(
    "li",
    {},
    element("span", { title: names.join(", ") }, label),
    yearStrip(seasonality),
  );
}
