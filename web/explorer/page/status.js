// Which model answers, how old it is, and whether what the page shows can be trusted.

import { durationName } from "./clock.js";
import { byId } from "./dom.js";

const OLD_SECONDS = 60; // a refresher renews the model every few seconds, even with no shouts

export function showModel(model) {
  const count = (number) => number.toLocaleString("en");
  const age = durationName(model.age_seconds ?? 0);
  byId("model").textContent = model.version
    ? `Model ${model.version} · ${count(model.shouts)} shouts · ${count(model.phrases)} phrases · ` +
      `${age} old`
    : "No model yet: the menu alone";
  byId("welcome").hidden = model.shouts > 0;
  if (model.trouble) {
    showNotice(`These results may be out of date. New models cannot be read: ${model.trouble}`);
  } else if (model.is_refreshed && !model.version) {
    showNotice("No model has been published yet. Is a worker with the refresh role running?");
  } else if (model.is_refreshed && model.age_seconds > OLD_SECONDS) {
    showNotice(
      "These results may be out of date: the model has not been refreshed for over a minute. " +
        "The refresher or the broker may be down.",
    );
  } else {
    showNotice("");
  }
}

export function showFailure(error) {
  byId("model").textContent = "The model's age is not known";
  showNotice(`${error.message} Any results below are old. Trying again…`);
}

function showNotice(text) {
  // Setting the same text again would have a screen reader repeat it.
  if (byId("notice").textContent !== text) byId("notice").textContent = text;
  document.body.classList.toggle("outdated", Boolean(text));
}
