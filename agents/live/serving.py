"""What answers requests: a model, the settings, and the stored tips, from one place."""

import logging
from collections.abc import Iterable
from pathlib import Path
from threading import Event, Thread
from time import sleep
from typing import Protocol, Self

from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.request import Tip, Venue
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.state.folder.kept_lists import kept_settings
from timely_tips.state.folder.layout import load_model, read_commit
from timely_tips.state.settings.values import SCORING_NAMES, StoredSettings
from timely_tips.state.tips.folder import FolderTips
from timely_tips.streams.messages.answering import Answerer

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_RETRY_SECONDS = 5


class Venues(Protocol):
    def venue(self, venue_id: str) -> Venue | None: ...

    def tips(self, venue_id: str) -> Iterable[Tip]: ...

    def venue_ids(self, limit: int) -> list[str]: ...


class Serving:
    """`version` and `answerer` are each replaced in one step, so any thread may read them.

    A command's `flags` beat the stored settings, so that a change can be tried before it is stored.
    A worker's do not: see `WorkerServing`.
    """

    version: ModelVersion

    def __init__(
        self, flags: ScoringSettings, store: Venues | None, stored: StoredSettings
    ) -> None:
        self.store = store
        self.trouble: str | None = None  # why the last background update failed, if it did
        self._flags = flags
        self._closing = Event()
        self._follower: Thread | None = None
        self._use(stored)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def update(self, wait_seconds: float = 0) -> None:
        """Take up what has changed."""
        sleep(wait_seconds)

    def follow(self) -> None:
        """Keep updating in the background. While that fails, the last state stays."""
        self._follower = Thread(target=self._follow, name="serving", daemon=True)
        self._follower.start()

    def close(self) -> None:
        self._closing.set()
        if self._follower:
            self._follower.join()

    def _take_up(self, stored: StoredSettings) -> None:
        if stored.only(SCORING_NAMES) != self._stored:
            self._use(stored)

    def _use(self, stored: StoredSettings) -> None:
        self.scoring = self._merged(stored).scoring(self._flags)
        self.answerer = Answerer(self.scoring, self.store)
        self._stored = stored.only(SCORING_NAMES)

    def _merged(self, stored: StoredSettings) -> StoredSettings:
        return StoredSettings.of_scoring(self._flags).over(stored)

    def _follow(self) -> None:
        while not self._closing.is_set():
            try:
                self.update(_POLL_SECONDS)
                self.trouble = None
            except Exception as error:
                log.warning("Still using model %d: %s", self.version.number, error)
                self.trouble = str(error)
                self._closing.wait(_RETRY_SECONDS)


class PriorsServing(Serving):
    """Serves the built-in lexicons alone, when there is no folder or cluster."""

    def __init__(self, flags: ScoringSettings) -> None:
        super().__init__(flags, None, StoredSettings())
        self.version = ModelVersion(Model.of_priors(EstimationSettings()))


class FolderServing(Serving):
    store: FolderTips

    def __init__(self, folder: Path, flags: ScoringSettings) -> None:
        self._folder = folder
        self.version = load_model(folder)
        super().__init__(flags, FolderTips(folder), kept_settings(folder))

    def update(self, wait_seconds: float = 0) -> None:
        sleep(wait_seconds)
        commit = read_commit(self._folder)
        if commit is None or commit.refreshed_at != self.version.refreshed_at:
            self.version = load_model(self._folder)
        self.store.update()
        self._take_up(kept_settings(self._folder))
