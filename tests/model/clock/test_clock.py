import os
import pickle
import subprocess
import sys
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from importlib.resources import files
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.properties import seeded
from timely_tips.model.clock.buckets import WEEKS, hour_of_week, week_of_year
from timely_tips.model.clock.local_time import local_time, zone_named
from timely_tips.model.clock.place import place_of
from timely_tips.model.clock.stamps import stamp_of
from timely_tips.model.errors import InvalidInputError

NEW_YORK, TOKYO, PARIS = map(zone_named, ["America/New_York", "Asia/Tokyo", "Europe/Paris"])


@pytest.mark.parametrize(
    ("stamp", "zones", "hour"),
    [
        ("2026-03-06T13:12:00+02:00", (NEW_YORK, [TOKYO], PARIS), 6),
        ("2026-03-06T13:12:00+02:00", (None, [TOKYO], PARIS), 13),
        ("2026-03-06T13:12:00Z", (None, [TOKYO], PARIS), 22),
        ("2026-03-06T13:12:00+00:00", (None, [TOKYO], PARIS), 22),
        ("2026-03-06T13:12:00+00:00", (None, [], PARIS), 14),
        ("2026-03-06T13:12:00Z", (None, [], PARIS), 14),
        ("2026-03-06T13:12:00Z", (), None),
        (1772802720, (None, [], PARIS), 14),
        (1772802720000, (None, [TOKYO]), 22),
        ("1772802720", (NEW_YORK,), 8),
        ("1701011200000", (NEW_YORK,), 10),
        (1772802720, (), None),
        ("Fri Mar 06 13:12:00 +0000 2026", (None, [], PARIS), 14),
        ("2026-03-06 13:12", (NEW_YORK, [TOKYO], PARIS), 13),
        ("2026-03-06", (NEW_YORK,), None),
        ("2026-03-08T06:59:00Z", (NEW_YORK,), 1),  # the clocks go forward
        ("2026-03-08T07:00:00Z", (NEW_YORK,), 3),
    ],
)
def test_where_local_time_comes_from(stamp, zones, hour):
    moment, known = local_time(stamp, *zones)
    assert (moment.hour if known else None) == hour


@pytest.mark.parametrize(
    "stamp", ["", "soon", "9999-12-31T23:59:59-23:00", "0001-01-01", 0, -1e300, float("nan"), 1e300]
)
def test_unusable_times_are_refused(stamp):
    with pytest.raises(InvalidInputError):
        local_time(stamp, TOKYO)


@pytest.mark.parametrize("name", ["Mars/Olympus", "", "../../etc/passwd", "America", "a\0b"])
def test_unknown_zones_are_refused(name):
    with pytest.raises(InvalidInputError, match="IANA"):
        zone_named(name)


def test_buckets():
    assert hour_of_week(datetime(2026, 3, 2)) == 0
    assert hour_of_week(datetime(2026, 3, 6, 23, 59)) == 119
    days = Counter(week_of_year(date(2024, 1, 1) + timedelta(day)) for day in range(366))
    assert sorted(days) == list(range(WEEKS))
    assert [days[week] for week in range(8)] == [7, 7, 7, 10, 7, 7, 7, 8]


@seeded()
@given(
    st.integers(10**9, 2 * 10**9),
    st.sampled_from(["America/St_Johns", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Apia"]),
)
def test_every_form_of_an_instant_gives_the_same_local_time(seconds, name):
    zone = zone_named(name)
    expected = datetime.fromtimestamp(seconds, zone)
    in_utc = datetime.fromtimestamp(seconds, UTC).isoformat()
    for stamp, zones in [
        (seconds, [zone]),
        (seconds * 1000, [zone]),
        (in_utc, [None, [zone]]),
        (expected.isoformat(), []),
    ]:
        assert local_time(stamp, *zones)[0].timetuple()[:6] == expected.timetuple()[:6]


@pytest.mark.parametrize(
    ("country", "stamp", "hour"),
    [
        ("GB", "2026-01-05T08:30:00+00:00", 8),
        ("uk", "2026-07-05T08:30:00Z", 9),
        ("DE", 1772802720, 14),
        ("US", "2026-01-05T08:30:00Z", 17),  # several offsets, so the default applies
        ("CL", "2026-01-05T08:30:00Z", 17),
    ],
)
def test_a_country_with_one_offset_settles_local_time(country, stamp, hour):
    _, zone, zones_at_place = place_of(country, None, None, None)
    assert local_time(stamp, zone, zones_at_place, TOKYO)[0].hour == hour


@pytest.mark.parametrize(("zone", "hour"), [(ZoneInfo("Europe/London"), 8), (ZoneInfo("UTC"), 17)])
def test_a_zoned_datetime_keeps_its_zone_in_winter(zone, hour):
    moment = datetime(2026, 1, 5, 8, 30, tzinfo=zone)
    assert local_time(stamp_of(moment), default_zone=TOKYO)[0].hour == hour


def test_zones_come_from_the_package_whatever_the_host_has(tmp_path):
    (tmp_path / "Asia").mkdir()
    (tmp_path / "Asia/Tokyo").write_bytes(files("tzdata").joinpath("zoneinfo/UTC").read_bytes())
    script = "from timely_tips.model.clock.local_time import *; "
    script += "print(local_time(1772802720, zone_named('Asia/Tokyo'))[0].hour)"
    environment = os.environ | {"PYTHONTZPATH": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"22\n"


def test_a_zone_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(TOKYO)) is TOKYO
