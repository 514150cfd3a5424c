"""The settings that decide, with a record's own content, what becomes of the record."""

from datetime import datetime, tzinfo
from typing import NamedTuple

from timely_tips.streams.decoders.formats.registry import Registry
from timely_tips.streams.decoders.times import DateOrder


class ShoutRules(NamedTuple):
    timezone: tzinfo | None = None  # of UTC and Unix times that have no place
    since: datetime | None = None  # included
    until: datetime | None = None  # not included
    fields: tuple[tuple[str, str], ...] = ()  # a field's name, and its path
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()  # a path, and the values that pass
    date_order: DateOrder | None = None
    utc: bool = False  # times with no offset are UTC
    registry: Registry | None = None
    # A worker takes what `publish` sent, which has lost the paths of `where`. A command that
    # picks rows, as `retract` does, must not.
    where_waived_for_plain: bool = True
