import base64
import logging
import os
import shutil
import ssl
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from support.kafka import eventually, fresh_cluster, require_kafka, skip_unless_installed
from support.secure import (
    KEY_PASSWORD,
    PASSWORD,
    TokenServer,
    add_scram_user,
    connection_to,
    grant,
    oauth_connection,
    secure_broker,
)
from support.topics import create
from support.workers import Worker, await_shouts, failure_of, run, run_json
from timely_tips.cli.options.cluster import cluster_variables
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.client import Client
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.admin import describe_topic
from timely_tips.streams.kafka.connect import open_admin

FORMAT_1_BACKUP = Path(__file__).parents[2] / "state" / "format-1" / "backup.zip"
SHOUT = {"text": "pancakes", "created_at": "2026-03-06T08:12:00-05:00"}


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    require_kafka()
    skip_unless_installed(not shutil.which("openssl") and "making certificates needs openssl")
    kafka = secure_broker(tmp_path_factory.mktemp("secure")).start()
    add_scram_user(kafka)
    yield kafka
    kafka.kill()


def secured(broker, kind, monkeypatch):
    return in_environment(connection_to(broker, kind), monkeypatch)


def in_environment(connection, monkeypatch):
    """A new deployment, whose options commands find in the environment."""
    cluster = replace(fresh_cluster(connection.brokers), connection=connection)
    for name, value in cluster_variables(cluster).items():
        monkeypatch.setenv(name, value)
    return cluster


def assert_no_secret(text):
    assert PASSWORD not in text
    assert KEY_PASSWORD not in text


