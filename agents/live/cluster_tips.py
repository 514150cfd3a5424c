"""A cluster's tips and venues, copied to this machine."""

import logging
import os
import shutil
import weakref
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp
from threading import Event, Lock, Thread

from timely_tips.agents.live.topic_copy import TopicCopy
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.ranking.request import Tip, Venue
from timely_tips.state.tips.records import KINDS
from timely_tips.state.tips.store import DEFAULT_MEMORY_BYTES, DamagedStoreError, TipStore
from timely_tips.streams.kafka.connect import open_admin
from timely_tips.streams.kafka.keyed import is_outage
from timely_tips.streams.kafka.topics import Cluster

log = logging.getLogger(__name__)

_RETRY_SECONDS = 0.5
_copying_processes: set[int] = set()


class _ClosedError(Exception):
    """Ends a long read early."""


class ClusterCopy:
    """A store in `folder` that follows both topics. A damaged one is made afresh."""

    def __init__(
        self, cluster: Cluster, folder: Path, memory_bytes: int = DEFAULT_MEMORY_BYTES
    ) -> None:
        self.failure: Exception | None = None  # the error that stopped a background thread
        self._folder = folder
        self._closing = Event()
        self._threads: list[Thread] = []
        with ExitStack() as stack:
            self.admin = stack.enter_context(open_admin(cluster.connection))
            self.store = stack.enter_context(_open_or_replace(folder, memory_bytes))
            self.copies = [TopicCopy(cluster, self.admin, self.store, kind) for kind in KINDS]
            for copy in self.copies:
                stack.callback(copy.close)
            self._held = stack.pop_all()

    def catch_up(self, on_step: Callable[[], None] = lambda: None) -> None:
        for copy in self.copies:
            copy.catch_up(on_step)

    def follow(self) -> None:
        """After `catch_up`, read on in the background. `check` tells if that has failed."""
        self._threads = [
            Thread(target=self._follow, args=[copy], name=copy.kind, daemon=True)
            for copy in self.copies
        ]
        for thread in self._threads:
            thread.start()

    def check(self) -> None:
        if self.store.damage:
            # RocksDB cannot open a folder with an empty CURRENT, so the next start replaces it.
            (self._folder / "CURRENT").write_bytes(b"")
            raise self.store.damage
        if self.failure:
            raise self.failure

    def close(self) -> None:
        self._closing.set()
        for thread in self._threads:
            thread.join()
        self._held.close()

    def _follow(self, copy: TopicCopy) -> None:
        while not self._closing.is_set():
            try:
                copy.step(self._end_if_closing)
            except _ClosedError:
                return
            except Exception as error:
                if not is_outage(error):
                    self.failure = error
                    return
                self._closing.wait(_RETRY_SECONDS)

    def _end_if_closing(self) -> None:
        if self._closing.is_set():
            raise _ClosedError


def _open_or_replace(folder: Path, memory_bytes: int) -> TipStore:
    try:
        return TipStore(folder, memory_bytes)
    except DamagedStoreError as error:
        log.warning("Copying the tips and venues afresh: %s", error)
        shutil.rmtree(folder)
        return TipStore(folder, memory_bytes)


class TemporaryCopy:
    """For a process with no folder of its own. The first look-up copies the topics, and waits."""

    def __init__(self, cluster: Cluster, follow: bool, parent: Path | None = None) -> None:
        self._cluster, self._follows, self._parent = cluster, follow, parent
        self._lock = Lock()
        self._copy: ClusterCopy | None = None
        self._discard: Callable[[], object] = lambda: None

    def venue(self, venue_id: str) -> Venue | None:
        return self.store().venue(venue_id)

    def tips(self, venue_id: str) -> Iterable[Tip]:
        return self.store().tips(venue_id)

    def venue_ids(self, limit: int) -> list[str]:
        return self.store().venue_ids(limit)

    def store(self) -> TipStore:
        with self._lock:
            if self._copy is None or self._copy.failure or self._copy.store.damage:
                self.close()
                self._copy = self._new_copy()
            return self._copy.store

    def close(self) -> None:
        self._copy = None
        self._discard()

    def _new_copy(self) -> ClusterCopy:
        _copying_processes.add(os.getpid())
        if len(_copying_processes) > 1:  # RocksDB would wait for threads that the fork left behind
            raise TimelyTipsError(
                "this process was forked after its parent had copied the stored tips. Name a "
                "venue's id only after forking, or use Client."
            )
        with ExitStack() as stack:
            folder = Path(mkdtemp(prefix="timely-tips-", dir=self._parent))
            stack.callback(shutil.rmtree, folder)
            copy = ClusterCopy(self._cluster, folder)
            stack.callback(copy.close)
            copy.catch_up()
            if self._follows:
                copy.follow()
            self._discard = weakref.finalize(self, _close_own, stack.pop_all(), os.getpid())
        return copy


def _close_own(held: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must leave its parent's copy alone
        held.close()
