"""Find the few tips that may state a time, so that nine in ten need no closer look."""

import re
from functools import cache

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.statements.days import EVERY_DAY
from timely_tips.model.statements.time_words import UNSPACED, TimeWords
from timely_tips.model.text.tokens import Tokens, tokenise
from timely_tips.model.text.word_table import values_of, word_table

# A statement has a word of one of these kinds, or else a number that may be a time or a date.
_ENOUGH_ALONE = frozenset(
    {"days", "short_day", "all_day", "all_year", "hour", "passing", "temporary", "shut"}
)
_LIKE_NUMBERS = frozenset({"number", "day_letter", "month"})
_BEFORE_NUMBERS = frozenset({"from", "until", "at", "between", "minutes_before", "deadline"})
_AFTER_NUMBERS = frozenset(
    {"to", "half", "part", "hour_mark", "hour_word", "minutes_after", "from_after", "until_after"}
)
_IS_CUE, _IS_NUMBER, _GOES_BEFORE, _GOES_AFTER = 1, 2, 4, 8
_SCRAMBLE = 0x2545F4914F6CDD1D  # any large odd number, to make one key of two
_ZERO, _NINE, _DOLLAR = b"09$"
_IN_UNSPACED_SCRIPT = re.compile(f"[{UNSPACED}]")


def may_state(tokens: Tokens, language: int, words: TimeWords) -> Bools:
    """For each text, whether it has a cue of this language among its tokens."""
    table, keys = _cue_table(language, words), tokens.keys
    flags = values_of(table, keys)
    first_bytes = tokens.text[tokens.starts]
    is_price = tokens.text[tokens.starts - 1] == _DOLLAR
    has_digit = (first_bytes >= _ZERO) & (first_bytes <= _NINE) & ~is_price
    is_long = tokens.ends - tokens.starts > 2  # as "4pm" and "4:30" are
    is_number = has_digit | (flags & _IS_NUMBER > 0)
    is_cue = (flags & _IS_CUE > 0) | (has_digit & is_long)
    is_cue[:-1] |= values_of(table, keys[:-1] * _SCRAMBLE + keys[1:]) > 0
    is_cue[:-1] |= is_number[:-1] & (is_number[1:] | (flags[1:] & _GOES_AFTER > 0))
    is_cue[1:] |= is_number[1:] & (flags[:-1] & _GOES_BEFORE > 0)
    cues_before: Ints = np.flatnonzero(is_cue).searchsorted(tokens.bounds)
    # The tokeniser takes "1700-1900" for a phone number, and leaves it out.
    return (cues_before[1:] > cues_before[:-1]) | tokens.has_phone


@cache
def cue_pattern(words: TimeWords) -> re.Pattern[str] | None:
    """For a language without spaces, whose tokens depend on their neighbours. Else None."""

    def any_of(wanted: frozenset[str]) -> str:
        listed = (phrase for phrase, kinds in words.phrases.items() if wanted & kinds.keys())
        return "|".join(map(re.escape, listed))

    if not _IN_UNSPACED_SCRIPT.search(cues := any_of(_ENOUGH_ALONE)):
        return None
    after = any_of(_AFTER_NUMBERS | {"and", "colon"})
    return re.compile(rf"{cues}|\d\.\d|(?:\d|{any_of(_LIKE_NUMBERS)})(?: ?(?:{after}|,)| \d)")


@cache
def _cue_table(language: int, words: TimeWords) -> Ints:
    """Flags by the key of a word, or of the last two words of a longer cue."""
    tokens = tokenise(list(words.phrases), [language] * len(words.phrases))
    keys, bounds = tokens.keys.tolist(), tokens.bounds.tolist()
    pairs = (tokens.keys[:-1] * _SCRAMBLE + tokens.keys[1:]).tolist()
    flags: dict[int, int] = {}
    for kinds, first, end in zip(words.phrases.values(), bounds, bounds[1:], strict=False):
        if first == end or kinds.get("days") == EVERY_DAY.named:  # "daily" alone says nothing
            continue
        for key, flag, wanted in (
            (keys[first] if end - first == 1 else pairs[end - 2], _IS_CUE, _ENOUGH_ALONE),
            (keys[first], _IS_NUMBER, _LIKE_NUMBERS),
            (keys[end - 1], _GOES_BEFORE, _BEFORE_NUMBERS),
            (keys[first], _GOES_AFTER, _AFTER_NUMBERS),
        ):
            if not wanted.isdisjoint(kinds):
                flags[key] = flags.get(key, 0) | flag
    return word_table(flags, 0)
