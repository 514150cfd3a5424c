"""The menus' entries by phrase id, and what learned compounds inherit from them."""

from collections.abc import Iterable

import numpy as np

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.counting.tally import Tally
from timely_tips.model.estimation.priors.meals import MEALS
from timely_tips.model.estimation.priors.menu import MenuEntry
from timely_tips.model.estimation.priors.seasons import SeasonPrior
from timely_tips.model.sorted_ids import among
from timely_tips.model.text.phrases import NO_PHRASE, languages_of, lengths_of, phrase_ids
from timely_tips.model.text.terms import Vocabulary
from timely_tips.model.text.tokens import tokenise


class Lexicon:
    """Of several entries for one phrase, the last that gives meals or a season decides each."""

    def __init__(self, entries: Iterable[MenuEntry]) -> None:
        entries = list(entries)
        ids = phrase_ids([entry.phrase for entry in entries], [entry.language for entry in entries])
        known = [pair for pair in zip(ids.tolist(), entries, strict=True) if pair[0] != NO_PHRASE]
        self.scores = {phrase: entry.scores for phrase, entry in known if entry.scores}
        self.seasons = {phrase: entry.seasons for phrase, entry in known if entry.seasons}
        self.meal_names = {phrase: entry.names for phrase, entry in known if entry.names}
        self.on_menu = {phrase for phrase, entry in known if entry.on_menu and entry.scores}
        # Rows with no counts give a phrase that nobody has shouted the same path as any other.
        spellings = sorted({phrase: entry.phrase for phrase, entry in known}.items())
        blanks = b"".join(_blank_row(*pair) for pair in spellings)
        self.blanks = Tally(np.frombuffer(blanks, np.int64))
        self.ids = self.blanks.ids
        self.vocabulary = Vocabulary(self.ids[lengths_of(self.ids) > 1])


class Priors:
    """A lexicon's priors, and those of the compounds that have been learned so far."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._scores = dict(lexicon.scores)
        self._on_menu = set(lexicon.on_menu)
        self.seasons: dict[int, tuple[SeasonPrior, ...]] = dict(lexicon.seasons)

    def inherit(self, compounds: Tally) -> None:
        """Start "truffle burger" from what its words would have scored without it."""
        languages = languages_of(compounds.ids)
        tokens = tokenise(compounds.spellings(), languages.tolist())
        terms = self._lexicon.vocabulary.match(tokens, languages)
        owners = compounds.ids.repeat(np.diff(terms.bounds))
        for compound, term in zip(owners.tolist(), terms.ids.tolist(), strict=True):
            if term == compound:
                continue
            if scores := self._lexicon.scores.get(term):
                self._scores[compound] = tuple(np.add(scores, self._scores.get(compound, 0)))
            if term in self._lexicon.on_menu:
                self._on_menu.add(compound)
            if term in self._lexicon.seasons:
                self.seasons[compound] = self._lexicon.seasons[term]

    def meal_scores(self, ids: Ints) -> Floats:
        """Each phrase's timeliness at each meal; zeros if nothing is known."""
        scores = np.zeros((len(ids), len(MEALS)), np.float32)
        known = _among(self._scores, ids)
        for row, phrase in zip(np.flatnonzero(known).tolist(), ids[known].tolist(), strict=True):
            scores[row] = self._scores[phrase]
        return scores

    def on_menu(self, ids: Ints) -> Bools:
        return _among(self._on_menu, ids)

    def has_season(self, ids: Ints) -> Bools:
        return _among(self.seasons, ids)


def _among(known: Iterable[int], ids: Ints) -> Bools:
    return among(np.sort(np.fromiter(known, np.int64)), ids)


def _blank_row(phrase: int, spelling: str) -> bytes:
    text = " ".join(spelling.split()).encode()
    return np.array([phrase, len(text)]).tobytes() + text + bytes(-len(text) % 8)
