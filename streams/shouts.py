"""Turn records into a batch that can be counted.

The result depends on the records and the rules alone, never on the wall clock or the model.
"""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from timely_tips.model.arrays import Ints
from timely_tips.model.clock.buckets import week_of_year
from timely_tips.model.clock.local_time import instant
from timely_tips.model.counting.count import Shouts
from timely_tips.model.counting.slots import AUTHOR_FOLDS, NO_SLOT, hour_slot, season_slot
from timely_tips.model.counting.summary import Summary
from timely_tips.model.language.codes import LANGUAGES, language_code
from timely_tips.model.language.identify import shout_languages
from timely_tips.model.places.regions import country_of
from timely_tips.streams.shout_checks import Checked, Reject, ShoutRules, check_shouts
from timely_tips.streams.shout_message import Shout

__all__ = ["Decoded", "ShoutRules", "decode_shouts"]

_UNTAGGED = -1


class Decoded(NamedTuple):
    shouts: Shouts
    summary: Summary
    rejects: list[Reject]
    skips: list[int]  # positions among the values
    latest: datetime | None  # when the last shout was written


def decode_shouts(values: Sequence[bytes | None], rules: ShoutRules) -> Decoded:
    checked = check_shouts(values, rules)
    texts = [shout.text for shout in checked.shouts]
    languages = _languages(checked, texts)
    by_language = enumerate(np.bincount(languages).tolist())
    summary = msgspec.structs.replace(
        checked.summary, languages={LANGUAGES[code]: n for code, n in by_language if n}
    )
    latest = instant(checked.moments[-1]) if texts else None
    shouts = Shouts(texts, languages, *_slots(checked))
    return Decoded(shouts, summary, checked.rejects, checked.skips, latest)


def _languages(checked: Checked, texts: Sequence[str]) -> Ints:
    tags = [shout.lang for shout in checked.shouts]
    codes = {tag: language_code(tag) if tag and tag != "und" else _UNTAGGED for tag in set(tags)}
    languages = _column(map(codes.__getitem__, tags))
    if untagged := np.flatnonzero(languages == _UNTAGGED).tolist():
        countries = [country_of(checked.regions[index]) for index in untagged]
        languages[untagged] = shout_languages([texts[index] for index in untagged], countries)
    return languages


def _slots(checked: Checked) -> tuple[Ints, Ints]:
    folds = _folds(checked.shouts)
    hours = _column([moment.hour for moment in checked.moments])
    distinct, which = np.unique(_column(map(date.toordinal, checked.moments)), return_inverse=True)
    days = map(date.fromordinal, distinct.tolist())
    calendar = np.array([(day.year, week_of_year(day), day.weekday()) for day in days], np.int64)
    years, weeks, weekdays = calendar.reshape(-1, 3)[which].T
    return (
        np.where(_column(checked.hours_known), hour_slot(weekdays * 24 + hours, folds), NO_SLOT),
        season_slot(years, _column(checked.regions), weeks, folds),
    )


def _folds(shouts: Sequence[Shout]) -> Ints:
    return _column(
        [
            xxh3_64_intdigest(f"{shout.user_id}".encode()) % AUTHOR_FOLDS
            if shout.user_id or shout.user_id == 0
            else xxh3_64_intdigest(shout.text.encode()) % AUTHOR_FOLDS + AUTHOR_FOLDS
            for shout in shouts
        ]
    )


def _column(numbers: Iterable[int]) -> Ints:
    return np.fromiter(numbers, np.int64)
