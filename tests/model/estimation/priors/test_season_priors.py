import pytest

from support.seasons import (
    DECEMBER,
    JANUARY,
    JULY,
    MIAMI,
    NEW_YORK,
    PHOENIX,
    SINGAPORE,
    SYDNEY,
    between,
    days,
    repeated,
    seasons_of,
    stream,
    wave,
)
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.priors.seasons import SeasonPrior
from timely_tips.model.estimation.published.season_rows import OUT_OF_SEASON, OUT_OF_SEASON_TERM

PRIORS = {
    "eggnog": "dates=11-15..01-06",
    "outdoor seating": "weather=spring+summer+autumn",
    "ice cream": "weather=summer strength=weak",
    "soup": "weather=autumn+winter strength=weak",
    "thanksgiving": "dates=11-01..11-30 countries=US; dates=10-01..10-15 countries=ca",
    "valentine": "dates=02-14",
}
OCTOBER, NOVEMBER = 37, 42


@pytest.fixture(scope="module")
def curve():
    return seasons_of([], PRIORS)


@pytest.mark.parametrize("venue", [{}, NEW_YORK, SYDNEY, SINGAPORE])
def test_dates_hold_everywhere_with_no_shouts(curve, venue):
    assert curve("eggnog", **venue)[DECEMBER] > 1.5
    assert curve("eggnog", **venue)[JULY] < OUT_OF_SEASON
    assert curve("valentine", **venue).argmax() == 5


def test_weather_follows_the_hemisphere_and_leaves_the_tropics_alone(curve):
    for venue in ({}, NEW_YORK, {"country": "US"}):
        assert curve("outdoor seating", **venue)[JULY] > 0
        assert curve("outdoor seating", **venue)[:5].max() < OUT_OF_SEASON
    for venue in (SYDNEY, {"country": "AU"}, {"timezone": "Australia/NSW"}):
        assert curve("outdoor seating", **venue)[JANUARY] > 0
        assert curve("outdoor seating", **venue)[JULY] < OUT_OF_SEASON
    for venue in (SINGAPORE, MIAMI, {"country": "TH"}):
        assert not curve("outdoor seating", **venue).any()
    assert curve("outdoor seating", **PHOENIX).min() > OUT_OF_SEASON_TERM


def test_weak_priors_rank_but_never_drop(curve):
    assert curve("ice cream")[JULY] > 0 > curve("ice cream")[JANUARY] > OUT_OF_SEASON_TERM
    assert curve("soup")[JANUARY] > 0 > curve("soup")[JULY] > OUT_OF_SEASON_TERM


def test_national_dates_hold_in_their_countries(curve):
    assert (
        curve("thanksgiving", **NEW_YORK)[NOVEMBER] > 1 > curve("thanksgiving", **NEW_YORK)[OCTOBER]
    )
    assert curve("thanksgiving", country="CA")[OCTOBER] > 1
    assert curve("thanksgiving", country="CA")[NOVEMBER] < OUT_OF_SEASON
    assert curve("thanksgiving")[[OCTOBER, NOVEMBER]].min() > 1
    assert not curve("thanksgiving", country="FR").any()


@pytest.mark.parametrize("place", [{}, NEW_YORK])
def test_enough_contrary_shouts_outweigh_any_prior(place):
    words = {"eggnog": between("07-01", "07-31"), "outdoor seating": wave(1), "soup": wave(7)}
    curve = seasons_of(stream(words | {"valentine": lambda day: 0.05}, place), PRIORS)
    for venue in ({}, NEW_YORK):
        assert curve("eggnog", **venue)[JULY] > 1 > -1 > curve("eggnog", **venue)[DECEMBER]
        assert curve("outdoor seating", **venue)[JANUARY] > 0.4
        assert curve("soup", **venue)[JULY] > 0.4
        assert not curve("valentine", **venue).any()


def test_shouts_from_a_country_outweigh_its_national_prior():
    shouts = stream({"thanksgiving": between("07-01", "07-31")}, {"country": "US"})
    curve = seasons_of(shouts, PRIORS)
    assert curve("thanksgiving", country="US")[JULY] > 1
    assert curve("thanksgiving", country="CA")[OCTOBER] > 1


def test_one_contrary_year_lifts_a_prior_but_makes_no_season():
    shouts = stream({"eggnog": between("07-01", "07-31")}, during=days("2022-01-01", "2022-12-31"))
    assert not seasons_of(shouts, PRIORS)("eggnog").any()


@pytest.mark.parametrize(
    "shouts",
    [
        lambda: stream({"eggnog": lambda day: 0.0005}),
        lambda: stream({"eggnog": lambda day: 0.1}, during=days("2022-03-01", "2022-08-31")),
        lambda: stream({}) + repeated("eggnog", days("2021-03-01", "2023-08-31"), 3, user_id="bot"),
        lambda: stream({"eggnog": between("2022-07-01", "2022-07-10", 0.9, 0)}),
    ],
    ids=["a few", "part of a year", "one author", "one burst"],
)
def test_weak_evidence_leaves_a_prior_alone(curve, shouts):
    assert (seasons_of(shouts(), PRIORS)("eggnog") == curve("eggnog")).all()


def test_northern_shouts_leave_the_southern_prior_alone(curve):
    learned = seasons_of(stream({"outdoor seating": wave(7)}, NEW_YORK), PRIORS)
    assert (learned("outdoor seating", **SYDNEY) == curve("outdoor seating", **SYDNEY)).all()


def test_an_entry_without_a_season_has_no_prior():
    assert SeasonPrior.parse({"breakfast": "3", "dates": " ", "weather": ""}) is None


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"dates": "02-30..03-05"}, "02-30"),
        ({"dates": "12-01.."}, "span"),
        ({"weather": "monsoon"}, "monsoon"),
        ({"weather": "summer", "strength": "mild"}, "mild"),
        ({"weather": "summer", "countries": "US+XX"}, "xx"),
        ({"weather": "summer", "dates": "07-04"}, "not both"),
        ({"countries": "US"}, "needs dates or weather"),
    ],
)
def test_a_bad_entry_is_refused_with_its_cause(fields, cause):
    with pytest.raises(InvalidInputError, match=cause):
        SeasonPrior.parse(fields)
