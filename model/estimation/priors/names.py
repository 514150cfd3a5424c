"""Find listed words that are written as names, as in "Pancake Rock" or "Sunset Boulevard"."""

import re
from collections.abc import Sequence

import numpy as np

from timely_tips.model.estimation.priors.segmentation import TipTerms
from timely_tips.model.text.language_codes import language_code
from timely_tips.model.text.phrases import NO_PHRASE, languages_of
from timely_tips.model.text.tokens import Tokens

_CAPITALISED = "[A-ZÀ-ÞĀ-ŽΑ-ΩЀ-ЯҐ][^\\W\\dA-ZА-Я]+"
# A capital inside a sentence, with any capitalised word before it.
_NAME = re.compile(rf"(?:{_CAPITALISED}|(?<=[\w,])) {_CAPITALISED}(?: {_CAPITALISED})*")
_GERMAN = language_code("de")  # whose nouns all have capitals


def as_name(lemma: int) -> int:
    """A lemma marked as part of a name, or a marked one unmarked. Marked lemmas are below -1."""
    return ~lemma


def mark_names(terms: TipTerms, tokens: Tokens, texts: Sequence[str]) -> None:
    """A tip with a capital on every word names nothing."""
    listed = np.flatnonzero((terms.lemmas != NO_PHRASE) & (languages_of(terms.lemmas) != _GERMAN))
    tips = terms.bounds.searchsorted(listed, "right") - 1
    names: dict[int, list[str]] = {}
    for term, tip in zip(listed.tolist(), tips.tolist(), strict=True):
        if tip not in names:
            text = texts[tip]
            has_some = not (text[1:].islower() or text.istitle())
            names[tip] = " ".join(_NAME.findall(text)).lower().split() if has_some else []
        if names[tip] and tokens.spelling(terms.words[term]) in names[tip]:
            terms.lemmas[term] = as_name(terms.lemmas[term])
