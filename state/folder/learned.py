"""A folder that learns with no broker, through the same segments and totals as a worker."""

import shutil
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import zstandard

from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.estimation.estimator import FEW_VOICES, Estimator
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.state.folder.kept_lists import with_kept_lists
from timely_tips.state.folder.layout import read_commit, replacing, save_model
from timely_tips.state.models.log import Commit
from timely_tips.state.rocks import open_rocks
from timely_tips.state.segments.store import SegmentStore
from timely_tips.state.settings.values import lists_digest
from timely_tips.state.totals.totals import Totals, summary_of


def load_sketch(folder: Path, warn: Callable[[str], None]) -> AdmissionSketch:
    """As the last run left it, so that a phrase's first mentions add up from run to run."""
    path = folder / "gate"
    try:
        return AdmissionSketch.resumed(zstandard.decompress(path.read_bytes()))
    except FileNotFoundError:
        return AdmissionSketch()
    except zstandard.ZstdError:
        warn(f"{path} is damaged. Phrases of two or three words may lose two new mentions each.")
        return AdmissionSketch()


def save_sketch(folder: Path, sketch: AdmissionSketch) -> None:
    with replacing(folder / "gate") as file:
        file.write(zstandard.ZstdCompressor(level=-1, write_checksum=True).compress(sketch.state()))


def refresh_folder(
    folder: Path,
    store: SegmentStore,
    estimation: EstimationSettings,
    buffer_bytes: int,
    warn: Callable[[str], None] | None = None,
) -> Commit:
    """Estimate a model from all of the folder's segments, and swap it in."""
    estimation = with_kept_lists(folder, estimation)
    estimator = Estimator(estimation)
    scratch = folder / "totals"
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        with closing(open_rocks(scratch)) as db:
            totals = Totals(db, buffer_bytes)
            for source in store.sources():
                totals.follow(store, source)
            snapshot = estimator.snapshot(totals)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    if warn and estimator.has_few_voices:
        warn(FEW_VOICES)
    previous = read_commit(folder)
    commit = Commit(
        number=previous.number + 1 if previous else 1,
        refreshed_at=datetime.now(UTC),
        summary=summary_of(totals.progress()),
        lists=lists_digest(estimation),
    )
    store.db.flush_wal(sync=True)  # or a power cut could keep the model and lose its counts
    save_model(folder, commit, snapshot)
    return commit
