"""When a refresh is a whole snapshot, which refits priors and compounds, and when a delta."""

from dataclasses import dataclass

_GROWTH = 1.25
_SHARE_OF_TIME = 1 / 300
_LONGEST_SECONDS = 3600
_MOST_DELTAS = 200


@dataclass
class LastSnapshot:
    taken_at: float
    seconds: float  # that it took
    shouts: int
    size: int
    deltas: int = 0
    delta_size: int = 0

    def is_outgrown(self, now: float, shouts: int, changed: bool) -> bool:
        if not changed and not self.deltas:
            return False
        return (
            shouts > self.shouts * _GROWTH
            or now - self.taken_at > min(self.seconds / _SHARE_OF_TIME, _LONGEST_SECONDS)
            # A scorer that starts reads the snapshot and then every delta.
            or self.delta_size > 2 * self.size
            or self.deltas >= _MOST_DELTAS
        )
