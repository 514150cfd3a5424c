"""Tell of the rows that were left out, without flooding the terminal."""

from collections.abc import Callable

BAD_ROWS_SHOWN = 100


class BadRows:
    def __init__(self, note: Callable[[str], None]) -> None:
        self._note = note
        self._seen = 0

    def report(self, message: str) -> None:
        self._seen += 1
        if self._seen <= BAD_ROWS_SHOWN:
            self._note(message)
        elif self._seen == BAD_ROWS_SHOWN + 1:
            self._note("Further bad rows are only counted.")
