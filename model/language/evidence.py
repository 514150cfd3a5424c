"""What the words of a text say about its language.

Each word has a row: a log-likelihood for every language, 0 for those that suit it best. A known
word's row is looked up, and any other's is summed from py3langid's byte n-grams. Rows have a
floor, so that one name, loan word or typo never decides. `tools/language/build.py` makes the
tables.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints, inlined, kernel, loop
from timely_tips.model.text.characters import character_at
from timely_tips.model.text.links import link_at
from timely_tips.model.text.words import mix

TABLES_FILE = Path(__file__).with_name("evidence.npz")

NO_SCRIPT, LATIN, CJK = range(3)  # the other scripts need no names here
STEP = 1 / 8  # rows hold whole numbers of these
ROW_MASK = (1 << 20) - 1
MAX_NGRAM = 5
IMPOSSIBLE = -1e4

_MAX_CHARACTERS = 240  # of a text; more would not change the answer
_MAX_WORD_BYTES = 48
_LONE_LETTER = 5  # bytes, with its two spaces
_OVERLAP = 2.4  # n-grams overlap, so their sum overstates the evidence
_ASCII_FLOOR, _FLOOR = -4.0, -7.0
_NAME_WEIGHT = 0.4  # for capitalised words, hashtags, and a plain unknown word that stands alone
_SPACE, _AT, _HASH, _A, _Z, _ZERO, _NINE = b" @#AZ09"
_INSIDE_LINKS = tuple(b".:@")


class Tables(NamedTuple):
    scripts: Bytes  # of each character of Unicode's first plane
    folded: NDArray[np.uint32]  # its plain lower-case form, as UTF-8 with the first byte lowest
    votes: NDArray[np.float32]  # how much it says that the text is in its script
    writes: Bools  # [script, column]: whether that language uses the script
    slots: Ints  # an open-addressed map: a key's high bits, and its row in the `ROW_MASK`
    rows: NDArray[np.int8]


class Evidence(NamedTuple):
    scores: Floats  # [text, column], from the words in the text's main script
    script_share: Floats  # how much of the text is in that script
    words: Ints


def weigh(texts: Sequence[str]) -> Evidence:
    encoded = [
        unicodedata.normalize("NFC", text[:_MAX_CHARACTERS]).encode(errors="replace")
        for text in texts
    ]
    ends = np.fromiter(map(len, encoded), np.int64, len(encoded)).cumsum()
    return Evidence(*_weigh(np.frombuffer(b"".join(encoded), np.uint8), ends, *_tables()))


@cache
def column_tags() -> tuple[str, ...]:
    """The language of each column. Some are unsupported, and only there to be told apart."""
    with np.load(TABLES_FILE) as arrays:
        return tuple(arrays["tags"].tolist())


@cache
def _tables() -> Tables:
    with np.load(TABLES_FILE) as arrays:
        return Tables(*(arrays[name] for name in Tables._fields))


@inlined
def key_of(word: Bytes, start: int, end: int, whole: bool) -> int:
    """The key of a whole word, or of an n-gram."""
    key = 0x1F3D5B79 if whole else 0x2C9277B5
    for at in range(start, end):
        key = (key ^ int(word[at])) * 0x100000001B3
    return mix(key, 0)


@inlined
def _row_of(slots: Ints, key: int) -> int:
    """A key's row, or 0 if it has none."""
    slot = key & len(slots) - 1
    while slots[slot] and (slots[slot] ^ key) & ~ROW_MASK:
        slot = slot + 1 & len(slots) - 1
    return int(slots[slot]) & ROW_MASK


@loop
def spell_out(word: Bytes, size: int, slots: Ints, rows: NDArray[np.int8], row: Floats) -> None:
    """Fill in the row of `word[:size]`, which has a space at each end, from its n-grams."""
    for column in range(len(row)):
        row[column] = 0
    floor = _ASCII_FLOOR
    for end in range(2, size + 1):
        if word[end - 1] > 0x7F:
            floor = _FLOOR
        for start in range(max(end - MAX_NGRAM, 0), end - 1):
            found = _row_of(slots, key_of(word, start, end, False))
            if found:  # like py3langid, count only the longest that ends here
                for column in range(len(row)):
                    row[column] += rows[found, column]
                break
    best = row[0]
    for value in row:
        best = max(best, value)
    for column in range(len(row)):
        row[column] = max((row[column] - best) * np.float32(STEP / _OVERLAP), np.float32(floor))


