from datetime import UTC

from hypothesis import given
from hypothesis import strategies as st

from support.properties import seeded
from timely_tips.model.clock.stamp_columns import read_usual_stamps
from timely_tips.model.clock.stamps import read_stamp
from timely_tips.model.clock.zones import zone_named

STAMPS = (
    st.builds(
        "{}-{}{}{}".format,
        st.sampled_from([1989, 1990, 2024, 2099, 2100]),
        st.sampled_from(
            ["01-01", "12-31", "02-29", "02-30", "13-01", "00-10", "03-00", "03+06", "٠٣-06"]
        ),
        st.sampled_from(
            ["", "T00:10", " 23:59:59.5", "T24:00:00", "T08:00:60", "T01:02:03.1234567"]
        ),
        st.sampled_from(
            [
                "",
                "Z",
                "+00",
                "-00:00",
                "-05:00",
                "+0530",
                "+24:00",
                "-03",
                " +0000",
                " -05:00",
                "Z\0",
                "Z!",
            ]
        ),
    )
    | st.builds(lambda n, p: n * 1000**p + p, st.integers(-(10**9), 5 * 10**9), st.integers(0, 4))
    | st.datetimes().map("{:%a %b %d %H:%M:%S -0330 %Y}".format)
    | st.floats(1e8, 1e19)
    | st.integers(10**8, 10**19).map(str)
    | st.datetimes(timezones=st.sampled_from([None, UTC, zone_named("Europe/London")]))
    | st.sampled_from([1772802720.0, float("inf"), "1701011200000", "soon", None, ""])
)


@seeded(300)
@given(st.lists(STAMPS, max_size=30))
def test_a_column_is_read_as_each_stamp_would_be(column):
    stamps, rest = read_usual_stamps(column)
    taken = [at for at in range(len(column)) if at not in rest]
    one_by_one, _ = read_usual_stamps([None] * len(column))
    for at in taken:
        one_by_one.put(at, read_stamp(column[at])[0])
    assert [part[taken].tolist() for part in stamps] == [
        part[taken].tolist() for part in one_by_one
    ]


def test_the_usual_forms_are_all_taken():
    usual = ["2026-03-06", "2026-03-06 08:12:00", "2026-03-06T08:12:00.123Z", 1772802720000]
    assert read_usual_stamps([*usual, "2026-03-06T08:12:00-05:00"])[1] == []
