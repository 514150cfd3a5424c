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
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Bytes, Floats, Ints
from timely_tips.model.compiling import inlined, kernel, loop, slow_from_source
from timely_tips.model.text.characters import character_at
from timely_tips.model.text.contacts import link_at
from timely_tips.model.text.markup import without_markup
from timely_tips.model.text.utf8 import Texts
from timely_tips.model.text.word_table import table_of, value_of
from timely_tips.model.text.words import mix

TABLES_FILE = Path(__file__).with_name("evidence.npz")

NO_SCRIPT, LATIN, CJK = range(3)  # the other scripts need no names here
STEP = 1 / 8  # rows hold whole numbers of these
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
_WORD_SEED, _NGRAM_SEED = 0x1F3D5B79, 0x2C9277B5

# `start` and `end` are in a text's folded letters, and take in a space on each side.
_WORD = np.dtype(
    [(field, np.int64) for field in ("script", "start", "end", "key", "row")]
    + [("weight", np.float32), ("vote", np.float32)]
)
_Words = NDArray[Any]


class Tables(NamedTuple):
    scripts: Bytes  # of each character of Unicode's first plane
    folded: NDArray[np.uint32]  # its plain lower-case form, as UTF-8 with the first byte lowest
    votes: NDArray[np.float32]  # how much it says that the text is in its script
    writes: Bools  # [script, column]: whether that language uses the script
    row_table: Ints  # a word table from each key to its row; row 0 stands for none
    rows: NDArray[np.int8]


class LanguageEvidence(NamedTuple):
    scores: Floats  # [text, column]: the prior, and the words in the text's main script
    best: Ints  # the column with the highest score
    lead: Floats  # over the next
    script_share: Floats  # how much of the text is in its main script
    words: Ints


def weigh_words(
    texts: Sequence[str], priors: Floats, prior_of: Ints, enough: float
) -> LanguageEvidence:
    """Text `i` starts from the scores `priors[prior_of[i]]`.

    Unknown words are slow to spell out, so they are left out if the lead is `enough` whatever
    they say.
    """
    openings = [without_markup(text)[:_MAX_CHARACTERS] for text in texts]
    composed = Texts.of([unicodedata.normalize("NFC", opening) for opening in openings])
    text = np.frombuffer(bytearray(composed.utf8), np.uint8)  # writable, as the tokeniser's is
    return LanguageEvidence(
        *_weigh(text, composed.starts, composed.ends, priors, prior_of, enough, *_tables())
    )


@cache
def column_tags() -> tuple[str, ...]:
    """The language of each column. Some are unsupported, and only there to be told apart."""
    with np.load(TABLES_FILE) as arrays:
        return tuple(arrays["tags"].tolist())


@cache
def _tables() -> Tables:
    with np.load(TABLES_FILE) as arrays:
        columns = {name: arrays[name] for name in Tables._fields if name != "row_table"}
        tables = Tables(**columns, row_table=_row_table(arrays["keys"], arrays["row_of_key"]))
    tables.writes[NO_SCRIPT] = True  # a text with no words could be in any language
    return tables


@slow_from_source
def _row_table(keys: Ints, rows: Ints) -> Ints:
    return table_of(keys, rows, 0)


@inlined
def hash_of(word: Bytes, start: int, end: int, whole: bool) -> int:
    """The key of a whole word, or of an n-gram."""
    key = _WORD_SEED if whole else _NGRAM_SEED
    for at in range(start, end):
        key = _with_byte(key, word[np.uint64(at)])
    return _finished(key)


@inlined
def _with_byte(key: int, byte: int) -> int:
    return (key ^ int(byte)) * 0x100000001B3


@inlined
def _finished(key: int) -> int:
    """44 bits are enough for so few keys, and keep their file small."""
    return mix(key, 0) >> 20


@inlined
def _floor_of(word: Bytes, start: int, end: int) -> float:
    bits = 0
    for at in range(start, end):
        bits |= word[np.uint64(at)]
    return _FLOOR if bits > 0x7F else _ASCII_FLOOR


