import pytest
from kafka.errors import NodeNotReadyError, TopicAuthorizationFailedError

from timely_tips.agents.runtime.topic_watch import TopicWatch
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.kafka.admin import ensure_topics


def test_a_short_outage_is_waited_out_and_a_refusal_is_not(cluster, monkeypatch):
    ensure_topics(cluster, partitions=2)
    watch = TopicWatch(cluster, [cluster.topics.shouts])
    describe, faults = watch._admin.describe_topics, []

    def faulty_describe(names):
        if faults:
            raise faults.pop()
        return describe(names)

    monkeypatch.setattr(watch._admin, "describe_topics", faulty_describe)
    with watch._admin:
        faults.append(NodeNotReadyError())
        assert watch.look_up(cluster.topics.shouts).partitions == 2
        faults.append(TopicAuthorizationFailedError())
        with pytest.raises(TimelyTipsError, match="ACLs"):
            watch.check()
