"""What a lexicon entry says about a phrase's season, before any shout is seen."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.clock.buckets import WEEKS
from timely_tips.model.clock.year import DAYS, DAYS_IN_WEEK, WEEK_OF_DAY, neighbourhood, normalised
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.places.climate import Climate
from timely_tips.model.places.regions import country_code

FIELDS = ("dates", "countries", "weather", "strength")

# The week in which each season peaks in the north. Temperatures trail the sun by a month.
_PEAKS = {"winter": 2.5, "spring": 14.5, "summer": 26.5, "autumn": 38.5, "fall": 38.5}
_DAY_NUMBERS = {f"{day:%m-%d}": number for number, day in enumerate(DAYS)}

# The share of a phrase's mentions that take no notice of the season.
_ALL_YEAR_DATED, _ALL_YEAR_WEATHER, _ALL_YEAR_WEAK = 0.1, 0.05, 0.7


class SeasonPrior(NamedTuple):
    dates: tuple[tuple[int, int], ...] = ()  # the first and last day of each span; 0 is January 1
    countries: tuple[str, ...] = ()  # where it holds; none means everywhere
    weather: tuple[str, ...] = ()
    weak: bool = False

    @classmethod
    def parse(cls, fields: Mapping[str, str]) -> "SeasonPrior | None":
        """Read the `FIELDS` of an entry, whose lists are joined by `+`. None if it has no season.

        >>> SeasonPrior.parse({"dates": "01-01..01-31", "countries": "us+CA"})
        SeasonPrior(dates=((0, 30),), countries=('US', 'CA'), weather=(), weak=False)
        """
        dates, countries, weather, strength = (
            re.findall(r"[^+\s]+", (fields.get(name) or "").lower()) for name in FIELDS
        )
        for season in weather:
            if season not in _PEAKS:
                raise _invalid("weather", season, "spring, summer, autumn or winter")
        if strength not in ([], ["strong"], ["weak"]):
            raise _invalid("strength", "+".join(strength), "strong or weak")
        if dates and weather:
            raise InvalidInputError("invalid_season", "give dates or weather, not both")
        if not dates and not weather:
            if countries:
                raise InvalidInputError("invalid_season", "countries needs dates or weather")
            return None
        spans, codes = tuple(map(_span, dates)), tuple(map(_country, countries))
        return cls(spans, codes, tuple(weather), strength == ["weak"])

    def ratios(self, climate: Climate) -> Floats:
        """How much more often than usual the phrase is said in each week, in a climate or belt."""
        if self.dates:
            shape, all_year = self._dated_shape(), _ALL_YEAR_DATED
        elif climate == Climate.TROPICAL:
            return np.ones(WEEKS)
        else:
            shape, all_year = self._weather_shape(climate.belt), _ALL_YEAR_WEATHER
        # Phoenix and Cairo sit outside in January.
        if self.weak or (self.weather and climate in (Climate.NORTH_DRY, Climate.SOUTH_DRY)):
            all_year = _ALL_YEAR_WEAK
        return all_year + (1 - all_year) * normalised(shape)

    def _dated_shape(self) -> Floats:
        inside = np.zeros(len(DAYS))
        for first, last in self.dates:
            inside[(np.arange(len(DAYS)) - first) % len(DAYS) <= (last - first) % len(DAYS)] = 1
        shape = np.bincount(WEEK_OF_DAY, inside) / DAYS_IN_WEEK
        # The week on either side is no time to drop a tip.
        with_shoulders: Floats = shape + 0.1 * shape @ neighbourhood(1)
        return with_shoulders

    def _weather_shape(self, belt: Climate) -> Floats:
        peaks = np.array(sorted({_PEAKS[season] for season in self.weather}))
        peaks += WEEKS / 2 * (belt == Climate.SOUTH)
        # Each bump has fallen to half where the next season takes over.
        bumps = np.cos((np.arange(WEEKS) - peaks[:, None]) * np.pi / WEEKS) ** 8
        shape: Floats = bumps.sum(axis=0)
        return shape


def _span(text: str) -> tuple[int, int]:
    first, dots, last = text.partition("..")
    try:
        return _DAY_NUMBERS[first], _DAY_NUMBERS[last if dots else first]
    except KeyError:
        raise _invalid("dates", text, "a span such as 11-25..01-06") from None


def _country(text: str) -> str:
    if code := country_code(text):
        return code
    raise _invalid("countries", text, "an ISO 3166 code such as US")


def _invalid(field: str, text: str, expected: str) -> InvalidInputError:
    return InvalidInputError("invalid_season", f"{field}: {text[:40]!r} is not {expected}")
