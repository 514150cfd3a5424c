from timely_tips.model.ranking.request import Tip
from timely_tips.state.tips.recent import RecentTips

TIPS = (Tip(1, "Try the pie"),)


def test_tips_read_before_a_write_are_not_kept_after_it():
    recent = RecentTips(1 << 20)
    before = recent.writes
    recent.forget([b"v"])
    recent.keep(b"v", TIPS, 30, before)
    assert recent.get(b"v") is None


def test_the_venue_used_longest_ago_makes_room():
    recent = RecentTips(25_000)
    for venue_id in (b"a", b"b", b"c"):
        recent.keep(venue_id, TIPS, 10_000, recent.writes)
        recent.get(b"a")
    assert [recent.get(venue_id) for venue_id in (b"a", b"b", b"c")] == [TIPS, None, TIPS]
