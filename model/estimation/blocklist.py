"""Keep phrases out of the model."""

from collections.abc import Sequence

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.counting.tally import Tally
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.text.language_codes import ENGLISH, TURKISH, UNKNOWN
from timely_tips.model.text.normalise import normalise
from timely_tips.model.text.phrases import (
    LANGUAGE_MASK,
    MAX_WORDS,
    NO_PHRASE,
    phrase_ids,
    phrases_in,
)
from timely_tips.model.text.tokens import tokenise


class Blocklist:
    """A blocked phrase is blocked in every language, and so is any longer phrase that holds it."""

    def __init__(self, phrases: Sequence[str]) -> None:
        # English drops accents and Turkish has its own capitals. As `und`, no word is glue.
        spellings = [
            spelling
            for phrase in phrases
            for spelling in normalise([phrase] * 3, (UNKNOWN, ENGLISH, TURKISH))
        ]
        self._ids = phrase_ids(spellings, [UNKNOWN] * len(spellings))
        for phrase, phrase_id in zip(phrases, self._ids[::3], strict=True):
            if phrase_id == NO_PHRASE:
                raise TimelyTipsError(
                    f"cannot block {phrase[:60]!r}: give one to {MAX_WORDS} words with no"
                    " punctuation between them (links and @mentions are never phrases)"
                )

    def __bool__(self) -> bool:
        return bool(len(self._ids))

    def without_blocked(self, rows: Tally) -> Tally:
        return rows.take(np.flatnonzero(~self.blocks(rows.ids, rows.spellings()))) if self else rows

    def blocks(self, ids: Ints, spellings: Sequence[str]) -> Bools:
        languages = [UNKNOWN] * len(ids)
        tokens = tokenise(spellings, languages)
        held = phrases_in(tokens, languages)
        starts_blocked = (np.isin(held, self._ids) & (held != NO_PHRASE)).any(axis=1)
        blocked = np.isin(ids & ~LANGUAGE_MASK, self._ids)
        blocked[np.arange(len(ids)).repeat(np.diff(tokens.bounds))[starts_blocked]] = True
        return blocked
