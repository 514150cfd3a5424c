"""Turn records into a batch that can be counted.

The result depends on the records and the rules alone, never on the wall clock or the model.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints, factorised, small_numbers
from timely_tips.model.clock.local_time import instant
from timely_tips.model.counting.shouts import Shouts
from timely_tips.model.counting.summary import Summary
from timely_tips.model.language.identify import shout_languages
from timely_tips.model.places.regions import country_of
from timely_tips.model.text.language_codes import LANGUAGES, language_code
from timely_tips.streams.decoders.checks import Checked, Reject, ShoutRules, check_shouts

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
    languages = _languages(checked)
    by_language = enumerate(np.bincount(languages).tolist())
    summary = checked.summary + Summary(
        languages={LANGUAGES[code]: n for code, n in by_language if n}
    )
    latest = instant(checked.moments[-1]) if checked.moments else None
    shouts = Shouts.of(
        texts=[shout.text for shout in checked.shouts],
        authors=[shout.user_id for shout in checked.shouts],
        languages=languages,
        regions=checked.regions,
        days=checked.days,
        hours=small_numbers([moment.hour for moment in checked.moments]),
        hours_known=checked.hours_known,
    )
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
