"""The refresher on Apache Kafka."""

import json
import sys
from pathlib import Path

from support.kafka import eventually, produce
from support.recount import simple_shouts
from support.weeks import daily, shouts, verdict
from support.workers import Worker, await_shouts
from timely_tips.agents.model_topic.feed import load_published


def test_it_reports_growth_flipped_verdicts_and_its_gain(cluster, tmp_path):
    sent = 0

    def send(rows):
        nonlocal sent
        produce(cluster, cluster.topics.shouts, [json.dumps(row).encode() for row in rows])
        await_shouts(cluster, sent := sent + len(rows))

    with Worker(cluster, tmp_path / "data") as worker:
        worker.ready()
        send(shouts("{}", 300, author="constant"))
        eventually(lambda: worker.metric("few_voices") == 1)
        assert "Is `user_id` the same in every shout?" in worker.log()

        send(shouts("{}", 3000) + shouts("zorp", 300, daily(7, 8, 9)))
        eventually(lambda: worker.metric("few_voices") == 0)
        eventually(lambda: " new, 0 retracted, 4 verdicts flipped" in worker.log())
        worker.stop()

        # A snapshot among the evening's shouts would foretell the rest of them. So take one now,
        # by starting again, and send too few to call for another.
        worker.start().ready()
        eventually(lambda: "of 3,600 shouts\n" in worker.log())
        send(shouts("zorp", 1200, daily(20)))
        eventually(lambda: worker.metric("learning_gain") < -100)


def test_a_long_history_is_refitted_and_merged_with_no_more_snapshots(cluster, tmp_path):
    command = (sys.executable, Path(__file__).with_name("worker_with_a_long_history.py"))
    sent = 0

    def send(values):
        nonlocal sent
        produce(cluster, cluster.topics.shouts, values)
        await_shouts(cluster, sent := sent + len(values))

    def times(kind):
        return worker.metric("refresh_duration_seconds_count", kind=kind)

    with Worker(cluster, tmp_path / "data", command=command) as worker:
        worker.ready()
        send(simple_shouts(2000))
        snapshots = eventually(lambda: times("snapshot"))
        for mentions in (300, 300, 3000):
            planted = shouts("{}", 3000) + shouts("zorp", mentions, daily(7, 8, 9))
            send([json.dumps(row).encode() for row in planted])
        eventually(
            lambda: times("refit") and times("merge") and not worker.metric("phrases_waiting")
        )
        assert times("snapshot") == snapshots
        assert worker.metric("role_restarts_total") == 0
    model = load_published(cluster).model
    assert model.describe("zorp").mentions == 3600
    assert (verdict(model, "zorp", 8), verdict(model, "zorp", 20)) == ("timely", "untimely")
