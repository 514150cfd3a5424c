"""All that is known of phrases before any shout: the shipped lexicons and the user's menu."""

import struct
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.clock.buckets import HOURS, WEEKS
from timely_tips.model.clock.year import DAYS_IN_WEEK, WEEK_OF_DAY
from timely_tips.model.estimation.priors.conditions import (
    Conditions,
    days_of,
    precedence_of,
    week_of,
)
from timely_tips.model.estimation.priors.groups import (
    lexicon_languages,
    shipped_listings,
    users_listings,
)
from timely_tips.model.estimation.priors.hours import Scale, shipped_scale
from timely_tips.model.estimation.priors.lexicon import FOOD_KINDS, FOOD_VENUES, Lexicon, Meaning
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.priors.names import as_name, words_at
from timely_tips.model.estimation.priors.seasons import day_of_year
from timely_tips.model.estimation.priors.segmentation import TipTerms, mark_listed, segment
from timely_tips.model.places.regions import UNKNOWN_REGION, country_of
from timely_tips.model.places.venue_kinds import Surroundings
from timely_tips.model.text.id_index import Index
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN, language_code
from timely_tips.model.text.phrases import (
    LANGUAGE_MASK,
    NO_PHRASE,
    phrases_in,
)
from timely_tips.model.text.tokens import Tokens, tokenise

# Chosen: shorter English words are too often other words in another language, as "pain" and
# "pie" are. A language that borrows freely, or has another script, takes shorter ones.
_LEAST_LOAN, _LEAST_FREE_LOAN = 7, 4
# Chosen: about 40 MB if both are full, which takes requests for many places and hours.
_REMEMBERED_MEANINGS, _REMEMBERED_ROWS = 1 << 15, 1 << 18
_ROWS_A_TIME = 5  # measured: an hour and its conditions take as much memory as this many rows
_ROW = struct.Struct("4d")  # a record of `PRIOR`
_NO_COMPOUNDS = Index.of(np.empty(0, np.int64), np.empty(0, np.int64))

PRIOR = np.dtype(
    [
        ("timeliness", np.float64),
        ("seasonality", np.float64),
        ("precedence", np.float64),  # see `precedence_of`
        ("is_misread", np.float64),  # the listed sense is not the one meant at this kind of venue
    ]
)


