"""Turn records into a batch that can be counted.

The result depends on the records and the rules alone, never on the wall clock or the model.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from timely_tips.model.arrays import Ints, factorised, small_numbers
from timely_tips.model.clock.buckets import calendar_of
from timely_tips.model.clock.local_time import instant
from timely_tips.model.counting.count import Shouts
from timely_tips.model.counting.slots import AUTHOR_FOLDS, NO_SLOT, hour_slot, season_slot
from timely_tips.model.counting.summary import Summary
from timely_tips.model.language.codes import LANGUAGES, language_code
from timely_tips.model.language.identify import shout_languages
from timely_tips.model.places.regions import country_of
from timely_tips.model.text.utf8 import Texts
from timely_tips.streams.shout_checks import Checked, Reject, ShoutRules, check_shouts
from timely_tips.streams.shout_message import Shout

__all__ = ["Decoded", "ShoutRules", "decode_shouts"]

_UNTAGGED = -1
_LAST_FOLD = AUTHOR_FOLDS - 1


class Decoded(NamedTuple):
    shouts: Shouts
    summary: Summary
    rejects: list[Reject]
    skips: list[int]  # positions among the values
    latest: datetime | None  # when the last shout was written


def decode_shouts(values: Sequence[bytes | None], rules: ShoutRules) -> Decoded:
    checked = check_shouts(values, rules)
    texts, languages = Texts.of([shout.text for shout in checked.shouts]), _languages(checked)
    by_language = enumerate(np.bincount(languages).tolist())
    summary = checked.summary + Summary(
        languages={LANGUAGES[code]: n for code, n in by_language if n}
    )
    latest = instant(checked.moments[-1]) if checked.moments else None
    shouts = Shouts(texts, languages, *_slots(checked))
    return Decoded(shouts, summary, checked.rejects, checked.skips, latest)


def _languages(checked: Checked) -> Ints:
    tags, which = factorised([shout.lang for shout in checked.shouts])
    codes = [language_code(tag) if tag and tag != "und" else _UNTAGGED for tag in tags]
    languages = np.array(codes, np.int64)[which]
    if untagged := np.flatnonzero(languages == _UNTAGGED).tolist():
        texts = [checked.shouts[index].text for index in untagged]
        countries = list(map(country_of, checked.regions[untagged].tolist()))
        languages[untagged] = shout_languages(texts, countries)
    return languages


def _slots(checked: Checked) -> tuple[Ints, Ints]:
    folds = _folds(checked.shouts)
    hours = small_numbers([moment.hour for moment in checked.moments])
    years, weeks, weekdays = calendar_of(checked.days)
    return (
        np.where(checked.hours_known, hour_slot(weekdays * 24 + hours, folds), NO_SLOT),
        season_slot(years, checked.regions, weeks, folds),
    )


def _folds(shouts: Sequence[Shout]) -> Ints:
    return small_numbers(
        [
            xxh3_64_intdigest(f"{shout.user_id}".encode()) & _LAST_FOLD
            if shout.user_id or shout.user_id == 0
            else xxh3_64_intdigest(shout.text.encode()) & _LAST_FOLD | AUTHOR_FOLDS
            for shout in shouts
        ]
    )
