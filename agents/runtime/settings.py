"""Everything that a worker is told."""

from dataclasses import dataclass
from pathlib import Path

from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.streams.decoders.rules import ShoutRules
from timely_tips.streams.kafka.topics import Cluster


@dataclass(frozen=True, kw_only=True)
class WorkerSettings:
    cluster: Cluster
    data: Path
    roles: tuple[str, ...]
    rules: ShoutRules
    estimation: EstimationSettings
    scoring: ScoringSettings
    refresh_seconds: float
    buffer_bytes: int
    create_topics: bool
    accept_gaps: bool
    accept_compaction: bool = False
    http_host: str
    http_port: int | None
