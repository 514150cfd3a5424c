"""The dates of holidays that move from year to year."""

import warnings
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple


class _Calendar(NamedTuple):
    """A holiday is so many days after one that the `holidays` library lists for a country."""

    country: str
    name: str
    days_after: int = 0


HOLIDAYS = {
    "easter": _Calendar("PL", "Easter Sunday"),
    "carnival": _Calendar("PL", "Easter Sunday", -47),
    "pentecost": _Calendar("PL", "Easter Sunday", 49),
    "orthodox_easter": _Calendar("GR", "Good Friday", 2),
    "ramadan": _Calendar("TR", "Eid al-Fitr", -30),
    "eid_al_fitr": _Calendar("TR", "Eid al-Fitr"),
    "eid_al_adha": _Calendar("TR", "Eid al-Adha"),
    "lunar_new_year": _Calendar("CN", "Chinese New Year (Spring Festival)"),
    "mid_autumn": _Calendar("KR", "Chuseok"),
    "dragon_boat": _Calendar("HK", "Dragon Boat Festival"),
    "vesak": _Calendar("SG", "Vesak Day"),
    "diwali": _Calendar("IN", "Diwali"),
    "holi": _Calendar("IN", "Holi"),
    "navratri": _Calendar("IN", "Dussehra", -9),
    "thanksgiving": _Calendar("US", "Thanksgiving Day"),
    "passover": _Calendar("IL", "Pesach"),
    "rosh_hashanah": _Calendar("IL", "Rosh Hashanah"),
    "hanukkah": _Calendar("IL", "Rosh Hashanah", 83),  # 84 in some years
}
# The moon's phases return to the same dates, within a day or two, after this many years.
_METONIC_CYCLE = 19
_WELL_COVERED = range(2013, 2036)  # years for which the library has all of them


@cache
def holiday_dates(holiday: str, year: int) -> tuple[date, ...]:
    """When it begins, as seen from one year's calendar. A lunar holiday may come twice.

    >>> holiday_dates("carnival", 2026)
    (datetime.date(2026, 2, 17),)
    """
    country, name, days_after = HOLIDAYS[holiday]
    days = _listed(country, name, year)
    if not days and year not in _WELL_COVERED:
        like = next(each for each in _WELL_COVERED if (each - year) % _METONIC_CYCLE == 0)
        days = [date(year, 1, 1) + (day - date(like, 1, 1)) for day in _listed(country, name, like)]
    firsts = (day for day in days if day - timedelta(1) not in days)
    return tuple(day + timedelta(days_after) for day in firsts)


def _listed(country: str, name: str, year: int) -> list[date]:
    import holidays  # slow to import, and few tips name a holiday

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of years that it does not cover
        listed = holidays.country_holidays(country, years=year, language="en_US", observed=False)
    return sorted(
        day
        for day in listed
        if name in (each.removesuffix(" (estimated)") for each in listed.get_list(day))
    )
