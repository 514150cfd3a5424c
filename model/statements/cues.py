"""Find the few tips that may state a time, so that nine in ten need no closer look."""

import re
from functools import cache

from timely_tips.model.arrays import Bools, Bytes, Ints
from timely_tips.model.compiling import loop
from timely_tips.model.statements.days import EVERY_DAY
from timely_tips.model.statements.time_words import UNSPACED, TimeWords
from timely_tips.model.text.tokens import Tokens, tokenise
from timely_tips.model.text.word_table import value_of, word_table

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


def may_state(tokens: Tokens, tips: Ints, language: int, words: TimeWords) -> Ints:
    """Those of some texts that have a cue of this language among their tokens."""
    # The tokeniser takes "1700-1900" for a phone number, and leaves it out.
    is_cued = tokens.has_phone[tips]
    columns = tokens.text, tokens.bounds, tokens.keys, tokens.starts, tokens.ends
    _mark_cued(*columns, _cue_table(language, words), tips, is_cued)
    return tips[is_cued]


@loop
def _mark_cued(
    text: Bytes,
    bounds: Ints,
    keys: Ints,
    starts: Ints,
    ends: Ints,
    table: Ints,
    tips: Ints,
    is_cued: Bools,
) -> None:
    for position, tip in enumerate(tips):
        before = 0  # the flags of the word before
        for at in range(bounds[tip], bounds[tip + 1]):
            flags, is_first = value_of(table, keys[at]), at == bounds[tip]
            # The byte before a text's first word may not be part of the text.
            if _ZERO <= text[starts[at]] <= _NINE and (is_first or text[starts[at] - 1] != _DOLLAR):
                is_long = ends[at] - starts[at] > 2  # as "4pm" and "4:30" are
                flags |= _IS_NUMBER | _IS_CUE if is_long else _IS_NUMBER
            if (
                flags & _IS_CUE
                or (before & _IS_NUMBER and flags & (_IS_NUMBER | _GOES_AFTER))
                or (before & _GOES_BEFORE and flags & _IS_NUMBER)
                or (not is_first and value_of(table, keys[at - 1] * _SCRAMBLE + keys[at]))
            ):
                is_cued[position] = True
                break
            before = flags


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
