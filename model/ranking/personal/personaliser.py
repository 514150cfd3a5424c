"""How well tips suit one user: their tastes and dislikes, and who wrote them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, compress, product
from sys import getsizeof

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.ranking.caching.cache import Cache
from timely_tips.model.ranking.caching.rows import split_rows
from timely_tips.model.ranking.personal.mentions import Mention, recommendations
from timely_tips.model.ranking.request import Tip, User
from timely_tips.model.ranking.words import marked_words, reads_as_english
from timely_tips.model.text.tokens import tokenise

TASTE, FRIEND, FOLLOWED = 0.5, 0.5, 0.3  # chosen: one taste is worth about one timely dish
MAX_MATCHES = 4  # tastes, or dislikes, looked into for one tip

_ENTRY_BYTES = 250

_Text = tuple[str, int]  # with the code of its language


class Personaliser:
    def __init__(self, cache_bytes: int) -> None:
        self._patterns = Cache[_Text, bytes](
            cache_bytes // 4, lambda text, words: _ENTRY_BYTES + getsizeof(text[0]) + len(words)
        )
        self._recommends = Cache[Mention, bool](
            cache_bytes * 3 // 4,
            lambda mention, _: _ENTRY_BYTES + getsizeof(mention[0]) + getsizeof(mention[1]),
        )

    def rate(
        self, tips: Sequence[Tip], words: list[bytes], languages: list[int], user: User | None
    ) -> Floats:
        """A first taste adds 0.5, a second 0.25 and so on; dislikes take as much away.

        Each tip has its `marked_words`, and the code of its language.
        """
        if user is None:
            return np.zeros(len(tips))
        personal = _closeness(tips, user)
        if (user.tastes or user.dislikes) and (named := self._naming(words, set(languages), user)):
            mentions = [(tips[tip].text, thing, languages[tip]) for tip, _, thing in named]
            latest: dict[tuple[int, float], float] = {}
            for tip, worth, _ in compress(
                named, self._recommends.get_all(mentions, recommendations)
            ):
                latest[tip, worth] = latest.get((tip, worth), 2 * worth) / 2
                personal[tip] += latest[tip, worth]
        return np.array(personal)

    def _naming(
        self, words: list[bytes], languages: set[int], user: User
    ) -> list[tuple[int, float, str]]:
        """Each tip that holds the words of a thing, with that thing's worth and name."""
        tastes = user.tastes or []
        wanted = list(product(tastes + (user.dislikes or []), languages))
        liked = len(tastes) * len(languages)
        things = {
            (pattern, TASTE if at < liked else -TASTE): wanted[at][0]
            for at, pattern in enumerate(self._patterns.get_all(wanted, _patterns))
            if pattern
        }
        joined = b"".join(words)
        named: dict[tuple[int, float], list[str]] = {}
        starts: list[int] = []
        for (pattern, worth), thing in things.items():
            at = joined.find(pattern)
            while at >= 0:
                starts = starts or list(accumulate(map(len, words), initial=0))
                tip = bisect_right(starts, at) - 1
                found = named.setdefault((tip, worth), [])
                if len(found) < MAX_MATCHES and thing not in found:
                    found.append(thing)
                at = joined.find(pattern, starts[tip + 1])
        return [(tip, worth, thing) for (tip, worth), found in named.items() for thing in found]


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
    return split_rows(marked_words(tokens, reads_as_english(languages)), tokens.bounds)