@loop
def spell_out(word: Bytes, size: int, row_table: Ints, rows: NDArray[np.int8], row: Floats) -> None:
    """Fill in the row of `word[:size]`, which has a space at each end, from its n-grams."""
    for column in range(len(row)):
        row[column] = 0
    for end in range(2, size + 1):
        for start in range(max(end - MAX_NGRAM, 0), end - 1):
            found = value_of(row_table, hash_of(word, start, end, False))
            if found:  # like py3langid, count only the longest that ends here
                for column in range(len(row)):
                    row[column] += rows[found, column]
                break
    best, floor = row[0], _floor_of(word, 0, size)
    for value in row:
        best = max(best, value)
    for column in range(len(row)):
        row[column] = max((row[column] - best) * np.float32(STEP / _OVERLAP), np.float32(floor))


@loop
def _leader(scores: Floats) -> tuple[int, float]:
    """The first column with the highest score, and its lead."""
    best, highest, second = 0, scores[0], np.float32(IMPOSSIBLE)
    for column in range(1, len(scores)):
        if scores[column] > second:
            second = min(scores[column], highest)
            if scores[column] > highest:
                best, highest = column, scores[column]
    return best, highest - second


@kernel
def _weigh(
    text: Bytes,
    starts: Ints,
    ends: Ints,
    priors: Floats,
    prior_of: Ints,
    enough: float,
    scripts: Bytes,
    folded: NDArray[np.uint32],
    votes: Floats,
    writes: Bools,
    row_table: Ints,
    rows: NDArray[np.int8],
) -> tuple[Floats, Ints, Floats, Floats, Ints]:
    texts, columns = len(starts), rows.shape[1]
    scores = np.empty((texts, columns), np.float32)
    best, counts = np.empty(texts, np.int64), np.empty(texts, np.int64)
    leads, shares = np.empty(texts, np.float32), np.empty(texts, np.float32)
    most = 12 * _MAX_CHARACTERS  # bytes in a text, which composing can make three times as long
    words, letters = np.empty(most, _WORD), np.empty(8 * most, np.uint8)
    polls, row = np.empty(len(writes), np.float32), np.empty(columns, np.float32)
    for index in range(texts):
        start, end = starts[index], ends[index]
        count = _read_words(text, start, end, scripts, folded, votes, row_table, letters, words)
        counts[index], score, scale = count, scores[index], _look_up(words[:count], row_table)
        main, shares[index] = _main_script(words[:count], polls)
        for spell in (False, True):
            doubt = _add_up(words[:count], main, letters, row_table, rows, spell, row, score)
            _settle(score, scale, writes[main], priors[prior_of[index]])
            best[index], leads[index] = _leader(score)
            if not doubt or leads[index] - doubt > enough + STEP:
                break
    return scores, best, leads, shares, counts


@loop
def _main_script(words: _Words, polls: Floats) -> tuple[int, float]:
    """The script with the most votes, and its share of them."""
    for script in range(len(polls)):
        polls[script] = 0
    for word in words:
        polls[word.script] += word.vote
    main, total = NO_SCRIPT, 0.0
    for script in range(len(polls)):
        if polls[script]:
            total += polls[script]
            main = script if polls[script] > polls[main] else main
    return main, polls[main] / total if total else 0.0


@loop
def _add_up(
    words: _Words,
    script: int,
    letters: Bytes,
    row_table: Ints,
    rows: NDArray[np.int8],
    spell: bool,
    row: Floats,
    score: Floats,
) -> float:
    """Sum one script's rows into `score`. Returns how far those left out could move a lead."""
    for column in range(len(score)):
        score[column] = 0
    doubt = 0.0
    for word in words:
        if word.script != script:
            continue
        if word.row:
            known, weight = rows[word.row], word.weight * np.float32(STEP)
            for column in range(len(score)):
                score[column] += weight * known[column]
        elif spell:
            spell_out(letters[word.start :], word.end - word.start, row_table, rows, row)
            for column in range(len(score)):
                score[column] += word.weight * row[column]
        else:
            doubt -= word.weight * _floor_of(letters, word.start, word.end)
    return doubt


