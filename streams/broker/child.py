"""A child process that cannot outlive its parent."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path


class Child:
    """Runs `command` in a process group of its own, with its output appended to `log`.

    A shell waits on a pipe from this process. However we die, even by kill -9, the pipe closes
    and the shell kills the group.
    """

    def __init__(
        self, command: Sequence[str], log: Path, environment: Mapping[str, str] | None = None
    ) -> None:
        self._log = log
        with log.open("ab") as output:
            self._log_start = output.tell()
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=environment,
                start_new_session=True,
            )
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill -s KILL -- -{self.process.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def output(self) -> str:
        with self._log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace")

    def last_words(self) -> str:
        """The end of the output, without Java's stack frames."""
        lines = self.output().splitlines()
        return "\n".join([line for line in lines if not line.startswith("\t")][-12:])

    def stop(self, patience: float) -> None:
        """Ask the process to end, and kill its group after `patience` seconds."""
        try:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(patience)
        finally:
            self.kill()

    def kill(self) -> None:
        if self._guard.returncode is None:
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the second
                os.killpg(self.process.pid, signal.SIGKILL)
            self._guard.kill()
            self._guard.communicate()
        self.process.wait()
