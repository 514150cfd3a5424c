import pytest

from timely_tips.model.clock.local_time import local_time
from timely_tips.model.errors import InvalidInputError
from timely_tips.streams.decoders.times import date_order_shown, standard_time


@pytest.mark.parametrize(
    ("typed", "standard"),
    [
        ("2025-03-04 08:12:00-05:00", "2025-03-04 08:12:00-05:00"),
        ("1701011200000", 1701011200000),
        ("Wed Oct 10 20:19:24 +0000 2018", "2018-10-10T20:19:24Z"),
        ("2025-03-04 08:12:00 UTC", "2025-03-04T08:12:00Z"),
        ("Tue Mar 04 2025 08:12:00 GMT-0500 (Eastern Standard Time)", "2025-03-04T08:12:00-05:00"),
        ("March 4, 2025 8:12 PM EST", "2025-03-04T20:12:00"),
        ("45720.341666667", "2025-03-04T08:12:00"),
        ("45720", "2025-03-04"),
        ("2025/3/1", "2025-03-01"),
        ("2025/3/1 00:00", "2025-03-01T00:00:00"),
        ("25.03.2025 19:30", "2025-03-25T19:30:00"),
        ("03/03/2025", "2025-03-03"),
    ],
)
def test_typed_times_mean_the_same_as_standard_ones(typed, standard):
    assert local_time(standard_time(typed)) == local_time(standard)


@pytest.mark.parametrize("typed", ["soon", "12:30", "March 2025", "4 March", "", None, "9" * 99])
def test_what_is_not_a_whole_date_is_never_completed(typed):
    assert standard_time(typed) == typed


@pytest.mark.parametrize("typed", ["03/04/2025", "8:00 3-4-2025", "25/03/24"])
def test_an_ambiguous_date_is_never_guessed(typed):
    with pytest.raises(InvalidInputError, match="--date-order"):
        standard_time(typed)


def test_a_stated_order_is_never_bent():
    assert standard_time("25/03/24", "ymd") == "2025-03-24"
    with pytest.raises(InvalidInputError, match="order mdy"):
        standard_time("25/03/2025", "mdy")


def test_dates_show_an_order_only_if_they_agree():
    assert date_order_shown(["03/04/2025", "25/04/2025", None]) == "dmy"
    assert date_order_shown(["04/25/2025", "25/04/2025"]) is None


def test_utc_applies_only_to_times_with_an_hour_and_no_offset():
    stamps = ["2025-03-04 08:12", "2025-03-04", "2025-03-04T08:12:00+01:00"]
    assert [standard_time(stamp, utc=True) for stamp in stamps] == [
        "2025-03-04T08:12:00Z",
        *stamps[1:],
    ]
