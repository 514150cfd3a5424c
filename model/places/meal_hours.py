"""How much earlier or later than usual a country eats."""

from typing import NamedTuple


class MealDelays(NamedTuple):
    """Hours after the usual breakfast at 08:00, lunch at 12:45 and dinner at 19:00."""

    breakfast: float = 0
    lunch: float = 0
    dinner: float = 0


# Derived for BE, BG, DE, EE, ES, FR, GR, IT, LT and LV from the peaks of Eurostat's time-use
# survey (HETUS), which stops at 20:30, and for BR and IN from when Shwartz's (2022) crowd says
# that the parts of the day begin. The others, and dinners after 20:30, are model-written.
_DELAYS = {
    "ES": MealDelays(1, 1.5, 2.25),
    "GR CY": MealDelays(0.5, 1.5, 2),
    "AR UY PY": MealDelays(0.5, 0.5, 2.25),
    "MX": MealDelays(0.75, 1.5, 1.5),
    "IT PT CL PE": MealDelays(0, 0.5, 1.5),
    "FR BR BG RO HR RS TR CO VE EC": MealDelays(0, 0, 1),
    "IN PK BD LK": MealDelays(0.75, 0.75, 1.75),
    "EG SA AE KW QA BH OM JO LB SY IQ IR MA DZ TN LY": MealDelays(0.75, 1.5, 2),
    "RU UA BY EE LT LV": MealDelays(0.25, 0.5, 0),
    "PL": MealDelays(0, 1.25, 0),
    "DE AT CH CZ SK": MealDelays(0, -0.25, -0.25),
    "NL DK SE": MealDelays(0, -0.25, -0.5),
    "NO FI": MealDelays(0, -0.75, -1),
    "CN TW VN TH ID PH KH LA": MealDelays(-0.5, -0.5, -0.25),
    "JP KR": MealDelays(0, -0.25, 0),
}
_BY_COUNTRY = {country: delays for group, delays in _DELAYS.items() for country in group.split()}


def meal_delays(country: str | None) -> MealDelays:
    return _BY_COUNTRY.get(country or "", MealDelays())
