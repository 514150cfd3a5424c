"""The hours of the week for which a tip says that it holds."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.statements.days import EVERY_DAY, WEEKEND, days_in
from timely_tips.model.statements.hours import DAY_ENDS, DAY_STARTS, EVENING, Span, hours_in
from timely_tips.model.verdicts import Verdict

ALL_WEEK = (1 << HOURS) - 1
_STATED = 1.5  # the timeliness that a statement is worth
_FRIDAY = 4
_MAX_QUOTES = 6

_ANY_TIME = re.compile(
    r"\b(?:all[ -](?:day|hours)|24[/x-]7|24[ -]?(?:hours?|hrs?)|(?<!at )any ?time|any hour"
    r"|a?round the clock|day (?:and|or) night|breakfast for (?:dinner|supper))\b"
)
_OPENING_HOURS = re.compile(
    r"\b(?:clos(?:ed|es|ing)|(?:they|doors|kitchen|not) close|close (?:at|early)"
    r"|(?:re)?open(?:s|ed)?(?! (?:mic|bar|house|face|jam|air|table))|(?<!happy )(?<!\d )hours)\b"
)
_WARNING = re.compile(
    r"\b(?:avoid|except|never|unless|crowd|packed|busy|slammed|mobbed|madhouse|zoo\b|insane|crazy"
    r"|lines?\b|wait|reserv|especially|even (?:on|at)|sells? out|runs? out|sold out|no\b"
    r"|not\b(?! (?:un)?til| before))|n't (?!miss|forget|beat|(?:\w+ ){1,3}(?:(?:un)?til|before))"
)
_ANECDOTE = re.compile(
    r"\b(?:was|were|wasn't|went|came|had|ate|arrived|got (?:here|there|in)|called|ordered|waited"
    r"|working|stopped|tried|visited|took|told|today|tonight|yesterday"
    r"|(?:last|this|next|past|one) (?:\w+day|week-?end)"
    r"|(?:on|for) an? (?:\w+ )?(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)
_EXCEPT = re.compile(r"\b(?:except|but not|excluding)(?= (?:on |for |the )*[mtwfs])")


class Schedule(NamedTuple):
    """Sets of hours of the week, with hour h as bit h."""

    quote: str
    peak: int = 0  # the tip is timely, whatever its words
    held: int = 0  # the tip is not untimely, whatever its words
    named: int = 0  # the day is right, and the tip's words settle the hour
    quiet: int = 0  # the tip is neutral, whatever its words
    off: int = 0  # the tip is untimely, whatever its words

    def at(self, hour: int, timeliness: float, verdict: Verdict) -> tuple[float, Verdict]:
        """The tip's timeliness and verdict, given those of its words alone."""
        bit = 1 << hour
        if self.peak & bit:
            return max(timeliness, 0) + _STATED, "timely"
        if self.off & bit:
            return min(timeliness, 0) - _STATED, "untimely"
        if self.quiet & bit:
            return 0, "neutral"
        if self.held & bit and (timeliness < 0 or verdict == "untimely"):
            timeliness, verdict = 0, "neutral"
        if self.named & bit and verdict != "untimely" and self.named.bit_count() <= HOURS / 2:
            return max(timeliness, 0) + _STATED / 2, "timely"
        return timeliness, verdict


class _Mention(NamedTuple):
    sentence: str
    days: frozenset[int]
    spans: list[Span]
    quotes: list[str]


def schedule_of(sentences: Sequence[str]) -> Schedule | None:
    """Read an offer ("Mondays after 4pm"), a notice ("closed on Tuesdays") or "all day"."""
    mentions = [mention for mention in map(_mention, sentences) if mention]
    for mention in mentions:
        if _OPENING_HOURS.search(mention.sentence):
            return _opening_hours(mention, _is_aside([mention], sentences))
    offers = [mention for mention in mentions if not _is_warning(mention.sentence)]
    any_time = _ANY_TIME.search(" ".join(sentences))
    if any_time and all(offer.days in (EVERY_DAY, frozenset()) for offer in offers):
        return Schedule(any_time[0], held=ALL_WEEK)
    if offers:
        return _offer(offers, any_time is not None, _is_aside(offers, sentences))
    return None


