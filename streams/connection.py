"""Where a Kafka cluster is, and how to prove who we are to it."""

import logging
import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from timely_tips.model.errors import TimelyTipsError

SASL_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")

_ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:(?P<port>[0-9]{1,5}))?")
# At debug level these log every request, the one that logs in included.
_WIRE_LOGGERS = ("kafka.net.connection", "kafka.protocol.parser", "aiokafka.conn")


def _above_debug(record: logging.LogRecord) -> bool:
    return record.levelno > logging.DEBUG


class Secret(str):
    """Text that hides in a repr, because Kafka clients log their whole configuration."""

    def __repr__(self) -> str:
        return "'<secret>'"


@dataclass(frozen=True)
class Connection:
    """`brokers` is `HOST:PORT,...`. Naming any TLS file turns TLS on."""

    brokers: str
    tls: bool = False
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_key_password: str | None = field(default=None, repr=False)
    sasl_mechanism: str | None = None
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for address in self.addresses:
            match = _ADDRESS.fullmatch(address)
            if not match or int(match["port"] or 0) > 65535:
                # The value is not repeated: a URL in its place may hold a password.
                raise TimelyTipsError("a broker is HOST:PORT, and several are joined by commas")
        if self.tls_key and not self.tls_cert:
            raise TimelyTipsError("--tls-key needs --tls-cert")
        sasl = (self.sasl_mechanism, self.sasl_username, self.sasl_password)
        if any(sasl) and not all(sasl):
            raise TimelyTipsError(
                "SASL needs all of --sasl-mechanism, --sasl-username and --sasl-password"
            )
        if self.sasl_mechanism and self.sasl_mechanism not in SASL_MECHANISMS:
            raise TimelyTipsError(f"the SASL mechanism is one of {', '.join(SASL_MECHANISMS)}")

    @property
    def addresses(self) -> list[str]:
        return [address.strip() for address in self.brokers.split(",")]

    @property
    def uses_tls(self) -> bool:
        return bool(self.tls or self.tls_ca or self.tls_cert)

    @property
    def security_protocol(self) -> str:
        transport = "SSL" if self.uses_tls else "PLAINTEXT"
        return f"SASL_{transport}" if self.sasl_mechanism else transport

    def ssl_context(self) -> ssl.SSLContext | None:
        """A context that verifies the broker's certificate and name, or None without TLS."""
        if not self.uses_tls:
            return None
        try:
            context = ssl.create_default_context(cafile=self.tls_ca)
        except OSError as error:
            raise TimelyTipsError(f"cannot load --tls-ca {self.tls_ca}: {error}") from None
        if self.tls_cert:
            try:
                # With no password at all, OpenSSL would wait at a prompt.
                context.load_cert_chain(self.tls_cert, self.tls_key, self.tls_key_password or "")
            except OSError as error:
                raise TimelyTipsError(
                    f"cannot load --tls-cert {self.tls_cert}: {error}. It must be PEM and match "
                    "--tls-key, and an encrypted key needs --tls-key-password"
                ) from None
        return context

    def kafka_python_options(self) -> dict[str, Any]:
        """Keyword arguments for any kafka-python client."""
        options: dict[str, Any] = {
            "bootstrap_servers": self.addresses,
            "security_protocol": self.security_protocol,
            "ssl_context": self.ssl_context(),
        }
        if self.sasl_mechanism:
            for name in _WIRE_LOGGERS:
                logging.getLogger(name).addFilter(_above_debug)
            options["sasl_mechanism"] = self.sasl_mechanism
            options["sasl_plain_username"] = self.sasl_username
            options["sasl_plain_password"] = Secret(self.sasl_password)
        return options
