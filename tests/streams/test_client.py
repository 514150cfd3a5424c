import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from support.kafka import eventually, flags_of, records_in
from support.workers import run_json
from timely_tips.model.errors import InvalidInputError, TimelyTipsError
from timely_tips.streams.broker.local import free_port
from timely_tips.streams.client import Client
from timely_tips.streams.kafka.admin import ensure_topics
from timely_tips.streams.kafka.connect import open_admin

AT = "2026-03-06T08:30:00-05:00"

FORKS = """
import os, sys
from timely_tips.streams.client import Client

client = Client(sys.argv[1], sys.argv[2], timeout=60)

def ask(name):
    reply = client.score([{"id": name, "text": "Get the pancakes"}], at=sys.argv[3])
    assert reply.tips[0].id == name

ask("before")
for number in range(4):
    if os.fork() == 0:
        ask(f"child {number}")
        sys.exit()  # with all the clean-up that a real exit does
assert [os.wait()[1] for _ in range(4)] == [0] * 4
ask("after")
"""


def client_of(cluster, **options):
    return Client(cluster.connection.brokers, cluster.topics.prefix, **{"timeout": 60} | options)


def test_threads_and_clients_each_get_their_own_reply(served):
    def ask(number):
        tip = {"id": number, "text": "Get the pancakes"}
        return clients[number % 2].score([tip], at=AT).tips[0].id

    with client_of(served) as one, client_of(served) as other, ThreadPoolExecutor(8) as pool:
        clients = one, other
        assert list(pool.map(ask, range(100))) == list(range(100))


def test_forked_children_and_their_parent_all_go_on(served):
    arguments = [served.connection.brokers, served.topics.prefix, AT]
    subprocess.run([sys.executable, "-c", FORKS, *arguments], check=True, timeout=120)


def test_an_error_reply_is_raised_with_its_code(served):
    with client_of(served) as client, pytest.raises(InvalidInputError) as error:
        client.score(["pie"], at="2026-03-06T08:30:00Z")
    assert error.value.reason == "no_timezone"


def test_replies_can_have_a_topic_of_their_own(served):
    topic = f"{served.topics.replies}.web"
    with open_admin(served.connection) as admin:
        admin.create_topics([topic], wait_for_metadata=True)
    with client_of(served, reply_to=topic) as client:
        reply = client.score(["pie"], at=datetime(2026, 3, 6, 8))
    assert [record.key.decode() for record in records_in(served, topic)] == [reply.id]


def test_a_closed_client_leaves_no_thread_and_can_start_again(served):
    before = set(threading.enumerate())
    client = client_of(served)
    for _ in range(2):
        assert client.score(["Get the pancakes"], at=AT).tips
        client.close()
        assert set(threading.enumerate()) <= before


def test_shouts_arrive_as_they_were_given(cluster):
    ensure_topics(cluster, partitions=1)
    shouts = [{"text": f"pie {number}", "created_at": AT} for number in range(2500)]
    with client_of(cluster) as client:
        assert client.publish({"text": "é", "created_at": datetime(2026, 3, 6, 8)}) == 1
        assert client.publish(iter(shouts)) == 2500
    first, *rest = (json.loads(r.value) for r in records_in(cluster, cluster.topics.shouts))
    assert (first, rest) == ({"text": "é", "created_at": "2026-03-06T08:00:00"}, shouts)


def test_with_no_scorer_a_request_times_out(cluster):
    with client_of(cluster) as client:
        with pytest.raises(TimelyTipsError, match="does not exist"):
            client.score(["pie"])
        ensure_topics(cluster, partitions=1)
        with pytest.raises(TimeoutError, match="score role"):
            client.score(["pie"], timeout=6)
    (request,) = records_in(cluster, cluster.topics.requests)
    assert json.loads(request.value)["timeout_ms"] <= 6000


def test_what_cannot_be_sent_is_refused_before_connecting():
    client = Client(f"127.0.0.1:{free_port()}")
    for shout in ("pie", {"text": object()}, {"text": "pie" * 400_000}):
        with pytest.raises(InvalidInputError):
            client.publish([shout])


def test_importing_the_client_loads_nothing_heavy():
    check = "import sys, timely_tips.streams.client; assert not {'numpy', 'faust'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_datetime_keeps_its_zone_when_its_offset_is_zero(served):
    london = datetime(2026, 1, 5, 8, 30, tzinfo=ZoneInfo("Europe/London"))  # a Monday
    shouts = [{"text": "marmitey", "created_at": london, "user_id": n} for n in range(10)]
    with client_of(served) as client:
        assert client.score(["Get the pancakes"], at=london).tips[0].verdict == "timely"
        client.publish(shouts)
    eventually(lambda: run_json("status", *flags_of(served))["model_version"])
    eventually(lambda: run_json("phrase", "marmitey", *flags_of(served))["mentions"] == 10)
    assert run_json("phrase", "marmitey", *flags_of(served))["by_hour"][8] == 10
