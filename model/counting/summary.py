"""What became of a run of records."""

from collections import Counter

import msgspec


class Summary(msgspec.Struct, frozen=True, omit_defaults=True):
    shouts: int = 0
    without_hour: int = 0  # of the shouts: no local hour was known, so they count for seasons only
    languages: dict[str, int] = {}
    skipped: dict[str, int] = {}  # by reason; these are no errors
    rejected: dict[str, int] = {}
    retracted: int = 0  # shouts that were taken back, and are not among `shouts`

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(
            self.shouts + other.shouts,
            self.without_hour + other.without_hour,
            _added(self.languages, other.languages),
            _added(self.skipped, other.skipped),
            _added(self.rejected, other.rejected),
            self.retracted + other.retracted,
        )

    def less(self, retractions: "Summary") -> "Summary":
        """Without the shouts of `retractions`. Its skips and rejects are more of their kind."""
        return Summary(
            max(self.shouts - retractions.shouts, 0),
            max(self.without_hour - retractions.without_hour, 0),
            dict(Counter(self.languages) - Counter(retractions.languages)),
            _added(self.skipped, retractions.skipped),
            _added(self.rejected, retractions.rejected),
            self.retracted + retractions.shouts,
        )


def _added(left: dict[str, int], right: dict[str, int]) -> dict[str, int]:
    return dict(Counter(left) + Counter(right)) if left and right else left or right
