"""How well tips suit a time: the model's view of their phrases, then what they state outright."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from timely_tips.model.arrays import Bools, Bytes, Floats
from timely_tips.model.lookup.judgement import SOURCES, Judgement
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.lookup.visit import Visit
from timely_tips.model.places.weekends import weekend_days
from timely_tips.model.ranking.reading import Readings
from timely_tips.model.ranking.reply import DECIMALS, Phrase
from timely_tips.model.statements.statement import Statement
from timely_tips.model.text.phrases import lengths_of
from timely_tips.model.text.tokens import tokenise
from timely_tips.model.verdicts import VERDICTS, Verdict

STATED = "stated"  # the source of a term that a statement adds
_LEAST_PRINTED = 0.5 / 10**DECIMALS
_VERDICTS = np.array(VERDICTS, object)


class StatedTerm(NamedTuple):
    """A statement's words, and what they add to a tip's sums."""

    tip: int
    quote: str
    timeliness: float
    seasonality: float


class Timing(Struct):
    timeliness: Floats
    seasonality: Floats
    verdict_codes: Bytes  # index VERDICTS
    out_of_season: Bools
    judgement: Judgement
    stated: list[StatedTerm]

    @property
    def verdicts(self) -> list[Verdict]:
        verdicts: list[Verdict] = _VERDICTS.take(self.verdict_codes).tolist()
        return verdicts


def timing_of(readings: Readings, model: Model, visit: Visit, profile: Profile) -> Timing:
    judged = model.judge_tips(readings.terms, visit, profile)
    sums = judged.timeliness, judged.seasonality
    timing = Timing(*sums, judged.verdicts.copy(), judged.out_of_season, judged, [])
    hour, weekend = visit.hour, weekend_days(visit.country)
    for tip, statement in readings.statements.items():
        _overrule(timing, tip, statement, hour, weekend)
    return timing


def phrases_of(
    texts: Sequence[str], readings: Readings, model: Model, timing: Timing, is_stale: Bools
) -> list[list[Phrase]]:
    """Each tip's terms, which add up to its timeliness and its seasonality."""
    tokens = tokenise(texts, languages := readings.languages.astype(np.int64))
    terms, scored = model.matcher.match(tokens, languages), timing.judgement.terms
    columns = (
        terms.bounds.searchsorted(scored.positions, "right") - 1,
        terms.words[scored.positions],
        lengths_of(terms.ids[scored.positions]),
        scored.timeliness.round(DECIMALS),
        scored.seasonality.round(DECIMALS),
        scored.sources,
    )
    phrases: list[list[Phrase]] = [[] for _ in texts]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    for tip, word, length, timeliness, seasonality, source in rows:
        spelling = tokens.spelling(word, length)
        phrases[tip].append(Phrase(spelling, timeliness, seasonality, SOURCES[source]))
    for tip, quote, timeliness, seasonality in timing.stated:
        changes = round(timeliness, DECIMALS), round(seasonality, DECIMALS)
        phrases[tip].append(Phrase(quote, *changes, STATED))
    for tip, statement in readings.statements.items():
        if statement.one_off and is_stale[tip]:
            phrases[tip].append(Phrase(statement.one_off.quote, 0.0, 0.0, STATED))
    return phrases


def _overrule(
    timing: Timing, tip: int, statement: Statement, hour: int | None, weekend: frozenset[int]
) -> None:
    """A statement is one more term: the one that takes the sum to what the tip says."""
    schedule, all_year = statement.schedule, statement.all_year
    if schedule and hour is not None:
        before, old_verdict = timing.timeliness.item(tip), VERDICTS[timing.verdict_codes.item(tip)]
        total, verdict = schedule.at(hour, before, old_verdict, weekend)
        if abs(total - before) >= _LEAST_PRINTED or verdict != old_verdict:
            timing.timeliness[tip], timing.verdict_codes[tip] = total, VERDICTS.index(verdict)
            timing.stated.append(StatedTerm(tip, schedule.quote, total - before, 0.0))
    if all_year and timing.seasonality[tip] < 0:
        timing.stated.append(StatedTerm(tip, all_year, 0.0, -timing.seasonality.item(tip)))
        timing.seasonality[tip], timing.out_of_season[tip] = 0, False
