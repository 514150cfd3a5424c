"""What a tip means by the days and hours that it names. docs/ranking.md has the table."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from timely_tips.model.statements import schedule as effects
from timely_tips.model.statements.clocks import DAY_ENDS, DAY_PARTS, DAY_STARTS, Certainty
from timely_tips.model.statements.days import EVERY_DAY, Days
from timely_tips.model.statements.grammar import Clause
from timely_tips.model.statements.schedule import Effect, Schedule, StatedHours
from timely_tips.model.statements.slots import MOST_NAMED, DayHours, Named, named_in, paired

# "Half price on Mondays", "packed on Sundays" and "closed on Tuesdays".
_Purpose = Literal["offer", "advice", "notice"]

_NAMING = frozenset({"days", "period", "left_out"})
_SELLING = frozenset({"price", "occasion", "news"})
_REGULAR = frozenset({"habit", "short_day", "left_out"})
_SUBJECTS = frozenset({"word", "advice", "hint", "price"})
_MOST_QUOTED = 6
# Chosen: the share of a tip under which a remark is an aside, and from which it may hide the tip.
_ASIDE_SHARE, _MAIN_SHARE = 1 / 3, 2 / 3
_LATE = 22  # chosen: the hour from which "open until 2am" is news


class _Remark(NamedTuple):
    """A clause that names a time."""

    purpose: _Purpose
    named: list[Named]
    clause: Clause


def schedule_of(clauses: Sequence[Clause]) -> Schedule | None:
    """The first remark sets the purpose. One with another purpose adds only the days it names."""
    kinds = set().union(*[clause.kinds for clause in clauses])
    if _NAMING.isdisjoint(kinds) and "all_day" not in kinds:
        return None
    symbols = [symbol for clause in clauses for symbol in clause.symbols]
    tip = Clause(symbols, kinds, sum([clause.length for clause in clauses]))
    remarks = list(islice(filter(None, (_remark(clause, tip) for clause in clauses)), MOST_NAMED))
    if not remarks:
        return _at_any_time(tip) if "all_day" in kinds else None
    purpose = remarks[0].purpose
    if purpose == "advice" and any(remark.purpose == "offer" for remark in remarks):
        purpose = "offer"
    main = [remark for remark in remarks if remark.purpose == purpose]
    others = [r for r in remarks if r.purpose != purpose and "days" in r.clause.kinds]
    hours: list[StatedHours] = []
    quotes: list[str] = []
    # One sentence often has the days and the next the hours, so those of a purpose are pooled.
    for group in [main, *([other] for other in others[:_MOST_QUOTED])]:
        named = [some for remark in group for some in remark.named][:MOST_NAMED]
        exceptions = [s for remark in group for s in remark.clause.symbols if "left_out" in s.kinds]
        left_out = "".join(sorted({day for s in exceptions for day in s.kinds["left_out"]}))
        for slot in paired(named or [Named("", EVERY_DAY.named)], left_out):
            hours += _stated_hours(group[0].purpose, slot)
        quotes += [some.quote for some in named] + [symbol.text for symbol in exceptions]
    if "all_day" in kinds and all(stated.days == EVERY_DAY for stated in hours):
        return _at_any_time(tip)
    # Where two overlap, the one that does more for the tip decides.
    hours.sort(key=lambda stated: (-stated.effect.added, -stated.effect.highest))
    quote = " ".join(filter(None, map(str.strip, quotes[:_MOST_QUOTED])))
    return Schedule(quote, tuple(hours), _otherwise(main, tip))


def _remark(clause: Clause, tip: Clause) -> _Remark | None:
    kinds = clause.kinds
    if _NAMING.isdisjoint(kinds):
        return None
    named = named_in(clause, tip)
    has_days = "left_out" in kinds or any(n.days not in ("", EVERY_DAY.named) for n in named)
    if not has_days and ("period" not in kinds or not any(some.spans for some in named)):
        return None
    if "opening" in kinds:
        return _Remark("advice" if "past" in kinds else "notice", named, clause)
    if "past" in kinds or "passing" in kinds:
        # A story of one visit states nothing, unless it tells of crowds or of a custom.
        is_lesson = "passing" not in kinds and not kinds.isdisjoint(("advice", "habit", "occasion"))
        return _Remark("advice", named, clause) if is_lesson else None
    return _Remark("offer" if _is_offer(clause, named, tip) else "advice", named, clause)


def _is_offer(clause: Clause, named: list[Named], tip: Clause) -> bool:
    """Only an offer hides a tip at other times, so it takes a sign of a sale or of a custom."""
    kinds = clause.kinds
    periods = [symbol.kinds["period"] for symbol in clause.symbols if "period" in symbol.kinds]
    # "Not on Mondays" is a denial, but "not until 5" is an offer from 5.
    is_denial = "not" in kinds and all(period.relation != "until" for period in periods)
    is_moment = "days" not in tip.kinds and all(some.is_point for some in named)
    if "advice" in kinds or is_denial or is_moment:
        return False
    if not _SELLING.isdisjoint(kinds):
        return True
    if "opening" in tip.kinds:  # after "Open late!", days and hours are more of the same
        return False
    is_sure = any(period.end or period.certainty > Certainty.POSSIBLE for period in periods)
    if is_sure and not any(some.is_point for some in named):
        return True
    # "Fridays" is a custom. "Friday drinks" may be one Friday, and "nice on weekends" is a remark.
    names_a_day = any(some.days.isdecimal() for some in named) or "left_out" in kinds
    return names_a_day and not _REGULAR.isdisjoint(kinds)


def _at_any_time(tip: Clause) -> Schedule:
    quote = next(symbol.text for symbol in tip.symbols if "all_day" in symbol.kinds)
    return Schedule(quote.strip(), (), effects.NEVER_UNTIMELY)


def _otherwise(main: list[_Remark], tip: Clause) -> Effect:
    """The effect at the hours that a tip does not name."""
    # A tip that is mostly about something else is worth showing at other times too.
    # But the first clause sets the scene, and one with no subject of its own limits the others.
    first = main[0].clause
    share = sum(remark.clause.length for remark in main) / tip.length
    is_separate = not _SUBJECTS.isdisjoint(first.kinds) and first.symbols[0] is not tip.symbols[0]
    is_aside = is_separate and share < _ASIDE_SHARE
    if main[0].purpose == "notice":
        return effects.NEVER_UNTIMELY if is_aside else effects.SURELY_NEUTRAL
    if is_aside:
        # The aside's own "brunch" or "happy hour" must not make the tip timely on another day.
        return effects.NEVER_TIMELY if "hint" in first.kinds else effects.LEFT_TO_WORDS
    hides = main[0].purpose == "offer" and not (is_separate and share < _MAIN_SHARE)
    return effects.SURELY_UNTIMELY if hides else effects.NEVER_TIMELY


@lru_cache(maxsize=1024)  # most tips name the same few times
def _stated_hours(purpose: _Purpose, slot: DayHours) -> tuple[StatedHours, ...]:
    return tuple(hours for hours in _HOURS_BY_PURPOSE[purpose](slot) if hours.start < hours.end)


def _whole_days(days: Days, effect: Effect) -> StatedHours:
    return StatedHours(days, DAY_STARTS, DAY_ENDS, effect)


def _offered(slot: DayHours) -> Iterator[StatedHours]:
    days, spans = slot
    if not spans and days.are_few:
        yield _whole_days(days, effects.TIMELY_UNLESS_WORDS_OBJECT)
    elif not spans:
        yield _whole_days(days, effects.RAISED_UNLESS_WORDS_OBJECT)
    for start, end, peak_start, peak_end, is_guess in spans:
        if is_guess:
            yield StatedHours(days, peak_start, peak_end, effects.TIMELY_UNLESS_WORDS_OBJECT)
        elif peak_end - peak_start >= 24 and not days.are_few:
            yield StatedHours(days, start, end, effects.RAISED)
        else:
            yield StatedHours(days, peak_start, peak_end, effects.SURELY_TIMELY)
            near = max(start, peak_start - 3), min(end, peak_end + 1)
            yield StatedHours(days, *near, effects.RAISED)
            # People plan ahead, so the hour before is not untimely.
            yield StatedHours(days, start - 1, start, effects.SURELY_NEUTRAL)
        yield StatedHours(days, start, end, effects.LEFT_TO_WORDS)


def _advised(slot: DayHours) -> Iterator[StatedHours]:
    """As an offer, but only near the time that it names."""
    return (stated for stated in _offered(slot) if stated.effect.added > 0)


def _announced(slot: DayHours) -> Iterator[StatedHours]:
    """Opening hours are always worth knowing, and most of all on the days that they name."""
    days, spans = slot
    news = effects.SURELY_TIMELY if days.are_few else effects.RAISED
    if not spans:
        yield _whole_days(days, news)
    for span in spans:
        start = span.start
        if 24 <= span.end == span.peak_end and start < _LATE:
            yield StatedHours(days, _LATE, span.end, effects.SURELY_TIMELY)
            if start == DAY_STARTS:  # a tip for the night, which says nothing of the morning
                start = DAY_PARTS["evening"].start
                yield StatedHours(days, DAY_STARTS, start, effects.LEFT_TO_WORDS)
        at_peak = news._replace(yields=span.is_guess)
        yield StatedHours(days, span.peak_start, span.peak_end, at_peak)
        yield StatedHours(days, start, span.end, effects.NEVER_UNTIMELY)


_HOURS_BY_PURPOSE: dict[_Purpose, Callable[[DayHours], Iterator[StatedHours]]] = {
    "offer": _offered,
    "advice": _advised,
    "notice": _announced,
}
