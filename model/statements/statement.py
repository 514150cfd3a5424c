"""Read a tip's statements."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.statements.cues import cue_pattern, may_state
from timely_tips.model.statements.grammar import Clause, clauses_in
from timely_tips.model.statements.offers import schedule_of
from timely_tips.model.statements.one_offs import OneOff, one_off_in
from timely_tips.model.statements.schedule import Schedule
from timely_tips.model.statements.time_words import TimeWords, folded, time_words
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES, UNKNOWN
from timely_tips.model.text.markup import without_markup
from timely_tips.model.text.tokens import Tokens

_MOST_CHARACTERS = 2000  # chosen: a time that is named later than this is an aside


class Statement(NamedTuple):
    schedule: Schedule | None
    one_off: OneOff | None
    all_year: str | None  # the words that say so


def statements_in(
    texts: Sequence[str], tokens: Tokens, languages: Sequence[int] | Ints
) -> dict[int, Statement]:
    """By position, what some of the texts say about when they hold. Each is read by itself.

    >>> from timely_tips.model.text.tokens import tokenise
    >>> texts = ["Lovely soup", "Half price Mondays after 4pm"]
    >>> schedule = statements_in(texts, tokenise(texts, [1, 1]), [1, 1])[1].schedule
    >>> schedule.quote, schedule.at(17, 0, "neutral"), schedule.at(12, 0, "neutral")
    ('mondays after 4pm', (1.5, 'timely'), (-1.5, 'untimely'))
    """
    return {
        tip: statement
        for tip, words in _candidates(texts, tokens, np.asarray(languages, np.int64))
        if (statement := statement_of(texts[tip], words))
    }


def statement_of(text: str, words: TimeWords) -> Statement | None:
    clauses = clauses_in(without_markup(text[:_MOST_CHARACTERS]), words)
    statement = Statement(schedule_of(clauses), one_off_in(clauses), _all_year_in(clauses))
    return statement if any(statement) else None


def _all_year_in(clauses: list[Clause]) -> str | None:
    for clause in clauses:
        if "all_year" in clause.kinds:
            return next(s.text.strip() for s in clause.symbols if "all_year" in s.kinds)
    return None


def _candidates(
    texts: Sequence[str], tokens: Tokens, languages: Ints
) -> Iterator[tuple[int, TimeWords]]:
    for language in set(languages.tolist()):
        # A text too short to have a language is read as English.
        read_as = ENGLISH if language == UNKNOWN else language
        if not (words := time_words(LANGUAGES[read_as])):
            continue
        tips = (languages == language).nonzero()[0]
        if pattern := cue_pattern(words):
            cued = [
                at for at in tips.tolist() if pattern.search(folded(texts[at][:_MOST_CHARACTERS]))
            ]
        else:
            cued = may_state(tokens, tips, read_as, words).tolist()
        yield from ((tip, words) for tip in cued)
