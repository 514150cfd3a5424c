"""A small cluster, and the faults that can be done to it."""

import random
import shutil
import signal
import sys
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from support.damage import cut_manifests
from support.kafka import eventually, fresh_cluster, records_in
from support.records import NESTED_FLAGS, LocalRegistry
from support.stored import held_by, store_tips, tip
from support.topics import EAGER_CLEANER, EAGER_COMPACTION, set_topic_settings
from support.witness import PATIENCE_SECONDS, Witness
from support.workers import Worker
from timely_tips.streams.broker.local import LocalBroker
from timely_tips.streams.kafka.admin import ensure_optional_topics, ensure_topics
from timely_tips.streams.kafka.connect import open_admin

FAULTY_WORKER = Path(__file__).parents[1] / "chaos" / "faulty_worker.py"
CRASHES = [
    *(f"die {when} {step}" for step in ("seal", "merge", "delete") for when in ("during", "after")),
    "die between chains",
    "die before commit",
    "die among pages",
]
FREEZES = [f"freeze before {step}" for step in ("seal", "merge", "delete", "commit")]
SESSION_SECONDS = 3
VENUES = [f"v{number}" for number in range(20)]


class Havoc(ExitStack):
    def __init__(self, folder, seed, protected=True):
        super().__init__()
        self.rng, self.folder, self.protected, self.seed = (
            random.Random(seed),
            folder,
            protected,
            seed,
        )
        self.traps = folder / "traps"
        self.tips = {}  # each one's venue, or None once it is deleted
        self.faults = {trap: partial(self.crash, trap) for trap in CRASHES}
        self.faults |= {trap: partial(self.freeze, trap) for trap in FREEZES}
        self.faults |= {
            "kill": self.kill,
            "leave and join": self.leave_and_join,
            "delete folder": partial(self.kill, then=shutil.rmtree),
            "corrupt folder": partial(self.kill, then=self.corrupt),
            "cut manifests": partial(self.kill, then=cut_manifests),
            "recover from a compacted log": self.recover_from_compacted_log,
            "restart broker": self.restart_broker,
            "refuse changelog writes": self.refuse_writes,
            "registry down": self.take_registry_down,
            "add partitions": self.add_partition,
        }

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.push(self)
            self._start()
            on_failure.pop_all()
        return self

    def _start(self):
        self.traps.mkdir()
        if not self.protected:
            (self.traps / "unprotected").touch()
        self.broker = LocalBroker(self.folder / "kafka", properties=EAGER_CLEANER)
        self.callback(self.broker.start().kill)
        self.cluster = fresh_cluster(self.broker.address)
        self.partitions = 2
        ensure_topics(self.cluster, partitions=self.partitions)
        topics = self.cluster.topics
        ensure_optional_topics(self.cluster, [topics.retractions, topics.tips])
        self.registry = self.enter_context(LocalRegistry())
        for topic in (topics.changelog, topics.model, topics.tips):
            set_topic_settings(self.cluster, topic, EAGER_COMPACTION)
        # Replies are checked at the end, however long the run.
        set_topic_settings(self.cluster, topics.replies, {"retention.ms": "-1"})
        command = (sys.executable, FAULTY_WORKER, self.traps, SESSION_SECONDS)
        flags = ("--buffer-mb", 1, "--schema-registry", self.registry.url, *NESTED_FLAGS)
        self.workers = [
            self.enter_context(Worker(self.cluster, self.folder / name, *flags, command=command))
            for name in ("one", "two")
        ]
        self.witness = self.enter_context(closing(Witness(self.cluster, self.registry, self.seed)))
        for worker in self.workers:
            worker.ready()

    def inject(self, fault):
        self.edit_tips()
        self.faults[fault]()
        self.edit_tips()
        # Mostly the next fault falls on a cluster that is still recovering.
        if self.rng.random() < 0.3:
            self.await_progress()
            self.await_tips()
        time.sleep(self.rng.random())
        for worker in self.workers:
            assert worker.process.poll() is None, f"worker {worker.folder.name} has halted"
            assert "has made no progress" not in worker.log(), "a role was stuck"

    def await_progress(self):
        before = self.witness.shouts_in_model()
        eventually(lambda: self.witness.shouts_in_model() > before, PATIENCE_SECONDS)

    def edit_tips(self):
        """Add, move and delete a few. Most stay as they are, so a lost edit shows later too."""
        records = []
        for number in self.rng.sample(range(2000), 20) + self.rng.sample(range(20), 5):
            key, value = tip(f"t{number}", venue := self.rng.choice(VENUES))
            self.tips[key] = venue if self.rng.random() < 0.7 else None
            records.append((key, value if self.tips[key] else None))
        store_tips(self.cluster, *records)

    def await_tips(self):
        """Every scorer must come to hold what the topic holds."""
        due = {
            venue: {k.decode() for k, at in self.tips.items() if at == venue} for venue in VENUES
        }
        for worker in self.workers:
            eventually(lambda worker=worker: held_by(worker, VENUES) == due, PATIENCE_SECONDS)

    def verdict(self):
        self.await_tips()
        return self.witness.verdict() | {"stored tips": sum(map(bool, self.tips.values()))}

    def crash(self, trap):
        (self.traps / trap).touch()
        if trap == "die among pages":
            self.witness.flood()
        eventually(lambda: not (self.traps / trap).exists(), PATIENCE_SECONDS)

    def freeze(self, trap):
        """The worker stops just before a write, and makes it after its partitions have moved."""
        self.crash(trap)
        time.sleep(SESSION_SECONDS + 1)
        self.await_progress()
        for worker in self.workers:
            worker.signal_all(signal.SIGCONT)

    def kill(self, worker=None, then=None):
        worker = worker or self.rng.choice(self.workers)
        worker.kill()
        if then and worker.folder.exists():
            time.sleep(0.2)  # for its roles to be gone too
            then(worker.folder)
        worker.start()

    def corrupt(self, folder):
        files = sorted(file for file in folder.rglob("*") if file.is_file() and file.stat().st_size)
        for file in self.rng.sample(files, len(files) // 3):
            content = bytearray(file.read_bytes())
            at = self.rng.randrange(len(content))
            content[at:] = self.rng.choice([b"", self.rng.randbytes(8) + content[at + 8 :]])
            file.write_bytes(content)

    def recover_from_compacted_log(self):
        """Kafka cleans only closed segments, so this needs the shouts that keep coming."""
        eventually(self._was_compacted, PATIENCE_SECONDS)
        for worker in self.workers:
            self.kill(worker, then=shutil.rmtree)

    def leave_and_join(self):
        worker = self.rng.choice(self.workers)
        worker.stop()
        worker.start()

    def restart_broker(self):
        self._await_start_up()
        self.rng.choice([self.broker.kill, self.broker.stop])()
        self.broker.start()

    def refuse_writes(self):
        self._await_start_up()
        topic, size = self.cluster.topics.changelog, self.rng.choice(["100", "600"])
        set_topic_settings(self.cluster, topic, {"max.message.bytes": size})
        time.sleep(2)
        set_topic_settings(self.cluster, topic, {"max.message.bytes": "1048588"})

    def take_registry_down(self):
        """Only a new process has to ask for a schema."""
        worker, self.registry.down = self.rng.choice(self.workers), True
        self.kill(worker)
        eventually(lambda: worker.metric("awaiting_registry"), PATIENCE_SECONDS)
        self.registry.down = False

    def add_partition(self):
        self.partitions += 1
        with open_admin(self.cluster.connection) as admin:
            admin.create_partitions({self.cluster.topics.shouts: self.partitions})

    def _was_compacted(self):
        records = records_in(self.cluster, self.cluster.topics.changelog)
        ends = {record.partition: record.offset + 1 for record in records}
        return len(records) < sum(ends.values())

    def _await_start_up(self):
        """A worker refuses to start on a cluster that is away or unsafe, as it should."""
        for worker in self.workers:
            worker.ready()
