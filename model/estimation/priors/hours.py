"""What a lexicon entry says about a phrase's hours, and the scores that follow from it."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import msgspec
import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.priors.meals import MAIN_MEALS, MEALS, meal_shares
from timely_tips.model.places.sun import Daylight
from timely_tips.model.places.weekends import weekend_days

_SUN = ("sunrise", "sunset", "daylight", "evening", "dark")
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# Chosen: spans of these many hours, and fewer or more, are short and long. Others lie between.
_SHORT_AND_LONG = (4, 12)
_WORKING_DAY = 8  # hours
_NIGHT_ENDS = 5  # chosen: until this hour, a night belongs to the day on which it began
_EVENING_ENDS = 23  # chosen: by this hour, fireworks and illuminations are over
_STILL_EARLY = 1  # chosen: hours by which the early light and quiet outlast a sunrise
_DEAD_OF_NIGHT, _LEAST_APPETITE = 3, 0.25  # chosen: an hour, and what is then left of a score

ByRating = tuple[float, float, float, float]


class Scale(msgspec.Struct, frozen=True, forbid_unknown_fields=True, cache_hash=True):
    """The scores that a lexicon's words stand for. Fitted by tools/menu/fit_scale.py."""

    breakfast: ByRating
    lunch: ByRating
    dinner: ByRating
    late_night: ByRating
    dessert: ByRating  # chosen, since no label is for dessert
    time_word: ByRating  # at any main meal: "supper" is surer than any dish
    inside_short: float  # within a span of the clock or the sun
    inside_long: float
    outside: float
    fading_hours: float  # from inside to outside
    sun_hours: float  # either side of sunrise and sunset
    late_for_daylight: float  # hours before sunset at which it is too late to set out
    opening_hours: float  # the weight of a long span by the clock at a venue that is then open
    assumed_daylight: float  # the weight of daylight for a season's activity out of doors
    other_days: float  # lost on the days to which a custom is not tied
    activity_at_meals: float  # the weight of a daytime activity at a venue that serves food
    activity_anywhere: float  # and at one of unknown kind


@cache
def shipped_scale() -> Scale:
    return msgspec.json.decode(files(__package__).joinpath("scale.json").read_bytes(), type=Scale)


class HourPrior(NamedTuple):
    """At most one of the first four is given."""

    scores: tuple[float, ...] = ()  # at each of MEALS
    ratings: tuple[int, ...] = ()  # from 0 to 3, likewise
    spans: tuple[tuple[float, float], ...] = ()  # of the clock; one may end past 24
    sun: str = ""
    days: tuple[str, ...] = ()

    @classmethod
    def parse(cls, fields: Mapping[str, str]) -> "HourPrior":
        """Read the keys of a lexicon's group.

        >>> HourPrior.parse({"hours": "07-09+23-04"}).spans
        ((7, 9), (23, 28))
        """
        ratings = [fields[meal] for meal in MEALS if meal in fields]
        if ratings and not re.fullmatch("[0-3]{5}", "".join(ratings)):
            raise _invalid(f"give each of {', '.join(MEALS)} a rating from 0 to 3")
        spans = tuple(map(_span, fields["hours"].split("+"))) if "hours" in fields else ()
        if (sun := fields.get("sun", "")) and sun not in _SUN:
            raise _invalid(f"sun: {sun!r} is not one of {', '.join(_SUN)}")
        days = tuple(fields["days"].split("+")) if "days" in fields else ()
        if not set(days) <= {*_DAYS, "weekday", "weekend"}:
            raise _invalid(f"days: {fields['days']!r} is not weekend, weekday or such as sat+sun")
        if sum(map(bool, (ratings, spans, sun))) > 1:
            raise _invalid("give only one of ratings, hours and sun")
        return cls((), tuple(map(int, ratings)), spans, sun, days)

    @property
    def has_times(self) -> bool:
        return bool(self.scores or self.ratings or self.spans or self.sun)

    @property
    def is_by_day(self) -> bool:
        """Whether it starts by noon, and is no meal and no sunrise."""
        return self.sun == "daylight" or bool(self.spans and self.spans[0][0] <= 12)

    @property
    def is_opening_hours(self) -> bool:
        """Whether it only says that a thing is done while such places are open."""
        return len(self.spans) == 1 and self.spans[0][1] - self.spans[0][0] >= _WORKING_DAY


