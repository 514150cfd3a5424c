"""Find a shout's fields among a row's columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from timely_tips.files.readers.batch import column_key
from timely_tips.streams.decoders.times import DateOrder

# In order of preference, as `column_key` spells them.
_ALIASES = {
    "id": ("id",),
    "text": ("text", "full_text", "shout", "tip", "message", "body"),
    "created_at": ("created_at", "createdat", "timestamp", "datetime", "date_time", "date", "time"),
    "lang": ("lang", "language"),
    "timezone": ("timezone", "time_zone", "tz"),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "lng", "longitude", "long"),
    "country": ("country", "country_code", "cc"),
    "user_id": ("user_id", "userid", "author_id"),
}
# How R, pandas, databases and spreadsheets write a missing value. As a country, NA is Namibia.
_NO_VALUE = {"NA", "N/A", "#N/A", "NAN", "NULL", "NONE", "\\N"}


@dataclass(frozen=True)
class FileOptions:
    text_column: str | None = None
    time_column: str | None = None
    date_order: DateOrder | None = None
    utc: bool = False  # times with no offset are UTC
    encoding: str | None = None

    @property
    def text_columns(self) -> tuple[str, ...]:
        return (column_key(self.text_column),) if self.text_column else _ALIASES["text"]

    @property
    def time_columns(self) -> tuple[str, ...]:
        return (column_key(self.time_column),) if self.time_column else _ALIASES["created_at"]


def as_message(row: dict[str, Any], options: FileOptions, is_table: bool) -> dict[str, Any]:
    """A shout or a check-in, with its time as it was written. JSON that is one already is kept."""
    sources = _sources(tuple(row), options)
    text, time = sources.get("text"), sources.get("created_at")
    if time == ("createdAt",) and text in (None, ("shout",)):
        return {name: cell for name, cell in row.items() if cell != ""} if is_table else row
    if not is_table and (text, time) == (("text",), ("created_at",)):
        return row
    shout = {}
    for field, names in sources.items():
        cell = row[names[0]]
        if len(names) > 1:
            cell = " ".join(str(row[name]) for name in names if row[name])
        if field not in ("text", "country") and isinstance(cell, str) and cell.upper() in _NO_VALUE:
            continue
        if field in ("lat", "lon") and isinstance(cell, str):
            cell = cell.replace(",", ".").replace("−", "-")
        if field == "text" and is_table:
            shout[field] = "" if cell is None else str(cell)
        elif field == "text" or cell not in (None, ""):
            shout[field] = cell
    return shout


@lru_cache(maxsize=256)
def _sources(names: tuple[str, ...], options: FileOptions) -> Mapping[str, tuple[str, ...]]:
    """The column behind each field; two for a date and a time of day that stand apart."""
    by_key = {column_key(name): name for name in reversed(names)}
    by_key |= {name: name for name in names if name in by_key}  # an exact name wins
    aliases = _ALIASES | {"text": options.text_columns, "created_at": options.time_columns}
    sources: dict[str, tuple[str, ...]] = {}
    for field, keys in aliases.items():
        if found := [key for key in keys if key in by_key]:
            chosen = found if found == ["date", "time"] else found[:1]
            sources[field] = tuple(by_key[key] for key in chosen)
    return sources
