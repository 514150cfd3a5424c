"""Cut tips into terms, and find the known form of each."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.estimation.priors.knowledge import Priors
from timely_tips.model.estimation.priors.names import mark_names, words_at
from timely_tips.model.estimation.priors.segmentation import TipTerms, still_hold
from timely_tips.model.estimation.published.learned import LearnedModel
from timely_tips.model.text.id_index import Index
from timely_tips.model.text.language_codes import ENGLISH, UNKNOWN
from timely_tips.model.text.phrases import NO_PHRASE, languages_of, lengths_of
from timely_tips.model.text.tokens import Tokens

_MOST_LEARNED_STEMS = 10_000  # chosen: a language's commonest words, stemmed in about 50 ms
_UNSTEMMED = {ENGLISH, UNKNOWN}  # a word's key already leaves out its plural ending


__all__ = ["Matcher", "TipTerms"]


class Matcher:
    """Finds terms by the lexicons and by what shouts have taught.

    >>> from timely_tips.model.text.tokens import tokenise
    >>> matcher = Matcher(Priors(), LearnedModel.empty())
    >>> matcher.match(tokenise(["Great ice cream"], [ENGLISH]), [ENGLISH]).words.tolist()
    [0, 1]
    """

    def __init__(self, priors: Priors, learned: LearnedModel) -> None:
        self._priors, self._learned = priors, learned
        self._compounds = Index.of(learned.compounds, learned.compounds)
        # Not `functools.cache`, whose cycle would keep an old model until garbage is collected.
        self._stems: dict[int, dict[str, int]] = {}
        self._snapshot = object()

    def with_compounds(self, compounds: Ints) -> "Matcher":
        """Stems stay those of the snapshot, so all workers agree, whatever deltas they saw."""
        matcher = copy(self)
        matcher._compounds = Index.of(compounds, compounds)
        return matcher

    def origins(self, languages: Ints) -> list[object]:
        """For each language, a mark of all that its terms depend on besides the compounds."""
        lexicons, snapshot = self._priors.identity, self._snapshot
        return [lexicons if code in _UNSTEMMED else snapshot for code in languages.tolist()]

    def agrees_on(self, origins: set[object], runs: Ints) -> bool:
        """Whether it would find the same terms as the matcher that gave these two."""
        is_kin = origins <= {self._priors.identity, self._snapshot}
        return is_kin and still_hold(runs, self._compounds)

    def match(
        self, tokens: Tokens, languages: Sequence[int] | Ints, texts: Sequence[str] = ()
    ) -> TipTerms:
        """Tokens have lost their capitals, so only with their `texts` are names told apart."""
        terms = self._priors.match(tokens, languages, self._compounds)
        if len(self._learned.hours.ids) and not {*np.asarray(languages).tolist()} <= _UNSTEMMED:
            self._add_learned_forms(terms, tokens)
        if len(texts):
            mark_names(terms, tokens, texts)
        return terms

    def _add_learned_forms(self, terms: TipTerms, tokens: Tokens) -> None:
        """Give each unlisted word the commonest word with its stem."""
        languages = languages_of(terms.ids)
        is_wanted = (terms.lemmas == NO_PHRASE) & (lengths_of(terms.ids) == 1)
        for language in set(languages[is_wanted].tolist()) - _UNSTEMMED:
            if language not in self._stems:
                self._stems[language] = self._stems_learned_in(language)
            wanted, commonest = is_wanted & (languages == language), self._stems[language]
            stems = map(self._priors.lexicon(language).stem, words_at(tokens, terms.words[wanted]))
            terms.lemmas[wanted] = [commonest.get(stem, NO_PHRASE) for stem in stems]

    def _stems_learned_in(self, language: int) -> dict[str, int]:
        ids = self._learned.hours.ids
        ids = ids[(languages_of(ids) == language) & (lengths_of(ids) == 1)]
        ids = np.setdiff1d(ids, self._priors.ids(language))
        rarest_first = ids[self._learned.mentions(ids).argsort(kind="stable")]
        stem, spelling = self._priors.lexicon(language).stem, self._learned.spelling
        return {stem(spelling(word)): word for word in rarest_first[-_MOST_LEARNED_STEMS:].tolist()}
