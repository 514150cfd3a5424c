"""Read one value of a field, as JSON, Avro or a spreadsheet's cell may hold it.

Each function returns None for a value that says nothing, so that the next path is tried, and
raises ValueError for one that is wrong.
"""

import re
from base64 import b64decode
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from typing import Any

from timely_tips.model.clock.zones import MAX_OFFSET_MINUTES, offset_minutes
from timely_tips.streams.decoders.formats.json import embedded
from timely_tips.streams.messages.shout import MAX_NAME_CHARACTERS, MAX_SHOUT_CHARACTERS

# How R, pandas, databases and spreadsheets write a missing value.
NO_VALUE = frozenset(
    spelling
    for word in ("", "NA", "N/A", "#N/A", "<NA>", "NaN", "NaT", "NULL", "None", "\\N")
    for spelling in (word, word.lower(), word.upper())
)
# Compared in lower case. Any other value of a privacy flag hides the record.
NOT_PRIVATE = ("false", "f", "no", "n", "0", "0.0", "off", "public", "unlisted", "everyone")
PRIVATE_VISIBILITIES = ("private", "direct")

# Keys of objects that only box one value: Mongo's extended JSON, and Avro's unions in JSON.
_BOXES = frozenset(
    ("$date", "$oid", "$numberLong", "$numberInt", "$numberDouble", "$numberDecimal")
) | {"string", "long", "int", "double", "float", "boolean"}
_TIME_OF_DAY = re.compile(r"\d\d?([:.]\d\d(\D.*)?| ?[ap]\.?m\.?)", re.IGNORECASE)
_SHORT_DATE = re.compile(r"\d\d?\.\d\d\.\d{4}")
_COUNT = re.compile(
    r"(?:(?P<grouped>[1-9]\d{0,2}(?:[,.'\s]\d{3})+)(?:[.,]0+)?|(?P<plain>\d+(?:[.,]\d+)?))"
    r" ?(?P<scale>[km]?)(?: likes?)?",
    re.IGNORECASE,
)
_SMALL_NUMBER = re.compile(r"[+-]?\d\d?([.,]\d+)?")
_MAX_OFFSET_HOURS = 14


def scalar(value: Any) -> Any:
    """The value without its boxes. None for a list, another object, or a mark of no value."""
    value = _unboxed(value)
    if isinstance(value, str):
        value = value.strip()
        return None if value in NO_VALUE else value
    if isinstance(value, Decimal):
        value = float(value)
    return None if isinstance(value, dict | list | tuple) or value != value else value


def text(value: Any) -> str | None:
    value = _unboxed(value)
    if not isinstance(value, str):
        if scalar(value) is None:
            return None
        raise ValueError(f"expected text, not {type(value).__name__}")
    if len(value) > MAX_SHOUT_CHARACTERS:
        raise ValueError(f"{len(value):,} characters; the limit is {MAX_SHOUT_CHARACTERS:,}")
    return value


def prose(value: Any) -> str | None:
    """Text under a name that as often holds a whole record in JSON, or a sum of money."""
    if not isinstance(value, str) or value.lstrip().startswith(('{"', "{\n", "{ ")):
        return None
    return None if value.strip("0123456789.,$€£ ") == "" and value else text(value)


def name(value: Any) -> str | None:
    value = scalar(value)
    if value is not None and (not isinstance(value, str) or len(value) > MAX_NAME_CHARACTERS):
        raise ValueError(f"expected text of at most {MAX_NAME_CHARACTERS} characters")
    return value


def name_or_nothing(value: Any) -> str | None:
    """For a name that may well mean something else in this record."""
    value = scalar(value)
    return value if isinstance(value, str) and len(value) <= MAX_NAME_CHARACTERS else None


def country(value: Any) -> str | None:
    return "NA" if value == "NA" else name_or_nothing(value)  # Namibia


def zone(value: Any) -> str | None:
    """A zone's name or an offset. A small number is hours."""
    value = scalar(value)
    if isinstance(value, str) and not _SMALL_NUMBER.fullmatch(value):
        return name(value)
    if value is None or abs(hours := _number(value)) > _MAX_OFFSET_HOURS:
        return None if value is None else f"{value} hours"  # no zone, but it may not be needed
    return "{}{:02}:{:02}".format("-" if hours < 0 else "+", *divmod(round(abs(hours) * 60), 60))


def identifier(value: Any) -> str | int | None:
    value = scalar(value)
    if isinstance(value, float) and value.is_integer():  # pandas, in a column with gaps
        return int(value)
    if value is None or type(value) in (str, int):
        return value  # type: ignore[no-any-return]
    return value.hex() if isinstance(value, bytes) else str(value)


def stamp(value: Any) -> Any:
    if isinstance(value, dict) and (seconds := value.get("seconds", value.get("_seconds"))):
        value = seconds  # a Timestamp of Protobuf or Firestore
    value = scalar(value)
    if value is not None and type(value) not in (str, int, float) and not isinstance(value, date):
        raise ValueError(f"expected a time, not {type(value).__name__}")
    return value