@loop
def _settle(score: Floats, scale: float, possible: Bools, prior: Floats) -> None:
    """Add the prior, and rule out the languages that are not written in the text's script."""
    for column in range(len(score)):
        said = scale * score[column] if possible[column] else IMPOSSIBLE
        score[column] = np.float32(said) + prior[column]


@loop
def _read_words(
    text: Bytes,
    at: int,
    limit: int,
    scripts: Bytes,
    folded: NDArray[np.uint32],
    votes: Floats,
    row_table: Ints,
    letters: Bytes,
    words: _Words,
) -> int:
    """Fill in `letters` and `words`, and return the number of words."""
    first, count, used = at, 0, 0
    while at < limit:
        start = at
        point, width = character_at(text, at)
        if point >= len(scripts) or scripts[np.uint64(point)] == NO_SCRIPT:
            at += width
            while point == _AT and at < limit and _SPACE < text[at] < 0x7F:
                at += 1
            continue
        script = int(scripts[np.uint64(point)])
        at, end, vote, key = _fold_word(
            text[:limit], at, script, scripts, folded, votes, letters, used
        )
        if script == LATIN and at < limit:
            if text[at] in _INSIDE_LINKS:
                is_link, link_end = link_at(text, start, limit)
                if is_link:
                    at = max(at, link_end)
                    continue
            if at - start <= 2 and _ZERO <= text[at] <= _NINE:
                continue  # a code, such as B52
        is_lone = script != LATIN and end - used <= _LONE_LETTER and vote < 1
        if is_lone and not value_of(row_table, key):
            continue  # as in the face (･ω･)
        is_tag = start > first and text[start - 1] == _HASH
        is_name = is_tag or (_A <= text[start] <= _Z and count > 0)
        is_name = is_name and not (at > start + 1 and _A <= text[start + 1] <= _Z)
        word = words[count]
        word.script, word.start, word.end, word.key, word.vote = script, used, end, key, vote
        word.weight = _NAME_WEIGHT if is_name else 1
        count, used = count + 1, end
    return count


@loop
def _look_up(words: _Words, row_table: Ints) -> float:
    """Fill in the words' rows and Latin votes, and return how much the words count."""
    for word in words:  # in a loop of their own, the reads overlap
        word.row = value_of(row_table, word.key)
    is_plain = False
    for word in words:
        if word.script == LATIN:
            is_plain = not (word.row or word.vote)
            # Latin names and brands turn up in every script, so only known words vote in full.
            word.vote = word.weight * (1 + (word.row > 0))
    return _NAME_WEIGHT if len(words) == 1 and is_plain else 1.0


@inlined
def _fold_word(
    text: Bytes,
    at: int,
    script: int,
    scripts: Bytes,
    folded: NDArray[np.uint32],
    votes: Floats,
    letters: Bytes,
    used: int,
) -> tuple[int, int, float, int]:
    """Append a run of one script to `letters`. Returns its end in each, its votes and its key.

    A Chinese or Japanese character is a word by itself.
    """
    letters[used] = _SPACE
    end, vote, key = used + 1, 0.0, _WORD_SEED
    while at < len(text):
        point, width = character_at(text, at)
        if point >= len(scripts) or scripts[np.uint64(point)] != script:
            break
        at += width
        vote += votes[np.uint64(point)]
        letter = int(folded[np.uint64(point)]) if end - used < _MAX_WORD_BYTES else 0
        while letter:
            letters[np.uint64(end)], key = letter & 0xFF, _with_byte(key, letter & 0xFF)
            letter >>= 8
            end += 1
        if script == CJK:
            break
    letters[end] = _SPACE
    return at, end + 1, vote, _finished(key)