def _mention(sentence: str) -> _Mention | None:
    wanted, *exceptions = _EXCEPT.split(sentence, maxsplit=1)
    days, quotes = days_in(wanted)
    if exceptions and (left_out := days_in(exceptions[0]))[0]:
        days = (days or EVERY_DAY) - left_out[0]
        quotes += ["except", *left_out[1]]
    spans = hours_in(sentence, names_a_day=bool(days))
    if not (spans or EVERY_DAY > days > frozenset()):
        return None
    if _ANECDOTE.search(sentence) and not _OPENING_HOURS.search(sentence):
        return None
    if days == WEEKEND and any(span.end > 21 for span in spans):
        days |= {_FRIDAY}  # weekend nights start on Friday
    return _Mention(sentence, days, spans, quotes + [span.quote for span in spans])


def _is_warning(sentence: str) -> bool:
    """Advice such as "avoid weekends" is of use on other days too, so the words decide."""
    return _WARNING.search(_EXCEPT.split(sentence, maxsplit=1)[0]) is not None


def _is_aside(mentions: Sequence[_Mention], sentences: Sequence[str]) -> bool:
    """A tip that is mostly about something else is worth showing at other times too."""
    is_brief = sum(len(mention.sentence) for mention in mentions) < sum(map(len, sentences)) / 3
    return is_brief and mentions[0].sentence != sentences[0]  # the first one sets the scene


def _opening_hours(mention: _Mention, is_aside: bool) -> Schedule:
    """Opening hours are always worth knowing, and most of all on the days that they name."""
    days = mention.days or EVERY_DAY
    whole_days = _hours_of(days, [(DAY_STARTS, DAY_ENDS)])
    late = [(22, span.end) for span in mention.spans if 24 < span.end < DAY_ENDS]
    if late and days == EVERY_DAY and all(span.start == DAY_STARTS for span in mention.spans):
        # "Open until 2am" is a tip for the night, and says nothing of the morning.
        return Schedule(
            _quote([mention]), peak=_hours_of(days, late), held=_hours_of(days, [EVENING])
        )
    return Schedule(
        _quote([mention]),
        peak=_hours_of(days, late),
        held=ALL_WEEK,
        named=whole_days if days != EVERY_DAY else 0,
        quiet=0 if is_aside else ALL_WEEK & ~whole_days,
    )


def _offer(offers: Sequence[_Mention], all_day: bool, is_aside: bool) -> Schedule:
    """One sentence often has the days and the next the hours, so they are pooled."""
    days = frozenset().union(*(offer.days for offer in offers)) or EVERY_DAY
    spans = [span for offer in offers for span in offer.spans]
    whole_days = _hours_of(days, [(DAY_STARTS, DAY_ENDS)])
    peak = _hours_of(days, [(span.peak_start, span.peak_end) for span in spans])
    # People plan ahead, so the hour before is not untimely.
    allowed = _hours_of(days, [(span.start - 1, span.end) for span in spans])
    held = allowed & _hours_of(days, [(span.peak_start - 3, span.peak_end + 1) for span in spans])
    held |= whole_days if all_day else 0
    named = whole_days if all_day or not spans else 0
    off = 0 if is_aside else ALL_WEEK & ~(allowed | named)
    return Schedule(_quote(offers), peak=peak, held=held, named=named, off=off)


def _hours_of(days: Iterable[int], spans: Sequence[tuple[int, int]]) -> int:
    hours = 0
    for start, end in spans:
        for day in days:
            hours |= (1 << max(end - start, 0)) - 1 << day * 24 + max(start, 0)
    return (hours | hours >> HOURS) & ALL_WEEK  # Sunday night runs into Monday


def _quote(mentions: Sequence[_Mention]) -> str:
    return " ".join([quote for mention in mentions for quote in mention.quotes][:_MAX_QUOTES])
