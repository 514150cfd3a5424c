"""Release 0.1 learned and published the files in `release-0.1/files`, with `options.json`.

`learned.tar.xz` is its folder, and `published.json` what it wrote to the `published` topic.
"""

import json
import tarfile
from pathlib import Path

import pytest

from support.kafka import flags_of
from support.workers import run_json
from timely_tips.streams.kafka.admin import describe_topic, ensure_topics_to_publish
from timely_tips.streams.kafka.connect import open_admin
from timely_tips.streams.kafka.keyed import write_keyed

RELEASE = Path(__file__).parent / "release-0.1"
TAKEN = 37  # and it rejected one row, whose time is in microseconds


@pytest.fixture
def data(tmp_path):
    with tarfile.open(RELEASE / "learned.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "learned"


def run_on_all(command, *flags):
    options = json.loads((RELEASE / "options.json").read_text())
    plain = [RELEASE / "files" / name for name in options if not options[name]]
    runs = [
        plain,
        *([RELEASE / "files" / name, *options[name]] for name in options if options[name]),
    ]
    return [run_json(command, *arguments, *flags) for arguments in runs]


def test_its_learned_rows_are_known_and_then_in_any_format(data, tmp_path):
    runs = run_on_all("learn", "--data", data)
    assert sum(run["already_learned"] for run in runs) == TAKEN
    assert runs[-1]["total_shouts"] == TAKEN + 1
    (tmp_path / "other").write_text("text,date\nplain pie 1,2025-03-02 13:12:00Z\n")
    assert run_json("learn", tmp_path / "other", "--data", data)["already_learned"] == 1


def test_its_rows_are_known_in_a_file_that_has_grown_at_the_top(data, tmp_path):
    lines = (RELEASE / "files" / "plain.jsonl").read_text().splitlines()
    (tmp_path / "grown").write_text("\n".join([lines[1].replace("pie", "tea"), lines[0], *lines]))
    learned = run_json("learn", tmp_path / "grown", "--data", data)
    assert (learned["shouts"], learned["already_learned"]) == (2, len(lines))


def test_its_rows_can_be_retracted_once(data):
    file = RELEASE / "files" / "yelp.jsonl"
    assert [run_json("retract", file, "--data", data)["shouts"] for _ in range(2)] == [3, 0]
    assert run_json("learn", file, "--data", data)["total_shouts"] == TAKEN - 3


@pytest.mark.parametrize("had_id", [True, False])
def test_its_published_rows_are_known(cluster, had_id):
    ensure_topics_to_publish(cluster, create=True, partitions=1)
    with open_admin(cluster.connection) as admin:
        topic_id = describe_topic(admin, cluster.topics.shouts).id if had_id else ""
    records = [
        (f"{cluster.topics.shouts}/{topic_id}/{key}".encode(), bytes.fromhex(value))
        for key, value in json.loads((RELEASE / "published.json").read_text())
    ]
    write_keyed(cluster.connection, cluster.topics.published, records)
    runs = run_on_all("publish", *flags_of(cluster))
    assert sum(run["already_published"] for run in runs) == TAKEN
    assert sum(run["shouts"] for run in runs) == 1
