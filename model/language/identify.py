"""Name the language of shouts and tips that come without one, or abstain.

A language's score is the sum of what the words say (`evidence`), what was to be expected
(`expectations`) and, on close calls, fastText's `second_opinion`. All are in nats.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.compiling import loop
from timely_tips.model.language.evidence import LanguageEvidence, weigh_words
from timely_tips.model.language.expectations import column_codes, columns_of, expected
from timely_tips.model.language.second_opinion import fasttext_scores
from timely_tips.model.text.language_codes import UNKNOWN

# Leads over the next language.
_CLOSE_CALL = 3.0
_ENOUGH_TO_COUNT = 0.5
_ENOUGH_TO_DROP = 6.0

_ONE_SCRIPT = 0.7  # a tip with less in its main script is bilingual, and is never sure
_BATCH = 1024  # keeps the table of scores in the processor's cache


class Guesses(NamedTuple):
    languages: Ints  # the likeliest language of each tip: score it in that one
    sure: Bools  # only a sure tip may be dropped for its language


def shout_languages(texts: Sequence[str], countries: Sequence[str | None]) -> Ints:
    """The language of each shout, or `UNKNOWN`. It depends on that shout alone.

    >>> shout_languages(["lunch time", "a comer", "花火", "12:30"], [None, "MX", "JP", None])
    array([ 1,  2, 11,  0])
    """
    numbers = {country: number for number, country in enumerate(set(countries))}
    priors = np.array(list(map(expected, numbers)))
    prior_of = np.fromiter(map(numbers.__getitem__, countries), np.int64, len(countries))
    languages = np.empty(len(texts), np.int64)
    for start in range(0, len(texts), _BATCH):
        batch = slice(start, start + _BATCH)
        _, best, lead, _, words = _decide(texts[batch], priors, prior_of[batch], _CLOSE_CALL)
        clear = (lead >= _ENOUGH_TO_COUNT) & (words > 0)
        languages[batch] = np.where(clear, column_codes()[best], UNKNOWN)
    return languages


def tip_languages(
    texts: Sequence[str], country: str | None = None, reader: Sequence[int] = ()
) -> Guesses:
    """The languages of the tips at a venue in `country`, for a user who reads `reader`.

    A tip is also sure when it is plainly in none of the reader's languages, although it might be
    either Danish or Norwegian. One that is surely in an unsupported language is `UNKNOWN`.
    """
    priors, prior_of = expected(country, tuple(reader))[None], np.zeros(len(texts), np.int64)
    scores, best, lead, script_share, _ = _decide(texts, priors, prior_of, _ENOUGH_TO_DROP)
    if reader and (read := columns_of(tuple(reader))).size:
        _lead_over(read, scores, best, lead)
    return Guesses(column_codes()[best], (lead >= _ENOUGH_TO_DROP) & (script_share >= _ONE_SCRIPT))


@loop
def _lead_over(columns: Ints, scores: Floats, best: Ints, lead: Floats) -> None:
    """Raise each lead to that over the best of some columns."""
    for text in range(len(lead)):
        rival = scores[text, columns[0]]
        for column in columns:
            rival = max(rival, scores[text, column])
        lead[text] = max(lead[text], scores[text, best[text]] - rival)


def _decide(
    texts: Sequence[str], priors: Floats, prior_of: Ints, enough: float
) -> LanguageEvidence:
    """The evidence, with second opinions added."""
    evidence = scores, best, lead, _, words = weigh_words(texts, priors, prior_of, enough)
    # On one word, fastText would only count the same spelling and the same prior again.
    if close := ((lead < _CLOSE_CALL) & (words > 1)).nonzero()[0].tolist():
        scores[close] += fasttext_scores([texts[index] for index in close])
        second, first = np.sort(scores[close])[:, -2:].T
        best[close], lead[close] = scores[close].argmax(axis=1), first - second
    return evidence
