"""How well tips suit one user: their tastes and dislikes, and who wrote them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import compress, product
from sys import getsizeof

from timely_tips.model.selection.cache import Cache
from timely_tips.model.selection.columns import split_bytes
from timely_tips.model.selection.reading import Readings, Text
from timely_tips.model.selection.request import User
from timely_tips.model.selection.stance import recommends
from timely_tips.model.selection.words import WORD_BYTES, marked_words, reads_as_english
from timely_tips.model.text.tokens import tokenise

TASTE, FRIEND, FOLLOWED = 0.5, 0.5, 0.3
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

    def rate(
        self, readings: Readings, authors: Sequence[str | int | None], user: User
    ) -> list[float]:
        """A first taste adds 0.5, a second 0.25 and so on; dislikes take as much away."""
        personal = [0.0] * len(authors)
        if user.friends or user.following:
            # An id may be a number in one place and a string in another.
            closeness = dict.fromkeys(map(str, user.following or ()), FOLLOWED)
            closeness |= dict.fromkeys(map(str, user.friends or ()), FRIEND)
            personal = [0 if who is None else closeness.get(str(who), 0) for who in authors]
        for things, sign in ((user.tastes, 1), (user.dislikes, -1)):
            if things and (named := self._naming(readings, things)):
                pairs = [(tip, thing) for tip, found in named.items() for thing in found]
                mentions = [(readings.texts[tip], thing) for tip, thing in pairs]
                worth = dict.fromkeys(named, sign * TASTE)
                for tip, _ in compress(pairs, self._stances.get_all(mentions, _stances)):
                    personal[tip] += worth[tip]
                    worth[tip] /= 2
        return personal

    def _naming(self, readings: Readings, things: Sequence[str]) -> dict[int, list[str]]:
        """The things whose words each tip holds, for the tips that hold any."""
        wanted = list(product(things, set(readings.languages)))
        patterns = dict(zip(self._patterns.get_all(wanted, _patterns), wanted, strict=True))
        named: dict[int, list[str]] = {}
        ends: list[int] = []
        for pattern, (thing, _) in patterns.items():
            at = readings.words.find(pattern) if pattern else -1
            while at >= 0:
                ends = ends or (readings.lengths.cumsum() * WORD_BYTES).tolist()
                tip = bisect_right(ends, at)
                found = named.setdefault(tip, [])
                if len(found) < MAX_MATCHES and thing not in found:
                    found.append(thing)
                at = readings.words.find(pattern, ends[tip])
        return named


def _patterns(things: list[Text]) -> list[bytes]:
    languages = [language for _, language in things]
    tokens = tokenise([thing for thing, _ in things], languages)
    return split_bytes(marked_words(tokens, reads_as_english(languages)), tokens.bounds)


def _stances(mentions: list[_Mention]) -> list[bool]:
    return [recommends(text, thing, language) for (text, language), thing in mentions]
