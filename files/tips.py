"""Read a table of tips from a file or standard input."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from timely_tips.files.columns import FileOptions, as_message
from timely_tips.files.readers.rows import Row, name_of, read_rows
from timely_tips.model.errors import InvalidInputError, TimelyTipsError
from timely_tips.model.ranking.request import MAX_TIPS
from timely_tips.streams.decoders.times import DateOrder, date_order_shown, standard_time


def read_tips(
    path: Path, options: FileOptions, venue_id: str | None = None
) -> tuple[list[dict[str, Any]], list[str]]:
    """A table's rows as a request's tips, and what is wrong with the rows that were left out."""
    rows, problems = [], []
    for row in read_rows(path, options.text_columns, options.encoding):
        venue = row.fields.get("venue_id", row.fields.get("business_id"))
        if row.problem:
            problems.append(f"{row.where}: {row.problem}")
        elif venue_id is None or str(venue) == venue_id:
            rows.append(row)
        if len(rows) > MAX_TIPS:
            cure = "" if venue_id else " Choose one venue with --venue-id."
            raise TimelyTipsError(f"{name_of(path)} has over {MAX_TIPS:,} tips.{cure}")
    shouts = [as_message(row.fields, options, is_table=True) for row in rows]
    if not any(shout.get("text") for shout in shouts):
        whose = f" of venue {venue_id}" if venue_id else ""
        raise TimelyTipsError(f"{name_of(path)} has no tips{whose}. Is --text-column needed?")
    order = options.date_order or date_order_shown(shout.get("created_at") for shout in shouts)
    tips = []
    for row, shout in zip(rows, shouts, strict=True):
        try:
            tips.append(_tip(row, shout, order, options.utc))
        except InvalidInputError as error:
            problems.append(f"{row.where}: {error}")
    return tips, problems


def _tip(row: Row, shout: dict[str, Any], order: DateOrder | None, utc: bool) -> dict[str, Any]:
    """A tip shares most of its columns, and their other names, with a shout."""
    likes = row.fields.get("likes", row.fields.get("compliment_count")) or None
    if isinstance(likes, str):
        with suppress(ValueError):  # what is no number makes the tip invalid
            likes = float(likes)
    return {
        "id": shout.get("id", str(row.line)),
        "text": shout.get("text"),
        "lang": shout.get("lang"),
        "author_id": shout.get("user_id"),
        "created_at": standard_time(shout.get("created_at"), order, utc),
        "likes": likes,
    }