@lru_cache(maxsize=8192)
def hour_scores(
    prior: HourPrior, is_time_word: bool, country: str | None, daylight: Daylight, scale: Scale
) -> Floats:
    """A phrase's timeliness at each hour of the week.

    >>> week = hour_scores(HourPrior(spans=((16, 19),)), False, None, Daylight(), shipped_scale())
    >>> bool(week[17] > 0 > week[9])
    True
    """
    if prior.scores or prior.ratings:
        at_meals = prior.scores or _rated(prior.ratings, is_time_word, scale)
        week = np.array(at_meals) @ meal_shares(country)
        if not is_time_word:
            week = np.minimum(week, week * _appetite(country))
    elif spans := prior.spans or _sun_spans(prior.sun, daylight, scale):
        week = np.tile(_day_of(spans, scale), 7)
    else:
        week = np.zeros(HOURS)
    if prior.days:
        lowered = np.maximum(week - scale.other_days, np.minimum(week, scale.outside))
        week = np.where(_falls_on(prior, country), week, lowered)
    return np.asarray(week, np.float32)


@cache
def _appetite(country: str | None) -> Floats:
    """In the dead of night, which comes an hour later at weekends, no dish or drink is timely."""
    day, hour = np.divmod(np.arange(HOURS), 24)
    starts = _DEAD_OF_NIGHT + np.isin(day, list(weekend_days(country)))
    return np.where((hour >= starts) & (hour < _NIGHT_ENDS), _LEAST_APPETITE, 1)


def _rated(ratings: tuple[int, ...], is_time_word: bool, scale: Scale) -> list[float]:
    tables = [scale.time_word if is_time_word else getattr(scale, meal) for meal in MAIN_MEALS]
    return [table[rating] for table, rating in zip([*tables, scale.dessert], ratings, strict=True)]


def _sun_spans(sun: str, daylight: Daylight, scale: Scale) -> tuple[tuple[float, float], ...]:
    (sunrise, sunset), margin = daylight, scale.sun_hours
    spans = {
        "sunrise": (sunrise - margin, sunrise + margin + _STILL_EARLY),
        "sunset": (sunset - margin, sunset + margin),
        "daylight": (sunrise, max(sunset - scale.late_for_daylight, sunrise)),
        "evening": (sunset - margin / 2, max(_EVENING_ENDS, sunset + margin)),
        "dark": (sunset - margin / 2, sunrise + 24),
    }
    return (spans[sun],) if sun else ()


def _day_of(spans: tuple[tuple[float, float], ...], scale: Scale) -> Floats:
    """The shorter the spans, the more it says of an hour that it lies inside them."""
    starts, ends = np.array(spans).T[..., None]
    middles, lengths = (starts + ends) / 2, ends - starts
    from_middle = abs((np.arange(24) + 0.5 - middles + 12) % 24 - 12)
    hours_away = (from_middle - lengths / 2).min(axis=0)
    inside = np.interp(lengths.sum(), _SHORT_AND_LONG, (scale.inside_short, scale.inside_long))
    return np.asarray(np.interp(hours_away, (0, scale.fading_hours), (inside, scale.outside)))


def _falls_on(prior: HourPrior, country: str | None) -> Floats:
    """Which hours of the week are on its days."""
    weekend = weekend_days(country)
    numbers = {"weekend": weekend, "weekday": set(range(7)) - weekend}
    days = [day for name in prior.days for day in numbers.get(name) or [_DAYS.index(name)]]
    return np.isin((np.arange(HOURS) - _NIGHT_ENDS) // 24 % 7, days).astype(float)


def _span(text: str) -> tuple[float, float]:
    if not (found := re.fullmatch(r"([01]?\d|2[0-4])-([01]?\d|2[0-4])", text)):
        raise _invalid(f"hours: {text!r} is not a span such as 16-19")
    start, end = int(found[1]), int(found[2])
    return start, end + 24 * (end <= start)


def _invalid(message: str) -> InvalidInputError:
    return InvalidInputError("invalid_lexicon", message)
