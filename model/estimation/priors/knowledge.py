"""All that is known of phrases before any shout: the shipped lexicons and the user's menu."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.clock.year import DAYS_IN_WEEK, WEEK_OF_DAY
from timely_tips.model.estimation.priors.groups import shipped_listings, users_listings
from timely_tips.model.estimation.priors.hours import Scale, shipped_scale
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.priors.phrase_index import Lexicon, Meaning
from timely_tips.model.estimation.priors.seasons import day_of_year
from timely_tips.model.estimation.priors.setting import Setting, days_of, precedence_of, week_of
from timely_tips.model.places.regions import UNKNOWN_REGION, country_of
from timely_tips.model.places.venue_kinds import VenueKind
from timely_tips.model.sorted_ids import among
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN
from timely_tips.model.text.phrases import (
    LANGUAGE_MASK,
    NO_PHRASE,
    languages_of,
    lengths_of,
    phrases_in,
)
from timely_tips.model.text.terms import Terms, Vocabulary
from timely_tips.model.text.tokens import Tokens, tokenise

# Chosen: shorter English words are too often other words in another language, as "pain" and
# "pie" are. A language that borrows freely, or has another script, takes shorter ones.
_LEAST_LOAN, _LEAST_FREE_LOAN = 7, 4
_REMEMBERED_SCORES = 1 << 16


class PriorScores(NamedTuple):
    timeliness: Floats
    seasonality: Floats
    precedence: Floats  # see `precedence_of`


class Priors:
    """A language's lexicon is read when it is first needed. Safe to share between threads.

    >>> hours, weeks = Priors().of_phrases(["eggnog pancakes"], ENGLISH)
    >>> bool(hours[0, 8] > hours[0, 20]), bool(weeks[0, 46] > 0 > weeks[0, 26])
    (True, True)
    """

    def __init__(self, menus: tuple[MenuEntry, ...] = (), scale: Scale | None = None) -> None:
        self._menus, self._scale = menus, scale or shipped_scale()
        self.lexicon = cache(self._lexicon)
        self._meaning = lru_cache(_REMEMBERED_SCORES)(self._meaning_of)
        self._scores = lru_cache(_REMEMBERED_SCORES)(self._scores_of)

    def ids(self, language: int) -> Ints:
        """The listed phrases of a language, sorted."""
        return self.lexicon(language).ids

    def match(self, tokens: Tokens, languages: Sequence[int] | Ints) -> tuple[Terms, Ints]:
        """Tips' terms by the lexicons alone, and the lemma of each, or `NO_PHRASE`."""
        languages = np.asarray(languages, np.int64)
        phrases = phrases_in(tokens, languages)
        lemmas = self._lemmas(tokens, languages, phrases)
        listed = phrases[:, 1:][lemmas[:, 1:] != NO_PHRASE]
        terms = Vocabulary(listed).match(tokens, languages)
        return terms, lemmas[terms.words, lengths_of(terms.ids) - 1]

    def at(self, lemmas: Ints, hour: int | None, setting: Setting) -> PriorScores:
        """Each lemma's scores at one hour of the week; zeros for one that is not listed."""
        scores = [self._scores(lemma, hour, setting) for lemma in lemmas.tolist()]
        return PriorScores(*np.array(scores, float).reshape(-1, len(PriorScores._fields)).T)

    def whole(self, lemmas: Ints, setting: Setting) -> tuple[Floats, Floats]:
        """Each lemma's scores at every hour of the week, and in every week of the year."""
        hours, weeks = (np.zeros((len(lemmas), size), np.float32) for size in (HOURS, WEEKS))
        for row, lemma in enumerate(lemmas.tolist()):
            if meaning := self._meaning(lemma, country_of(setting.region), setting.kind):
                hours[row] = week_of(meaning, setting, self._scale)
                if meaning.seasons:
                    ratios = np.exp(days_of(meaning, setting))
                    weeks[row] = np.log(np.bincount(WEEK_OF_DAY, ratios) / DAYS_IN_WEEK)
        return hours, weeks

    def hours(self, ids: Ints, region: int = UNKNOWN_REGION) -> Floats:
        return self.whole(ids, Setting(region=region))[0]

    def weeks(self, ids: Ints, region: int = UNKNOWN_REGION) -> Floats:
        return self.whole(ids, Setting(region=region))[1]

    def of_phrases(
        self, spellings: Sequence[str], language: int, region: int = UNKNOWN_REGION
    ) -> tuple[Floats, Floats]:
        """The hours and weeks of any texts: the sums over the listed phrases in each."""
        texts, lemmas = self.lemmas_in(spellings, language)
        hours, weeks = (np.zeros((len(spellings), size), np.float32) for size in (HOURS, WEEKS))
        parts = self.whole(lemmas, Setting(region=region))
        np.add.at(hours, texts, parts[0])
        np.add.at(weeks, texts, parts[1])
        return hours, weeks

    def lemmas_in(self, texts: Sequence[str], language: int) -> tuple[Ints, Ints]:
        """For each listed phrase in the texts, the number of its text and its lemma."""
        languages = [language] * len(texts)
        terms, lemmas = self.match(tokenise(texts, languages), languages)
        listed = np.flatnonzero(lemmas != NO_PHRASE)
        return terms.bounds.searchsorted(listed, "right") - 1, lemmas[listed]

    def on_menu(self, lemmas: Ints) -> Bools:
        """Which are dishes, drinks or their times, rather than activities or mere words."""
        meanings = (self._meaning(lemma, None, None) for lemma in lemmas.tolist())
        kinds = [meaning and meaning.kind for meaning in meanings]
        return np.array([kind not in (None, "word", "activity") for kind in kinds], np.bool_)

    def _lexicon(self, language: int) -> Lexicon:
        own = [entry for entry in reversed(self._menus) if entry.language == language]
        if not own:
            return _shipped_lexicon(language)
        listings = [listing for entry in own for listing in users_listings(entry)]
        return Lexicon(language, [*listings, *shipped_listings(language)])

    def _meaning_of(
        self, lemma: int, country: str | None, kind: VenueKind | None
    ) -> Meaning | None:
        if lemma == NO_PHRASE:
            return None
        lexicon = self.lexicon(lemma & LANGUAGE_MASK)
        return lexicon.meaning(lemma, country, not kind or kind.serves_food)

    def _scores_of(self, lemma: int, hour: int | None, setting: Setting) -> tuple[float, ...]:
        if not (meaning := self._meaning(lemma, country_of(setting.region), setting.kind)):
            return 0, 0, 0
        return (
            0 if hour is None else week_of(meaning, setting, self._scale).item(hour),
            days_of(meaning, setting).item(day_of_year(setting.day)),
            precedence_of(meaning),
        )

    def _lemmas(self, tokens: Tokens, languages: Ints, phrases: Ints) -> Ints:
        """A table like `phrases`. A listed spelling beats a listed stem, which beats a loanword."""
        lemmas = np.full_like(phrases, NO_PHRASE)
        present = np.flatnonzero(np.bincount(languages)).tolist()
        for language in present:
            if language not in (ENGLISH, UNKNOWN):
                self._add_forms(lemmas, tokens, np.flatnonzero(languages == language), language)
        if UNKNOWN in present:  # such a tip is most often English
            english = phrases_in(tokens, np.where(languages == UNKNOWN, ENGLISH, languages))
            is_unknown = (languages_of(phrases) == UNKNOWN) & ~among(self.ids(UNKNOWN), phrases)
            phrases = np.where(is_unknown, english, phrases)
            present.append(ENGLISH)
        for language in set(present):
            np.copyto(lemmas, phrases, where=among(self.ids(language), phrases))
        return np.where(phrases == NO_PHRASE, NO_PHRASE, lemmas)

    def _add_forms(self, lemmas: Ints, tokens: Tokens, tips: Ints, language: int) -> None:
        """English needs none of this, since a word's key already leaves out its plural ending."""
        lexicon, text = self.lexicon(language), tokens.text.tobytes()
        least = _LEAST_FREE_LOAN if lexicon.stems.morphology.borrows_freely else _LEAST_LOAN
        spans = list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
        bounds = list(pairwise(tokens.bounds.tolist()))
        for start, end in map(bounds.__getitem__, tips.tolist()):
            words = [text[first:last].decode() for first, last in spans[start:end]]
            for at, word in enumerate(words, start):
                if len(word) >= least and word.isascii():
                    lemmas[at, 0] = self._loanword(word)
            for at, length, lemma in lexicon.phrases_among(words):
                lemmas[start + at, length - 1] = lemma

    def _loanword(self, word: str) -> int:
        loans = _loanwords()
        return loans.get(word) or loans.get(word.removesuffix("s"), NO_PHRASE)


@cache
def _shipped_lexicon(language: int) -> Lexicon:
    return Lexicon(language, shipped_listings(language))


@cache
def _loanwords() -> dict[str, int]:
    """The English words that may stand in any language's tips."""
    doubtful = {
        phrase
        for phrase, group in shipped_listings(ENGLISH)
        if group.other_sense or group.kind == "word"
    }
    spellings = _shipped_lexicon(ENGLISH).spellings
    return {word: lemma for lemma, word in spellings.items() if word not in doubtful}
