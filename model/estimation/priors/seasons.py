"""What a lexicon entry says about a phrase's season, before any shout is seen."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import DAYS, DAYS_IN_WEEK, WEEK_OF_DAY, neighbourhood, normalised
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.priors.moving_holidays import HOLIDAYS, holiday_dates
from timely_tips.model.places.climate import Climate
from timely_tips.model.places.regions import country_code

FIELDS = ("dates", "countries", "weather", "strength", "holiday", "window")

# The week in which each season peaks in the north. Temperatures trail the sun by a month.
_PEAKS = {"winter": 2.5, "spring": 14.5, "summer": 26.5, "autumn": 38.5, "fall": 38.5}
_DAY_NUMBERS = {f"{day:%m-%d}": number for number, day in enumerate(DAYS)}

_USUAL_WINDOW = (-14, 2)  # chosen: days before and after a holiday, where none are given
# Chosen: the week on either side of a span is no time to drop a tip, so it has this share.
_SHOULDER, _SHOULDER_DAYS = 0.05, 7
_LARGEST_SCORE = 4  # chosen, as for what shouts teach
_LONG_DAYS = 55  # chosen: more than any run-up to Christmas

# Chosen: the share of a phrase's mentions that take no notice of the season.
_ALL_YEAR_DATED, _ALL_YEAR_WEATHER, _ALL_YEAR_WEAK, _ALL_YEAR_FAINT = 0.1, 0.05, 0.7, 0.9


class SeasonPrior(NamedTuple):
    dates: tuple[tuple[int, int], ...] = ()  # the first and last day of each span; 0 is January 1
    countries: tuple[str, ...] = ()  # where it holds; none means everywhere
    weather: tuple[str, ...] = ()
    weak: bool = False
    holiday: str = ""  # one of HOLIDAYS
    window: tuple[int, int] = _USUAL_WINDOW  # its first and last day, counted from the holiday
    faint: bool = False  # weaker than weak: it is had all year, and a little more in season

    @classmethod
    def parse(cls, fields: Mapping[str, str]) -> "SeasonPrior | None":
        """Read the `FIELDS` of an entry, whose lists are joined by `+`. None if it has no season.

        >>> SeasonPrior.parse({"dates": "01-01..01-31", "countries": "us+CA"})[:2]
        (((0, 30),), ('US', 'CA'))
        """
        dates, countries, weather, strength, holiday, window = (
            re.findall(r"[^+\s]+", (fields.get(name) or "").lower()) for name in FIELDS
        )
        for season in weather:
            if season not in _PEAKS:
                raise _invalid("weather", season, "spring, summer, autumn or winter")
        if strength not in ([], ["strong"], ["weak"], ["faint"]):
            raise _invalid("strength", "+".join(strength), "strong, weak or faint")
        if holiday and "+".join(holiday) not in HOLIDAYS:
            raise _invalid("holiday", "+".join(holiday), f"one of {', '.join(HOLIDAYS)}")
        if dates and weather:
            raise InvalidInputError("invalid_season", "give dates or weather, not both")
        if holiday and (dates or weather):
            raise InvalidInputError("invalid_season", "a holiday takes no dates or weather")
        if not dates and not weather and not holiday:
            if countries:
                raise InvalidInputError("invalid_season", "countries needs dates or weather")
            return None
        spans, codes = tuple(map(_span, dates)), tuple(map(_country, countries))
        days = _window("".join(window)) if window else _USUAL_WINDOW
        weak, faint = strength == ["weak"], strength == ["faint"]
        return cls(spans, codes, tuple(weather), weak, "".join(holiday), days, faint)

    def daily_ratios(self, climate: Climate, year: int) -> Floats:
        """The ratio on each of `DAYS`. Only a holiday's depend on the year."""
        if not self.holiday:
            return self._weekly_ratios(climate).take(WEEK_OF_DAY)
        shape, (first, last) = np.zeros(len(DAYS)), self.window
        years = (year - 1, year, year + 1)
        for start in (day for each in years for day in holiday_dates(self.holiday, each)):
            for after in range(first - _SHOULDER_DAYS, last + _SHOULDER_DAYS + 1):
                if (day := start + timedelta(after)).year == year:
                    shape[day_of_year(day)] += 1 if first <= after <= last else _SHOULDER
        all_year = self._all_year(_ALL_YEAR_DATED)
        ratios: Floats = shape / shape.mean() if shape.any() else shape + 1
        return all_year + (1 - all_year) * ratios

    def _weekly_ratios(self, climate: Climate) -> Floats:
        """How much more often than usual the phrase is said in each week, in a climate or belt."""
        if self.dates:
            shape, all_year = self._dated_shape(), _ALL_YEAR_DATED
        elif climate == Climate.TROPICAL:
            return np.ones(WEEKS)
        else:
            shape, all_year = self._weather_shape(climate.belt), _ALL_YEAR_WEATHER
        # Phoenix and Cairo sit outside in January.
        if self.weather and climate in (Climate.NORTH_DRY, Climate.SOUTH_DRY):
            all_year = _ALL_YEAR_WEAK
        all_year = self._all_year(all_year)
        return all_year + (1 - all_year) * normalised(shape)

    @property
    def is_long(self) -> bool:
        """Whether it is a season of the year rather than a feast."""
        days = sum((last - first) % len(DAYS) for first, last in self.dates)
        return bool(self.weather) or days >= _LONG_DAYS

    def _all_year(self, if_strong: float) -> float:
        return _ALL_YEAR_FAINT if self.faint else _ALL_YEAR_WEAK if self.weak else if_strong

    def _dated_shape(self) -> Floats:
        inside = np.zeros(len(DAYS))
        for first, last in self.dates:
            inside[(np.arange(len(DAYS)) - first) % len(DAYS) <= (last - first) % len(DAYS)] = 1
        shape = np.bincount(WEEK_OF_DAY, inside) / DAYS_IN_WEEK
        with_shoulders: Floats = shape + 2 * _SHOULDER * shape @ neighbourhood(1)
        return with_shoulders

    def _weather_shape(self, belt: Climate) -> Floats:
        peaks = np.array(sorted({_PEAKS[season] for season in self.weather}))
        peaks += WEEKS / 2 * (belt == Climate.SOUTH)
        # Each bump has fallen to half where the next season takes over.
        bumps = np.cos((np.arange(WEEKS) - peaks[:, None]) * np.pi / WEEKS) ** 8
        shape: Floats = bumps.sum(axis=0)
        return shape


