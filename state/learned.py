"""A folder that learns with no broker, through the same ledger and totals as a worker."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.folder import locked, read_commit, save_model
from timely_tips.state.model_log import Commit
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments import SegmentStore
from timely_tips.state.totals import Totals, summary_of

_LEAST_BLOB_BYTES = 1 << 17  # above the fingerprints of a block of rows, which stay for ever


@contextmanager
def learning_in(folder: Path) -> Iterator[SegmentStore]:
    if (folder / "cluster.json").exists():
        raise TimelyTipsError(f"{folder} is a worker's folder. Use another, or use --broker.")
    with locked(folder):
        read_commit(folder)  # refuses a newer format before anything is written
        try:
            db = open_rocks(folder / "segments", _LEAST_BLOB_BYTES)
        except Exception as error:  # rocksdict raises nothing more precise
            raise TimelyTipsError(
                f"{folder} is damaged ({error}). Learn or restore into an empty folder."
            ) from None
        with closing(db):
            yield SegmentStore(db)


def refresh_folder(
    folder: Path, store: SegmentStore, estimation: EstimationSettings, buffer_bytes: int
) -> Commit:
    """Estimate a model from all of the folder's segments, and swap it in."""
    scratch = folder / "totals"
    shutil.rmtree(scratch, ignore_errors=True)
    with closing(open_rocks(scratch)) as db:
        totals = Totals(db, buffer_bytes)
        for source in store.sources():
            totals.follow(store, source)
        snapshot = Estimator(estimation).snapshot(totals)
    shutil.rmtree(scratch)
    previous = read_commit(folder)
    commit = Commit(
        number=previous.number + 1 if previous else 1,
        refreshed_at=datetime.now(UTC),
        summary=summary_of(totals.progress()),
    )
    store.db.flush_wal(sync=True)  # the model must not outlive the counts that it came from
    save_model(folder, commit, snapshot)
    return commit
