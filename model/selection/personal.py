"""How well tips suit one user: their tastes and dislikes, and who wrote them."""

from collections.abc import Sequence
from sys import getsizeof

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.selection.cache import Cache
from timely_tips.model.selection.reading import Reading, Text, split_bytes
from timely_tips.model.selection.request import Tip, User
from timely_tips.model.selection.stance import recommends
from timely_tips.model.selection.words import marked_words, reads_as_english
from timely_tips.model.text.tokens import tokenise

FRIEND, FOLLOWED = 0.5, 0.3
MAX_MATCHES = 4  # tastes, or dislikes, looked into for one tip

_ENTRY_BYTES = 250

_Mention = tuple[Text, str]


class Personaliser:
    def __init__(self, cache_bytes: int) -> None:
        self._patterns = Cache[Text, bytes](
            cache_bytes // 4, lambda text, words: _ENTRY_BYTES + getsizeof(text[0]) + len(words)
        )
        self._stances = Cache[_Mention, bool](
            cache_bytes * 3 // 4,
            lambda mention, _: _ENTRY_BYTES + getsizeof(mention[0][0]) + getsizeof(mention[1]),
        )

    def rate(self, tips: Sequence[Tip], readings: Sequence[Reading], user: User) -> Floats:
        """A first taste adds 0.5, a second 0.25 and so on; dislikes take as much away."""
        personal = np.zeros(len(tips))
        for things, sign in ((user.tastes, 1), (user.dislikes, -1)):
            for tip, matches in self._recommending(readings, things or ()).items():
                personal[tip] += sign * (1 - 0.5**matches)
        if user.friends or user.following:
            # An id may be a number in one place and a string in another.
            closeness = dict.fromkeys(map(str, user.following or ()), FOLLOWED)
            closeness |= dict.fromkeys(map(str, user.friends or ()), FRIEND)
            authors = (tip.author_id for tip in tips)
            personal += [
                0 if author is None else closeness.get(str(author), 0) for author in authors
            ]
        return personal

    def _recommending(self, readings: Sequence[Reading], things: Sequence[str]) -> dict[int, int]:
        """How many of the things each tip recommends, for the tips that recommend any."""
        if not things:
            return {}
        named: dict[int, list[str]] = {}
        for language in {reading.language for reading in readings}:
            words = {tip: one.words for tip, one in enumerate(readings) if one.language == language}
            all_words = b"".join(words.values())
            patterns = self._patterns.get_all([(thing, language) for thing in things], _patterns)
            for pattern, thing in dict(zip(patterns, things, strict=True)).items():
                if pattern and pattern in all_words:
                    for tip in [tip for tip, held in words.items() if pattern in held]:
                        named.setdefault(tip, []).append(thing)
        pairs = [(tip, thing) for tip, found in named.items() for thing in found[:MAX_MATCHES]]
        mentions = [(readings[tip].text, thing) for tip, thing in pairs]
        matches = dict.fromkeys(named, 0)
        for (tip, _), is_for in zip(pairs, self._stances.get_all(mentions, _stances), strict=True):
            matches[tip] += is_for
        return matches


def _patterns(things: list[Text]) -> list[bytes]:
    languages = [language for _, language in things]
    tokens = tokenise([thing for thing, _ in things], languages)
    return split_bytes(marked_words(tokens, reads_as_english(languages)), tokens.bounds)


def _stances(mentions: list[_Mention]) -> list[bool]:
    return [recommends(text, thing, language) for (text, language), thing in mentions]
