"""What the tests of frozen stored formats share."""

import tarfile

from support.kafka import flags_of
from support.recount import recount
from support.workers import run_json
from timely_tips.streams.kafka.topics import Cluster

ONE_MORE = b'{"text": "dawnish", "created_at": "2026-03-06T06:10:00-05:00", "lang": "en"}'


def unpacked(path, into):
    with tarfile.open(path) as archive:
        archive.extractall(into, filter="data")
    return into / path.name.partition(".")[0]


def flags_for(location):
    return flags_of(location) if isinstance(location, Cluster) else ["--data", location]


def assert_counts(location, shouts):
    """The frozen shouts say "dawnish" at dawn."""
    flags = flags_for(location)
    assert run_json("status", *flags)["shouts"] == len(shouts)
    found, expected = run_json("phrase", "dawnish", *flags), recount(shouts)["dawnish"]
    assert found["by_hour"] == [expected["hour", hour] for hour in range(168)]
    assert found["by_week"] == [expected["week", week] for week in range(48)]
    assert found["timeliness"][6] > 0 > found["timeliness"][18]
