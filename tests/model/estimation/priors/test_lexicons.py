"""The shipped lexicons, as anyone who corrects one must leave it."""

from datetime import date

import pytest

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.priors.groups import (
    lexicon_languages,
    parse_lexicon,
    shipped_listings,
)
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.priors.moving_holidays import HOLIDAYS, holiday_dates
from timely_tips.model.text.language_codes import language_code


@pytest.mark.parametrize("tag", lexicon_languages())
def test_a_lexicon_is_deep_and_its_phrases_can_be_matched(tag):
    priors, language = Priors(), language_code(tag)
    phrases = sorted({phrase for phrase, _ in shipped_listings(language)})
    matched = set(priors.lemmas_in(phrases, language)[0].tolist())
    assert len(phrases) > 900
    assert [phrase for at, phrase in enumerate(phrases) if at not in matched] == []


@pytest.mark.parametrize(
    ("header", "complaint"),
    [
        ("kind=snack", "kind is not"),
        ("kind=food lunch=3", "each of breakfast"),
        ("kind=time hours=25-03", "not a span"),
        ("kind=time hours=09-12 sun=dark", "only one"),
        ("kind=time days=someday", "someday"),
        ("kind=time venues=moon", "venues are not"),
        ("kind=food wether=summer", "'wether' is not a key"),
        ("kind=occasion holiday=festivus", "festivus"),
        ("kind=occasion holiday=easter window=3..-3", "window"),
        ("kind=occasion dates=07-04 countries=XX", "XX"),
    ],
)
def test_a_bad_group_is_named_with_its_fault(header, complaint):
    with pytest.raises(InvalidInputError, match=rf"\[zorps\].*{complaint}"):
        list(parse_lexicon(f"[zorps] {header}\nzorp"))


@pytest.mark.parametrize("holiday", HOLIDAYS)
def test_every_holiday_has_a_date_in_every_year(holiday):
    for year in (1990, 1999, *range(2020, 2031), 2045, 2099):
        assert len(holiday_dates(holiday, year)) in (1, 2), year


def test_known_dates():
    expected = {
        "easter": date(2025, 4, 20),
        "orthodox_easter": date(2024, 5, 5),
        "eid_al_fitr": date(2024, 4, 10),
        "lunar_new_year": date(2025, 1, 29),
        "mid_autumn": date(2025, 10, 6),
        "diwali": date(2023, 11, 12),
        "thanksgiving": date(2025, 11, 27),
        "hanukkah": date(2025, 12, 15),
    }
    assert {name: holiday_dates(name, day.year)[0] for name, day in expected.items()} == expected
