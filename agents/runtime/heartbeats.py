"""When each role last made progress, in memory that a worker's processes share."""

from collections.abc import Sequence
from math import inf
from multiprocessing import RawArray
from time import monotonic

HEALTHY_SECONDS = 30
# Chosen: this many failures within this time make a crash loop, even with progress in between.
_FAILURES, _FAILURE_SECONDS = 3, 300


class Heartbeats:
    def __init__(self, roles: Sequence[str]) -> None:
        self.roles = tuple(roles)
        self._beats = RawArray("d", len(roles))
        self._failed_at = [RawArray("d", [-inf] * _FAILURES) for _ in roles]  # the oldest first
        self._started = monotonic()

    def beat(self, role: str) -> None:
        self._beats[self.roles.index(role)] = monotonic()

    def note_failure(self, role: str) -> None:
        times = self._failed_at[self.roles.index(role)]
        times[:] = [*times[1:], monotonic()]

    def starting(self) -> list[str]:
        return [role for at, role in enumerate(self.roles) if not self._beats[at]]

    def silence(self, role: str) -> float:
        return monotonic() - max(float(self._beats[self.roles.index(role)]), self._started)

    def stalled(self) -> list[str]:
        """The roles that have made no progress for a while, or that keep restarting."""
        return [
            role
            for role, failed_at in zip(self.roles, self._failed_at, strict=True)
            if self.silence(role) > HEALTHY_SECONDS or monotonic() - failed_at[0] < _FAILURE_SECONDS
        ]
