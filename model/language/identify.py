"""Name the language of shouts and tips that come without one."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.language.codes import ENGLISH, UNKNOWN, language_code


class Guesses(NamedTuple):
    languages: Ints  # the likeliest language of each tip: score it in that one
    sure: Bools  # only a sure tip may be dropped for its language


def shout_languages(texts: Sequence[str], countries: Sequence[str | None]) -> list[int]:
    """The language of each shout, or `UNKNOWN`. It depends on that shout alone."""
    return [_guess(text, ENGLISH)[0] for text in texts]


def tip_languages(
    texts: Sequence[str], country: str | None = None, reader: Sequence[int] = ()
) -> Guesses:
    """The languages of the tips at a venue in `country`, for a user who reads `reader`."""
    guesses = [_guess(text, reader[0] if reader else ENGLISH) for text in texts]
    return Guesses(
        np.array([language for language, _ in guesses], np.int64),
        np.array([sure for _, sure in guesses], np.bool_),
    )


def _guess(text: str, expected: int) -> tuple[int, bool]:
    tag, confidence = _detector().classify(text.lower())
    if confidence > 0.6 or not text.isascii():
        return language_code(tag), confidence > 0.6
    return (expected if any(map(str.isalpha, text)) else UNKNOWN), False


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
