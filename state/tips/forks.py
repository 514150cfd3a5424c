"""Let a program fork while it holds a store, as web servers do with a `Scorer` made at start-up.

RocksDB's background threads belong to the process, and a child has none of them. As it exits, it
would crash joining them, or wait for ever for them to flush its parent's database.
"""

import ctypes
import os
from functools import cache, partial
from time import sleep
from weakref import WeakSet

import rocksdict

_ENDING_SECONDS = 0.1  # chosen: an idle thread ends at once, but RocksDB does not say when

_stores: WeakSet[object] = WeakSet()


def keep_safe_across_forks(store: object) -> None:
    _stores.add(store)
    _watch_forks()


@cache
def _watch_forks() -> None:
    os.register_at_fork(
        before=_end_threads, after_in_parent=partial(_set_threads, 1), after_in_child=_never_close
    )


def _end_threads() -> None:
    _set_threads(0)
    sleep(_ENDING_SECONDS)


def _set_threads(number: int) -> None:
    pools = rocksdict.Env()
    pools.set_low_priority_background_threads(number)
    pools.set_high_priority_background_threads(number)


def _never_close() -> None:
    """Python frees what it can at exit, and freeing a database closes it."""
    for store in _stores:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(store))
