// Marks phrases in a tip's text.

import { element } from "./dom.js";

const LETTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// Replies spell phrases in a normal form, so they are looked for in a folded copy of the text.
export function marked(text, phrases) {
  const letters = [...text];
  const pieces = letters.map(fold);
  const letterAt = [...pieces.flatMap((piece, at) => Array(piece.length).fill(at)), letters.length];
  const folded = pieces.join("");
  const owners = Array(letters.length).fill(null);
  const byClaim = (one, other) =>
    other.isStated - one.isStated || other.phrase.length - one.phrase.length;
  for (const phrase of phrases.toSorted(byClaim)) {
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
    phrase ? element("mark", { className: phrase.tone }, text) : text,
  );
}

function* wordsAt(text, wanted) {
  const splitsWord = (at) => LETTER.test(text[at - 1] ?? "") && LETTER.test(text[at] ?? "");
  for (let at = text.indexOf(wanted); wanted && at >= 0; at = text.indexOf(wanted, at + 1)) {
    if (!splitsWord(at) && !splitsWord(at + wanted.length)) yield at;
  }
}
