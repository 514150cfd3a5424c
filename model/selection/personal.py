"""How well tips suit one user: their tastes and dislikes, and who wrote them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import compress, product
from sys import getsizeof

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.selection.cache import Cache
from timely_tips.model.selection.columns import split_bytes
from timely_tips.model.selection.reading import Readings
from timely_tips.model.selection.request import Tip, User
from timely_tips.model.selection.stance import recommends
from timely_tips.model.selection.words import WORD_BYTES, marked_words, reads_as_english
from timely_tips.model.text.tokens import tokenise

TASTE, FRIEND, FOLLOWED = 0.5, 0.5, 0.3
MAX_MATCHES = 4  # tastes, or dislikes, looked into for one tip

_ENTRY_BYTES = 250

_Text = tuple[str, int]  # with the code of its language
_Mention = tuple[str, str, int]  # a text, a thing that it names, and its language


class Personaliser:
    def __init__(self, cache_bytes: int) -> None:
        self._patterns = Cache[_Text, bytes](
            cache_bytes // 4, lambda text, words: _ENTRY_BYTES + getsizeof(text[0]) + len(words)
        )
        self._stances = Cache[_Mention, bool](
            cache_bytes * 3 // 4,
            lambda mention, _: _ENTRY_BYTES + getsizeof(mention[0]) + getsizeof(mention[1]),
        )

    def rate(self, readings: Readings, tips: Sequence[Tip], user: User) -> list[float]:
        """A first taste adds 0.5, a second 0.25 and so on; dislikes take as much away."""
        personal = _closeness(tips, user)
        if not (user.tastes or user.dislikes):
            return personal
        words, languages = readings.words.tobytes(), readings.languages.tolist()
        for things, worth in ((user.tastes, TASTE), (user.dislikes, -TASTE)):
            if things and (named := self._naming(words, readings.word_bounds, languages, things)):
                mentions = [(readings.texts[tip], thing, languages[tip]) for tip, thing in named]
                worths: dict[int, float] = {}
                for tip, _ in compress(named, self._stances.get_all(mentions, _stances)):
                    personal[tip] += worths.setdefault(tip, worth)
                    worths[tip] /= 2
        return personal

    def _naming(
        self, words: bytes, bounds: Ints, languages: list[int], things: Sequence[str]
    ) -> list[tuple[int, str]]:
        """Each tip and thing such that the tip holds the thing's words."""
        wanted = list(product(things, set(languages)))
        patterns = dict(zip(self._patterns.get_all(wanted, _patterns), wanted, strict=True))
        named: dict[int, list[str]] = {}
        starts: list[int] = []
        for pattern, (thing, _) in patterns.items():
            at = words.find(pattern) if pattern else -1
            while at >= 0:
                starts = starts or bounds.tolist()
                tip = bisect_right(starts, at // WORD_BYTES) - 1
                found = named.setdefault(tip, [])
                if len(found) < MAX_MATCHES and thing not in found:
                    found.append(thing)
                at = words.find(pattern, starts[tip + 1] * WORD_BYTES)
        return [(tip, thing) for tip, found in named.items() for thing in found]


def _closeness(tips: Sequence[Tip], user: User) -> list[float]:
    if not (user.friends or user.following):
        return [0.0] * len(tips)
    # An id may be a number in one place and a string in another.
    known = dict.fromkeys(map(str, user.following or ()), FOLLOWED)
    known |= dict.fromkeys(map(str, user.friends or ()), FRIEND)
    return [0.0 if tip.author_id is None else known.get(str(tip.author_id), 0.0) for tip in tips]


def _patterns(things: list[_Text]) -> list[bytes]:
    languages = np.array([language for _, language in things])
    tokens = tokenise([thing for thing, _ in things], languages)
    return split_bytes(marked_words(tokens, reads_as_english(languages)), tokens.bounds)


def _stances(mentions: list[_Mention]) -> list[bool]:
    return [recommends(*mention) for mention in mentions]
