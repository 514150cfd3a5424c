"""When each role last made progress, in memory that a worker's processes share."""

from collections.abc import Sequence
from multiprocessing import RawArray
from time import monotonic

HEALTHY_SECONDS = 30


class Heartbeats:
    def __init__(self, roles: Sequence[str]) -> None:
        self.roles = tuple(roles)
        self._beats = RawArray("d", len(roles))
        self._started = monotonic()

    def beat(self, role: str) -> None:
        self._beats[self.roles.index(role)] = monotonic()

    def starting(self) -> list[str]:
        return [role for at, role in enumerate(self.roles) if not self._beats[at]]

    def silence(self, role: str) -> float:
        return monotonic() - max(float(self._beats[self.roles.index(role)]), self._started)

    def stalled(self) -> list[str]:
        return [role for role in self.roles if self.silence(role) > HEALTHY_SECONDS]
