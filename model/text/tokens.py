"""Split a batch of texts into words."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Bytes, Ints
from timely_tips.model.compiling import inlined, loop
from timely_tips.model.text import characters as kind
from timely_tips.model.text.characters import character_at, character_kinds, kind_of
from timely_tips.model.text.contacts import link_at, phone_end
from timely_tips.model.text.normalise import normalise_all, readable
from timely_tips.model.text.utf8 import Texts
from timely_tips.model.text.words import distinct_words, folded_key, mix, word_key

# Stored with all counts. Raise it whenever a text would give other phrases than before.
TOKENISER_VERSION = 2

# What stands before a word. A phrase only runs across `JOINED`.
JOINED, PAUSE, SENTENCE = range(3)

MAX_WORD_BYTES = 64
_MAX_GAP_BYTES = 4
_AT, _AMPERSAND, _UNDERSCORE, _HYPHEN = b"@&_-"
_INSIDE_NUMBERS = tuple(b"/:.,")
_INSIDE_LINKS = tuple(b".:@_-+")


class Tokens(NamedTuple):
    """The words of many texts, as columns. Text `i` has the words `bounds[i]:bounds[i + 1]`."""

    text: Bytes  # holds every normalised text
    bounds: Ints
    keys: Ints  # see `word_key`
    starts: Ints  # byte positions in `text`
    ends: Ints
    breaks: Bytes  # JOINED, PAUSE or SENTENCE
    has_link: Bools  # by text: it held a link or an e-mail address, which is not among its words
    has_phone: Bools

    def spelling(self, word: int, length: int = 1) -> str:
        """How a run of words was written, in lower case."""
        span = self.text[self.starts[word] : self.ends[word + length - 1]]
        return readable(span.tobytes().decode())


def tokenise(texts: Sequence[str] | Texts, languages: Sequence[int] | Ints) -> Tokens:
    """Find the words of each text, given the code of its language.

    >>> tokens = tokenise(["Open 24/7, @sam! #LateNight"], [1])
    >>> [tokens.spelling(word) for word in range(len(tokens.keys))]
    ['open', '24/7', 'late', 'night']
    """
    text, *spans = normalise_all(texts if isinstance(texts, Texts) else Texts.of(texts), languages)
    # Room for a word at every byte. The pages that are never touched cost nothing.
    keys, starts, ends = (np.empty(len(text), np.int64) for _ in range(3))
    bounds, breaks = np.zeros(len(texts) + 1, np.int64), np.empty(len(text), np.uint8)
    held = np.zeros(len(texts), np.bool_), np.zeros(len(texts), np.bool_)
    room = Tokens(text, bounds, keys, starts, ends, breaks, *held)
    words = _scan(room, character_kinds(), distinct_words(), _and_key(), *spans)
    return Tokens(text, bounds, keys[:words], starts[:words], ends[:words], breaks[:words], *held)


@cache
def _and_key() -> int:
    return folded_key(np.frombuffer(bytearray(b"and"), np.uint8), 0, len("and"))


@loop
def _scan(
    tokens: Tokens, kinds: Bytes, distinct: Ints, and_key: int, text_starts: Ints, text_ends: Ints
) -> int:
    """Fill in the columns of `tokens`, and return the number of words."""
    text, bounds, keys, starts, ends, breaks, has_link, has_phone = tokens
    words = 0
    for index, limit in enumerate(text_ends):
        at = no_link_before = text_starts[index]
        before = SENTENCE
        while at < limit:
            start = at
            point, size = character_at(text, at)
            found = kind_of(kinds, point)
            at += size
            after = JOINED
            if found == kind.SPACE:
                if point == _HYPHEN and words and ends[words - 1] != start:  # a dash
                    before = max(before, PAUSE)
                continue
            if found == kind.LETTER or found == kind.DIGIT:
                at, has_digit = _word_end(text, at, limit, kinds, found)
                if no_link_before <= at < limit - 1 and text[at] in _INSIDE_LINKS:
                    is_link, no_link_before = link_at(text, start, limit)
                    at = no_link_before if is_link else at
                    if is_link:
                        before, has_link[index] = max(before, PAUSE), True
                        continue
                number_end = phone_end(text, start, at, limit, kinds) if has_digit else start
                if number_end > start:
                    at, before, has_phone[index] = number_end, max(before, PAUSE), True
                    continue
                if at - start > MAX_WORD_BYTES:
                    before = max(before, PAUSE)
                    continue
                key = word_key(text, start, at, distinct)
            elif found == kind.EMOJI:
                at, key = _emoji(text, at, min(limit, start + MAX_WORD_BYTES), kinds, point)
                before, after = max(before, PAUSE), PAUSE
            elif point == _AMPERSAND:
                key = and_key
            else:
                if point == _AT:
                    at = _handle_end(text, at, limit, kinds)
                if found != kind.APOSTROPHE:
                    before = max(before, SENTENCE if found == kind.FULL_STOP else PAUSE)
                continue
            if before == JOINED and start - ends[words - 1] > _MAX_GAP_BYTES:
                before = PAUSE
            keys[words], starts[words], ends[words], breaks[words] = key, start, at, before
            words += 1
            before = after
        bounds[index + 1] = words
    return words


@inlined
def _word_end(text: Bytes, at: int, limit: int, kinds: Bytes, previous: int) -> tuple[int, bool]:
    """Read on through letters, marks and digits: "don't", "24/7" and "5.99" are single words.

    Returns the word's end, and whether it has a digit.
    """
    has_digit = previous == kind.DIGIT
    while at < limit:
        point, size = character_at(text, at)
        found = kind_of(kinds, point)
        if not kind.LETTER <= found <= kind.MARK:
            if found == kind.SPACE or at + size >= limit:
                break
            following = kind_of(kinds, character_at(text, at + size)[0])
            in_word = found == kind.APOSTROPHE and following == kind.LETTER
            in_number = previous == following == kind.DIGIT and point in _INSIDE_NUMBERS
            if not (in_word or in_number):
                break
        previous, has_digit = found, has_digit | (found == kind.DIGIT)
        at += size
    return at, has_digit


@loop
def _handle_end(text: Bytes, at: int, limit: int, kinds: Bytes) -> int:
    """Read past the name after an @, with any dots, hyphens and underscores inside it."""
    while at < limit:
        inside = text[at] in _INSIDE_LINKS and at + 1 < limit and text[at + 1] > 0x20
        point, size = character_at(text, at)
        in_name = kind.LETTER <= kind_of(kinds, point) <= kind.APOSTROPHE
        if not (in_name or inside or point == _UNDERSCORE):
            break
        at += size
    return at


@loop
def _emoji(text: Bytes, at: int, limit: int, kinds: Bytes, first: int) -> tuple[int, int]:
    """The end and key of one picture: a joined sequence or a flag, in any skin tone."""
    key = mix(0, first)
    wants_more = kind.FLAG_LETTERS[0] <= first <= kind.FLAG_LETTERS[1]
    while at < limit:
        point, size = character_at(text, at)
        found = kind_of(kinds, point)
        if found == kind.EMOJI and wants_more:
            key = mix(key, point)
        elif found != kind.MODIFIER and point != kind.ZERO_WIDTH_JOINER:
            break
        wants_more = point == kind.ZERO_WIDTH_JOINER
        at += size
    return at, key
