"""A worker: one process for each role, so that counting never holds up scoring."""

import logging
import multiprocessing
import os
import shutil
import signal
import socket
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from threading import Event
from time import monotonic

from timely_tips.agents.runtime.folder_owner import remember_changelog
from timely_tips.agents.runtime.heartbeats import Heartbeats
from timely_tips.agents.runtime.logs import start_logging
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.model.errors import HaltError
from timely_tips.state.folder.layout import locked
from timely_tips.web.listener import listen

log = logging.getLogger(__name__)

# The exit codes of a role's process.
HALTED = 78  # the cause is logged, and starting again would not help
TOPICS_CHANGED = 75  # nothing is wrong, but the role must start again
RunRole = Callable[[str, WorkerSettings, Heartbeats, socket.socket | None], None]

_STOP_SECONDS = 8
_LONGEST_PAUSE_SECONDS = 8
_STUCK_SECONDS = 180
# In megabytes: the largest array that comes from the heap, and how much freed memory is kept.
_HEAPS = {"count": (32, 128), "refresh": (16, 48), "score": (1, 8)}


class Supervised:
    """One role, started again whenever it ends or gets stuck."""

    def __init__(
        self,
        run_role: RunRole,
        role: str,
        settings: WorkerSettings,
        heartbeats: Heartbeats,
        listener: socket.socket | None,
    ) -> None:
        self.role, self._run_role = role, run_role
        self._heartbeats = heartbeats
        self._arguments = (role, settings, heartbeats, listener)
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    def look_after(self) -> None:
        from prometheus_client.multiprocess import mark_process_dead

        from timely_tips.agents.runtime import metrics

        metrics.ROLE_HEALTHY.labels(self.role).set(self.role not in self._heartbeats.stalled())
        restarts = metrics.ROLE_RESTARTS.labels(self.role)
        age = monotonic() - self._started_at
        if self.process.exitcode == HALTED:
            raise HaltError(f"The {self.role} role has stopped, for the reason above.")
        if self.process.is_alive():
            if min(age, self._heartbeats.silence(self.role)) > _STUCK_SECONDS:
                log.error("The %s role has made no progress for %d s", self.role, _STUCK_SECONDS)
                self.process.kill()
        elif self._restart_at is None:
            mark_process_dead(self.process.pid)  # type: ignore[no-untyped-call]
            self._pause = 0 if age > 30 else min(self._pause * 2 + 0.25, _LONGEST_PAUSE_SECONDS)
            self._restart_at = monotonic() + self._pause
            if (code := self.process.exitcode) != TOPICS_CHANGED:
                self._heartbeats.note_failure(self.role)
                log.warning("The %s role ended (%s); restarting it", self.role, code)
        elif monotonic() >= self._restart_at:
            restarts.inc()
            self._start()

    def _start(self) -> None:
        self._started_at, self._restart_at = monotonic(), None
        self.process: BaseProcess = multiprocessing.get_context("spawn").Process(
            target=self._run_role, args=self._arguments, name=self.role
        )
        # glibc reads these at start-up. A scorer should return an old model's memory to the system.
        # The other roles should keep freed memory, since they need it again at once, and faulting
        # in fresh pages takes longer than the work that they do on them.
        largest, kept = _HEAPS[self.role]
        os.environ["MALLOC_MMAP_THRESHOLD_"] = str(largest << 20)
        os.environ["MALLOC_TRIM_THRESHOLD_"] = str(kept << 20)
        os.environ["MALLOC_ARENA_MAX"] = "1"  # or each thread would keep freed memory of its own
        os.environ["NUMPY_MADVISE_HUGEPAGE"] = "0"  # or an array's unused end would take memory
        self.process.start()
        log.info("Started the %s role, process %d", self.role, self.process.pid)


def supervise(settings: WorkerSettings, run_role: RunRole) -> None:
    """Run until SIGTERM or Ctrl-C, or until a role finds that it must not go on."""
    start_logging("worker")
    stop = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    with locked(settings.data):
        # The port stays open here while a role restarts, so that callers wait instead of failing.
        listener = None
        if settings.http_port is not None:
            listener, url = listen(settings.http_host, settings.http_port)
            log.info("Serving on %s", url)
        remember_changelog(settings)
        _prepare_metrics(settings)
        heartbeats = Heartbeats(settings.roles)
        # POST /score needs the model, so a scorer serves the pages if there is one.
        server = "score" if "score" in settings.roles else settings.roles[0]
        roles = [
            Supervised(run_role, role, settings, heartbeats, listener if role == server else None)
            for role in settings.roles
        ]
        try:
            while not stop.wait(0.25):
                for role in roles:
                    role.look_after()
        finally:
            _stop([role.process for role in roles])


def _prepare_metrics(settings: WorkerSettings) -> None:
    folder = settings.data / "metrics"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)  # read when the library is imported


def _stop(processes: list[BaseProcess]) -> None:
    deadline = monotonic() + _STOP_SECONDS
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(max(deadline - monotonic(), 0))
        process.kill()
        process.join()
