"""`timely-tips worker`, to which topics have no ids while the file $OLD_BROKER exists."""

import os
from pathlib import Path

from kafka import KafkaAdminClient

describe = KafkaAdminClient.describe_topics


def describe_as_before_kafka_2_8(self, *names, **options):
    hidden = {"topic_id": None} if Path(os.environ["OLD_BROKER"]).exists() else {}
    return [topic | hidden for topic in describe(self, *names, **options)]


KafkaAdminClient.describe_topics = describe_as_before_kafka_2_8

if __name__ == "__main__":
    from timely_tips.cli.main import main

    main()
