import socket
import threading

import pytest

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.broker.local import HOST, free_port
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.connect import open_admin, open_consumer, open_producer


@pytest.mark.parametrize("open_client", [open_admin, open_consumer, open_producer])
def test_a_closed_port_is_named_and_no_thread_is_left(open_client):
    before, address = set(threading.enumerate()), f"{HOST}:{free_port()}"
    with pytest.raises(TimelyTipsError, match=f"{address}.*REFUSED.*Is it running"):
        open_client(Connection(address), reconnect_backoff_ms=1)
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("tls", [False, True])
def test_a_silent_port_is_given_up_on(tls):
    with socket.create_server((HOST, 0)) as silent:
        connection = Connection(f"{HOST}:{silent.getsockname()[1]}", tls=tls)
        with pytest.raises(TimelyTipsError, match="cannot connect"):
            open_admin(connection, bootstrap_timeout_ms=200)


def test_one_live_broker_in_the_list_is_enough(broker):
    with open_admin(Connection(f"{HOST}:{free_port()}, {broker.address}")) as admin:
        assert len(admin.describe_cluster()["brokers"]) == 1


@pytest.mark.parametrize("brokers", ["", "a:1,", "a:99999", "a:b", "kafka://ana:swordfish@a:1"])
def test_what_is_no_address_is_refused_without_being_repeated(brokers):
    with pytest.raises(TimelyTipsError, match=r"^a broker is HOST:PORT") as refusal:
        Connection(brokers)
    assert "swordfish" not in str(refusal.value)


def test_half_a_login_is_refused():
    with pytest.raises(TimelyTipsError, match="SASL needs all"):
        Connection("a:1", sasl_username="ana")
