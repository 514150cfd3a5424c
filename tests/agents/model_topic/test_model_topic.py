"""Model versions do not pile up, on Kafka or in a scorer, however many refreshes there are."""

import gc
import weakref
from contextlib import ExitStack, closing

from support.decoding import decode_shouts
from support.kafka import eventually, records_in
from support.recount import simple_shouts
from support.topics import EAGER_COMPACTION, set_topic_settings
from timely_tips.agents.model_topic.feed import ModelFeed, load_published
from timely_tips.agents.model_topic.publisher import ModelPublisher
from timely_tips.agents.model_topic.report import VersionReport
from timely_tips.agents.model_topic.versions import VersionMaker
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.models import schedule
from timely_tips.state.models.kept_pieces import KeptPieces
from timely_tips.state.models.log import COMMIT_KEY
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.state.segments.records import topic_source
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.totals.totals import Totals
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.kafka.admin import ensure_topics

TERMS = (120, 80)  # the refreshes of each refresher in turn
MOST_DELTAS = 9
TWO_SNAPSHOTS = 2 * (1 + MOST_DELTAS)  # pieces, each of one record at this size


class Trickle:
    """Totals that grow by a shout at a time."""

    def __init__(self, db):
        self.totals, self.counted = Totals(db, 1 << 20), 0
        self._builder = SegmentBuilder(
            SegmentStore(db), topic_source("shouts", "id", 0), AdmissionSketch(1 << 10)
        )

    def add(self, shout):
        batch, builder = decode_shouts([shout], ShoutRules()), self._builder
        builder.store.apply(
            builder.seal(self.counted, self.counted + 1, batch.shouts, batch.summary)
        )
        self.totals.follow(builder.store, builder.source)
        self.counted += 1


class Follower:
    """What a scorer holds of the model topic."""

    def __init__(self, feed):
        self.feed, self.models_alive, self.snapshots_seen = feed, weakref.WeakSet(), set()
        feed.load()

    def catch_up(self, shouts):
        eventually(lambda: self.feed.poll(0.2) and self.feed.commit.summary.shouts == shouts)
        self.models_alive.add(self.feed.poll(0).model)
        self.snapshots_seen.add(self.feed.commit.pieces[0])


def test_versions_do_not_pile_up(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "_MOST_DELTAS", MOST_DELTAS)
    ensure_topics(cluster, partitions=1)
    set_topic_settings(cluster, cluster.topics.model, EAGER_COMPACTION | {"segment.ms": "200"})
    with ExitStack() as stack:
        trickle = Trickle(stack.enter_context(closing(open_rocks(tmp_path))))
        follower = Follower(stack.enter_context(closing(ModelFeed(cluster))))
        pieces = stack.enter_context(closing(KeptPieces(tmp_path)))
        for refreshes in TERMS:
            publisher = stack.enter_context(closing(ModelPublisher(cluster)))
            maker = VersionMaker(
                trickle.totals, publisher, VersionReport(), pieces, EstimationSettings(), ""
            )
            for shout in simple_shouts(refreshes):
                trickle.add(shout)
                maker.refresh(on_progress=lambda: None)
                if trickle.counted % 15 == 0:  # so that it passes over whole snapshots
                    follower.catch_up(trickle.counted)
        follower.catch_up(trickle.counted)

        gc.collect()
        assert len(follower.snapshots_seen) > 10
        assert len(follower.models_alive) == 1
        assert len(follower.feed._assembler._chunks) <= TWO_SNAPSHOTS

        def is_compacted():
            publisher.commit(trickle.totals.progress())  # Kafka closes a segment only on a write
            kept = [each.key for each in records_in(cluster, cluster.topics.model) if each.value]
            commits = kept.count(COMMIT_KEY)
            return commits <= 10 and len(kept) - commits <= TWO_SNAPSHOTS

        eventually(is_compacted, 30)
    assert load_published(cluster).summary.shouts == sum(TERMS)
