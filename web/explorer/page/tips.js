// The ranking, with why each tip is where it is.

import { byId, chip, direction, element, isNotable, quiet, signed } from "./dom.js";
import { marked } from "./marks.js";
import { placeName } from "./phrase.js";

const CHIPS_SHOWN = 4;
const QUOTED_CHARACTERS = 60;
const MAX_TIP_CHARACTERS = 5000;
const REASONS = {
  untimely: "wrong for this hour",
  out_of_season: "out of season",
  stale: "old news",
  low_quality: "says too little",
  spam: "spam",
};
const PARTS = {
  timeliness: "Suits the hour",
  seasonality: "Suits the season",
  quality: "Quality of the text",
  personal: "Suits the user",
  likes: "Likes",
  age: "Age",
  variety: "Variety, beside the tips above",
  refill: "Lowered to stay below the tip above",
};
const STANCES = { recommends: "recommends", warns: "warns", info: "informs" };
const SOURCES = { shouts: "from shouts", menu: "from the menu", stated: "as stated" };
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

const twoDecimals = (score) => score.toFixed(2).replace("-", "−");

// `texts` maps a tip's id to its text.
export function showRanking({ reply, venue, kind }, texts) {
  byId("venue-facts").textContent = venueFacts(reply, venue, kind).filter(Boolean).join(" · ");
  const list = byId("ranking");
  const before = new Map([...list.children].map((row) => [row.dataset.key, row.offsetTop]));
  const expanded = [...list.querySelectorAll("li:has(> [aria-expanded=true])")];
  const open = new Set(expanded.map((row) => row.dataset.key));
  const dropped = reply.dropped.toSorted((one, other) => other.score - one.score);
  const rows = [...reply.tips, ...dropped].map((tip, at) =>
    row(tip, texts, at + 1, open.has(String(tip.id))),
  );
  list.replaceChildren(...rows);
  if (!rows.length) {
    byId("venue-facts").textContent = venue.id ? "No tips are stored for this id." : "No tips yet.";
  }
  if (stillness.matches) return;
  const moves = rows.map((row) => [row, before.get(row.dataset.key) - row.offsetTop]);
  for (const [moved, distance] of moves.filter(([, distance]) => distance)) {
    moved.animate({ translate: [`0 ${distance}px`, "0 0"] }, { duration: 250, easing: "ease-out" });
  }
}

function venueFacts(reply, venue, kind) {
  const opening = { true: "open", false: "closed, so no tip is timely" }[reply.open];
  const place = venue.timezone ?? venue.country;
  return [
    venue.category && (kind ? `kind of venue: ${kind}` : "this category is not known"),
    opening && (venue.id ? `${opening} (${venue.hours})` : opening),
    venue.id && place && (/^[a-z]{2}$/i.test(place) ? placeName(place.toUpperCase()) : place),
    reply.warning,
  ];
}

function row(tip, texts, rank, isOpen) {
  const text = texts.get(tip.id) ?? "";
  const terms = termsOf(tip);
  const notable = terms.filter((term) => term.isStated || isNotable(term.effect));
  const status = (words, className) => element("li", { className: `status ${className}` }, words);
  const why = element(
    "ul",
    { className: "chips" },
    status(standing(tip, terms, texts), tip.reason ? "" : tip.verdict),
    status(STANCES[tip.stance], tip.stance),
    ...notable.slice(0, CHIPS_SHOWN).map((term) => termChip(term, tip.lang)),
  );
  const body = element("p", { className: "text", dir: "auto" }, ...marked(text, notable));
  const made = element(
    "li",
    { className: tip.reason ? "dropped" : "" },
    quiet(tip.reason ? "–" : String(rank)),
    element("div", {}, body, why),
    ...scoreWithParts(tip, terms, isOpen),
  );
  made.dataset.key = tip.id;
  return made;
}

// A tip's phrases, statements first and then the strongest. `tone` is the class that colours one.
function termsOf(tip) {
  const statement = tip.phrases.find((term) => term.source === "stated" && term.timeliness);
  const terms = tip.phrases.map((term) => {
    const isSeasonal = Math.abs(term.seasonality) > Math.abs(term.timeliness);
    const effect = isSeasonal ? term.seasonality : term.timeliness;
    const isStated = term.source === "stated";
    const isOverruled = !isStated && !isSeasonal && effect * statement?.timeliness < 0;
    const harms = tip.reason === "stale" || tip.verdict === "untimely";
    const tone = isOverruled ? "overruled" : direction(effect || (harms ? -1 : 1));
    return { ...term, effect, isStated, tone };
  });
  return terms.sort(
    (one, other) => other.isStated - one.isStated || Math.abs(other.effect) - Math.abs(one.effect),
  );
}

function standing(tip, terms, texts) {
  const reason = tip.reason ?? tip.kept_despite;
  if (!reason) return tip.verdict;
  if (reason === "duplicate") return `dropped: repeats “${shortened(texts.get(tip.duplicate_of))}”`;
  if (reason === "invalid") {
    const isLong = [...(texts.get(tip.id) ?? "")].length > MAX_TIP_CHARACTERS;
    return `dropped: ${isLong ? "it has over 5,000 characters" : tip.message}`;
  }
  const statement = terms.findLast((term) => term.isStated && term.tone === "down");
  const quote = statement && ["untimely", "stale"].includes(reason);
  const words = (REASONS[reason] ?? reason) + (quote ? `, as it says “${statement.phrase}”` : "");
  return tip.reason ? `dropped: ${words}` : `${words}, but taken back to show three tips (min_tips)`;
}

function shortened(text = "") {
  const letters = [...text];
  return letters.slice(0, QUOTED_CHARACTERS).join("") + (letters[QUOTED_CHARACTERS] ? "…" : "");
}

function termChip(term, lang) {
  const figures = [
    isNotable(term.timeliness) && signed(term.timeliness),
    isNotable(term.seasonality) && `${signed(term.seasonality)} season`,
    term.isStated && SOURCES.stated,
  ];
  return chip(term.phrase, lang, figures.filter(Boolean).join(", "), term.tone);
}

// The score is a button that unfolds its parts, each with the terms that it was made from.
function scoreWithParts(tip, terms, isOpen) {
  const termLine = (term, value) => {
    const said = ` ${signed(value)}, ${SOURCES[term.source]}`;
    return element("dd", { className: "term" }, element("bdi", {}, term.phrase), said);
  };
  const lines = Object.entries(tip.parts).flatMap(([name, value]) => {
    const own = terms.filter((term) => Math.abs(term[name]) >= 0.05);
    if (!value && !own.length) return [];
    return [
      element("dt", {}, PARTS[name] ?? name),
      element("dd", {}, twoDecimals(value)),
      ...own.map((term) => termLine(term, term[name])),
    ];
  });
  const parts = element("dl", { className: "parts" }, ...lines);
  const score = twoDecimals(tip.score);
  const ariaLabel = `Score ${score}: show its parts`;
  const button = element("button", { type: "button", className: "score", ariaLabel }, score);
  button.dataset.key = "the score";
  const unfold = (open) => {
    button.ariaExpanded = String(open);
    parts.hidden = !open;
  };
  button.addEventListener("click", () => unfold(parts.hidden));
  unfold(isOpen);
  return [button, parts];
}
