"""Run one KRaft node on loopback."""

import base64
import fcntl
import json
import socket
import subprocess
import time
import uuid
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.broker.child import Child
from timely_tips.streams.broker.jars import fetch_jars
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.connect import open_admin

HOST = "127.0.0.1"

_START_SECONDS, _STOP_SECONDS = 120, 30
_JAVA_OPTIONS = (
    "-Xms64m",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",  # the optimising compiler costs a small node more than it saves
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss",
)
_PROPERTIES = {
    "process.roles": "broker,controller",
    "node.id": "1",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "1000",
    "group.coordinator.append.linger.ms": "0",
    "offsets.topic.num.partitions": "1",
    "offsets.topic.replication.factor": "1",
    "transaction.state.log.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": "1000",
    "log.cleaner.dedupe.buffer.size": str(16 << 20),
    "num.network.threads": "2",
    "num.io.threads": "4",
    # After a crash, the node cannot register again until its old session has expired.
    "broker.heartbeat.interval.ms": "500",
    "broker.session.timeout.ms": "6000",
}


def free_port(port: int = 0) -> int:
    """`port` if nothing listens there; by default, any such port."""
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise TimelyTipsError(f"cannot listen on port {port}: {error.strerror}") from None


class LocalBroker:
    """Apache Kafka with its data in `folder`. It can be stopped or killed, and started again.

    `properties` override Kafka's settings. `listeners` adds ports, as name: security protocol.
    """

    def __init__(
        self,
        folder: Path,
        port: int = 0,
        properties: Mapping[str, str] | None = None,
        listeners: Mapping[str, str] | None = None,
    ) -> None:
        self.folder = Path(folder).absolute()
        self.port = port or free_port()
        self.log = self.folder / "kafka.log"
        self._properties = dict(properties or {})
        self._protocols = {"PLAINTEXT": "PLAINTEXT", **(listeners or {})}
        self.address = f"{HOST}:{self.port}"
        self.addresses = {"PLAINTEXT": self.address}
        for name in listeners or ():
            self.addresses[name] = self._another_address()
        self._java: Child | None = None
        self._held = ExitStack()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> Self:
        """Return once the broker answers."""
        java = ["java", *_JAVA_OPTIONS, "-cp", f"{fetch_jars()}/*"]
        with ExitStack() as held:
            self._lock_folder(held)
            free_port(self.port)
            settings = self._write_settings()
            if not (self.folder / "kafka" / "meta.properties").exists():
                _format_storage(java, settings)
            self._java = Child([*java, "kafka.Kafka", str(settings)], self.log)
            held.callback(self._java.kill)
            self._await_port(self._java)
            open_admin(Connection(self.address)).close()
            self._held = held.pop_all()
        return self

    def wait(self) -> None:
        """Block while the broker runs. If it ends of its own accord, that is an error."""
        if self._java:
            self._java.process.wait()
            raise TimelyTipsError(f"Kafka stopped:\n{self._java.last_words()}")

    def stop(self) -> None:
        with self._held:
            if self._java:
                self._java.stop(_STOP_SECONDS)

    def kill(self) -> None:
        """End the broker as a crash would."""
        self._held.close()

    def _lock_folder(self, held: ExitStack) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = held.enter_context((self.folder / "kafka.lock").open("w"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TimelyTipsError(f"another broker is using {self.folder}") from None

    def _another_address(self) -> str:
        """Nothing listens on our own ports yet, so one of them may be offered again."""
        address = f"{HOST}:{free_port()}"
        return self._another_address() if address in self.addresses.values() else address

    def _write_settings(self) -> Path:
        controller = self._another_address()
        listeners = ",".join(f"{name}://{address}" for name, address in self.addresses.items())
        protocols = {"CONTROLLER": "PLAINTEXT", **self._protocols}
        properties = {
            **_PROPERTIES,
            "log.dirs": str(self.folder / "kafka"),
            "controller.quorum.voters": f"1@{controller}",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            **self._properties,
        }
        path = self.folder / "kafka.properties"
        path.touch(mode=0o600)
        # Java reads this file as Latin-1, with the same escapes as JSON.
        lines = (f"{key}={json.dumps(str(value))[1:-1]}\n" for key, value in properties.items())
        path.write_text("".join(lines))
        return path

    def _await_port(self, java: Child) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while java.running and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex((HOST, self.port)) == 0:
                    return
            time.sleep(0.05)
        raise TimelyTipsError(f"Kafka did not start. From {self.log}:\n{java.last_words()}")


def _format_storage(java: list[str], settings: Path) -> None:
    cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    arguments = ["format", f"--cluster-id={cluster_id}", f"--config={settings}"]
    tool = subprocess.run(
        [*java, "kafka.tools.StorageTool", *arguments], capture_output=True, text=True
    )
    if "UnsupportedClassVersionError" in tool.stderr:
        raise TimelyTipsError("Apache Kafka needs Java 17 or later, and `java` is older")
    if tool.returncode:
        output = (tool.stderr + tool.stdout).strip()
        raise TimelyTipsError(f"Kafka could not prepare {settings.parent}:\n{output[:1500]}")
