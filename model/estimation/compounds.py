"""Learn which phrases are terms of their own, and take their counts out of their words'.

Counts are stored raw and separated here, so a compound that is recognised late corrects history.
"""

from collections.abc import Callable

import numpy as np

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.compiling import kernel
from timely_tips.model.counting.admission import ADMIT_AT
from timely_tips.model.counting.counts import Counts
from timely_tips.model.counting.slots import COUNT_MASK, SLOT_SHIFT
from timely_tips.model.counting.tally import Tally
from timely_tips.model.sorted_ids import ABSENT, among, distinct, positions
from timely_tips.model.text.phrases import NO_PHRASE, languages_of, lengths_of, phrases_in
from timely_tips.model.text.tokens import tokenise

MentionsOf = Callable[[Ints], Ints]

# All chosen. With fewer occasions, a compound would hide its words' patterns for nothing.
_LEAST_OCCASIONS = 16  # which twenty people nearly always give
_LEAST_COSINE = 0.1  # its mentions, over the geometric mean of its words'
_LEAST_LIFT, _LEAST_SHARE = 20, 0.05  # or: times more than chance, and of its rarer word
# A word stands alone if this share of its mentions, within these limits, is in no compound.
_LEAST_REST, _AMPLE_REST, _LEAST_REST_SHARE = 10, 50, 0.05

# The parts of a compound. One of two words has only a first and a last.
_FIRST, _MIDDLE, _LAST, _LEFT, _RIGHT = range(5)


class Compounds:
    """Show it longer phrases first: a phrase is separated from the compounds seen so far."""

    def __init__(self) -> None:
        self._ids = np.empty(0, np.int64)
        self._parts = np.empty((0, 5), np.int64)

    def holds(self, ids: Ints) -> Bools:
        return among(self._ids, ids)

    def forget(self, ids: Ints) -> None:
        kept = ~among(ids, self._ids)
        self._ids, self._parts = self._ids[kept], self._parts[kept]

    def learn(self, rows: Tally, listed: Bools, occasions: Ints, mentions_of: MentionsOf) -> None:
        """Look for compounds among these phrases. Those that a lexicon lists need no evidence."""
        mentions = rows.mentions()
        likely = (lengths_of(rows.ids) > 1) & (listed | (occasions >= _LEAST_OCCASIONS))
        likely &= ~among(self._ids, rows.ids)
        candidates = rows.take(np.flatnonzero(likely))
        if not len(candidates):
            return
        parts = _parts_of(candidates)
        counted = mentions_of(np.column_stack((parts, languages_of(candidates.ids))))
        first, middle, last, left, right, shouts = counted.T.astype(float)
        new = listed[likely] | _bound(mentions[likely], first, last, shouts)
        # Where two compounds overlap, the overlap has to be known so that it can be added back.
        halves = self.holds(parts[:, _LEFT]), self.holds(parts[:, _RIGHT])
        new |= (halves[0] | _bound(left, first, middle, shouts)) & (
            halves[1] | _bound(right, middle, last, shouts)
        )
        ids = np.append(self._ids, candidates.ids[new])
        order = ids.argsort(kind="stable")
        self._ids, self._parts = ids[order], np.vstack((self._parts, parts[new]))[order]

    def separate(self, rows: Tally, counts: Counts) -> Tally:
        """Make "burrito" only the burritos that are in no compound."""
        hosts = positions(rows.ids, self._parts)
        inner, part = np.nonzero(hosts != ABSENT)
        signs = _signs(self.holds(self._parts[inner][:, [_LEFT, _RIGHT]]), part)
        hosts, inner, signs = hosts[inner, part][signs != 0], inner[signs != 0], signs[signs != 0]
        if not len(hosts):
            return rows
        compounds = counts.select(self._ids[distinct([inner])])
        inner = positions(compounds.ids, self._ids[inner])
        is_counted = inner != ABSENT  # a compound may have been wholly retracted
        hosts, inner, signs = hosts[is_counted], inner[is_counted], signs[is_counted]

        # A word that hardly occurs alone keeps all its counts: "pad" is as timely as "pad thai".
        mentions = rows.mentions()
        with_uncounted = compounds.mentions()[inner] + ADMIT_AT - 1
        rest = mentions + np.bincount(hosts, signs * with_uncounted, len(rows))
        stands_alone = rest >= np.clip(_LEAST_REST_SHARE * mentions, _LEAST_REST, _AMPLE_REST)
        order = np.flatnonzero(stands_alone[hosts])
        order = order[np.argsort(-signs[order], kind="stable")]  # add back before clamping at 0
        steps = [bound[hosts] for bound in rows.cell_ranges]
        steps += [bound[inner] for bound in compounds.cell_ranges]
        data = rows.data.copy()
        _adjust(data, compounds.data, np.column_stack((*steps, signs))[order])
        return Tally(data)


def _parts_of(rows: Tally) -> Ints:
    languages = languages_of(rows.ids)
    tokens = tokenise(rows.spellings(), languages.tolist())
    phrases = np.vstack((phrases_in(tokens, languages), np.full((3, 3), NO_PHRASE)))
    start, lengths = tokens.bounds[:-1], lengths_of(rows.ids)
    words = phrases[start, 0], phrases[start + 1, 0], phrases[start + lengths - 1, 0]
    parts = np.column_stack((*words, phrases[start, 1], phrases[start + 1, 1]))
    parts[np.ix_(lengths == 2, [_MIDDLE, _LEFT, _RIGHT])] = NO_PHRASE
    parts[phrases[start, lengths - 1] != rows.ids] = NO_PHRASE  # spelled for an older tokeniser
    # A shout counts once for "bora", however often "bora bora" holds it.
    for part in (_RIGHT, _LAST, _MIDDLE):
        parts[(parts[:, :part] == parts[:, [part]]).any(axis=1), part] = NO_PHRASE
    return parts


def _bound(together: Ints, one: Ints, other: Ints, shouts: Ints) -> Bools:
    """Whether two words keep each other's company enough to be one term."""
    rarer = np.minimum(one, other)
    close = together >= _LEAST_COSINE * np.sqrt(one * other)
    unlikely = (together * shouts >= _LEAST_LIFT * one * other) & (together >= _LEAST_SHARE * rarer)
    return np.asarray((together > 0) & (rarer > 0) & (close | unlikely))


def _signs(halves: Bools, part: Ints) -> Ints:
    """By inclusion and exclusion: what a compound's halves take from a word, it gives back."""
    left, right = halves.T.astype(np.int64)
    return np.asarray(np.choose(part, (left, left + right, right, 0, 0)) - 1)


@kernel
def _adjust(data: Ints, compounds: Ints, steps: Ints) -> None:
    """Each step adds or subtracts a run of a compound's cells from a run of its host's."""
    for step in range(len(steps)):
        at, end, sign = steps[step, 0], steps[step, 1], steps[step, 4]
        for cell in compounds[steps[step, 2] : steps[step, 3]]:
            while at < end and data[at] >> SLOT_SHIFT < cell >> SLOT_SHIFT:
                at += 1
            if at < end and data[at] >> SLOT_SHIFT == cell >> SLOT_SHIFT:
                data[at] += max(sign * (cell & COUNT_MASK), -(data[at] & COUNT_MASK))
