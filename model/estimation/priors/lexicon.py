"""One language's listed phrases: what each means, and where they stand in a text."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from timely_tips.model.arrays import Ints
from timely_tips.model.compiling import slow_from_source
from timely_tips.model.estimation.priors.groups import Group, Listing, PhraseKind
from timely_tips.model.estimation.priors.hours import HourPrior
from timely_tips.model.estimation.priors.inflection import Stems
from timely_tips.model.estimation.priors.seasons import SeasonPrior
from timely_tips.model.places.venue_kinds import Surroundings
from timely_tips.model.text.id_index import Index
from timely_tips.model.text.language_codes import ENGLISH, LANGUAGES
from timely_tips.model.text.phrases import MAX_WORDS, NO_PHRASE, phrase_ids
from timely_tips.model.text.tokens import tokenise

# Chosen: shorter parts of a compound word turn up by accident, as "Reis" does in "Preis".
_LEAST_HEAD, _LEAST_MODIFIER, _LEAST_REST, _LEAST_UNSPACED = 4, 5, 3, 2
_LEAST_INFLECTED = 4  # chosen: letters, lest the Italian "con" pass for a form of "cono"
_LEAST_LONG = {"zh": 3, "ja": 4, "th": 7}  # chosen: characters, about three syllables
_REMEMBERED_WORDS = 1 << 15

FOOD_KINDS = ("food", "drink")
FOOD_VENUES = ("", "dining")  # a venue of unknown kind is taken to serve food


class Meaning(NamedTuple):
    """What a phrase's groups come to in one country."""

    kind: PhraseKind
    hours: HourPrior
    seasons: tuple[SeasonPrior, ...]


