// Wires the controls to the server, and the answers to the page.

import { markTime } from "./charts.js";
import { bucketsNow, hourName, timeIn, weekName } from "./clock.js";
import { byId, chip, element, fill, isNotable, signed } from "./dom.js";
import { isZone, placeName, showPhrase } from "./phrase.js";
import { showRanking } from "./tips.js";

const MODEL_POLL_MS = 5000;
const LINKED = ["text", "lang", "place", "hour", "week"]; // the controls that the address keeps
const languages = new Intl.DisplayNames("en", { type: "language" });

const time = () => ({ hour: byId("hour").valueAsNumber, week: byId("week").valueAsNumber });
const setting = () => ({
  lang: byId("lang").value || "en",
  place: byId("place").value,
  menu_only: byId("menu-only").checked,
});

async function ask(path, query = {}, options = {}) {
  const response = await fetch(`explore/${path}?${new URLSearchParams(query)}`, options).catch(
    () => {
      throw new Error("The server does not answer.");
    },
  );
  if (!response.ok) throw new Error(await response.text());
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error.message);
  return answer;
}

// A section's update. It has one request out at a time, and catches up when that returns.
function updater(id, update) {
  const section = byId(id);
  let stale = false;
  return async () => {
    stale = true;
    if (section.ariaBusy === "true") return;
    section.ariaBusy = "true";
    while (stale) {
      stale = false;
      const problem = await update().catch((error) => error.message);
      section.querySelector(".problem").textContent = problem ?? "";
    }
    section.ariaBusy = "false";
  };
}

const updateTips = updater("tips", async () => {
  const texts = byId("texts")
    .value.split("\n")
    .filter((line) => line.trim());
  const { hour, week } = time();
  const { place } = setting();
  const body = JSON.stringify({
    id: "explorer",
    at: timeIn(hour, week),
    tips: texts.map((text, id) => ({ id, text: text.toWellFormed() })),
    venue: place ? { [isZone(place) ? "timezone" : "country"]: place } : {},
    explain: true,
  });
  const headers = { "Content-Type": "application/json" };
  showRanking(await ask("score", {}, { method: "POST", headers, body }), texts);
});

const updatePhrase = updater("phrase", async () => {
  const text = byId("text").value.trim();
  let shown = false;
  try {
    if (!text) return;
    const query = { text, ...setting() };
    showPhrase(await ask("phrase", query), query.place, byId("raw").checked);
    markTime(time());
    shown = true;
  } finally {
    byId("described").hidden = !shown;
  }
});

const updateTop = updater("top", async () => {
  const top = await ask("top", { ...time(), ...setting() });
  const chips = (listed) =>
    listed
      .filter(({ score }) => isNotable(score))
      .map(({ phrase, score }) => chip(phrase, signed(score)));
  fill(byId("timely"), chips(top.timely), "Nothing stands out.");
  fill(byId("in-season"), chips(top.in_season), "Nothing stands out.");
});

function updateTime() {
  const { hour, week } = time();
  byId("hour-name").textContent = byId("hour").ariaValueText = hourName(hour);
  byId("week-name").textContent = byId("week").ariaValueText = weekName(week);
  markTime({ hour, week });
  updateTips();
  updateTop();
}

function updateAll() {
  updateTime();
  updatePhrase();
}

function setControls(values) {
  for (const id of LINKED.filter((id) => id in values)) byId(id).value = values[id];
}

function keepInAddress() {
  const values = new URLSearchParams(LINKED.map((id) => [id, byId(id).value]));
  history.replaceState(null, "", `#${values}`);
}

function followAddress() {
  setControls(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
  updateAll();
}

function choose(values) {
  setControls(values);
  keepInAddress();
  if ("text" in values) updatePhrase();
  else updateTime();
}

// Returns the model's version, or undefined if the server does not answer.
async function showModel() {
  const model = await ask("model").catch(
    (error) => void (byId("model").textContent = error.message),
  );
  if (!model) return;
  const [shouts, phrases] = [model.shouts, model.phrases].map((count) =>
    count.toLocaleString("en"),
  );
  const name = model.version ? `Model ${model.version}` : "Priors only";
  byId("model").textContent = `${name} · ${shouts} shouts · ${phrases} phrases`;
  byId("model").title = model.refreshed_at ? `Refreshed ${new Date(model.refreshed_at)}` : "";
  const listed = [...byId("lang").options].map((option) => option.value);
  for (const tag of model.languages.filter((tag) => !listed.includes(tag))) {
    byId("lang").append(new Option(languages.of(tag), tag));
  }
  return model.version;
}

async function listPlaces() {
  const options = (await ask("places")).map((place) => new Option(placeName(place), place));
  options.sort((one, other) => one.text.localeCompare(other.text));
  byId("place").append(
    element("optgroup", { label: "Countries" }, ...options.filter(({ value }) => !isZone(value))),
    element("optgroup", { label: "Time zones" }, ...options.filter(({ value }) => isZone(value))),
  );
}

const updates = {
  hour: updateTime,
  week: updateTime,
  texts: updateTips,
  text: updatePhrase,
  raw: updatePhrase,
};
document.addEventListener("input", ({ target }) => (updates[target.id] ?? updateAll)());
document.addEventListener("change", keepInAddress);
document.addEventListener("click", ({ target }) => {
  const { phrase, ...bucket } =
    target.closest("[data-phrase], [data-hour], [data-week]")?.dataset ?? {};
  if (phrase) {
    choose({ text: phrase });
    byId("phrase-title").focus(); // the button may be about to go
  } else if (Object.keys(bucket).length) {
    choose(bucket);
  }
});
byId("now").addEventListener("click", () => choose(bucketsNow()));
addEventListener("hashchange", followAddress);

let [version] = await Promise.all([showModel(), listPlaces()]);
setControls(bucketsNow());
followAddress();

setInterval(async () => {
  // Redrawing would take the keyboard's place in a list away.
  if (document.hidden || document.activeElement.closest(".chips")) return;
  const shown = version;
  version = await showModel();
  if (version !== shown) updateAll();
}, MODEL_POLL_MS);
