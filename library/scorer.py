"""Rank tips and look up phrases, through the same code as the service."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from threading import Lock
from typing import Any, Self, Unpack

import msgspec

from timely_tips.agents.live.opening import open_serving
from timely_tips.agents.live.serving import Serving
from timely_tips.model.clock.place import place_of
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.ranking.reply import Reply
from timely_tips.model.ranking.request import Venue, WeightChanges
from timely_tips.model.ranking.settings import DEFAULT_CACHE_MEGABYTES, ScoringSettings
from timely_tips.model.text.language_codes import language_code
from timely_tips.streams.connection import Connection
from timely_tips.streams.kafka.topics import DEFAULT_PREFIX, Cluster, Topics
from timely_tips.streams.messages.request_building import RequestFields, TipsGiven, build_request
from timely_tips.streams.messages.request_decoding import converted, decode_request


class Scorer:
    """A folder that `learn` wrote, a cluster's live model, or with neither the priors alone.

    It goes by the settings, tips and venues that are stored there; its own keywords beat those
    settings. It is safe to share between threads. `broker` and `prefix` are as for `Client`.
    """

    def __init__(
        self,
        folder: str | Path | None = None,
        *,
        broker: str | Connection | None = None,
        prefix: str = DEFAULT_PREFIX,
        timezone: str | None = None,
        weights: Mapping[str, float] | None = None,
        profile: str | Path | None = None,
        quality: str | Path | None = None,
        cache_megabytes: int = DEFAULT_CACHE_MEGABYTES,
    ) -> None:
        if folder is not None and broker is not None:
            raise TimelyTipsError("give a Scorer a folder or a broker, not both")
        self._place: Path | Cluster | None = None if folder is None else Path(folder)
        if broker is not None:
            connection = Connection(broker) if isinstance(broker, str) else broker
            self._place = Cluster(connection, Topics(prefix))
        self._follows = broker is not None
        changes = converted(dict(weights or {}), WeightChanges)
        self._flags = ScoringSettings.load(changes, timezone, profile, quality, cache_megabytes)
        self._by_process: dict[int, Serving] = {}
        self._opening = Lock()
        self._serving()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def reload(self) -> None:
        """Take up what was added to the folder since. A cluster is followed without this."""
        if not self._follows:
            self._serving().update()

    def close(self) -> None:
        """Stop following the cluster. A later call starts again."""
        if serving := self._by_process.pop(self._process(), None):
            serving.close()

    def score(self, tips: TipsGiven | None = None, **fields: Unpack[RequestFields]) -> Reply:
        """Rank tips. The arguments are a request's fields; a tip's id defaults to its position."""
        decoded, serving = (
            decode_request(build_request({"id": ""}, tips, **fields)),
            self._serving(),
        )
        return serving.answerer.reply(*decoded, serving.version, time.time())

    def answer(self, request: bytes) -> bytes:
        """The JSON reply to a JSON request, exactly as on the topics. No request makes it raise."""
        serving = self._serving()
        return serving.answerer.answer(request, serving.version, time.time()).reply

    def phrase(
        self, text: str, *, lang: str | None = None, venue: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """A phrase's counts and curves, as `timely-tips phrase --json` prints them."""
        place = converted(dict(venue or {}), Venue)
        region, *_ = place_of(place.country, place.timezone, place.lat, place.lon)
        version = self._serving().version
        language = language_code(lang) if lang else version.language_of(text)
        found: dict[str, Any] = msgspec.to_builtins(version.model.describe(text, language, region))
        return found

    def _serving(self) -> Serving:
        process = self._process()
        if serving := self._by_process.get(process):
            return serving
        with self._opening:
            if process not in self._by_process:
                self._by_process[process] = open_serving(self._place, self._flags, self._follows)
            return self._by_process[process]

    def _process(self) -> int:
        """Threads and connections do not survive a fork, so a child follows the cluster anew."""
        return os.getpid() if self._follows else 0
