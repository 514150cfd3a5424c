"""When each meal is eaten, as a share from 0 to 1 of every hour of the week."""

from functools import cache

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.clock.buckets import HOURS
from timely_tips.model.places.meal_hours import meal_delays
from timely_tips.model.places.weekends import weekend_days

MEALS = ("breakfast", "lunch", "dinner", "late_night", "dessert")
# These share out the day between them. Dessert comes on top, in the afternoon and after dinner.
MAIN_MEALS = MEALS[:4]

# The hour of the week at which a label for a meal is read: Wednesday, and Friday night.
LABELLED_HOURS = {"breakfast": 56, "lunch": 60, "dinner": 67, "late_night": 120}

# Chosen, after American and northern European habits: each meal's share at some hours.
_USUAL_DAY = {
    "breakfast": {3: 0, 4: 0.2, 5: 0.7, 6: 1, 9: 1, 10: 0.8, 11: 0.35, 12: 0},
    "lunch": {9: 0, 10: 0.2, 11: 0.65, 12: 1, 13: 1, 14: 0.8, 15: 0.45, 16: 0.2, 17: 0},
    "dinner": {14: 0, 15: 0.15, 16: 0.5, 17: 0.9, 18: 1, 20: 1, 21: 0.7, 22: 0.35, 23: 0},
    "late_night": {20: 0, 21: 0.3, 22: 0.65, 23: 1, 3: 1, 4: 0.7, 5: 0.2, 6: 0},
    "dessert": {12: 0, 14: 0.7, 15: 1, 16: 0.8, 18: 0.2, 19: 0.3, 20: 0.8, 21: 1, 22: 0.6, 0: 0},
}
_LIE_IN = 0.7  # chosen: hours by which the weekend's mornings run late


@cache
def meal_shares(country: str | None) -> Floats:
    """By meal and hour of the week. A country's day is the usual one, stretched to its meals.

    >>> lunch = MEALS.index("lunch")
    >>> [round(float(meal_shares(country)[lunch, 15]), 1) for country in ("GB", "ES")]
    [0.5, 0.8]
    """
    day, hour = np.divmod(np.arange(HOURS), 24)
    is_weekend = np.isin(day, list(weekend_days(country)))
    clock = hour - _LIE_IN * (is_weekend & (hour >= 6) & (hour <= 15))
    breakfast, lunch, dinner = meal_delays(country)
    # A late meal is looked for at nearly the usual time, but lasts for its whole delay.
    onset = min(breakfast, lunch) / 2
    delays = {1: dinner / 4, 5: breakfast, 10.5: onset, 12: onset, 15: lunch, 21: dinner}
    delays[23.5] = dinner / 4
    shifted = [usual + delay for usual, delay in delays.items()]
    clock -= np.interp(clock, shifted, list(delays.values()), period=24)
    shapes = [_USUAL_DAY[meal] for meal in MEALS]
    return np.array([np.interp(clock, [*at], [*at.values()], period=24) for at in shapes])
