"""How well tips suit a time: the model's view of their phrases, then what they state outright."""

from collections.abc import Sequence
from itertools import accumulate
from sys import getsizeof
from typing import NamedTuple, cast

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.estimation.judgement import SOURCES, VERDICTS, Judgement
from timely_tips.model.estimation.model import Model
from timely_tips.model.estimation.profile import Profile
from timely_tips.model.estimation.terms import Terms
from timely_tips.model.selection.cache import Cache
from timely_tips.model.selection.columns import split_bytes
from timely_tips.model.selection.reading import Readings, Text
from timely_tips.model.selection.reply import DECIMALS, Phrase, Verdict
from timely_tips.model.selection.statements.statement import Statement
from timely_tips.model.selection.visit import Visit
from timely_tips.model.selection.words import WORD_BYTES
from timely_tips.model.text.phrases import lengths_of
from timely_tips.model.text.tokens import Tokens, tokenise

STATED = "stated"  # the source of a term that a statement adds

_ENTRY_BYTES = 200
_NO_WORDS = np.empty(0, np.int64)


class Timing(NamedTuple):
    timeliness: Floats
    seasonality: Floats
    verdicts: list[Verdict]
    out_of_season: list[bool]
    judgement: Judgement
    stated: dict[int, list[Phrase]]  # by tip


class Timer:
    def __init__(self, profile: Profile, cache_bytes: int) -> None:
        self._profile = profile
        self._cache_bytes = cache_bytes
        self._matches: tuple[object, Cache[Text, bytes]] = (None, Cache(0, _size))

    def time(self, readings: Readings, model: Model, visit: Visit) -> Timing:
        terms = self._terms(readings.texts, model)
        judged = model.judge(terms, visit.hour, visit.week, visit.region, self._profile)
        timing = Timing(
            judged.timeliness,
            judged.seasonality,
            cast(list[Verdict], [VERDICTS[verdict] for verdict in judged.verdicts.tolist()]),
            judged.out_of_season.tolist(),
            judged,
            {},
        )
        for tip, statement in readings.statements.items():
            _overrule(timing, tip, statement, visit.hour)
        return timing

    def _terms(self, texts: Sequence[Text], model: Model) -> Terms:
        """Terms outlive a model version: they change only when a compound is learned."""
        vocabulary, cache = self._matches
        if vocabulary is not model.vocabulary:
            cache = Cache(self._cache_bytes, _size)
            self._matches = (model.vocabulary, cache)

        def match(missing: list[Text]) -> list[bytes]:
            _, terms = _match(missing, model)
            return split_bytes(terms.ids, terms.bounds)

        ids = cache.get_all(texts, match)
        ends = np.fromiter(accumulate(map(len, ids), initial=0), np.int64, len(ids) + 1)
        return Terms(ends // WORD_BYTES, np.frombuffer(bytearray().join(ids), np.int64), _NO_WORDS)


def phrases_of(readings: Readings, model: Model, timing: Timing) -> list[list[Phrase]]:
    """Each tip's terms, which add up to its timeliness and its seasonality."""
    tokens, terms = _match(readings.texts, model)
    judged = timing.judgement
    listed = np.flatnonzero(judged.term_sources)
    columns = (
        terms.bounds.searchsorted(listed, "right") - 1,
        terms.words[listed],
        lengths_of(terms.ids[listed]),
        judged.term_timeliness[listed].round(DECIMALS),
        judged.term_seasonality[listed].round(DECIMALS),
        judged.term_sources[listed],
    )
    phrases: list[list[Phrase]] = [[] for _ in readings.texts]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    for tip, word, length, timeliness, seasonality, source in rows:
        spelling = tokens.spelling(word, length)
        phrases[tip].append(Phrase(spelling, timeliness, seasonality, SOURCES[source]))
    for tip, stated in timing.stated.items():
        phrases[tip] += stated
    return phrases


def _overrule(timing: Timing, tip: int, statement: Statement, hour: int | None) -> None:
    """A statement is one more term: the one that takes the sum to what the tip says."""
    stated = []
    if statement.schedule and hour is not None:
        words = timing.timeliness.item(tip)
        total, timing.verdicts[tip] = statement.schedule.at(hour, words, timing.verdicts[tip])
        if change := round(total - words, DECIMALS):
            timing.timeliness[tip] = total
            stated.append(Phrase(statement.schedule.quote, change, 0.0, STATED))
    if statement.all_year and timing.seasonality[tip] < 0:
        change = round(-timing.seasonality.item(tip), DECIMALS)
        stated.append(Phrase(statement.all_year, 0.0, change, STATED))
        timing.seasonality[tip], timing.out_of_season[tip] = 0, False
    timing.stated[tip] = stated


def _match(texts: Sequence[Text], model: Model) -> tuple[Tokens, Terms]:
    languages = [language for _, language in texts]
    tokens = tokenise([text for text, _ in texts], languages)
    return tokens, model.match(tokens, languages)


def _size(text: Text, ids: bytes) -> int:
    return _ENTRY_BYTES + getsizeof(text[0]) + len(ids)