class Lexicon:
    """A phrase is known by the id of its listed spelling, which is its lemma."""

    def __init__(self, language: int, listings: Sequence[Listing]) -> None:
        self.language = language
        phrases = [phrase for phrase, _ in listings]
        languages = [language] * len(phrases)
        ids = _listed_ids(phrases, languages)
        self.stems = Stems(LANGUAGES[language])
        if self.stems.morphology.unspaced:
            # ICU cuts some words, above all borrowed ones, into more pieces than a phrase may have.
            stand_ins = list(map(_as_one_word, phrases))
            ids = np.where(ids == NO_PHRASE, _listed_ids(stand_ins, languages), ids)
        self._groups: dict[int, list[Group]] = defaultdict(list)
        self.spellings: dict[int, str] = {}
        for lemma, (phrase, group) in zip(ids.tolist(), listings, strict=True):
            if lemma != NO_PHRASE:
                self._groups[lemma].append(group)
                self.spellings.setdefault(lemma, phrase)
        self.ids = np.array(sorted(self.spellings), np.int64)
        self.index = Index.of(self.ids, self.ids)
        self.stem = lru_cache(_REMEMBERED_WORDS)(self._stem_among_listed)
        self._least_long = _LEAST_LONG.get(LANGUAGES[language], 0)
        self._part = lru_cache(_REMEMBERED_WORDS)(self._listed_part)

    def meaning(self, lemma: int, country: str | None, venue: Surroundings) -> Meaning | None:
        """Groups of the country beat those of none, and another country's never hold.

        Where no food is served, "the east wing" is no chicken wing, and scores that were fitted
        to restaurant tips yield to written ones. Groups for certain venues hold only there, and
        come first: "powder" tells the hour on a mountain, and nothing in a bakery.
        """
        listed, food_is_served = self._groups.get(lemma, []), venue in FOOD_VENUES
        groups = [group for group in listed if venue in group.venues]
        groups += [group for group in listed if not group.venues]
        if listed and not groups:
            return self._meaning_of_part(lemma, country, venue)
        if not food_is_served:
            has_other_sense = any(group.other_sense for group in groups)
            groups = [
                group
                for group in groups
                if group.origin == "user"
                or not (group.kind == "word" or (has_other_sense and group.kind in FOOD_KINDS))
            ]
        if not groups:
            return None
        timed = _holding([group for group in groups if group.hours.has_times], country)
        dated = _holding([group for group in groups if group.hours.days], country)
        seasonal = _holding([group for group in groups if group.seasons], country)
        if food_is_served:
            timed.sort(key=lambda group: not (group.hours.sun or group.origin == "fitted"))
        first = (timed or groups)[0]
        hours = first.hours if timed else self._hours_of_head(lemma, first.kind, country)
        kind = first.kind
        if first.origin != "user":
            hours = hours._replace(days=dated[0].hours.days if dated else ())
            kind = "time" if any(group.kind == "time" for group in groups) else kind
        return Meaning(kind, hours, tuple(each for group in seasonal for each in group.seasons))

    def phrases_among(self, words: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """The first word, number of words and lemma of each listed phrase, in any of its forms."""
        by_stems, starts = self._by_stems, self._starts
        unspaced = self.stems.morphology.unspaced
        has_parts = unspaced or self.stems.morphology.compounds
        stems = words if unspaced else list(map(self.stem, words))
        for first, stem in enumerate(stems):
            if (stem[:1] if unspaced else stem) in starts:
                is_short = len(words[first]) < _LEAST_INFLECTED and words[first].isascii()
                for last in range(first + 1 + is_short, min(first + MAX_WORDS, len(stems)) + 1):
                    if lemma := by_stems.get(self._joined(stems[first:last])):
                        yield first, last - first, lemma
            if has_parts and stem not in by_stems and (lemma := self._part(words[first])):
                yield first, 1, lemma
        if unspaced:
            yield from self._long_phrases_among(words)

    def _long_phrases_among(self, words: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """A long phrase is no accident, so it is found even where the word breaks are wrong."""
        text, size = "".join(words), self._least_long
        ends = list(accumulate(map(len, words)))
        for at in range(len(text) - size + 1):
            for phrase in self._long_phrases.get(text[at : at + size], ()):
                if text.startswith(phrase, at):
                    first, last = bisect(ends, at), bisect(ends, at + len(phrase) - 1)
                    yield first, min(last - first + 1, MAX_WORDS), self._by_stems[phrase]

    def _meaning_of_part(
        self, lemma: int, country: str | None, venue: Surroundings
    ) -> Meaning | None:
        """Listed only for other venues, "every night" would hide what "night" says here."""
        words = self.spellings[lemma].split()[::-1]
        parts = phrase_ids(words, [self.language] * len(words)).tolist()
        meanings = (self.meaning(part, country, venue) for part in parts if part != lemma)
        return next(filter(None, meanings), None)

    def _hours_of_head(self, lemma: int, kind: PhraseKind, country: str | None) -> HourPrior:
        """Listed only for its season, "eggnog latte" would hide what "latte" says of the hour."""
        words = self.spellings[lemma].split()
        if len(words) > 1 and kind in ("food", "drink", "occasion"):
            heads = words[-1:] if self.language == ENGLISH else words
            for head in phrase_ids(heads, [self.language] * len(heads)).tolist():
                meaning = self.meaning(head, country, "") if head != lemma else None
                if meaning and meaning.hours.has_times and meaning.kind in (kind, "food", "time"):
                    return meaning.hours
        return HourPrior()

    def _stem_among_listed(self, word: str) -> str:
        return self.stems.among(word, self._listed_stems)

    def _listed_part(self, word: str) -> int | None:
        """The lemma of the part of a compound word that says most: a time, or else its head."""
        rules, size = self.stems.morphology, len(word)
        if rules.unspaced:
            cuts = range(_LEAST_UNSPACED, size) if not word.isascii() else ()
            parts = [part for cut in reversed(cuts) for part in (word[-cut:], word[:cut])]
        else:
            heads = [word[cut:] for cut in range(_LEAST_REST, size - _LEAST_HEAD + 1)]
            firsts = [word[:cut] for cut in range(size - _LEAST_REST, _LEAST_MODIFIER - 1, -1)]
            parts = [self.stems.of(part) for part in heads + firsts]
        lemmas = list(filter(None, map(self._by_stems.get, parts)))
        telling = (each for each in lemmas if self._groups[each][0].kind in ("time", "occasion"))
        return next(telling, lemmas[0] if lemmas else None)

    def _joined(self, stems: Iterable[str]) -> str:
        """Without spaces, a phrase is found wherever the word breaks fall inside it."""
        return ("" if self.stems.morphology.unspaced else " ").join(stems)

    @cached_property
    def _words_of_phrases(self) -> dict[int, list[str]]:
        words = _words_in(list(self.spellings.values()), self.language)
        return dict(zip(self.spellings, words, strict=True))

    @cached_property
    def _listed_stems(self) -> dict[str, str]:
        """The stem of each listed word, and of each such stem.

        A word inside a listed phrase may itself be a form of a word that is listed alone.
        """
        phrases, stems = self._words_of_phrases.values(), dict[str, str]()
        for word in (words[0] for words in phrases if len(words) == 1):
            stems[word] = stems[self.stems.of(word)] = self.stems.of(word)
        alone = stems.copy()
        for word in (word for words in phrases for word in words if word not in alone):
            stems[word] = stems[self.stems.of(word)] = self.stems.among(word, alone)
        return stems

    @cached_property
    def _by_stems(self) -> dict[str, int]:
        """Of phrases with the same stems, the first listed."""
        listed, stems = reversed(self._words_of_phrases.items()), self._listed_stems
        return {self._joined(map(stems.__getitem__, words)): lemma for lemma, words in listed}

    @cached_property
    def _long_phrases(self) -> dict[str, list[str]]:
        """By their first letters, shortest first."""
        phrases = defaultdict(list)
        for phrase in sorted(self._by_stems, key=len):
            if len(phrase) >= self._least_long and not phrase.isascii():
                phrases[phrase[: self._least_long]].append(phrase)
        return phrases

    @cached_property
    def _starts(self) -> frozenset[str]:
        """How listed phrases begin, so that most words cost one look-up."""
        unspaced = self.stems.morphology.unspaced
        return frozenset(stems[0] if unspaced else stems.split()[0] for stems in self._by_stems)


@slow_from_source
def _listed_ids(phrases: list[str], languages: list[int]) -> Ints:
    return phrase_ids(phrases, languages)


@slow_from_source
def _words_in(phrases: list[str], language: int) -> list[list[str]]:
    tokens = tokenise(phrases, [language] * len(phrases))
    words = [tokens.spelling(word) for word in range(len(tokens.keys))]
    return [words[start:end] for start, end in pairwise(tokens.bounds.tolist())]


def _as_one_word(phrase: str) -> str:
    """A run of letters that stands for it."""
    return xxh3_64_hexdigest(phrase.encode()).translate(str.maketrans("0123456789", "ghijklmnop"))


def _holding(groups: list[Group], country: str | None) -> list[Group]:
    """A venue that does not say where it is may be in any country. The user's groups come first."""
    groups = [group for group in groups if group.origin == "user"] or groups
    local = [group for group in groups if country in group.countries]
    everywhere = [group for group in groups if not group.countries]
    return local or everywhere or ([] if country else groups)
