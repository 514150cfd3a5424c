"""The tips of the venues that were asked for lately, decoded."""

from collections import OrderedDict
from collections.abc import Iterable
from threading import Lock
from typing import NamedTuple

from timely_tips.model.ranking.request import Tip

_OBJECT_BYTES = 250  # derived: a tip's struct and the headers of its strings, or a venue's entry


class _Kept(NamedTuple):
    tips: tuple[Tip, ...]
    size: int


class RecentTips:
    """Least recently used go first. It never gives tips that a finished write has replaced."""

    def __init__(self, max_bytes: int) -> None:
        self.writes = 0
        self._room = max_bytes
        self._kept: OrderedDict[bytes, _Kept] = OrderedDict()
        self._lock = Lock()

    def get(self, venue_id: bytes) -> tuple[Tip, ...] | None:
        with self._lock:
            if kept := self._kept.get(venue_id):
                self._kept.move_to_end(venue_id)
        return kept.tips if kept else None

    def keep(self, venue_id: bytes, tips: tuple[Tip, ...], json_bytes: int, writes: int) -> None:
        """`writes` is as it was before the tips were read: after another, they may be old."""
        size = json_bytes + len(venue_id) + _OBJECT_BYTES * (len(tips) + 1)
        with self._lock:
            if writes == self.writes and venue_id not in self._kept:
                self._kept[venue_id] = _Kept(tips, size)
                self._room -= size
                while self._room < 0:
                    self._room += self._kept.popitem(last=False)[1].size

    def forget(self, venue_ids: Iterable[bytes]) -> None:
        with self._lock:
            self.writes += 1
            for venue_id in venue_ids:
                if kept := self._kept.pop(venue_id, None):
                    self._room += kept.size

    def forget_all(self) -> None:
        with self._lock:
            self.writes += 1
            self._room += sum(kept.size for kept in self._kept.values())
            self._kept.clear()