class Priors:
    """A language's lexicon is read when it is first needed. Safe to share between threads.

    >>> priors = Priors()
    >>> _, lemmas = priors.lemmas_in(["Eggnog and pancakes"], ENGLISH)
    >>> hours, weeks = priors.whole(lemmas, Conditions())
    >>> bool(weeks[0, 46] > 0 > weeks[0, 26]), bool(hours[1, 8] > 0 > hours[1, 20])
    (True, True)
    """

    def __init__(self, menus: tuple[MenuEntry, ...] = (), scale: Scale | None = None) -> None:
        self._menus, self._scale = menus, scale or shipped_scale()
        self.lexicon = cache(self._lexicon)
        self._meaning = lru_cache(_REMEMBERED_MEANINGS)(self._meaning_of)
        self._rows: dict[tuple[int | None, Conditions], dict[int, bytes]] = {}  # by lemma
        self._rows_made = 0
        self.identity = object()  # stands for them in caches, and holds no memory

    def ids(self, language: int) -> Ints:
        """The listed phrases of a language, sorted."""
        return self.lexicon(language).ids

    def match(
        self, tokens: Tokens, languages: Sequence[int] | Ints, compounds: Index = _NO_COMPOUNDS
    ) -> TipTerms:
        """Tips' terms, given the compounds that shouts have taught."""
        languages = np.asarray(languages, np.int64)
        phrases = phrases_in(tokens, languages)
        return segment(phrases, self._lemmas(tokens, languages, phrases), tokens.bounds, compounds)

    def at(self, lemmas: Ints, hour: int | None, conditions: Conditions) -> NDArray[Any]:
        """Each lemma's `PRIOR` at one hour of the week; zeros for one that is not listed."""
        wanted, rows = lemmas.tolist(), self._rows.get((hour, conditions), {})
        if missing := set(wanted).difference(rows):
            rows.update(self._rows_of(missing, hour, conditions))
            self._rows[hour, conditions] = rows
            self._rows_made += len(missing) + _ROWS_A_TIME
            if self._rows_made > _REMEMBERED_ROWS:  # by now most are of hours that have passed
                self._rows, self._rows_made = {}, 0
        return np.frombuffer(bytearray().join(map(rows.__getitem__, wanted)), PRIOR)

    def whole(self, lemmas: Ints, conditions: Conditions) -> tuple[Floats, Floats]:
        """Each lemma's scores at every hour of the week, and in every week of the year."""
        hours, weeks = (np.zeros((len(lemmas), size), np.float32) for size in (HOURS, WEEKS))
        for row, lemma in enumerate(lemmas.tolist()):
            if meaning := self._meaning(lemma, country_of(conditions.region), conditions.venue):
                hours[row] = week_of(meaning, conditions, self._scale)
                if meaning.seasons:
                    ratios = np.exp(days_of(meaning, conditions))
                    weeks[row] = np.log(np.bincount(WEEK_OF_DAY, ratios) / DAYS_IN_WEEK)
        return hours, weeks

    def hours(self, ids: Ints, region: int = UNKNOWN_REGION) -> Floats:
        return self.whole(ids, Conditions(region=region))[0]

    def lemmas_in(self, texts: Sequence[str], language: int) -> tuple[Ints, Ints]:
        """For each listed phrase in the texts, the number of its text and its lemma."""
        languages = [language] * len(texts)
        terms = self.match(tokenise(texts, languages), languages)
        listed = np.flatnonzero(terms.lemmas != NO_PHRASE)
        return terms.bounds.searchsorted(listed, "right") - 1, terms.lemmas[listed]

    def language_listing(self, phrase: str) -> int:
        """The first language whose lexicon has exactly this phrase; English if none has."""
        spelling = " ".join(phrase.lower().split())
        for language in map(language_code, lexicon_languages()):
            if any(listed == spelling for listed, _ in shipped_listings(language)):
                return language
        return ENGLISH

    def on_menu(self, lemmas: Ints) -> Bools:
        """Which are dishes, drinks or their times, rather than activities or mere words."""
        meanings = (self._meaning(lemma, None, "") for lemma in lemmas.tolist())
        kinds = [meaning and meaning.kind for meaning in meanings]
        return np.array([kind not in (None, "word", "activity") for kind in kinds], np.bool_)

    def _lexicon(self, language: int) -> Lexicon:
        own = [entry for entry in reversed(self._menus) if entry.language == language]
        if not own:
            return _shipped_lexicon(language)
        listings = [listing for entry in own for listing in users_listings(entry)]
        return Lexicon(language, [*listings, *shipped_listings(language)])

    def _meaning_of(self, lemma: int, country: str | None, venue: Surroundings) -> Meaning | None:
        if lemma == NO_PHRASE:
            return None
        food_is_served, is_name = venue in FOOD_VENUES, lemma < NO_PHRASE
        lemma = as_name(lemma) if is_name else lemma
        meaning = self.lexicon(lemma & LANGUAGE_MASK).meaning(lemma, country, venue)
        # Diners capitalise their dishes, and everyone their holidays and, often, the seasons.
        if meaning and is_name and not food_is_served and meaning.kind != "occasion":
            return None if meaning.kind in FOOD_KINDS or meaning.hours.has_times else meaning
        return meaning

    def _rows_of(
        self, lemmas: set[int], hour: int | None, conditions: Conditions
    ) -> Iterator[tuple[int, bytes]]:
        """Each lemma with its `PRIOR`, packed, since arrays are made fastest of bytes."""
        country, day = country_of(conditions.region), day_of_year(conditions.day)
        for lemma in lemmas:
            if not (meaning := self._meaning(lemma, country, conditions.venue)):
                yield lemma, _ROW.pack(0, 0, 0, self._meaning(lemma, country, "") is not None)
                continue
            timeliness = 0 if hour is None else week_of(meaning, conditions, self._scale)[hour]
            seasonality = days_of(meaning, conditions)[day]
            yield lemma, _ROW.pack(timeliness, seasonality, precedence_of(meaning, timeliness), 0)

    def _lemmas(self, tokens: Tokens, languages: Ints, phrases: Ints) -> Ints:
        """A table like `phrases`. A listed spelling beats a listed stem, which beats a loanword."""
        lemmas = np.full(phrases.shape, NO_PHRASE)
        for language in set(languages.tolist()):
            tips = (languages == language).nonzero()[0]
            if language not in (ENGLISH, UNKNOWN):
                self._add_forms(lemmas, tokens, tips, language)
            # A tip of unknown language is most often English, and is read as that first.
            for read_as in (ENGLISH, UNKNOWN) if language == UNKNOWN else (language,):
                index = self.lexicon(read_as).index
                mark_listed(phrases, lemmas, tokens.bounds, tips, index, read_as)
        return lemmas

    def _add_forms(self, lemmas: Ints, tokens: Tokens, tips: Ints, language: int) -> None:
        """English needs none of this, since a word's key already leaves out its plural ending."""
        lexicon, loans = self.lexicon(language), _loanwords()
        least = _LEAST_FREE_LOAN if lexicon.stems.morphology.borrows_freely else _LEAST_LOAN
        spans = list(map(range, tokens.bounds[tips].tolist(), tokens.bounds[tips + 1].tolist()))
        spelled = iter(words_at(tokens, np.fromiter(chain.from_iterable(spans), np.int64)))
        for span in spans:
            words = list(islice(spelled, len(span)))
            for at, word in zip(span, words, strict=True):
                may_be_loan = len(word) >= least and word.isascii()
                if may_be_loan and (loan := loans.get(word) or loans.get(word.removesuffix("s"))):
                    lemmas[at, 0] = loan
            for at, length, lemma in lexicon.phrases_among(words):
                lemmas[span[at], length - 1] = lemma


@cache
def _shipped_lexicon(language: int) -> Lexicon:
    return Lexicon(language, shipped_listings(language))


@cache
def _loanwords() -> dict[str, int]:
    """The English words that may stand in any language's tips."""
    anywhere = {phrase for phrase, group in shipped_listings(ENGLISH) if not group.venues}
    doubtful = {
        phrase
        for phrase, group in shipped_listings(ENGLISH)
        if group.other_sense or group.kind == "word" or phrase not in anywhere
    }
    spellings = _shipped_lexicon(ENGLISH).spellings
    return {word: lemma for lemma, word in spellings.items() if word not in doubtful}
