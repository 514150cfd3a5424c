"""How well tips suit a time: the model's view of their phrases, then what they state outright."""

from typing import NamedTuple, cast

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.estimation.judgement import SOURCES, VERDICTS, Judgement
from timely_tips.model.estimation.model import Model
from timely_tips.model.estimation.profile import Profile
from timely_tips.model.selection.reading import Readings, match
from timely_tips.model.selection.reply import DECIMALS, Phrase, Verdict
from timely_tips.model.selection.statements.statement import Statement
from timely_tips.model.selection.visit import Visit
from timely_tips.model.text.phrases import lengths_of

STATED = "stated"  # the source of a term that a statement adds


class Timing(NamedTuple):
    timeliness: Floats
    seasonality: Floats
    verdicts: list[Verdict]
    out_of_season: list[bool]
    judgement: Judgement
    stated: dict[int, list[Phrase]]  # by tip


def timing_of(readings: Readings, model: Model, visit: Visit, profile: Profile) -> Timing:
    judged = model.judge(readings.terms, visit.hour, visit.week, visit.region, profile)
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


def phrases_of(readings: Readings, model: Model, timing: Timing) -> list[list[Phrase]]:
    """Each tip's terms, which add up to its timeliness and its seasonality."""
    tokens, terms = match(readings.texts, model.vocabulary)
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
