"""Cut tips into terms, and find the known form of each."""

from collections.abc import Sequence
from copy import copy
from functools import cache
from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN
from timely_tips.model.text.phrases import NO_PHRASE, languages_of, lengths_of
from timely_tips.model.text.terms import Terms, Vocabulary
from timely_tips.model.text.tokens import Tokens

_MOST_LEARNED_STEMS = 10_000  # chosen: a language's commonest words, stemmed in about 50 ms


class TipTerms(NamedTuple):
    """The terms of many tips, as columns. Tip `i` has the terms `bounds[i]:bounds[i + 1]`.

    A learned compound that holds several listed phrases has a further row for each after the
    first, whose id is `NO_PHRASE`.
    """

    bounds: Ints
    ids: Ints  # of each phrase as it is written
    lemmas: Ints  # of the known phrase that it is a form of, or `NO_PHRASE`
    words: Ints  # where each term starts in the tokens; only explanations need this


class Matcher:
    """A tip's lemmas with priors are the same whatever compounds shouts have taught.

    >>> from timely_tips.model.text.tokens import tokenise
    >>> matcher = Matcher(Priors(), LearnedModel.empty())
    >>> matcher.match(tokenise(["Great ice cream"], [ENGLISH]), [ENGLISH]).words.tolist()
    [0, 1]
    """

    def __init__(self, priors: Priors, learned: LearnedModel) -> None:
        self._priors, self._learned = priors, learned
        self._compounds = Vocabulary(learned.compounds)
        self._learned_stems = cache(self._stems_learned_in)

    def with_compounds(self, compounds: Ints) -> "Matcher":
        """Stems stay those of the snapshot, so all workers agree, whatever deltas they saw."""
        matcher = copy(self)
        matcher._compounds = Vocabulary(compounds)
        return matcher

    def match(self, tokens: Tokens, languages: Sequence[int] | Ints) -> TipTerms:
        listed, lemmas = self._priors.match(tokens, languages)
        _strike_out_repeats(lemmas, listed.bounds)
        terms = TipTerms(listed.bounds, listed.ids, lemmas, listed.words)
        if len(self._compounds.compounds):
            terms = _regrouped(terms, self._longest(listed, tokens, languages))
        if len(self._learned.hours.ids):
            self._add_learned_forms(terms, tokens)
        return terms

    def _longest(self, listed: Terms, tokens: Tokens, languages: Sequence[int] | Ints) -> Terms:
        """The terms, by listed and learned compounds together."""
        learned = self._compounds.match(tokens, languages)
        ids = np.concatenate([listed.ids, learned.ids])
        return Vocabulary(ids[lengths_of(ids) > 1]).match(tokens, languages)

    def _add_learned_forms(self, terms: TipTerms, tokens: Tokens) -> None:
        """Give each unlisted word the commonest word with its stem."""
        languages = languages_of(terms.ids)
        wanted = (terms.lemmas == NO_PHRASE) & (lengths_of(terms.ids) == 1)
        for term in np.flatnonzero(wanted & (languages != ENGLISH) & (languages != UNKNOWN)):
            language = languages.item(term)
            stem = self._priors.lexicon(language).stem(tokens.spelling(terms.words[term]))
            terms.lemmas[term] = self._learned_stems(language).get(stem, NO_PHRASE)

    def _stems_learned_in(self, language: int) -> dict[str, int]:
        ids = self._learned.hours.ids
        ids = ids[(languages_of(ids) == language) & (lengths_of(ids) == 1)]
        ids = np.setdiff1d(ids, self._priors.ids(language))
        rarest_first = ids[self._learned.mentions(ids).argsort(kind="stable")]
        stem, spelling = self._priors.lexicon(language).stem, self._learned.spelling
        return {stem(spelling(word)): word for word in rarest_first[-_MOST_LEARNED_STEMS:].tolist()}


def _strike_out_repeats(lemmas: Ints, bounds: Ints) -> None:
    """Two forms of one phrase in a tip count once."""
    listed = np.flatnonzero(lemmas != NO_PHRASE)
    tips = bounds.searchsorted(listed, "right")
    order = np.lexsort((lemmas[listed], tips))
    repeats = (np.diff(lemmas[listed[order]]) == 0) & (np.diff(tips[order]) == 0)
    lemmas[listed[order[1:][repeats]]] = NO_PHRASE


def _regrouped(listed: TipTerms, terms: Terms) -> TipTerms:
    """`terms`, each with the lemmas of the listed phrases that start inside it."""
    known = listed.lemmas != NO_PHRASE
    found, hosts = listed.lemmas[known], terms.words.searchsorted(listed.words[known], "right") - 1
    is_further = np.diff(hosts, prepend=-1) == 0
    lemmas = np.full_like(terms.ids, NO_PHRASE)
    lemmas[hosts[~is_further]] = found[~is_further]
    if not is_further.any():
        return TipTerms(terms.bounds, terms.ids, lemmas, terms.words)
    after = hosts[is_further] + 1
    return TipTerms(
        terms.bounds + after.searchsorted(terms.bounds, "right"),
        np.insert(terms.ids, after, NO_PHRASE),
        np.insert(lemmas, after, found[is_further]),
        np.insert(terms.words, after, terms.words[after - 1]),
    )
