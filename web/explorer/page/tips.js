// The ranking, with the phrases that moved each tip.

import { byId, chip, direction, element, isNotable, quiet, signed } from "./dom.js";

const CHIPS_SHOWN = 4;
const LETTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

const isSeasonal = (phrase) => Math.abs(phrase.seasonality) > Math.abs(phrase.timeliness);
const effect = (phrase) => (isSeasonal(phrase) ? phrase.seasonality : phrase.timeliness);
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// A tip's id is its position in `texts`.
export function showRanking({ tips, dropped }, texts) {
  const list = byId("ranking");
  const before = new Map([...list.children].map((row) => [row.dataset.id, row.offsetTop]));
  const byScore = dropped.toSorted((one, other) => other.score - one.score);
  list.replaceChildren(...[...tips, ...byScore].map((tip, at) => row(tip, texts[tip.id], at + 1)));
  if (stillness.matches) return;
  const moves = [...list.children].map((row) => [row, before.get(row.dataset.id) - row.offsetTop]);
  for (const [moved, distance] of moves.filter(([, distance]) => distance)) {
    moved.animate({ translate: [`0 ${distance}px`, "0 0"] }, { duration: 250, easing: "ease-out" });
  }
}

function row(tip, text, rank) {
  const phrases = tip.phrases
    .filter((phrase) => isNotable(effect(phrase)))
    .sort((one, other) => Math.abs(effect(other)) - Math.abs(effect(one)));
  const status = tip.reason
    ? `dropped: ${tip.message ?? tip.reason.replaceAll("_", " ")}`
    : tip.verdict;
  const why = element(
    "ul",
    { className: "chips" },
    element("li", { className: `status ${tip.reason ? "" : tip.verdict}` }, status),
    ...phrases.slice(0, CHIPS_SHOWN).map(reason),
  );
  const parts = Object.entries(tip.parts).filter(([, part]) => part);
  const title = parts.map(([name, part]) => `${name} ${part.toFixed(2)}`).join("\n");
  const made = element(
    "li",
    { className: tip.reason ? "dropped" : "" },
    quiet(tip.reason ? "–" : String(rank)),
    element("div", {}, element("p", { dir: "auto" }, ...marked(text, phrases)), why),
    element("b", { title }, tip.score.toFixed(2).replace("-", "−")),
  );
  made.dataset.id = tip.id;
  return made;
}

function reason(phrase) {
  const figures = [
    isNotable(phrase.timeliness) && signed(phrase.timeliness),
    isNotable(phrase.seasonality) && `${signed(phrase.seasonality)} season`,
    phrase.source === "stated" && "as stated",
  ];
  return chip(phrase.phrase, figures.filter(Boolean).join(", "), direction(effect(phrase)));
}

// Replies spell phrases in a normal form, so they are looked for in a folded copy of the text.
function marked(text, phrases) {
  const letters = [...text];
  const pieces = letters.map(fold);
  const letterAt = [...pieces.flatMap((piece, at) => Array(piece.length).fill(at)), letters.length];
  const folded = pieces.join("");
  const owners = Array(letters.length).fill(null);
  for (const phrase of phrases.toSorted((one, other) => other.phrase.length - one.phrase.length)) {
    const wanted = [...phrase.phrase].map(fold).join("");
    for (const at of wordsAt(folded, wanted)) {
      const span = [letterAt[at], letterAt[at + wanted.length]];
      if (owners.slice(...span).some(Boolean)) continue;
      owners.fill(phrase, ...span);
      break;
    }
  }
  const runs = [];
  letters.forEach((letter, at) => {
    if (at && owners[at] === owners[at - 1]) runs.at(-1).text += letter;
    else runs.push({ text: letter, phrase: owners[at] });
  });
  return runs.map(({ text, phrase }) =>
    phrase ? element("mark", { className: direction(effect(phrase)) }, text) : text,
  );
}

function* wordsAt(text, wanted) {
  const splitsWord = (at) => LETTER.test(text[at - 1] ?? "") && LETTER.test(text[at] ?? "");
  for (let at = text.indexOf(wanted); wanted && at >= 0; at = text.indexOf(wanted, at + 1)) {
    if (!splitsWord(at) && !splitsWord(at + wanted.length)) yield at;
  }
}
