import socket
import subprocess

import pytest

from support.kafka import eventually, fresh_cluster, produce, records_in, require_kafka
from support.workers import COMMAND
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.broker.local import HOST, LocalBroker, free_port
from timely_tips.streams.kafka.admin import ensure_topics


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def test_the_command_leaves_no_orphan_and_its_records_survive(tmp_path):
    require_kafka()
    port, folder = free_port(), tmp_path / "a földer"
    command = [*COMMAND, "broker", "--data", str(folder), "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            cluster = fresh_cluster(process.stdout.readline().split()[-1])
            ensure_topics(cluster, partitions=1)
            produce(cluster, cluster.topics.shouts, [b"kept"])
            with pytest.raises(TimelyTipsError, match="another broker is using"):
                LocalBroker(folder).start()
        finally:
            process.kill()
    eventually(lambda: not is_listening(port))
    with LocalBroker(folder, port):
        assert [record.value for record in records_in(cluster, cluster.topics.shouts)] == [b"kept"]
    assert not is_listening(port)


def test_a_busy_port_is_named(broker, tmp_path):
    with pytest.raises(TimelyTipsError, match=f"cannot listen on port {broker.port}"):
        LocalBroker(tmp_path, broker.port).start()


def test_missing_java_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TimelyTipsError, match="needs Java 17"):
        LocalBroker(tmp_path).start()


def test_a_port_that_is_offered_twice_serves_one_listener(tmp_path, monkeypatch):
    offered = iter([5001, 5001, 5002, 5002, 5003])
    monkeypatch.setattr("timely_tips.streams.broker.local.free_port", lambda: next(offered))
    broker = LocalBroker(tmp_path, listeners={"A": "SSL", "B": "SSL"})
    assert sorted(broker.addresses.values()) == [f"{HOST}:{port}" for port in (5001, 5002, 5003)]