@pytest.mark.parametrize("kind", ["TLS", "MUTUAL", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_commands_and_client_connect_and_log_no_secret(broker, kind, monkeypatch, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    cluster = secured(broker, kind, monkeypatch)
    (tmp_path / "shouts.csv").write_text("text,date\nsoup,2026-01-05\n")
    assert run_json("publish", tmp_path / "shouts.csv")["shouts"] == 1
    with Client(cluster.connection, cluster.topics.prefix) as client:
        assert client.publish(SHOUT) == 1
    assert "Starting KafkaAdminClient with configuration" in caplog.text
    options = cluster.connection.kafka_python_options()
    assert_no_secret(f"{caplog.text} {cluster} {options} {run('topics')} {run('topics', '--help')}")


@pytest.mark.parametrize("kind", ["MUTUAL", "SCRAM-SHA-512"])
def test_a_worker_counts_and_answers(broker, kind, monkeypatch, tmp_path):
    cluster = secured(broker, kind, monkeypatch)
    with (
        Worker(cluster, tmp_path / "worker") as worker,
        Client(cluster.connection, cluster.topics.prefix, timeout=60) as client,
    ):
        worker.ready()
        client.publish(SHOUT)
        await_shouts(cluster, 1)
        assert client.score(["Get the pancakes"], at=SHOUT["created_at"]).tips[0].id == 0
        assert run_json("status")["shouts"] == 1
    assert_no_secret(worker.log())


@pytest.fixture
def log_in(monkeypatch):
    return partial(monkeypatch.setenv, "TIMELY_TIPS_SASL_USERNAME")


def test_the_listed_acls_are_enough_for_each_part(broker, log_in, monkeypatch, tmp_path):
    cluster = secured(broker, "PLAIN", monkeypatch)
    acls = run_json("topics")["acls"]
    log_in("creator")
    assert "lists the ACLs" in failure_of("topics", "--create")
    grant(broker, acls)
    assert all(topic["exists"] for topic in run_json("topics", "--create")["topics"])
    log_in("worker")
    with Worker(cluster, tmp_path / "worker", "--no-create-topics") as worker:
        worker.ready()
        log_in("publish")
        (tmp_path / "shouts.csv").write_text("text,date\nsoup,2026-01-05\n")
        run("publish", tmp_path / "shouts.csv")
        connection = replace(cluster.connection, sasl_username="client")
        with Client(connection, cluster.topics.prefix, timeout=60) as client:
            client.publish([{"text": "this one is rejected"}, SHOUT])
            assert client.score(["Get the pancakes"], at=SHOUT["created_at"]).tips
        await_shouts(cluster, 2)
        log_in("readers")
        assert run_json("status")["shouts"] == 2
        assert "lists the ACLs" in failure_of("backup", tmp_path / "counts.zip")
        log_in("backup")
        assert run_json("backup", tmp_path / "counts.zip")["shouts"] == 2
        assert "lists the ACLs" in failure_of("restore", FORMAT_1_BACKUP)
        log_in("worker")
        await_shouts(cluster, 2 + run_json("restore", FORMAT_1_BACKUP)["shouts"])
    assert " ERROR " not in worker.log()
    assert_no_secret(worker.log())


def test_the_creator_can_follow_anothers_shouts_topic(broker, log_in, monkeypatch):
    cluster = secured(broker, "PLAIN", monkeypatch)
    source = f"check-ins-{cluster.topics.prefix}"
    monkeypatch.setenv("TIMELY_TIPS_SHOUTS_TOPIC", source)
    create(cluster, source, 2)
    grant(broker, run_json("topics")["acls"])
    log_in("creator")
    run("topics", "--create")
    with open_admin(cluster.connection) as admin:
        admin.create_partitions({source: 3})
        eventually(lambda: describe_topic(admin, source).partitions == 3)
        run("topics", "--create")
        assert describe_topic(admin, cluster.topics.changelog).partitions == 3


@pytest.mark.parametrize(
    ("kind", "change", "advice"),
    [
        ("TLS", {"tls_ca": None, "tls": True}, "Check --tls-ca"),
        ("TLS", {"tls_ca": None}, "does that port speak PLAINTEXT"),
        ("MUTUAL", {"tls_cert": None, "tls_key": None}, "--tls-cert"),
        ("MUTUAL", {"tls_key_password": None}, "--tls-key-password"),
        ("PLAIN", {"sasl_username": "bo"}, "--sasl-password"),
        ("PLAIN", {"sasl_mechanism": "SCRAM-SHA-256"}, "--sasl-mechanism"),
        ("SCRAM-SHA-256", {"sasl_password": PASSWORD + "!"}, "--sasl-password"),
    ],
)
def test_a_refusal_says_what_to_check(broker, kind, change, advice):
    with pytest.raises(TimelyTipsError, match=advice) as refusal:
        open_admin(replace(connection_to(broker, kind), **change))
    assert_no_secret(str(refusal.value))


def test_the_certificate_must_name_the_host(broker):
    connection = connection_to(broker, "TLS")
    by_name = connection.brokers.replace("127.0.0.1", "localhost")
    with pytest.raises(TimelyTipsError, match="names this host"):
        open_admin(replace(connection, brokers=by_name))


def test_a_plain_private_authority_is_trusted_under_strict_defaults(broker, monkeypatch):
    def as_in_python_3_13(**options):
        context = create_default_context(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    create_default_context = ssl.create_default_context
    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    open_admin(connection_to(broker, "TLS")).close()


def test_a_worker_and_a_client_outlive_their_tokens(broker, monkeypatch, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    with TokenServer(life_seconds=4) as tokens:
        cluster = in_environment(oauth_connection(broker, tokens), monkeypatch)
        with (
            Worker(cluster, tmp_path / "worker") as worker,
            Client(cluster.connection, cluster.topics.prefix, timeout=60) as client,
        ):
            worker.ready()
            sent, end = 0, time.monotonic() + 2.5 * tokens.life_seconds
            while time.monotonic() < end:
                sent += client.publish(SHOUT)
                assert client.score(["Get the pancakes"], at=SHOUT["created_at"]).tips
                time.sleep(0.1)
            await_shouts(cluster, sent)
            assert run_json("status")["shouts"] == sent
            assert worker.metric("role_restarts_total") == 0
    logs = worker.log() + caplog.text
    assert_no_secret(f"{logs} {cluster}")
    for token, form in tokens.granted:
        assert token not in logs
        assert form == {"grant_type": ["client_credentials"], "scope": ["kafka"]}


def test_a_token_is_reused_and_outlasts_a_short_outage_of_its_server(broker, monkeypatch):
    with TokenServer(life_seconds=100) as tokens:
        provider, start = oauth_connection(broker, tokens).token_provider(), time.time()

        def token_after(seconds):
            monkeypatch.setattr("timely_tips.streams.tokens.time", lambda: start + seconds)
            return provider.token()

        first = token_after(0)
        assert token_after(70) == first and len(tokens.granted) == 1
        tokens.is_down = True
        assert token_after(90) == first
        with pytest.raises(TimelyTipsError, match=r"cannot get a token .* HTTP 503"):
            token_after(101)
        tokens.is_down = False
        assert token_after(102) != first


def test_a_refused_secret_says_what_to_check(broker):
    with TokenServer(life_seconds=60) as tokens:
        wrong = replace(oauth_connection(broker, tokens), oauth_client_secret=PASSWORD + "!")
        with pytest.raises(TimelyTipsError, match=r"invalid_client.*--oauth-client-s") as refusal:
            open_admin(wrong)
    assert_no_secret(str(refusal.value))


@pytest.fixture
def made_up_aws(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "AKIAMADEUP")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", PASSWORD)


def test_an_iam_token_is_signed_for_the_brokers_region(made_up_aws):
    """Signing needs no network, and nothing connects to this name."""
    brokers = "b-1.tips.abc123.c2.kafka.eu-west-3.amazonaws.com:9098"
    options = Connection(brokers, sasl_mechanism="AWS_MSK_IAM").kafka_python_options()
    url = base64.urlsafe_b64decode(options["sasl_oauth_token_provider"].token() + "==").decode()
    assert options["security_protocol"] == "SASL_SSL"
    assert "Credential=AKIAMADEUP" in url and "%2Feu-west-3%2Fkafka-cluster%2F" in url


def test_an_iam_token_reaches_the_broker(broker, made_up_aws, monkeypatch):
    """Apache Kafka cannot check AWS's signature, so it refuses."""
    iam = Connection(
        broker.addresses["OAUTH"], tls_ca=broker.folder / "ca.pem", sasl_mechanism="AWS_MSK_IAM"
    )
    with pytest.raises(TimelyTipsError, match="set AWS_REGION"):
        open_admin(iam)
    monkeypatch.setenv("AWS_REGION", "eu-west-3")
    with pytest.raises(TimelyTipsError, match="IAM policy"):
        open_admin(iam)


def test_the_released_acls_do_until_a_new_topic_is_used(broker, log_in, monkeypatch, tmp_path):
    cluster = secured(broker, "PLAIN", monkeypatch)
    run("topics", "--create")
    acls = [acl for acl in run_json("topics")["acls"] if acl["who"] == "worker"]
    grant(broker, [acl | {"who": "old"} for acl in acls if not acl["optional"]])
    log_in("old")
    (tmp_path / "names.txt").write_text("Zebulon")
    flags = "--no-create-topics", "--blocklist", tmp_path / "names.txt", "--weights", "likes=3"
    with Worker(cluster, tmp_path / "worker", *flags) as worker:
        worker.ready()
        with Client(cluster.connection, cluster.topics.prefix, timeout=60) as client:
            client.publish([SHOUT | {"text": "Zebulon pancakes", "user_id": n} for n in range(30)])
            await_shouts(cluster, 30)
            assert client.score(venue={"id": "v1"}, at=SHOUT["created_at"]).tips == []
        assert [run_json("phrase", word)["mentions"] for word in ("zebulon", "pancakes")] == [0, 30]
        assert "lists the ACLs" in failure_of("config", "unset", "blocklist")
    assert "would publish those phrases" in worker.log()
    assert " ERROR " not in worker.log()
