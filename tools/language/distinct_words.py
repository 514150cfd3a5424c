"""Print model/text/distinct_words.txt. Needs simplemma and wordfreq.

The tokeniser folds endings such as -s, -ies and -y, in every language, so that a word's key does
not depend on the language. Of the common words that then share a key, this finds those that are no
forms of one word. The commonest keeps the key, since stored counts are mostly its own.
"""

from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import simplemma
import wordfreq

from timely_tips.model.text.words import folded_key

LANGUAGES = ("en", "es", "pt", "fr", "de", "it", "nl", "tr", "pl", "id", "sv", "cs")
WORDS_A_LANGUAGE = 25_000
ENGLISH_WEIGHT = 5  # most shouts are English, and other languages borrow its words and plurals
HEADING = """\
# Words that keep a key of their own, although the plural rule would fold them into a commoner word.
# A line holds the forms of one word. Made by tools/language/distinct_words.py. A change here is a
# change of tokeniser."""


def key_of(word: str) -> int:
    text = np.frombuffer(bytearray(word.encode()), np.uint8)
    return folded_key(text, 0, len(text))


def are_related(one: str, other: str, lang: str) -> bool | None:
    """Whether two words are forms of one; None if the dictionary cannot tell."""
    lemma, other_lemma = (simplemma.lemmatize(word, lang=lang).lower() for word in (one, other))
    if lemma in (other_lemma, other) or other_lemma == one:
        return True
    if other not in (one + "s", one + "es", one[:-1] + "ies"):
        return None if lemma != one and other_lemma != other else False
    # Dictionaries list "nachos" as a word in its own right, and take "soupes" for a verb.
    if other_lemma != other or (lang == "en" and not other.endswith(("is", "us"))):
        return True
    return False if simplemma.is_known(other, lang=lang) else None


def families() -> list[list[str]]:
    uses: Counter[str] = Counter()
    kinship: Counter[tuple[str, str]] = Counter()  # above 0 where most writers mean one word
    for lang in LANGUAGES:
        weight, alike = ENGLISH_WEIGHT if lang == "en" else 1, defaultdict(dict)
        for word in filter(str.isalpha, wordfreq.top_n_list(lang, WORDS_A_LANGUAGE)):
            alike[key_of(word)][word] = weight * wordfreq.word_frequency(word, lang)
        for shares in alike.values():
            uses.update(shares)
            for one, other in combinations(sorted(shares, key=lambda word: (len(word), word)), 2):
                if (related := are_related(one, other, lang)) is not None:
                    kinship[one, other] += (1 if related else -1) * min(shares[one], shares[other])
    kinship.update({pair[::-1]: votes for pair, votes in kinship.items()})

    by_key: dict[int, list[list[str]]] = defaultdict(list)
    for word, _ in uses.most_common():
        found = by_key[key_of(word)]
        closest = max(found, key=lambda family: kinship[family[0], word], default=None)
        if closest and kinship[closest[0], word] >= 0:
            closest.append(word)
        else:
            found.append([word])
    apart = sorted(family for found in by_key.values() for family in found[1:])
    return [family + rare_plurals(family[0], uses) for family in apart]


def rare_plurals(word: str, common: Counter[str]) -> list[str]:
    plurals = (word + "s", word + "es", word[:-1] + "ies")
    fitting = (plural for plural in plurals if key_of(plural) == key_of(word))
    return sorted({plural for plural in fitting if plural not in common})


if __name__ == "__main__":
    print(HEADING, *map(" ".join, families()), sep="\n")
