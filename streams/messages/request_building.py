"""Build a request from Python values, for `Client`, `Scorer` and the `score` command."""

import json
from collections.abc import Iterable, Mapping, Set
from datetime import date
from typing import Any, TypedDict, Unpack

from timely_tips.model.clock.stamps import stamp_of
from timely_tips.model.errors import InvalidInputError

TipsGiven = Iterable[str | Mapping[str, Any]]


class RequestFields(TypedDict, total=False):
    """The keyword arguments of `score`. Each is the request's field of that name."""

    at: str | float | date | None
    venue: Mapping[str, Any] | None
    venues: Iterable[str | int | Mapping[str, Any]] | None
    user: Mapping[str, Any] | None
    limit: int | None
    min_tips: int | None
    weights: Mapping[str, float] | None
    explain: bool | None
    dropped: bool | None
    only: Mapping[str, Iterable[str]] | None
    variant: str | None


def build_request(
    envelope: Mapping[str, object], tips: TipsGiven | None = None, **fields: Unpack[RequestFields]
) -> bytes:
    """A request as JSON. `envelope` holds its `id`, and on Kafka its reply address and timeout.

    A tip may be just its text, and its id defaults to its position. One of `venues` may be just
    its id. Values are not checked here: the scorer judges them as it does any other request's.

    >>> build_request({"id": "r1"}, ["Get the pancakes"], limit=1)
    b'{"id":"r1","limit":1,"tips":[{"id":0,"text":"Get the pancakes"}]}'
    """
    if unknown := fields.keys() - RequestFields.__optional_keys__:
        raise TypeError(f"score() got an unexpected keyword argument {min(unknown)!r}")
    request = {**envelope, **fields}
    if tips is not None:
        request["tips"] = _tips(tips)
    if (venues := fields.get("venues")) is not None:
        request["venues"] = [_venue(venue) for venue in _listed(venues, "venues")]
    try:
        text = json.dumps(request, default=plain, ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError("invalid_request", f"this cannot be JSON: {error}") from None
    return text.encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape


def plain(value: object) -> object:
    """Dates, sets, other mappings and numpy's values, as JSON's own types."""
    if isinstance(value, date):
        return stamp_of(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value, key=str)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _tips(tips: TipsGiven) -> list[dict[str, Any]]:
    return [
        {"id": position, **(tip if isinstance(tip, Mapping) else {"text": tip})}
        for position, tip in enumerate(_listed(tips, "tips"))
    ]


def _venue(venue: str | int | Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(venue, Mapping):
        return {"id": venue}
    return venue if venue.get("tips") is None else {**venue, "tips": _tips(venue["tips"])}


def _listed(values: Iterable[Any], name: str) -> Iterable[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InvalidInputError("invalid_request", f"`{name}` must be a list of {name}")
    return values
