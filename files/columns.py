"""How to read a file of tips or labels."""

from dataclasses import dataclass

from timely_tips.files.readers.batch import column_key
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.decoders.times import DateOrder

# For labels, in order of preference. Shouts, tips and venues go by the decoder's table.
_TEXT_COLUMNS = ("text", "full_text", "shout", "tip", "message", "body")
_TIME_COLUMNS = ("created_at", "createdat", "timestamp", "datetime", "date_time", "date", "time")


@dataclass(frozen=True)
class FileOptions:
    fields: tuple[tuple[str, str], ...] = ()
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()
    date_order: DateOrder | None = None
    utc: bool = False  # times with no offset are UTC
    encoding: str | None = None

    @property
    def rules(self) -> ShoutRules:
        return ShoutRules(
            fields=self.fields, where=self.where, date_order=self.date_order, utc=self.utc
        )

    @property
    def time_column(self) -> str | None:
        return dict(self.fields).get("created_at")

    @property
    def text_columns(self) -> tuple[str, ...]:
        named = dict(self.fields).get("text")
        return (column_key(named),) if named else _TEXT_COLUMNS

    @property
    def time_columns(self) -> tuple[str, ...]:
        return (column_key(self.time_column),) if self.time_column else _TIME_COLUMNS
