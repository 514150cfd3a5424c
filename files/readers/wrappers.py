"""Find the rows in a parsed JSON value, whatever is wrapped around them."""

from typing import Any

from timely_tips.files.readers.batch import RowShape

# An object with rows under one of these names is a wrapper, whatever else it has.
ROW_LISTS = ("data", "items", "records", "results", "rows")
# What a page of Twitter's or a JSON:API server's only refers to, such as quoted posts.
SIDE_LISTS = frozenset({"includes", "included"})


def rows_in(value: object, shape: RowShape) -> list[object] | None:
    """The outermost rows, with the bad ones that share a list with them; None if there is no row.

    >>> shape = RowShape(is_row=lambda found: "text" in found, wanted=list)
    >>> rows_in({"errors": [{"code": 7}], "page": {"items": [{"text": "pie"}, {}]}}, shape)
    [{'text': 'pie'}, {}]
    >>> rows_in({"errors": [{"code": 7}]}, shape)
    """
    if isinstance(value, list):
        found = [rows_in(item, shape) for item in value]
        if not any(found):
            return None
        return [row for item, rows in zip(value, found, strict=True) for row in rows or [item]]
    if not isinstance(value, dict):
        return None
    if (table := _from_columns(value)) and any(map(shape.is_row, table)):
        return list(table)
    if shape.is_row(value):
        return [value]
    parts = (rows_in(part, shape) for name, part in value.items() if name not in SIDE_LISTS)
    return [row for rows in parts for row in rows or ()] or None


def _from_columns(value: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The rows of a table that is stored as pandas does: by column, or names apart from cells."""
    names, data = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(data, list):
        if not all(isinstance(cells, list) for cells in data):
            return None
        return [dict(zip(map(str, names), cells, strict=False)) for cells in data]
    if len(value) < 2 or not all(isinstance(column, dict | list) for column in value.values()):
        return None
    columns = [dict(enumerate(c)) if isinstance(c, list) else c for c in value.values()]
    if any(column.keys() != columns[0].keys() for column in columns):
        return None
    if not any(isinstance(cell, str) for column in columns for cell in column.values()):
        return None  # two lists of rows that happen to be equally long
    return [
        {name: column[label] for name, column in zip(value, columns, strict=True)}
        for label in columns[0]
    ]
