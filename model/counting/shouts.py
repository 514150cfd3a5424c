"""A batch of shouts, with the slots in which each counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from timely_tips.model.arrays import Bools, Ints, small_numbers
from timely_tips.model.clock.buckets import calendar_of
from timely_tips.model.counting.slots import AUTHOR_FOLDS, NO_SLOT, hour_slot, season_slot
from timely_tips.model.text.utf8 import Texts

_LAST_FOLD = AUTHOR_FOLDS - 1


class Shouts(NamedTuple):
    """A batch, as columns."""

    texts: Texts
    languages: Ints
    hour_slots: Ints  # NO_SLOT where the hour is unknown
    season_slots: Ints

    @classmethod
    def of(
        cls,
        *,
        texts: Sequence[str],
        authors: Sequence[str | int | None],
        languages: Ints,
        regions: Ints,
        days: Ints,
        hours: Ints,
        hours_known: Bools,
    ) -> "Shouts":
        """`days` are the ordinals of local dates, and `hours` the local hours of the day."""
        folds = _folds(texts, authors)
        years, weeks, weekdays = calendar_of(days)
        return cls(
            Texts.of(texts),
            languages,
            np.where(hours_known, hour_slot(weekdays * 24 + hours, folds), NO_SLOT),
            season_slot(years, regions, weeks, folds),
        )


def _folds(texts: Sequence[str], authors: Sequence[str | int | None]) -> Ints:
    return small_numbers(
        [
            xxh3_64_intdigest(f"{author}".encode()) & _LAST_FOLD
            if author or author == 0
            else xxh3_64_intdigest(text.encode()) & _LAST_FOLD | AUTHOR_FOLDS
            for text, author in zip(texts, authors, strict=True)
        ]
    )
