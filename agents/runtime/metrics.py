"""Prometheus metrics. Each role's process writes its own, and /metrics adds them up.

Every label comes from a fixed set, never from users' text.
"""

from collections.abc import Mapping, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from timely_tips.model.counting.summary import Summary

_FAST = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
_SLOW = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(name, meaning, labels, namespace="timely_tips")


def _gauge(name: str, meaning: str, *labels: str) -> Gauge:
    return Gauge(name, meaning, labels, namespace="timely_tips", multiprocess_mode="livesum")


def _histogram(name: str, meaning: str, buckets: Sequence[float], *labels: str) -> Histogram:
    return Histogram(name, meaning, labels, namespace="timely_tips", buckets=buckets)


SHOUTS = _counter("shouts", "Shouts counted.", "language")
WITHOUT_HOUR = _counter("shouts_without_hour", "Shouts counted for seasons only.")
RETRACTED = _counter("shouts_retracted", "Shouts taken back.")
SKIPPED = _counter("shouts_skipped", "Sound records that were not to be counted.", "reason")
REJECTED = _counter("shouts_rejected", "Records sent to the rejected topic.", "reason")
LAG = _gauge("lag_records", "Records on this worker's partitions that are not done.", "role")
EVENT_DELAY = _gauge("event_time_delay_seconds", "Age of the last shout when it was counted.")
AWAITING_REGISTRY = _gauge("awaiting_registry", "1 while counting waits for the schema registry.")
CHECKPOINT_SECONDS = _histogram("checkpoint_duration_seconds", "Time to count and store.", _SLOW)
CHANGELOG_BYTES = _counter("changelog_bytes", "Bytes written to the changelog, merges included.")
SEGMENTS = _gauge("segments", "Segments in this worker's count tables.")
ROCKSDB_BYTES = _gauge("rocksdb_size_bytes", "Size of RocksDB on disk.", "role")

REFRESHER_ACTIVE = _gauge("refresher_active", "1 if this worker is the elected refresher.")
REFRESH_SECONDS = _histogram("refresh_duration_seconds", "Time to refresh.", _SLOW, "kind")
PHRASES_WAITING = _gauge("phrases_waiting", "Phrases that are waiting to be estimated again.")
MODEL_BYTES = _gauge("model_size_bytes", "Size of the published snapshot and its deltas.")
LEARNING_GAIN = _gauge(
    "learning_gain", "How well the model foretold new shouts' hours; 0 is chance."
)
VERDICTS_FLIPPED = _gauge("verdicts_flipped", "Phrases' verdicts that the last version changed.")
FEW_VOICES = _gauge("few_voices", "1 if nearly all shouts come from under five voices.")

MODEL_AGE = _gauge("model_age_seconds", "Time since the loaded model was last refreshed.")
MODEL_VERSION = _gauge("model_version", "Number of the loaded model.")
MODEL_PHRASES = _gauge("model_phrases", "Phrases in the loaded model.")
MODEL_SHOUTS = _gauge("model_shouts", "Shouts in the loaded model.")
REQUESTS = _counter("requests", "Requests, by ok or error code.", "interface", "outcome", "variant")
REQUEST_SECONDS = _histogram(
    "request_duration_seconds", "Time to score.", _FAST, "interface", "variant"
)
REQUEST_DELAY = _histogram("request_delay_seconds", "From a request's timestamp to reply.", _FAST)
VERDICTS = _counter("verdicts", "Tips scored.", "verdict")
DROPPED = _counter("dropped_tips", "Tips left out of a ranking.", "reason")
STORED_RECORDS = _gauge("stored_records", "Tips and venues in this scorer's copy.", "kind")
STORED_LAG = _gauge("stored_lag_records", "Records of tips and venues that are not yet read.")
STORED_REJECTED = _counter("stored_rejected", "Tips and venues sent to the rejected topic.")

ROLE_HEALTHY = _gauge("role_healthy", "1 if a role is making progress.", "role")
ROLE_RESTARTS = _counter("role_restarts", "Times that a role's process was started again.", "role")


def add_summary(summary: Summary, retracted: bool) -> None:
    if retracted:
        RETRACTED.inc(summary.shouts)
    else:
        WITHOUT_HOUR.inc(summary.without_hour)
        add_counts(SHOUTS, summary.languages)
    add_counts(SKIPPED, summary.skipped)
    add_counts(REJECTED, summary.rejected)


def add_counts(counter: Counter, counts: Mapping[str, int]) -> None:
    for label, count in counts.items():
        counter.labels(label).inc(count)


def exposition() -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
