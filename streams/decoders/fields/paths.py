"""Match dotted paths against a batch of rows, a column at a time."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

from timely_tips.streams.decoders.formats.json import Row, embedded
from timely_tips.streams.decoders.formats.table import Table

_NOTHING: Row = {}
_MOST_ITEMS = 100  # of a list, that a path can reach


class Column(NamedTuple):
    path: tuple[str, ...]  # as the rows spell it
    values: list[Any]  # for each row; None where it has none


@lru_cache(maxsize=1 << 14)
def spelling(path: str) -> str:
    """A path or a key, free of case, spacing and nesting. Numbers stay apart.

    >>> spelling("user.id"), spelling(" User ID"), spelling("userId"), spelling("point.0")
    ('userid', 'userid', 'userid', 'point[0]')
    """
    steps = (re.sub(r"[\W_]+", "", step).casefold() or step for step in path.split("."))
    return "".join(f"[{step}]" if step.isdigit() else step for step in steps)


def ways_to(path: str) -> set[str]:
    """The spellings of the objects that lie on the way to a path's end."""
    steps = path.split(".")
    return {spelling(".".join(steps[:depth])) for depth in range(1, len(steps))}


def columns_in(
    table: Table,
    wanted: Container[str],
    on_the_way: Container[str],
    above: tuple[str, ...] = (),
) -> Iterator[tuple[str, Column]]:
    """The columns that hold anything and whose spellings are wanted, each with that spelling."""
    prefix = "".join(map(spelling, above))
    for key in table.keys:
        spelled = prefix + spelling(str(key)[:200])
        if key != "" and (spelled in wanted or spelled in on_the_way):
            column = Column((*above, str(key)), table.column(key))
            if not any(column.values[:1]) and column.values.count(None) == len(table):
                continue
            if spelled in wanted:
                yield spelled, column
            if spelled in on_the_way and spelled != prefix:
                yield from columns_in(objects_in(column.values), wanted, on_the_way, column.path)


def paths_in(value: Any, above: str = "", depth: int = 5) -> Iterator[str]:
    """The path of each plain value in a row. Only the first item of a list is shown."""
    value = embedded(value)
    if isinstance(value, dict | list) and value and depth:
        items = value.items() if isinstance(value, dict) else enumerate(value[:1])
        yield from chain.from_iterable(
            paths_in(item, f"{above}{str(key)[:40]}.", depth - 1) for key, item in items
        )
    elif above:
        yield above[:-1]


def objects_in(values: list[Any]) -> Table:
    """The objects in a column. A list has its indexes as keys, and any other value has none."""
    kinds = set(map(type, values))
    if kinds == {dict}:
        return Table(values)
    if kinds <= {dict, type(None)}:
        return Table([value or _NOTHING for value in values])
    return Table(list(map(_as_row, values)))


def _as_row(value: Any) -> Row:
    value = embedded(value)
    if isinstance(value, list | tuple):
        return {str(index): item for index, item in enumerate(islice(value, _MOST_ITEMS))}
    return value if isinstance(value, dict) else _NOTHING
