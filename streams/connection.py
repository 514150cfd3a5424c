"""Where a Kafka cluster is, and how to prove who we are to it."""

import logging
import os
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.tokens import MskTokens, OAuthTokens, TokenProvider

_PASSWORD = ("sasl_username", "sasl_password")
# What each mechanism must be given.
_LOGINS = {
    "PLAIN": _PASSWORD,
    "SCRAM-SHA-256": _PASSWORD,
    "SCRAM-SHA-512": _PASSWORD,
    "OAUTHBEARER": ("oauth_token_url", "oauth_client_id", "oauth_client_secret"),
    "AWS_MSK_IAM": (),
}
SASL_MECHANISMS = tuple(_LOGINS)

_ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:(?P<port>[0-9]{1,5}))?")
_EXTENSION = re.compile(r"[A-Za-z]+=[ -~]+")  # RFC 7628, section 3.1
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
    oauth_token_url: str | None = None
    oauth_client_id: str | None = None
    oauth_client_secret: str | None = field(default=None, repr=False)
    oauth_scope: str | None = None
    oauth_extensions: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for address in self.addresses:
            match = _ADDRESS.fullmatch(address)
            if not match or int(match["port"] or 0) > 65535:
                # The value is not repeated: a URL in its place may hold a password.
                raise TimelyTipsError("a broker is HOST:PORT, and several are joined by commas")
        if self.tls_key and not self.tls_cert:
            raise TimelyTipsError("--tls-key needs --tls-cert")
        self._check_login()

    def _check_login(self) -> None:
        if self.sasl_mechanism and self.sasl_mechanism not in SASL_MECHANISMS:
            raise TimelyTipsError(f"the SASL mechanism is one of {', '.join(SASL_MECHANISMS)}")
        needed = _LOGINS.get(self.sasl_mechanism or "", ())
        given = {name for names in _LOGINS.values() for name in names if getattr(self, name)}
        if unused := given.difference(needed):
            takers = "|".join(kind for kind, names in _LOGINS.items() if min(unused) in names)
            raise TimelyTipsError(f"{_flag(min(unused))} needs --sasl-mechanism {takers}")
        if given != set(needed):
            raise TimelyTipsError(f"SASL needs all of {self.login_flags}")
        if self.oauth_token_url and not _is_plain_url(self.oauth_token_url):
            raise TimelyTipsError("--oauth-token-url is https://HOST/PATH, with no user in it")
        for key, value in self.oauth_extensions.items():
            if not _EXTENSION.fullmatch(f"{key}={value}"):
                raise TimelyTipsError("an OAuth extension is KEY=VALUE, with only letters in KEY")

    @property
    def login_flags(self) -> str:
        """The options to check when a login fails."""
        if self.sasl_mechanism == "AWS_MSK_IAM":
            return "--sasl-mechanism, and the IAM policy of the AWS credentials"
        *others, last = map(_flag, ("sasl_mechanism", *_LOGINS[self.sasl_mechanism or "PLAIN"]))
        return f"{', '.join(others)} and {last}"

    @property
    def addresses(self) -> list[str]:
        return [address.strip() for address in self.brokers.split(",")]

    @property
    def uses_tls(self) -> bool:
        is_signed = self.sasl_mechanism == "AWS_MSK_IAM"  # which MSK takes over TLS only
        return bool(self.tls or self.tls_ca or self.tls_cert or is_signed)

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
        if self.tls_ca:
            # From 3.13, Python refuses an authority with no key usage, as `openssl req` makes it.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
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

    def token_provider(self) -> TokenProvider | None:
        """For a mechanism that logs in with tokens. All clients in a process share one."""
        if self.sasl_mechanism not in ("OAUTHBEARER", "AWS_MSK_IAM"):
            return None
        if self not in _providers:
            _providers[self] = self._new_token_provider()
        return _providers[self]

    def _new_token_provider(self) -> TokenProvider:
        url, client, secret = self.oauth_token_url, self.oauth_client_id, self.oauth_client_secret
        if url and client and secret:
            return OAuthTokens(url, client, secret, self.oauth_scope, self.oauth_extensions)
        return MskTokens(self.brokers)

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
        if tokens := self.token_provider():
            from kafka.net.sasl.oauth import AbstractTokenProvider

            AbstractTokenProvider.register(TokenProvider)
            options["sasl_mechanism"] = "OAUTHBEARER"  # MSK takes its signed tokens this way too
            options["sasl_oauth_token_provider"] = tokens
        elif self.sasl_mechanism:
            options["sasl_mechanism"] = self.sasl_mechanism
            options["sasl_plain_username"] = self.sasl_username
            options["sasl_plain_password"] = Secret(self.sasl_password)
        return options


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _is_plain_url(url: str) -> bool:
    """Errors quote the URL, so it must hold no password."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and "@" not in parts.netloc


_providers: dict[Connection, TokenProvider] = {}
os.register_at_fork(after_in_child=_providers.clear)  # another thread may have held one's lock
