"""Bearer tokens for logging in to Kafka: from an OAuth server, or signed with AWS credentials."""

import os
import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from threading import Lock
from time import time
from typing import NamedTuple
from urllib.parse import quote_plus, urlencode

import msgspec

from timely_tips.model.errors import TimelyTipsError

_RENEW_AFTER = 0.8  # of a token's life; chosen as in Kafka's Java client
_UNSTATED_LIFE_SECONDS = 60  # chosen: shorter than any server's tokens last
_ANSWER_SECONDS = 5  # chosen: half of the time that a command waits to connect
_MSK_HOST = re.compile(r"\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com")


class BearerToken(NamedTuple):
    text: str
    expires_at: float  # Unix time


class TokenProvider(ABC):
    """Reuses a token for most of its life. Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._held = BearerToken("", 0)
        self._renew_at = 0.0

    def token(self) -> str:
        """Raises `TimelyTipsError` only if the last token has expired and no other is to be had."""
        with self._lock:
            if (now := time()) >= self._renew_at:
                try:
                    self._held = self._fetch()
                    self._renew_at = now + _RENEW_AFTER * (self._held.expires_at - now)
                except TimelyTipsError:
                    if time() >= self._held.expires_at:
                        raise
            return self._held.text

    def extensions(self) -> dict[str, str]:
        return {}

    @abstractmethod
    def _fetch(self) -> BearerToken: ...


class _Grant(msgspec.Struct):
    access_token: str
    expires_in: float = _UNSTATED_LIFE_SECONDS


class _Denial(msgspec.Struct):
    error: str


class OAuthTokens(TokenProvider):
    """The client credentials grant of RFC 6749, section 4.4."""

    def __init__(
        self,
        url: str,
        client_id: str,
        secret: str,
        scope: str | None,
        extensions: Mapping[str, str],
    ) -> None:
        super().__init__()
        self._url = url
        self._login = b64encode(f"{quote_plus(client_id)}:{quote_plus(secret)}".encode()).decode()
        self._form = {"grant_type": "client_credentials"} | ({"scope": scope} if scope else {})
        self._extensions = dict(extensions)

    def extensions(self) -> dict[str, str]:
        return self._extensions

    def _fetch(self) -> BearerToken:
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import Request, urlopen

        request = Request(self._url, urlencode(self._form).encode())
        request.add_unredirected_header("Authorization", f"Basic {self._login}")
        asked_at = time()
        try:
            with urlopen(request, timeout=_ANSWER_SECONDS) as response:
                # Not strict, since some servers write `expires_in` as a string.
                grant = msgspec.json.decode(response.read(1 << 20), type=_Grant, strict=False)
            return BearerToken(grant.access_token, asked_at + grant.expires_in)
        except HTTPError as error:
            cause = f"HTTP {error.code}"
            with error, suppress(msgspec.DecodeError, OSError, ValueError):
                cause += f", {msgspec.json.decode(error.read(4096), type=_Denial).error[:80]}"
            cause += ". Check --oauth-client-id, --oauth-client-secret and --oauth-scope"
        except (OSError, HTTPException, ValueError, msgspec.DecodeError) as error:
            cause = f"{error}. Check --oauth-token-url"
        raise TimelyTipsError(f"cannot get a token from {self._url}: {cause}")


class MskTokens(TokenProvider):
    """Signed on this machine, with whatever credentials AWS's usual chain finds."""

    def __init__(self, brokers: str) -> None:
        super().__init__()
        self._brokers = brokers

    def _fetch(self) -> BearerToken:
        try:
            from aws_msk_iam_sasl_signer.MSKAuthTokenProvider import generate_auth_token
            from botocore.exceptions import BotoCoreError, ClientError
            from botocore.session import Session
        except ImportError:
            raise TimelyTipsError("AWS_MSK_IAM needs: pip install 'timely-tips[aws]'") from None
        try:
            session = Session()
            named = _MSK_HOST.search(self._brokers)
            region = named[1] if named else os.environ.get("AWS_REGION")
            if not (region := region or session.get_config_variable("region")):
                raise TimelyTipsError("the brokers' names tell no AWS region: set AWS_REGION")
            if session.get_credentials() is None:
                raise TimelyTipsError("no AWS credentials: set AWS_PROFILE, or run with a role")
            text, expires_ms = generate_auth_token(region)
        except (BotoCoreError, ClientError) as error:
            raise TimelyTipsError(f"cannot sign in to AWS: {error}") from None
        return BearerToken(text, expires_ms / 1000)
