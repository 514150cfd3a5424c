"""What the refresher says of each version, on Apache Kafka."""

import json

from support.kafka import eventually, produce
from support.weeks import daily, shouts
from support.workers import Worker, await_shouts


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

        send(shouts("zorp", 3000, daily(20)))
        eventually(lambda: worker.metric("learning_gain") < -100)
