from support.kafka import flags_of
from support.workers import failure_of, run, run_json


def test_names_are_listed_with_no_broker():
    listed = run_json("topics", "--prefix", "p", "--shouts-topic", "checkins")
    assert [topic["name"] for topic in listed["topics"]][:2] == ["checkins", "p.requests"]
    assert listed["groups"] == ["p.count", "p.refresh", "p.score"]
    assert "cleanup.policy=compact" in run("topics")
    assert "--broker" in failure_of("topics", "--create")


def test_a_cluster_is_only_looked_at_unless_told_to_create(cluster):
    def topics(*flags):
        return run_json("topics", *flags_of(cluster), *flags)["topics"]

    assert not any(topic["exists"] for topic in topics())
    assert all(topic["exists"] for topic in topics("--create", "--partitions", 2))
    assert {topic["partitions"] for topic in topics()} == {1, 2}