@lru_cache(maxsize=2048)
def season_scores(seasons: tuple[SeasonPrior, ...], climate: Climate, year: int) -> Floats:
    """A phrase's seasonality on each of `DAYS`. An unknown climate is taken to be northern.

    >>> easter = (SeasonPrior(holiday="easter", window=(-7, 1)),)
    >>> [bool(season_scores(easter, Climate.NORTH, year)[day_of_year(date(year, 4, 1))] > 0)
    ...  for year in (2025, 2026)]
    [False, True]
    """
    ratios = np.mean([season.daily_ratios(climate, year) for season in seasons], axis=0)
    scores: Floats = np.log(ratios).clip(-_LARGEST_SCORE, _LARGEST_SCORE)
    return scores


def day_of_year(day: date) -> int:
    """Its position among `DAYS`."""
    return (day.replace(year=DAYS[0].year) - DAYS[0]).days


def _window(text: str) -> tuple[int, int]:
    if (found := re.fullmatch(r"(-?\d\d?)\.\.(-?\d\d?)", text)) and int(found[1]) <= int(found[2]):
        return int(found[1]), int(found[2])
    raise _invalid("window", text, "days from the holiday, such as -14..1")


def _span(text: str) -> tuple[int, int]:
    first, dots, last = text.partition("..")
    try:
        return _DAY_NUMBERS[first], _DAY_NUMBERS[last if dots else first]
    except KeyError:
        raise _invalid("dates", text, "a span such as 11-25..01-06") from None


def countries_in(text: str) -> tuple[str, ...]:
    return tuple(map(_country, filter(None, text.split("+"))))


def _country(text: str) -> str:
    if code := country_code(text):
        return code
    raise _invalid("countries", text, "an ISO 3166 code such as US")


def _invalid(field: str, text: str, expected: str) -> InvalidInputError:
    return InvalidInputError("invalid_season", f"{field}: {text[:40]!r} is not {expected}")
