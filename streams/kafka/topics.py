"""The names of a deployment's topics and groups, and the settings that they need."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from timely_tips.model.errors import TimelyTipsError
from timely_tips.streams.connection import Connection

DEFAULT_PREFIX = "timely-tips"
DEFAULT_PARTITIONS = 6
ROLES = ("count", "refresh", "score")
MAX_RECORD_BYTES = 1_000_000  # what every topic must accept; just under Kafka's default

_MINUTE, _HOUR, _DAY = 60_000, 3_600_000, 86_400_000
_NAME = re.compile(r"[A-Za-z0-9._-]{1,200}")


@dataclass(frozen=True, init=False)
class Topics:
    """`shouts` names an existing topic to read in place of `<prefix>.shouts`."""

    prefix: str
    shouts: str

    def __init__(self, prefix: str = DEFAULT_PREFIX, shouts: str | None = None) -> None:
        object.__setattr__(self, "prefix", prefix)
        object.__setattr__(self, "shouts", shouts or f"{prefix}.shouts")
        for name in (prefix, shouts or prefix):
            if not _NAME.fullmatch(name):
                raise TimelyTipsError(
                    f"{name[:60]!r} cannot name a topic: use up to 200 letters, digits and ._-"
                )
        if [plan.name for plan in plan_topics(self)].count(self.shouts) > 1:
            raise TimelyTipsError(f"{self.shouts} has another use, so it cannot hold the shouts")

    @property
    def owns_shouts(self) -> bool:
        return self.shouts == f"{self.prefix}.shouts"

    @property
    def requests(self) -> str:
        return f"{self.prefix}.requests"

    @property
    def replies(self) -> str:
        return f"{self.prefix}.replies"

    @property
    def rejected(self) -> str:
        return f"{self.prefix}.rejected"

    @property
    def changelog(self) -> str:
        return f"{self.prefix}.counts-changelog"

    @property
    def model(self) -> str:
        return f"{self.prefix}.model"

    @property
    def refresh(self) -> str:
        return f"{self.prefix}.refresh"

    @property
    def published(self) -> str:
        return f"{self.prefix}.published"

    @property
    def retractions(self) -> str:
        return f"{self.prefix}.retractions"

    @property
    def tips(self) -> str:
        return f"{self.prefix}.tips"

    @property
    def venues(self) -> str:
        return f"{self.prefix}.venues"

    @property
    def settings(self) -> str:
        return f"{self.prefix}.settings"

    def group(self, role: str) -> str:
        return f"{self.prefix}.{role}"


@dataclass(frozen=True)
class Cluster:
    """One deployment: a Kafka cluster, and our topics on it."""

    connection: Connection
    topics: Topics = field(default_factory=Topics)


class TopicPlan(NamedTuple):
    name: str
    partitions: int
    settings: Mapping[str, str]
    holds: str
    optional: bool = False  # a worker runs without it, and the command that writes to it creates it
    one_partition: bool = False  # its records are read in one order, so more would lose state

    @property
    def is_state(self) -> bool:
        return self.settings.get("cleanup.policy") == "compact"


def plan_topics(topics: Topics, partitions: int = DEFAULT_PARTITIONS) -> list[TopicPlan]:
    """Every topic of a deployment, the shouts first."""
    hour = _expiring(_HOUR, roll_ms=10 * _MINUTE)
    # With this lag, a refresher that is under an hour behind misses nothing to compaction.
    changelog = _compacted(roll_ms=_HOUR) | {"min.compaction.lag.ms": str(_HOUR)}
    model, published = _compacted(roll_ms=10 * _MINUTE), _compacted(roll_ms=_DAY)
    stored, week = _compacted(roll_ms=_DAY), _expiring(7 * _DAY, roll_ms=6 * _HOUR)
    return [
        TopicPlan(topics.shouts, partitions, {}, "shouts from any producer"),
        TopicPlan(topics.requests, partitions, hour, "scoring requests"),
        TopicPlan(topics.replies, partitions, hour, "replies, keyed by request id"),
        TopicPlan(topics.rejected, 1, week, "unusable records"),
        TopicPlan(topics.changelog, partitions, changelog, "counts; a partition per shouts one"),
        TopicPlan(topics.model, 1, model, "model versions", one_partition=True),
        TopicPlan(topics.refresh, 1, hour, "nothing; its owner is the refresher"),
        TopicPlan(
            topics.published,
            1,
            published,
            "which rows were sent",
            optional=True,
            one_partition=True,
        ),
        TopicPlan(topics.retractions, 1, week, "shouts to take back", optional=True),
        TopicPlan(topics.settings, 1, model, "live settings", optional=True, one_partition=True),
        # One partition keeps an edit and a later deletion in order, whichever clients send them.
        TopicPlan(topics.tips, 1, stored, "stored tips, by id", optional=True),
        TopicPlan(topics.venues, 1, stored, "stored venues, by id", optional=True),
    ]


def fewer_settings(settings: Mapping[str, str]) -> Mapping[str, str]:
    """The settings to try next, on a cluster that has refused these. The essential ones all stay.

    >>> fewer_settings({"cleanup.policy": "compact", "segment.ms": "600000"})
    {'cleanup.policy': 'compact'}
    """
    for dispensable in ("segment.", "min.compaction.", "max.message."):
        fewer = {key: value for key, value in settings.items() if not key.startswith(dispensable)}
        if fewer != settings:
            return fewer
    return settings


def faults_of(plan: TopicPlan, partitions: int, settings: Mapping[str, str]) -> list[str]:
    """A message for each setting of an existing topic that would lose records or state."""
    faults = []
    policies = {policy.strip() for policy in settings["cleanup.policy"].split(",")}
    if plan.is_state:
        expires = settings["retention.ms"] != "-1" or settings["retention.bytes"] != "-1"
        if "delete" in policies and expires:
            faults.append("retention would delete its state: set cleanup.policy=compact")
        if int(settings["max.message.bytes"]) < MAX_RECORD_BYTES:
            faults.append(f"set max.message.bytes to {MAX_RECORD_BYTES} or more")
        if plan.one_partition and partitions > 1:
            faults.append(f"it has {partitions} partitions: recreate it with one")
    elif plan.settings and "compact" in policies:
        faults.append("compaction would drop or refuse records: set cleanup.policy=delete")
    return [f"{plan.name}: {fault}" for fault in faults]


# Kafka deletes and compacts closed segments only, so both kinds close theirs early.
def _expiring(retention_ms: int, roll_ms: int) -> dict[str, str]:
    return {
        "cleanup.policy": "delete",
        "retention.ms": str(retention_ms),
        "segment.ms": str(roll_ms),
    }


def _compacted(roll_ms: int) -> dict[str, str]:
    return {
        "cleanup.policy": "compact",
        "segment.bytes": str(64 << 20),
        "segment.ms": str(roll_ms),
        "max.message.bytes": "1048588",
    }
