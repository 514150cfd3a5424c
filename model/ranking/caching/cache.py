"""A cache that is bounded by bytes."""

from collections.abc import Callable, Hashable, Sequence
from itertools import filterfalse
from threading import Lock
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Cache(Generic[Key, Value]):
    """Keeps what was used lately, in two generations: when the new one fills, the old one goes.

    Unlike in a true LRU, a hit is one dictionary look-up and takes no lock.
    """

    def __init__(self, max_bytes: int, size_of: Callable[[Key, Value], int]) -> None:
        self._generation_bytes = max_bytes // 2
        self._size_of = size_of
        self._new: dict[Key, Value] = {}
        self._old: dict[Key, Value] = {}
        self._used = 0
        self._lock = Lock()

    def get_all(
        self, keys: Sequence[Key], compute: Callable[[list[Key]], Sequence[Value]]
    ) -> list[Value]:
        """The value of each key. `compute` gets all the missing keys at once, each only once."""
        new, old = self._new, self._old
        try:
            return list(map(new.__getitem__, keys))
        except KeyError:
            missing = list(dict.fromkeys(filterfalse(new.__contains__, keys)))
        found = {key: old[key] for key in filter(old.__contains__, missing)}
        if found:
            missing = list(filterfalse(found.__contains__, missing))
        if missing:
            found.update(zip(missing, compute(missing), strict=True))
        self.keep(found)
        return [found[key] if key in found else new[key] for key in keys]

    def keep(self, entries: dict[Key, Value]) -> None:
        size = sum(map(self._size_of, entries, entries.values()))
        if size > self._generation_bytes:
            return
        with self._lock:
            if self._used + size > self._generation_bytes:
                self._old, self._new, self._used = self._new, {}, 0
            self._new.update(entries)
            self._used += size
