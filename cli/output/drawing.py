"""A phrase's week and year in characters. The glyphs say it all, so colour is optional."""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from math import ceil

from click import style

from timely_tips.cli.output.labels import DAYS, MONTHS, hour_name, week_name
from timely_tips.cli.output.terminal import number_of, printable
from timely_tips.model.lookup.description import Description

_EDGES = (-1.0, -0.25, 0.25, 0.6, 1.0, 1.5)
_GLYPHS = ".-=░▒▓█"
_COLOURS = ("blue", "blue", "bright_black", "yellow", "yellow", "yellow", "yellow")
_BARS = " ▁▂▃▄▅▆▇█"
_SOURCES = {"shouts": "scores learned from shouts", "menu": "scores from the menu", "": "no scores"}
_NO_PATTERN = {
    "unknown": "No lexicon gives it a time, and too few people have shouted it.",
    "too_few_shouts": "Its shouts are too few to show a pattern.",
    "evenly_used": "Its shouts show no pattern that repeats each week or each year.",
    "not_in_this_place": "It has a pattern elsewhere, which does not hold in this place.",
}


def draw(described: Description) -> str:
    """The same scale serves every phrase, so drawings can be compared."""
    mentions = number_of(described.mentions, "mention")
    facts = f"  {described.lang}, {mentions}, {_SOURCES[described.source]}"
    title = style(printable(described.phrase), bold=True) + facts
    return "\n".join(
        [title, *_origins(described), "", *_week(described), "", *_year(described), ""]
    )


def legend() -> str:
    bounds = (f"under {_EDGES[0]:g}", f"under {_EDGES[1]:g}", "usual")
    names = (*bounds, *(f"{edge:+g}" for edge in _EDGES[2:]))
    return "  ".join(map("{} {}".format, map(_painted, _GLYPHS, _COLOURS), names))


def _origins(described: Description) -> Iterator[str]:
    if described.form_of:
        yield f"Takes the scores of {printable(', '.join(described.form_of))}."
    for curve, country in (("week", described.hours_from), ("year", described.seasons_from)):
        if country:
            yield f"Its {curve} is inherited from shouts in {country}."
    if described.no_pattern:
        yield _NO_PATTERN[described.no_pattern]


def _week(described: Description) -> Iterator[str]:
    scores = described.timeliness
    yield _line("Week", _extremes(scores, hour_name, "not time-sensitive"))
    if not (described.time_sensitive or any(described.by_hour)):
        return
    yield _line("", "".join(f"{hour:<6}" for hour in range(0, 24, 3)))
    if described.time_sensitive:
        for number, day in enumerate(DAYS):
            yield _line(day[:3], _strip(scores[number * 24 : number * 24 + 24], width=2))
    if any(described.by_hour):
        yield _line("shouts", _bars([sum(described.by_hour[at::24]) for at in range(24)], width=2))


def _year(described: Description) -> Iterator[str]:
    yield _line("Year", _extremes(described.seasonality, week_name, "not seasonal"))
    if described.seasonal or described.mentions:
        yield _line("", " ".join(MONTHS))
    if described.seasonal:
        yield _line("score", _strip(described.seasonality, width=1))
    if described.mentions:
        yield _line("shouts", _bars(described.by_week, width=1))


def _line(label: str, content: str) -> str:
    return f"{label:<8}{content}".rstrip()


def _extremes(scores: list[float], name: Callable[[int], str], if_flat: str) -> str:
    if not any(scores):
        return if_flat
    best, worst = (
        f"{name(scores.index(score))} ({score:+.1f})" for score in (max(scores), min(scores))
    )
    return f"best {best}, worst {worst}"


def _strip(scores: Sequence[float], width: int) -> str:
    levels = (bisect(_EDGES, score) for score in scores)
    return "".join(_painted(_GLYPHS[level] * width, _COLOURS[level]) for level in levels)


def _bars(counts: Sequence[int], width: int) -> str:
    most = max(counts)
    return "".join(_BARS[ceil(count / most * (len(_BARS) - 1))] * width for count in counts)


def _painted(glyphs: str, colour: str) -> str:
    return style(glyphs, fg=colour)