@kernel
def _weigh(
    text: Bytes,
    text_ends: Ints,
    scripts: Bytes,
    folded: NDArray[np.uint32],
    votes: Floats,
    writes: Bools,
    slots: Ints,
    rows: NDArray[np.int8],
) -> tuple[Floats, Floats, Ints]:
    columns = rows.shape[1]
    scores = np.zeros((len(text_ends), columns), np.float32)
    shares = np.zeros(len(text_ends), np.float32)
    words = np.zeros(len(text_ends), np.int64)
    by_script = np.zeros((len(writes), columns), np.float32)
    polls = np.zeros(len(writes), np.float32)
    row = np.zeros(columns, np.float32)
    word = np.zeros(_MAX_WORD_BYTES + 8, np.uint8)
    word[0] = _SPACE
    at = 0
    for index, limit in enumerate(text_ends):
        text_start, scale = at, 1.0
        while at < limit:
            start = at
            at, script, size, vote = _read_word(text, at, limit, scripts, folded, votes, word)
            if script == NO_SCRIPT:
                while text[start] == _AT and at < limit and _SPACE < text[at] < 0x7F:
                    at += 1
                continue
            if script == LATIN and at < limit and text[at] in _INSIDE_LINKS:
                is_link, link_end = link_at(text, start, limit)
                if is_link:
                    at = max(at, link_end)
                    continue
            if script == LATIN and at - start <= 2 and at < limit and _ZERO <= text[at] <= _NINE:
                continue  # a code, such as B52
            is_tag = start > text_start and text[start - 1] == _HASH
            is_name = is_tag or (_A <= text[start] <= _Z and words[index] > 0)
            is_name = is_name and not (at > start + 1 and _A <= text[start + 1] <= _Z)
            weight = np.float32(_NAME_WEIGHT if is_name else 1)
            known = _row_of(slots, key_of(word, 1, size - 1, True))
            if known:
                for column in range(columns):
                    by_script[script, column] += weight * np.float32(STEP) * rows[known, column]
            elif script != LATIN and size <= _LONE_LETTER and vote < 1:  # as in the face (･ω･)
                continue
            else:
                spell_out(word, size, slots, rows, row)
                for column in range(columns):
                    by_script[script, column] += weight * row[column]
            words[index] += 1
            is_plain = script == LATIN and not known and not vote
            scale = _NAME_WEIGHT if is_plain and words[index] == 1 else 1.0
            # Latin names and brands turn up in every script, so only known words vote in full.
            polls[script] += weight * (2 if known else 1) if script == LATIN else vote
        main, total = NO_SCRIPT, 0.0
        for script in range(len(polls)):
            total += polls[script]
            main = script if polls[script] > polls[main] else main
        if total:
            shares[index] = polls[main] / total
            for column in range(columns):
                possible = writes[main, column]
                scores[index, column] = scale * by_script[main, column] if possible else IMPOSSIBLE
        for script in range(len(polls)):
            if polls[script]:
                polls[script] = 0
                for column in range(columns):
                    by_script[script, column] = 0
    return scores, shares, words


@inlined
def _read_word(
    text: Bytes,
    at: int,
    limit: int,
    scripts: Bytes,
    folded: NDArray[np.uint32],
    votes: Floats,
    word: Bytes,
) -> tuple[int, int, int, float]:
    """Fold a run of one script into `word`. Returns its end, script, size and votes.

    A Chinese or Japanese character is a word by itself, and so is anything but a letter.
    """
    script, size, vote = -1, 1, 0.0
    while at < limit:
        point, width = character_at(text, at)
        point = point if point < len(scripts) else _SPACE
        if script >= 0 and scripts[point] != script:
            break
        script = int(scripts[point])
        at += width
        vote += votes[point]
        letter = int(folded[point]) if size < _MAX_WORD_BYTES else 0
        while letter:
            word[size] = letter & 0xFF
            letter >>= 8
            size += 1
        if script in (NO_SCRIPT, CJK):
            break
    word[size] = _SPACE
    return at, script, size + 1, vote