def whole_stamp(value: Any) -> Any:
    """For a column that may hold only the time of day."""
    return None if time_of_day(value) else stamp(value)


def time_of_day(value: Any) -> str | None:
    value = value.isoformat() if isinstance(value, time) else scalar(value)
    is_time = isinstance(value, str) and _TIME_OF_DAY.fullmatch(value)
    return value if is_time and not _SHORT_DATE.match(value) else None


def latitude(value: Any) -> float | None:
    return _within(90, value)


def longitude(value: Any) -> float | None:
    return _within(180, value)


def minutes(value: Any) -> int | None:
    """An offset from UTC, as a number of minutes or written like `+09:00`."""
    value = scalar(value)
    if (written := _written_offset(value)) is not None:
        return written
    number = _within(MAX_OFFSET_MINUTES, value)
    return None if number is None else round(number)


def any_offset(value: Any) -> int | None:
    """An offset whose name gives no unit. Hours, minutes and seconds differ enough in size."""
    value = scalar(value)
    if value is None or _written_offset(value) is not None:
        return minutes(value)
    number = _number(value)
    if abs(number) <= _MAX_OFFSET_HOURS:
        return minutes(number * 60)
    return minutes(number / 60 if abs(number) > MAX_OFFSET_MINUTES else number)


def how_many(value: Any) -> float | None:
    """What is no number is no value: a tip is worth more than its likes.

    >>> how_many("1,200"), how_many("1.2K"), how_many("4 likes"), how_many("NA"), how_many("-")
    (1200.0, 1200.0, 4.0, None, None)
    """
    value = scalar(value)
    if not isinstance(value, str):
        return value if type(value) in (int, float) else None
    number = _COUNT.fullmatch(value)
    if number is None:
        return None
    digits = re.sub(r"\D", "", number["grouped"]) if number["grouped"] else number["plain"]
    return _number(digits) * {"k": 1e3, "m": 1e6}.get(number["scale"].lower(), 1)


def flag(value: Any) -> bool | None:
    """True, or None so that the other marks of privacy are looked at too."""
    value = scalar(value)
    return None if value is None or str(value).lower() in NOT_PRIVATE else True


def visibility(value: Any) -> bool | None:
    return str(scalar(value)).lower() in PRIVATE_VISIBILITIES or None


def audience(value: Any) -> bool | None:
    """Whether ActivityPub's `to` lists only particular people, or an account's followers."""
    if not isinstance(value, list) or not value:
        return None
    addresses = [address if isinstance(address, str) else "" for address in value]
    return all(a.startswith("http") and not a.endswith("#Public") for a in addresses) or None


def names(value: Any) -> Any:
    """One name, or a list of names or of objects that have one."""
    value = embedded(value)
    if not isinstance(value, list):
        return scalar(value)
    found = (item.get("name", item.get("title")) if type(item) is dict else item for item in value)
    return [each for each in found if isinstance(each, str)] or None


def objects(value: Any) -> list[dict[str, Any]]:
    value = embedded(value)
    return [item for item in value if type(item) is dict] if isinstance(value, list) else []


def comparable(value: Any) -> Any:
    """For --where: as text in lower case. A list gives a set of those."""
    if isinstance(value, list):
        return frozenset(comparable(item) for item in value if not isinstance(item, list))
    value = _unboxed(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None or isinstance(value, dict) else str(value).strip().casefold()


def _written_offset(value: Any) -> int | None:
    is_written = isinstance(value, str) and re.search(r":|^[+−-]\d{4}$|^[A-Za-z]", value)
    return offset_minutes(value) if is_written else None


def _unboxed(value: Any) -> Any:
    while isinstance(value, dict) and len(value) == 1 and next(iter(value)) in _BOXES:
        (value,) = value.values()
    if isinstance(value, dict) and value.keys() == {"scale", "value"}:  # a NUMERIC of Debezium
        with suppress(ValueError, TypeError, ArithmeticError):
            digits = value["value"] if type(value["value"]) is bytes else b64decode(value["value"])
            return int.from_bytes(digits, signed=True) / 10.0 ** int(value["scale"])
    return value


def _number(value: Any) -> float:
    with suppress(ValueError, TypeError, OverflowError):
        if isinstance(value, str):
            return float(value.replace(",", ".").replace("−", "-"))
        if not isinstance(value, bool):
            return float(value)
    is_base64 = isinstance(value, str) and re.fullmatch(r"([\w+/=]{4})+", value)
    cure = "; if it is Debezium's NUMERIC, set decimal.handling.mode=double" if is_base64 else ""
    raise ValueError(f"expected a number{cure}")


def _within(limit: int, value: Any) -> float | None:
    value = scalar(value)
    if value is None:
        return None
    number = _number(value)
    if not -limit <= number <= limit:
        raise ValueError(f"expected a number from -{limit} to {limit}")
    return number
