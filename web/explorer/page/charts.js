// The week as a heat map, and the year as bars or as a strip.

import { DAYS, MONTHS, hourName, weekName } from "./clock.js";
import { byId, direction, element, quiet, signed } from "./dom.js";

const FULL_SCORE = 2; // one scale for every phrase, so that they can be compared

function cell(share, title, bucket, number) {
  const made = element("i", { className: direction(share), title });
  made.style.setProperty("--share", Math.min(Math.abs(share), 1));
  made.dataset[bucket] = number;
  return made;
}

function cells(scores, counts, raw, bucket, name) {
  const most = Math.max(1, ...counts);
  const full = bucket === "week" ? Math.max(FULL_SCORE, ...scores.map(Math.abs)) : FULL_SCORE;
  return scores.map((score, at) => {
    const mentions = counts[at] ? `, ${counts[at].toLocaleString("en")} mentions` : "";
    const title = `${name(at)}: ${signed(score)}${mentions}`;
    return cell(raw ? counts[at] / most : score / full, title, bucket, at);
  });
}

export function heatMap(described, raw) {
  const hours = cells(described.timeliness, described.by_hour, raw, "hour", hourName);
  const rows = DAYS.map((day, at) => [quiet(day.slice(0, 3)), hours.slice(at * 24, at * 24 + 24)]);
  const ticks = [0, 3, 6, 9, 12, 15, 18, 21].map((hour) => quiet(String(hour), "small"));
  return [...rows.flat(2), quiet(""), ...ticks];
}

export function yearBars(described, raw) {
  const weeks = cells(described.seasonality, described.by_week, raw, "week", weekName);
  const bars = element("div", { className: raw ? "bars raw" : "bars" }, ...weeks);
  const months = element("div", { className: "months" }, ...MONTHS.map((m) => quiet(m, "small")));
  return [bars, months];
}

export function yearStrip(scores) {
  const weeks = scores.map((score, week) =>
    cell(score / FULL_SCORE, `${weekName(week)}: ${signed(score)}`, "week", week),
  );
  const ariaLabel = extremes(scores, weekName);
  return element("div", { className: "strip", role: "img", ariaLabel }, ...weeks);
}

export function extremes(scores, name) {
  const named = (score) => `${name(scores.indexOf(score))} (${signed(score)})`;
  return `best ${named(Math.max(...scores))}, worst ${named(Math.min(...scores))}`;
}

// Outlines the chosen cells, and spells out their values for those who cannot hover.
export function markTime(time) {
  for (const [bucket, chart] of Object.entries({ hour: "heat-map", week: "year" })) {
    const chosen = byId(chart).querySelector(`[data-${bucket}="${time[bucket]}"]`);
    byId(`at-${bucket}`).textContent = chosen?.title ?? "";
    for (const each of document.querySelectorAll(`[data-${bucket}]`)) {
      each.classList.toggle("chosen", Number(each.dataset[bucket]) === time[bucket]);
    }
  }
}
