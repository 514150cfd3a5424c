// Wires the controls to the server, and the answers to the page.

import { endGesture, mendAddress, readAddress, view, writeAddress } from "./address.js";
import { markTime } from "./charts.js";
import { bucketsNow, timeIn } from "./clock.js";
import * as controls from "./controls.js";
import { byId, chip, fill, isNotable, signed } from "./dom.js";
import { isZone, showPhrase } from "./phrase.js";
import { Section, ask } from "./server.js";
import { showFailure, showModel } from "./status.js";
import { showRanking } from "./tips.js";

const POLL_MS = 2000;
const POLL_PATIENCE_MS = 3000;
const MAX_TIPS = 1000;

const listQuery = () => ({ lang: view.lang, place: view.place, menu_only: view.menu_only });

const tips = new Section("tips", async () => {
  const [id, category, hours] = [view.venue, view.category, view.hours].map(
    (typed) => typed.trim() || null,
  );
  const lines = byId("texts").value.toWellFormed().split("\n");
  const own = id ? null : lines.filter((line) => line.trim());
  if (own?.length > MAX_TIPS) throw new Error("The explorer takes up to 1,000 tips at a time.");
  const place = view.place && { [isZone(view.place) ? "timezone" : "country"]: view.place };
  const body = {
    id: "explorer",
    at: timeIn(view.hour, view.week),
    tips: own?.map((text, id) => ({ id, text })),
    venue: { id, category, hours, ...place },
    explain: true,
  };
  const answer = JSON.parse(await ask("score", { body }));
  const key = JSON.stringify([answer, own], (name, value) => (name === "model" ? 0 : value));
  return { key, draw: () => showRanking(answer, new Map(own?.entries() ?? answer.texts)) };
});

const phrase = new Section("phrase", async () => {
  const { text, place, raw } = view;
  if (!text.trim()) return;
  const answer = await ask("phrase", { query: { text: text.trim(), ...listQuery() } });
  const draw = () => {
    showPhrase(JSON.parse(answer), { place, raw });
    markTime(view);
  };
  return { key: [answer, place, raw].join(), draw };
});

const top = new Section("top", async () => {
  const { hour, week, lang } = view;
  const answer = await ask("top", { query: { hour, week, ...listQuery() } });
  const list = (id, listed) => {
    const notable = listed.filter(({ score }) => isNotable(score));
    const chips = notable.map(({ phrase, score }) => chip(phrase, lang, signed(score)));
    fill(byId(id), chips, "No phrase from the shouts stands out.");
  };
  const draw = () => {
    const { timely, in_season } = JSON.parse(answer);
    list("timely", timely);
    list("in-season", in_season);
  };
  return { key: answer + lang, draw };
});

// What each section depends on.
const SECTIONS = new Map([
  [tips, ["hour", "week", "place", "venue", "category", "hours"]],
  [phrase, ["text", "lang", "place", "menu_only", "raw"]],
  [top, ["hour", "week", "lang", "place", "menu_only"]],
]);

function show(changed) {
  controls.showView();
  markTime(view);
  for (const [section, names] of SECTIONS) {
    if (names.some((name) => name in changed)) section.update();
  }
}

function choose(change, gesture) {
  Object.assign(view, change);
  writeAddress(gesture);
  show(change);
}

function followAddress() {
  readAddress();
  show(view);
}

document.addEventListener("input", ({ target }) => {
  const gesture = target.matches("[type=search], [type=range]") ? target : null;
  if (target.id === "texts") tips.update();
  else choose(controls.changeBy(target), gesture);
});
document.addEventListener("focusout", endGesture);
document.addEventListener("click", ({ target }) => {
  const chosen = target.closest("[data-phrase], [data-hour], [data-week]")?.dataset ?? {};
  if (chosen.phrase) {
    choose({ text: chosen.phrase, lang: chosen.lang === "und" ? "en" : chosen.lang });
    byId("phrase-title").focus(); // the button may be about to go
  } else if (chosen.hour || chosen.week) {
    choose(chosen.hour ? { hour: Number(chosen.hour) } : { week: Number(chosen.week) });
  }
});
byId("now").addEventListener("click", () => choose(bucketsNow()));
byId("venue").addEventListener("focus", async () => {
  const ids = await ask("venues").catch(() => "[]"); // if the server is down, the poll says so
  controls.offerVenues(JSON.parse(ids));
});
addEventListener("popstate", followAddress);

let shownModel = null;
let hasChoices = false;

// Notices a new model or a silent server, and tries again whatever has failed.
async function poll() {
  mendAddress();
  try {
    const model = JSON.parse(await ask("model", { patience: POLL_PATIENCE_MS }));
    showModel(model);
    controls.offerLanguages(model.languages);
    const current = [model.version, model.shouts, model.settings].join();
    for (const section of SECTIONS.keys()) {
      const mayHaveChanged = current !== shownModel || (section === tips && view.venue);
      if (mayHaveChanged || section.hasFailed) section.update();
    }
    shownModel = current;
    if (!hasChoices) controls.offerChoices(JSON.parse(await ask("choices")));
    hasChoices = true;
  } catch (error) {
    shownModel = null;
    showFailure(error);
  }
}

controls.setUpControls();
followAddress();
document.addEventListener("visibilitychange", () => document.hidden || poll());
for (;;) {
  if (!document.hidden || !hasChoices) await poll();
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
