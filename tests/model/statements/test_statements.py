from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from timely_tips.model.statements.statement import statements_in
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.tokens import tokenise

DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def statement(text):
    return statements_in([text], tokenise([text], [ENGLISH]), np.array([True])).get(0)


def verdict(text, when, words="neutral"):
    day, hour = when.split()
    timeliness = {"timely": 2.0, "neutral": 0.0, "untimely": -2.0}[words]
    return statement(text).schedule.at(DAYS.index(day) * 24 + int(hour), timeliness, words)[1]


def is_stale(text, written, visit):
    found = statement(text)
    days = [
        date.fromisoformat(day).toordinal() + 0.5 if day else np.nan for day in (written, visit)
    ]
    return bool(found and found.one_off and found.one_off.is_over(*days))


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("Mondays after 4pm any burger $5.99", "Mon 19", "Thu 19"),
        ("Mondays after 4pm any burger $5.99", "Mon 16", "Mon 12"),
        ("Oysters are a dollar Mon-Fri from 3-6 P.M.", "Fri 17", "Fri 18"),
        ("Oysters are a dollar M-F 3 to 6", "Tue 15", "Sat 15"),
        ("Happy hour 4:30-6:30", "Sun 18", "Sun 19"),
        ("Half price sushi between 2 and 5pm", "Wed 14", "Wed 19"),
        ("Dumplings from 10pm to 2am on Sunday", "Mon 1", "Sun 1"),
        ("Dancing on weekend nights", "Fri 23", "Sat 11"),
        ("Pub quiz Wed night", "Wed 20", "Wed 9"),
        ("Soup deal every day except Sunday, 11-2", "Sat 12", "Sun 12"),
        ("Cheap pints Fri–Sun after 9", "Sun 21", "Mon 21"),
        ("Pastries half off before 9am", "Tue 8", "Tue 15"),
        ("They don't serve cocktails until 5pm", "Tue 18", "Tue 12"),
        ("Lunch counter Monday-Saturday 8:30-5:30", "Sat 9", "Sat 21"),
        ("Bingo on Tuesdays. Starts at 7pm.", "Tue 19", "Wed 19"),
    ],
)
def test_an_offer_beats_the_words(text, inside, outside):
    assert verdict(text, inside, words="untimely") == "timely"
    assert verdict(text, outside, words="timely") == "untimely"


def test_a_day_alone_leaves_the_hour_to_the_words():
    assert verdict("Lovely Sunday brunch", "Sun 11") == "timely"
    assert verdict("Lovely Sunday brunch", "Sun 22", words="untimely") == "untimely"
    assert verdict("Lovely Sunday brunch", "Wed 11", words="timely") == "untimely"


@pytest.mark.parametrize(
    "text",
    [
        "Breakfast all day!",
        "Closed on Tuesdays",
        "Pancakes 24/7",
        "The kitchen closes at 9pm",
        "Open 7am-3pm weekdays",
        "Waffles served 24 hours",
    ],
)
def test_some_tips_are_never_untimely(text):
    hours = (f"{day} {hour}" for day in DAYS for hour in range(24))
    assert "untimely" not in {verdict(text, when, words="untimely") for when in hours}


def test_a_closure_matters_most_on_its_day():
    assert verdict("Closed on Tuesdays", "Tue 12") == "timely"
    assert verdict("Closed on Tuesdays", "Fri 12") == "neutral"


def test_late_hours_are_a_tip_for_the_night():
    assert verdict("Open until 2am", "Sat 1", words="untimely") == "timely"
    assert verdict("Open until 2am", "Sat 8") == verdict("Opens at 6:30am", "Sat 1") == "neutral"


def test_an_open_end_leaves_far_hours_to_the_words():
    assert verdict("Fajita buffet until 3pm", "Mon 7", words="untimely") == "untimely"
    assert verdict("Fajita buffet until 3pm", "Mon 7", words="timely") == "timely"


def test_an_aside_does_not_hide_a_tip():
    text = (
        "The lamb burger is the best thing on a long menu, and the fries match it. Quiz on Mondays."
    )
    assert verdict(text, "Thu 19", words="timely") == "timely"
    assert verdict(f"Mondays only! {text}", "Thu 19", words="timely") == "untimely"


@pytest.mark.parametrize(
    "text",
    [
        "We sat in the sun with a sundae",
        "Better than Ruby Tuesday",
        "The Sunday gravy is rich",
        "Came last Friday and loved the lamb",
        "Avoid weekends, it gets mobbed",
        "Expect 10-15 minutes for a souffle",
        "Lunch plates from $8-12, enough for 2-3 people",
        "Open since March 1926",
        "1/2 price wine with any pie",
    ],
)
def test_look_alikes_state_nothing(text):
    assert statement(text) is None


@pytest.mark.parametrize(
    ("text", "written", "fresh", "stale"),
    [
        ("Lobster special today", "2011-08-03", "2011-08-03", "2011-08-05"),
        ("Closed until August 2011", None, "2011-08-20", "2012-08-20"),
        ("Closed until February", "2011-12-01", "2012-02-10", "2013-02-10"),
        ("Free tasting this weekend", "2014-05-01", "2014-05-04", "2015-05-03"),
        ("20% off through Jan. 15th", "2014-12-20", "2015-01-15", "2015-01-17"),
        ("Coupon expires 3/31/12", None, "2012-03-31", "2012-04-02"),
        ("Closed for renovations", "2014-05-01", "2014-06-01", "2015-05-01"),
    ],
)
def test_news_goes_stale(text, written, fresh, stale):
    assert not is_stale(text, written, fresh)
    assert is_stale(text, written, stale)


@pytest.mark.parametrize(
    "text",
    [
        "Had the duck confit today and it fell off the bone",
        "Patio is open until October",
        "Free fireworks party on July 4th",
        "Free cones every year on March 20th",
        "Voted best bagel in May 2010",
    ],
)
def test_lasting_tips_do_not(text):
    assert not is_stale(text, "2011-06-01", "2026-06-01")


def test_undated_news_is_not_known_to_be_old():
    assert not is_stale("Lobster special today", None, "2026-06-01")


PIECES = str.split(
    "mon tuesdays fri sun m f weekend weekdays except not closed open until till from to at after "
    "before between and - / : . , 0 00 1 12 13 24 25 31 99 1130 2400 0700 4:30 9.99 2/30 13/13/13 "
    "0/0/00 2011 1900 am pm a p noon midnight close feb may winter 30th today night all day $ ٣ ²"
)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""])), max_size=9))
def test_any_jumble_of_time_words_is_read_soundly(pieces):
    found = statement("".join(word + gap for word, gap in pieces))
    if found and found.schedule:
        assert all(0 <= hours < 1 << 168 for hours in found.schedule[1:])
        assert not found.schedule.off & (found.schedule.peak | found.schedule.held)
    if found and found.one_off:
        assert found.one_off.is_over(date(2011, 1, 1).toordinal(), date(2101, 1, 1).toordinal())
