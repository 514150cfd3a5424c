import socket
import threading

import pytest

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.broker.local import HOST, free_port
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.connect import open_admin, open_consumer, open_producer
from timely_tips.streams.kafka.topics import MAX_RECORD_BYTES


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


OAUTH = {"sasl_mechanism": "OAUTHBEARER", "oauth_client_id": "ana", "oauth_client_secret": "s"}


@pytest.mark.parametrize(
    ("login", "advice"),
    [
        ({"sasl_username": "ana"}, "--sasl-username needs --sasl-mechanism PLAIN"),
        ({"sasl_mechanism": "PLAIN", "sasl_username": "ana"}, "all of .* --sasl-password"),
        (OAUTH, "all of .* --oauth-token-url"),
        (OAUTH | {"oauth_token_url": "file:///token"}, "--oauth-token-url is https"),
        (OAUTH | {"oauth_token_url": "https://ana:s@a/token"}, "with no user in it"),
        (OAUTH | {"oauth_token_url": "https://a", "oauth_extensions": {"pool": ""}}, "KEY=VALUE"),
    ],
)
def test_half_a_login_is_refused(login, advice):
    with pytest.raises(TimelyTipsError, match=advice):
        Connection("a:1", **login)


def test_clients_keep_within_the_limits_of_event_hubs(broker):
    for open_client in (open_admin, open_consumer, open_producer):
        with open_client(Connection(broker.address)) as client:
            assert client.config["connections_max_idle_ms"] < 240_000
            assert client.config["request_timeout_ms"] > 20_000
    assert MAX_RECORD_BYTES < client.config["max_request_size"] < 1_046_528
