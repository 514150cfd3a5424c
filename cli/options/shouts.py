"""Options of the commands that read shouts, tips or venues. The command gets `rules`."""

from datetime import datetime
from typing import Any
from urllib.parse import unquote, urlsplit

import click

from timely_tips.cli.options.common import Decorator, bundle, option, timezone_option
from timely_tips.model.clock.local_time import instant
from timely_tips.model.clock.stamps import read_stamp
from timely_tips.model.clock.zones import zone_named
from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.decoders.fields.field_map import field_named
from timely_tips.streams.decoders.formats.registry import Registry
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.decoders.times import DateOrder


def _field_rules(
    field: tuple[str, ...],
    where: tuple[str, ...],
    text_column: str | None,
    time_column: str | None,
    date_order: DateOrder | None,
    utc: bool,
) -> ShoutRules:
    pairs = [_pair("--field", "NAME=PATH", each) for each in field]
    pairs += [
        pair for pair in (("text", text_column or ""), ("created_at", time_column or "")) if pair[1]
    ]
    fields: dict[str, str] = {}
    for name, path in pairs:
        if fields.setdefault(field_named(name), path) != path:
            raise TimelyTipsError(f"--field {name} is given twice, with different paths")
    conditions = [_pair("--where", "PATH=VALUE[,VALUE]", each) for each in where]
    return ShoutRules(
        fields=tuple(fields.items()),
        where=tuple((path, tuple(values.split(","))) for path, values in conditions),
        date_order=date_order,
        utc=utc,
    )


def _record_rules(
    timezone: str | None,
    since: str | None,
    until: str | None,
    schema_registry: str | None,
    schema_registry_auth: str | None,
    **fields: Any,
) -> ShoutRules:
    rules = _field_rules(**fields)._replace(
        timezone=zone_named(timezone) if timezone else None,
        since=_bound(since),
        until=_bound(until),
        registry=_registry(schema_registry, schema_registry_auth),
    )
    if rules.since and rules.until and rules.since >= rules.until:
        raise TimelyTipsError("--since must be earlier than --until")
    return rules


def _pair(flag: str, form: str, text: str) -> tuple[str, str]:
    left, _, right = text.partition("=")
    if not left.strip() or not right.strip():
        raise TimelyTipsError(f"{flag} takes {form}, not {text!r}")
    return left.strip(), right.strip()


def _bound(stamp: str | None) -> datetime | None:
    return instant(read_stamp(stamp)[0]) if stamp else None


def _registry(url: str | None, auth: str | None) -> Registry | None:
    if auth and not (url and ":" in auth):
        raise TimelyTipsError("--schema-registry-auth takes USER:PASSWORD, with --schema-registry")
    if not url:
        return None
    if not url.startswith(("http://", "https://")):
        raise TimelyTipsError("--schema-registry takes a URL that starts with http:// or https://")
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")  # a password must not reach the log
    return Registry(parts._replace(netloc=host).geturl(), auth or unquote(login) or None)


_FIELD_OPTIONS: dict[str, Decorator] = {
    "field": option(
        "--field",
        metavar="NAME=PATH",
        multiple=True,
        help="Where a field is, such as text=checkin.comment. With no header, a column from 1.",
    ),
    "where": option(
        "--where",
        metavar="PATH=VALUE[,VALUE]",
        multiple=True,
        help="Skip the records that have none of these values there.",
    ),
    "text_column": option("--text-column", metavar="PATH", help="Short for --field text=PATH."),
    "time_column": option(
        "--time-column", metavar="PATH", help="Short for --field created_at=PATH."
    ),
    "date_order": option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
        help="How to read 03/04/2025: day first, month first or year first.",
    ),
    "utc": option("--utc", is_flag=True, help="Times with no offset are UTC, not wall-clock time."),
}

field_options = bundle("rules", _field_rules, **_FIELD_OPTIONS)
record_options = bundle(
    "rules",
    _record_rules,
    **_FIELD_OPTIONS,
    timezone=timezone_option,
    since=option("--since", metavar="TIME", help="Skip shouts written before this time."),
    until=option("--until", metavar="TIME", help="Skip shouts written at or after this time."),
    schema_registry=option(
        "--schema-registry",
        metavar="URL",
        help="Read Avro, Protobuf and JSON Schema records by the schemas that it holds.",
    ),
    schema_registry_auth=option(
        "--schema-registry-auth", metavar="USER:PASSWORD", help="The registry's login."
    ),
)
