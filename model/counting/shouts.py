"""A batch of shouts, with the slots in which each counts."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from timely_tips.model.arrays import Bools, Ints, small_numbers
from timely_tips.model.clock.buckets import calendar_of
from timely_tips.model.counting.slots import FOLDS, NO_SLOT, hour_slots, week_slots
from timely_tips.model.counting.summary import Summary
from timely_tips.model.text.language_codes import LANGUAGES
from timely_tips.model.text.utf8 import Texts

_NUMBER = re.compile(r"\d[\d.,:]*")


class Shouts(NamedTuple):
    """A batch, as columns."""

    texts: Texts
    languages: Ints
    hour_slots: Ints  # NO_SLOT where the hour is unknown
    week_slots: Ints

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
            np.where(
                hours_known, hour_slots(years, regions, weekdays * 24 + hours, folds), NO_SLOT
            ),
            week_slots(years, regions, weeks, folds),
        )

    @classmethod
    def joined(cls, parts: Sequence["Shouts"]) -> "Shouts":
        texts, *columns = zip(*parts, strict=True)
        return cls(Texts.joined(texts), *map(np.concatenate, columns))

    def part(self, some: slice) -> "Shouts":
        return Shouts._make(column[some] for column in self)

    def summary(self) -> Summary:
        by_language = enumerate(np.bincount(self.languages).tolist())
        return Summary(
            shouts=len(self.texts),
            without_hour=int(np.count_nonzero(self.hour_slots == NO_SLOT)),
            languages={LANGUAGES[code]: n for code, n in by_language if n},
        )


def _folds(texts: Sequence[str], authors: Sequence[str | int | None]) -> Ints:
    """A voice is an author or, failing that, a text without its numbers."""
    voices = [
        f"{author}" if author or author == 0 else _NUMBER.sub("", text)
        for text, author in zip(texts, authors, strict=True)
    ]
    return small_numbers([xxh3_64_intdigest(voice.encode()) % FOLDS for voice in voices])
