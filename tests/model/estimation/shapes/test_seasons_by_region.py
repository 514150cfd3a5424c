"""The poster's future work: geo-fencing by country, time zone and climate."""

import pytest

from support.seasons import (
    DALLAS,
    EARLY_JULY,
    EARLY_NOVEMBER,
    JANUARY,
    JULY,
    LONDON,
    MIAMI,
    NEW_YORK,
    PHOENIX,
    SEATTLE,
    SINGAPORE,
    SYDNEY,
    between,
    seasons_of,
    stream,
    wave,
)

AMERICA = [{"country": "us"}, {"timezone": "US/Eastern"}, NEW_YORK]
BRITAIN = [{"country": "GB"}, {"timezone": "Europe/London"}, LONDON]


@pytest.mark.parametrize(("america", "britain"), list(zip(AMERICA, BRITAIN, strict=True)))
@pytest.mark.parametrize("british_per_day", [3, 20])
def test_fireworks_peak_in_july_in_the_us_and_november_in_britain(
    america, britain, british_per_day
):
    curve = seasons_of(
        stream({"fireworks": between("07-01", "07-07")}, america)
        + stream({"fireworks": between("11-01", "11-07")}, britain, per_day=british_per_day, seed=1)
    )
    for venue in [*AMERICA, SEATTLE, MIAMI]:
        assert curve("fireworks", **venue).argmax() == EARLY_JULY
        assert curve("fireworks", **venue)[EARLY_NOVEMBER] < 0.5
    for venue in BRITAIN:
        assert curve("fireworks", **venue).argmax() == EARLY_NOVEMBER
        assert curve("fireworks", **venue)[EARLY_JULY] < 0.5
    assert not curve("fireworks", country="ES").any()
    for venue in ({}, {"country": "nowhere"}):
        assert curve("fireworks", **venue)[[EARLY_JULY, EARLY_NOVEMBER]].min() > 1


TEXAS = [DALLAS, {"timezone": "America/Chicago"}, {"timezone": "US/Central", "country": "US"}]
EAST = [NEW_YORK, {"timezone": "America/New_York"}, {"timezone": "US/Eastern", "country": "US"}]


@pytest.mark.parametrize(("texas", "east"), list(zip(TEXAS, EAST, strict=True)))
def test_rangers_differ_between_texas_and_new_york(texas, east):
    curve = seasons_of(
        stream({"rangers": wave(7)}, texas) + stream({"rangers": wave(1)}, east, seed=1)
    )
    for venue in TEXAS:
        assert curve("rangers", **venue)[JULY] > 0.3 > -0.7 > curve("rangers", **venue)[JANUARY]
    for venue in EAST:
        assert curve("rangers", **venue)[JANUARY] > 0.3 > -0.7 > curve("rangers", **venue)[JULY]


def test_weather_words_flip_between_new_york_and_sydney():
    summery, wintry = ("outdoor seating", "air conditioning"), ("hot soup",)
    north = dict.fromkeys(summery, wave(7)) | dict.fromkeys(wintry, wave(1))
    south = dict.fromkeys(summery, wave(1)) | dict.fromkeys(wintry, wave(7))
    curve = seasons_of(stream(north, NEW_YORK) + stream(south, SYDNEY, seed=1))
    for text in north:
        sign = 1 if text in summery else -1
        for venue in (NEW_YORK, LONDON, {"country": "US"}):
            assert sign * (curve(text, **venue)[JULY] - curve(text, **venue)[JANUARY]) > 1.2
        for venue in (SYDNEY, {"country": "AU"}, {"timezone": "Pacific/Auckland"}):
            assert sign * (curve(text, **venue)[JANUARY] - curve(text, **venue)[JULY]) > 1.2


def test_a_southern_stream_serves_venues_of_unknown_place_but_not_the_north():
    curve = seasons_of(stream({"sunscreen": wave(1)}, SYDNEY))
    assert curve("sunscreen")[JANUARY] > 0.4
    assert not curve("sunscreen", **NEW_YORK).any()


def test_a_country_meets_shouts_from_any_of_its_climates():
    curve = seasons_of(stream({"fondue": wave(7)}, {"lat": -23.55, "lon": -46.63}))
    assert curve("fondue", country="BR")[JULY] > 0.3


def test_a_place_with_no_shouts_takes_the_season_of_its_climate():
    curve = seasons_of(
        stream({"hiking": wave(7)}, NEW_YORK, per_day=20) + stream({"hiking": wave(1)}, PHOENIX)
    )
    las_vegas, cairo = {"lat": 36.17, "lon": -115.14}, {"country": "EG"}
    for venue in (PHOENIX, las_vegas, cairo):
        assert curve("hiking", **venue)[JANUARY] > 0.4
    assert curve("hiking", **NEW_YORK)[JANUARY] < -1


@pytest.mark.parametrize("place", [NEW_YORK, {"country": "US"}, None])
def test_weather_stays_in_its_belt_and_a_holiday_in_its_country(place):
    words = {
        "sunscreen": wave(7),
        "sprinkler": between("06-01", "08-31", 0.2),
        "turkey": between("11-22", "11-30"),
    }
    curve = seasons_of(stream(words, place))
    for text in ("sunscreen", "sprinkler"):
        assert curve(text, **LONDON)[JULY] > 0.4
        assert not any(curve(text, **venue).any() for venue in (SYDNEY, SINGAPORE, MIAMI))
    assert min(curve("turkey", **venue)[43] for venue in ({}, SEATTLE, MIAMI)) > 2
    # Shouts that name no place cannot say whose holiday it is.
    assert curve("turkey", **LONDON).any() == (place is None)


def test_thin_local_data_backs_off_and_ample_data_does_not():
    flat = {"sunscreen": lambda day: 0.1}
    curve = seasons_of(
        stream({"sunscreen": wave(7, 0.1)}, {"country": "US"}, per_day=30)
        + stream(flat, {"country": "CA"}, per_day=0.1)
        + stream(flat, {"country": "FR"})
    )
    assert curve("sunscreen", country="CA")[JULY] > 0.3
    assert not curve("sunscreen", country="FR").any()
