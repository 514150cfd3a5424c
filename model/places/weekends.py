"""Which days a country takes off."""

_SATURDAY_AND_SUNDAY = frozenset({5, 6})
# Unicode CLDR's week data, less countries where Saturday is widely off as well. It lacks BD, MV, NP
# and PS, and gives IR Friday alone.
_OTHER_WEEKENDS = {
    **dict.fromkeys(
        "BD BH DZ EG IL IQ JO KW LY MV OM PS QA SA SD SY YE".split(),  # noqa: SIM905
        frozenset({4, 5}),
    ),
    **dict.fromkeys(("AF", "IR"), frozenset({3, 4})),
    "NP": frozenset({5}),
}


def weekend_days(country: str | None) -> frozenset[int]:
    """Monday is 0.

    >>> sorted(weekend_days("EG")), sorted(weekend_days(None))
    ([4, 5], [5, 6])
    """
    return _OTHER_WEEKENDS.get(country or "", _SATURDAY_AND_SUNDAY)
