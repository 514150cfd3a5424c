"""Fetch schemas from a registry that speaks Confluent's REST API."""

from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import quote

import msgspec

from timely_tips.model.errors import InvalidInputError, TimelyTipsError

_TIMEOUT_SECONDS = 10
_SCHEMA_NOT_FOUND = 40403  # the API's own code: a proxy's 404 does not carry it


class RegistryUnavailableError(TimelyTipsError, ConnectionError):
    """No record is at fault: the same records can be decoded once the registry answers."""


class Reference(msgspec.Struct, frozen=True):
    name: str
    subject: str
    version: int


class Schema(msgspec.Struct):
    text: str = msgspec.field(name="schema")
    type: str | None = msgspec.field(default=None, name="schemaType")  # None is Avro
    references: list[Reference] | None = None


class _Refusal(msgspec.Struct):
    error_code: int = 0


@dataclass(frozen=True)
class Registry:
    url: str
    auth: str | None = field(default=None, repr=False)  # USER:PASSWORD

    def schema(self, schema_id: int, query: str = "") -> Schema:
        return self._get(f"schemas/ids/{schema_id}{query}")

    def imports(self, schema: Schema, query: str = "") -> dict[str, Schema]:
        """All that a schema refers to, by name. Each comes after those that it needs itself."""
        found: dict[str, Schema] = {}
        seen = set()

        def visit(importer: Schema) -> None:
            for reference in importer.references or ():
                if reference not in seen:
                    seen.add(reference)
                    subject = quote(reference.subject, safe="")
                    imported = self._get(f"subjects/{subject}/versions/{reference.version}{query}")
                    visit(imported)
                    found[reference.name] = imported

        visit(schema)
        return found

    def _get(self, path: str) -> Schema:
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import Request, urlopen

        request = Request(f"{self.url.rstrip('/')}/{path}")
        request.add_header("Accept", "application/vnd.schemaregistry.v1+json, application/json")
        if self.auth:  # a redirect must not take the password to another host
            credentials = b64encode(self.auth.encode()).decode()
            request.add_unredirected_header("Authorization", f"Basic {credentials}")
        try:
            try:
                with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                    return msgspec.json.decode(response.read(), type=Schema)
            except HTTPError as error:
                if error.code == 404 and _error_code(error.read()) == _SCHEMA_NOT_FOUND:
                    message = f"the schema registry has no {path}"
                    raise InvalidInputError("unknown_schema", message) from None
                raise
        except (OSError, HTTPException, msgspec.DecodeError) as error:
            is_refused = getattr(error, "code", None) in (401, 403)
            cure = ". Check --schema-registry-auth" if is_refused else ""
            message = f"The schema registry at {self.url} did not give {path}: {error}{cure}"
            raise RegistryUnavailableError(message) from None


def _error_code(body: bytes) -> int:
    try:
        return msgspec.json.decode(body, type=_Refusal).error_code
    except msgspec.DecodeError:
        return 0
