"""The whole job on real shouts: six partitions, two workers, a crash and a lost disk."""

import gzip
import re
import shutil
import subprocess

from support.asking import ask, request_of
from support.data import shared_file
from support.kafka import eventually, flags_of
from support.recount import recount
from support.workers import COMMAND, Worker, await_shouts, run, run_json


def lunch_in(text):
    without_links = re.sub(r"\S+://\S+|@\w+", " ", text)
    words = re.sub(r"#\w+", lambda tag: re.sub("(?<=[a-z])(?=[A-Z])", " ", tag[0]), without_links)
    return ["lunch"] if re.search(r"(?i)(?<![^\W_])lunch(es)?(?![^\W_])", words) else []


def test_real_shouts_count_exactly_through_a_crash(cluster, tmp_path):
    file = shared_file("shouts-tweets-a.jsonl.gz")
    with (
        Worker(cluster, tmp_path / "a", refresh_seconds=2) as first,
        Worker(cluster, tmp_path / "b", refresh_seconds=2) as second,
    ):
        first.ready(), second.ready()
        with subprocess.Popen([*COMMAND, "publish", file, *flags_of(cluster)]) as publishing:
            eventually(lambda: first.metric("shouts_total") > 30_000, 300)
            first.kill()
            shutil.rmtree(first.folder, ignore_errors=True)
            first.start()
        assert publishing.returncode == 0
        await_shouts(cluster, 649_195, seconds=300)
        assert run_json("status", *flags_of(cluster))["shouts"] == 649_195

        def scored(text, at):
            def by_the_whole_model():  # either worker may answer
                reply = ask(cluster, request_of(text, at=at))
                return reply["model"]["shouts"] == 649_195 and reply["tips"][0]

            return eventually(by_the_whole_model)

        assert scored("great lunch spot", "2026-03-04T12:30")["verdict"] == "timely"
        assert scored("great lunch spot", "2026-03-04T21:30")["verdict"] == "untimely"
        assert scored("fireworks", "2026-07-03T21:30")["seasonality"] > 0.5

    run("learn", file, "--data", tmp_path / "learned")
    with gzip.open(file) as lines:
        expected = recount((line for line in lines if b"lunch" in line.lower()), lunch_in)["lunch"]
    for source in (flags_of(cluster), ["--data", tmp_path / "learned"]):
        found = run_json("phrase", "lunch", *source)
        assert found["by_hour"] == [expected["hour", hour] for hour in range(168)]
        assert found["by_week"] == [expected["week", week] for week in range(48)]
