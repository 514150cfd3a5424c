"""Open kafka-python clients that fail within seconds, and say why."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, errors
from kafka.net.compat import KafkaNetClient
from kafka.net.manager import KafkaConnectionManager
from kafka.net.selector import NetworkSelector

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.connection import Connection

# Derived: Azure Event Hubs drops a connection that is idle for 240 s, without a word, and refuses
# a request of 1,046,528 bytes. It also wants timeouts above 20 s, as kafka-python's 30 s are.
IDLE_MS = 180_000
MAX_PRODUCE_BYTES = 1_040_000

_CONNECT_MS = 10_000
_ATTEMPT_MS = 4_000  # so that one silent broker leaves time to try another
_ATTEMPTS_PER_BROKER = 6  # about two seconds of refusals, with kafka-python's backoff


def open_admin(connection: Connection, **options: Any) -> KafkaAdminClient:
    return _open(KafkaAdminClient, connection, options)


def open_producer(connection: Connection, **options: Any) -> KafkaProducer:
    """An idempotent producer that waits for all in-sync replicas."""
    defaults = {
        "acks": "all",
        "enable_idempotence": True,
        "max_request_size": MAX_PRODUCE_BYTES,
        "metrics_enabled": False,
    }
    return _open(KafkaProducer, connection, defaults | options)


def open_consumer(connection: Connection, **options: Any) -> KafkaConsumer:
    """A consumer with no group, which sees only committed records."""
    defaults = {
        "enable_auto_commit": False,
        "isolation_level": "read_committed",
        "metrics_enabled": False,
    }
    return _open(KafkaConsumer, connection, defaults | options)


def close_producer(producer: KafkaProducer) -> None:
    """Close within a second. `close` itself fails, and leaks a thread, if records are stuck."""
    try:
        producer.close(timeout=1)
    except errors.KafkaError:
        producer._sender.force_close()
        producer._closed = True


@contextmanager
def kafka_errors(action: str) -> Iterator[None]:
    """Show a Kafka error as "cannot <action>: <cause>"."""
    try:
        yield
    except errors.AuthorizationError as error:
        raise TimelyTipsError(
            f"cannot {action}: {type(error).__name__}. `timely-tips topics` lists the ACLs needed"
        ) from error
    except errors.KafkaError as error:
        raise TimelyTipsError(f"cannot {action}: {error}") from error


def _open(kind: Any, connection: Connection, options: dict[str, Any]) -> Any:
    if tokens := connection.token_provider():
        tokens.token()  # a failure here says more than one inside the handshake
    defaults = {
        "client_id": "timely-tips",
        "connections_max_idle_ms": IDLE_MS,
        "metadata_max_age_ms": IDLE_MS,
        "bootstrap_timeout_ms": _CONNECT_MS,
        "reconnect_backoff_max_ms": 1000,
        "kafka_client": partial(_network_client, connection),
    }
    return kind(**defaults | connection.kafka_python_options() | options)


def _network_client(connection: Connection, **config: Any) -> KafkaNetClient:
    selector = NetworkSelector(**config)
    return KafkaNetClient(selector, _ExplainingManager(connection, selector, config))


class _ExplainingManager(KafkaConnectionManager):  # type: ignore[misc]
    """kafka-python retries even a wrong password until time runs out, then reports a timeout."""

    def __init__(
        self, connection: Connection, selector: NetworkSelector, config: dict[str, Any]
    ) -> None:
        super().__init__(selector, **config)
        self._connection = connection
        self._selector = selector
        self._failures: list[Exception] | None = None  # kept only during the first contact

    def bootstrap(self, timeout_ms: float = _CONNECT_MS, refresh: bool = True) -> None:
        failures: list[Exception] = []
        self._failures = failures
        try:
            # The TLS handshake has no deadline of its own.
            self.run(self.wait_for, self.bootstrap_async(timeout_ms, refresh), timeout_ms)
        except errors.KafkaError as error:
            self._selector.stop()
            self.close()
            self._selector.close()
            cause = failures[-1] if failures else error
            raise TimelyTipsError(_explain(self._connection, cause)) from None
        finally:
            self._failures = None

    def get_connection(self, node_id: object, **options: Any) -> Any:
        failures = self._failures
        if failures is None or not options.get("timeout_ms"):
            return super().get_connection(node_id, **options)
        patience = _ATTEMPTS_PER_BROKER * len(self._connection.addresses)
        if failures and (len(failures) >= patience or _is_refusal(failures[-1])):
            raise errors.KafkaConnectionError(failures[-1])
        options["timeout_ms"] = min(options["timeout_ms"], _ATTEMPT_MS)
        attempt = super().get_connection(node_id, **options)
        attempt.init_future.add_errback(failures.append)
        return attempt


def _is_refusal(error: Exception) -> bool:
    """Whether trying again would only get the same answer."""
    sasl = errors.SaslAuthenticationFailedError | errors.UnsupportedSaslMechanismError
    return isinstance(error, sasl) or "CERTIFICATE" in str(error)


def _explain(connection: Connection, error: Exception) -> str:
    cause = str(error).replace("KafkaConnectionError: ", "")
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        advice = "Check --tls-ca, and that the broker's certificate names this host"
    elif "CERTIFICATE" in cause:
        advice = "The broker wants a client certificate that it trusts: check --tls-cert"
    elif _is_refusal(error):
        advice = f"Check {connection.login_flags}"
    else:
        advice = f"Is it running, and does that port speak {connection.security_protocol}?"
        # A broker's refusal can be lost as it hangs up.
        hung_up = any(sign in cause for sign in ("disconnected", "reset", "pipe", "EOF"))
        if hung_up and connection.sasl_mechanism:
            advice += f" If so, check {connection.login_flags}"
        elif hung_up and connection.uses_tls:
            advice += " If so, it may want a client certificate: --tls-cert"
    return f"cannot connect to Kafka at {connection.brokers}: {cause}. {advice}"
