"""The options that name a Kafka cluster. The command gets `cluster`, or None without --broker."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from timely_tips.cli.options.common import bundle, option
from timely_tips.streams.connection import SASL_MECHANISMS, Connection
from timely_tips.streams.kafka.topics import DEFAULT_PARTITIONS, DEFAULT_PREFIX, Cluster, Topics

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _cluster(
    broker: str | None, prefix: str, shouts_topic: str | None, **security: Any
) -> Cluster | None:
    return Cluster(Connection(broker, **security), Topics(prefix, shouts_topic)) if broker else None


def _pairs(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    return {key: value for key, _, value in (pair.partition("=") for pair in pairs)}


def require_cluster(cluster: Cluster | None) -> Cluster:
    if cluster is None:
        raise click.UsageError("Missing option '--broker'.")
    return cluster


def cluster_variables(cluster: Cluster) -> dict[str, str]:
    """The same options for a child process, as variables: `ps` would show arguments."""
    values = asdict(cluster.connection)
    values |= {
        "broker": values.pop("brokers"),
        "oauth_extension": " ".join(map("=".join, values.pop("oauth_extensions").items())),
        "prefix": cluster.topics.prefix,
        "shouts_topic": cluster.topics.shouts,
    }
    return {f"TIMELY_TIPS_{name.upper()}": str(value) for name, value in values.items() if value}


cluster_options = bundle(
    "cluster",
    _cluster,
    broker=option("--broker", metavar="HOST:PORT,...", help="The Kafka cluster."),
    prefix=option("--prefix", default=DEFAULT_PREFIX, help="Starts every topic and group name."),
    shouts_topic=option(
        "--shouts-topic", metavar="TOPIC", help="An existing topic in place of PREFIX.shouts."
    ),
    tls=option("--tls", is_flag=True, help="Use TLS, trusting the system's authorities."),
    tls_ca=option("--tls-ca", type=_FILE, help="Use TLS, trusting the authorities in this PEM."),
    tls_cert=option("--tls-cert", type=_FILE, help="Our certificate (PEM), for mutual TLS."),
    tls_key=option("--tls-key", type=_FILE, help="Its key, unless that is in the same file."),
    tls_key_password=option("--tls-key-password", help="The key's password. Best as a variable."),
    sasl_mechanism=option(
        "--sasl-mechanism",
        type=click.Choice(SASL_MECHANISMS, case_sensitive=False),
        help="How to log in.",
    ),
    sasl_username=option("--sasl-username", help="The SASL user."),
    sasl_password=option("--sasl-password", help="The user's password. Best as a variable."),
    oauth_token_url=option("--oauth-token-url", metavar="URL", help="Where OAuth tokens are got."),
    oauth_client_id=option("--oauth-client-id", help="The OAuth client."),
    oauth_client_secret=option("--oauth-client-secret", help="Its secret. Best as a variable."),
    oauth_scope=option("--oauth-scope", help="The scope to ask for."),
    oauth_extensions=option(
        "--oauth-extension",
        "oauth_extensions",
        metavar="KEY=VALUE",
        multiple=True,
        callback=_pairs,
        help="Sent to the broker with the token, such as logicalCluster=lkc-123.",
    ),
)

partitions_option = option(
    "--partitions",
    type=click.IntRange(1, 1000),
    default=DEFAULT_PARTITIONS,
    help="Partitions of the shouts, requests and replies topics, when they are created.",
)
create_topics_option = click.option(
    "--create-topics/--no-create-topics",
    envvar="TIMELY_TIPS_CREATE_TOPICS",
    default=True,
    show_default=True,
    help="Create missing topics, or only check them.",
)
