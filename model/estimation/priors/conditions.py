"""What a listed phrase scores at a kind of venue, in a place and on a date."""

from datetime import date
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.clock.year import DAYS
from timely_tips.model.estimation.priors.hours import HourPrior, Scale, hour_scores
from timely_tips.model.estimation.priors.lexicon import FOOD_KINDS, FOOD_VENUES, Meaning
from timely_tips.model.estimation.priors.seasons import season_scores
from timely_tips.model.places.climate import Climate
from timely_tips.model.places.regions import UNKNOWN_REGION, climate_of, country_of, place_in_region
from timely_tips.model.places.sun import Daylight, daylight_on
from timely_tips.model.places.venue_kinds import Surroundings

# Chosen: for estimation, which must not depend on the day on which it runs.
_TYPICAL_DAY = date(2025, 4, 9)
# These count as tropical, yet São Paulo, Delhi and Hanoi have a winter. A venue that gives only
# such a country has the faint seasons of a dry climate.
_PARTLY_TROPICAL = {"BR": Climate.SOUTH_DRY, "IN": Climate.NORTH_DRY, "VN": Climate.NORTH_DRY}
_NO_SEASON = np.zeros(len(DAYS))


class Conditions(NamedTuple):
    """What a prior depends on, besides the hour."""

    day: date = _TYPICAL_DAY
    region: int = UNKNOWN_REGION
    lat: float | None = None
    lon: float | None = None
    venue: Surroundings = ""


def week_of(meaning: Meaning, conditions: Conditions, scale: Scale) -> Floats:
    """Its timeliness at each hour of the week."""
    day, region, lat, lon, venue = conditions
    hours, weight = meaning.hours, 1.0
    if venue == "outdoors" and _is_only_seasonal(meaning):
        # Whoever writes of bluebells or the monsoon at a park means to see them.
        hours, weight = HourPrior(sun="daylight"), scale.assumed_daylight
    elif meaning.kind == "activity" and venue in FOOD_VENUES and hours.is_by_day:
        # The nightlife that a bar offers is its business. The zoo across the road is not.
        weight = scale.activity_at_meals if venue else scale.activity_anywhere
    elif meaning.kind == "activity" and venue == "indoors" and hours.is_opening_hours:
        # Whoever is in a museum is there in its hours, so "audio guide" suits any visit.
        weight = scale.opening_hours
    daylight = daylight_on(day, region, lat, lon) if hours.sun else Daylight()
    return weight * hour_scores(hours, meaning.kind == "time", country_of(region), daylight, scale)


def days_of(meaning: Meaning, conditions: Conditions) -> Floats:
    """Its seasonality on each of `DAYS`."""
    if not meaning.seasons:
        return _NO_SEASON
    climate = _PARTLY_TROPICAL.get(place_in_region(conditions.region).name)
    return season_scores(
        meaning.seasons, climate or climate_of(conditions.region), conditions.day.year
    )


def precedence_of(meaning: Meaning, timeliness: float) -> int:
    """How surely it tells the hour: 1 for a time word, -1 for a mere season, and 0 otherwise."""
    if _is_only_seasonal(meaning):
        return -1
    if meaning.hours.scores and timeliness < 0:  # these were fitted to be added to a dish's
        return 0
    return int(meaning.kind == "time" and meaning.hours.has_times)


def _is_only_seasonal(meaning: Meaning) -> bool:
    is_timeless = not meaning.hours.has_times and meaning.kind not in FOOD_KINDS
    return is_timeless and any(season.is_long for season in meaning.seasons)
