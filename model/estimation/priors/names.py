"""Find listed words that are written as names, as in "Pancake Rock" or "Sunset Boulevard"."""

import re
from collections.abc import Sequence

from timely_tips.model.arrays import Ints
from timely_tips.model.estimation.priors.segmentation import TipTerms
from timely_tips.model.text.language_codes import language_code
from timely_tips.model.text.phrases import NO_PHRASE, languages_of
from timely_tips.model.text.tokens import Tokens

_CAPITAL, _REST = "[A-ZÀ-ÞĀ-ŽΑ-ΩЀ-ЯҐ]", "[^\\W\\dA-ZА-Я]+"
# A capitalised word inside a sentence, or before another. Starting at the capital makes it quick.
_NAME = re.compile(rf"{_CAPITAL}(?:(?<=[\w,] .){_REST}|{_REST}(?= {_CAPITAL}{_REST}))")
_GERMAN = language_code("de")  # whose nouns all have capitals


def as_name(lemma: int) -> int:
    """A lemma marked as part of a name, or a marked one unmarked. Marked lemmas are below -1."""
    return ~lemma


def mark_names(terms: TipTerms, tokens: Tokens, texts: Sequence[str]) -> None:
    listed = ((terms.lemmas != NO_PHRASE) & (languages_of(terms.lemmas) != _GERMAN)).nonzero()[0]
    tips = terms.bounds.searchsorted(listed, "right") - 1
    words = words_at(tokens, terms.words[listed])
    names: dict[int, list[str]] = {}
    for term, tip, word in zip(listed.tolist(), tips.tolist(), words, strict=True):
        text = texts[tip]
        if word.capitalize() in text:  # most are not, and looking for names is slow
            if tip not in names:
                names[tip] = _words_of_names(text)
            if word in names[tip]:
                terms.lemmas[term] = as_name(terms.lemmas.item(term))


def words_at(tokens: Tokens, positions: Ints) -> list[str]:
    """How some single words are spelled. It is far quicker than asking for each."""
    utf8 = tokens.text.tobytes()
    spans = zip(tokens.starts[positions].tolist(), tokens.ends[positions].tolist(), strict=True)
    return [utf8[start:end].decode() for start, end in spans]


def _words_of_names(text: str) -> list[str]:
    """A tip with a capital on every word names nothing."""
    if text[1:].islower() or text.istitle():
        return []
    return " ".join(_NAME.findall(text)).lower().split()
