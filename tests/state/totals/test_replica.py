from contextlib import closing
from itertools import count

import pytest

from timely_tips.model.counting.chain import SegmentId
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import HaltError
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.records import segment_records
from timely_tips.state.totals import replica as mirror_module
from timely_tips.state.totals.replica import ChangelogReplica


@pytest.mark.parametrize(
    ("behind_at", "over_at"), [([], 0), ([0], 2), (range(60), 59 + 4), ([0, 1, 2, 30], 30 + 2)]
)
def test_a_backlog_is_waited_for_longer_than_a_stumble(tmp_path, monkeypatch, behind_at, over_at):
    now, offsets = 0, count()
    monkeypatch.setattr(mirror_module, "monotonic", lambda: now)
    with closing(ChangelogReplica(tmp_path, 1 << 20)) as replica:
        replica.start_following()
        for now in range(over_at + 1):
            segment = SegmentId("shouts@id/0", now, now + 1, "writer")
            records = segment_records(segment, [], Summary(), catching_up=now in behind_at)
            replica.read(0, [(next(offsets), *record) for record in records])
            if now >= max(behind_at, default=0):
                assert replica.counters_are_catching_up() == (now < over_at)


def test_totals_of_a_later_release_are_refused(tmp_path):
    with open_rocks(tmp_path) as db:
        db[b"totals"] = b'{"format": 99, "runs": "in another shape"}'
    with pytest.raises(HaltError, match="The refresher's folder has format 99"):
        ChangelogReplica(tmp_path, 1 << 20)
