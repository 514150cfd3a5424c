"""Tell the user which rows of their files were left out."""

from collections.abc import Iterator

from timely_tips.cli.terminal import note
from timely_tips.model.counting.summary import Summary

_BAD_ROWS_SHOWN = 100


class BadRows:
    def __init__(self) -> None:
        self._seen = 0

    def report(self, place: str, line: int, message: str) -> None:
        self._seen += 1
        if self._seen <= _BAD_ROWS_SHOWN:
            note(f"{place} {line}: {message}")
        elif self._seen == _BAD_ROWS_SHOWN + 1:
            note("Further bad rows are only counted.")


def left_out(summary: Summary) -> Iterator[str]:
    for verb, reasons in (("Skipped", summary.skipped), ("Rejected", summary.rejected)):
        if reasons:
            yield f"{verb}: " + ", ".join(f"{n:,} {reason}" for reason, n in reasons.items())
