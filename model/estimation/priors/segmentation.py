"""Cut tips into terms, by the phrases that are listed and the compounds that shouts taught."""

from typing import NamedTuple

import numpy as np

from timely_tips.model.arrays import Ints
from timely_tips.model.columns import holds
from timely_tips.model.compiling import kernel, loop
from timely_tips.model.sorted_ids import ABSENT
from timely_tips.model.text.id_index import Index, fallback, find
from timely_tips.model.text.phrases import LANGUAGE_MASK, MAX_WORDS, NO_PHRASE


class TipTerms(NamedTuple):
    """The terms of many tips, as columns. Tip `i` has the terms `bounds[i]:bounds[i + 1]`.

    A learned compound that holds several listed phrases has a further row for each after the
    first, whose id is `NO_PHRASE`.
    """

    bounds: Ints
    ids: Ints  # of each phrase as it is written
    lemmas: Ints  # of the known phrase that it is a form of, or `NO_PHRASE`; see also `as_name`
    words: Ints  # where each term starts in the tokens; only explanations need this
    # The runs of words that were looked up among the compounds, inverted (`~`) if they were found.
    runs: Ints
    run_bounds: Ints


def segment(phrases: Ints, lemmas: Ints, word_bounds: Ints, compounds: Index) -> TipTerms:
    """Match leftmost-longest, given tables as `phrases_in` makes them.

    No word is in two terms, and a repeated term or lemma counts once. A compound never splits a
    listed phrase, so a tip's lemmas are the same whatever shouts have taught.
    """
    return TipTerms(*_segment(phrases, lemmas, word_bounds, *compounds))


def still_hold(runs: Ints, compounds: Index) -> bool:
    """Whether the tips that these `runs` came from would have the same terms by other compounds."""
    return _still_hold(runs, *compounds)


def mark_listed(
    phrases: Ints, lemmas: Ints, word_bounds: Ints, tips: Ints, listed: Index, language: int
) -> None:
    """Make each phrase of some tips its own lemma, if it is listed when read in that language."""
    _mark_listed(phrases, lemmas, word_bounds, tips, language, *listed)


@loop
def _mark_listed(
    phrases: Ints,
    lemmas: Ints,
    word_bounds: Ints,
    tips: Ints,
    language: int,
    ids: Ints,
    values: Ints,
    bins: Ints,
    shift: int,
) -> None:
    listed = Index(ids, values, bins, shift)
    for tip in tips:
        for word in range(word_bounds[tip], word_bounds[tip + 1]):
            for extra in range(MAX_WORDS):
                phrase = phrases[word, extra] & ~LANGUAGE_MASK | language
                if phrases[word, extra] != NO_PHRASE and find(listed, phrase) != ABSENT:
                    lemmas[word, extra] = phrase


@loop
def _still_hold(runs: Ints, ids: Ints, values: Ints, bins: Ints, shift: int) -> bool:
    compounds, changes = Index(ids, values, bins, shift), 0
    for run in runs:
        changes += _is_compound(compounds, max(run, ~run)) != (run < 0)
    return changes == 0


@kernel
def _segment(
    phrases: Ints,
    lemmas: Ints,
    word_bounds: Ints,
    indexed: Ints,
    values: Ints,
    bins: Ints,
    shift: int,
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    compounds = Index(indexed, values, bins, shift)
    bounds = np.zeros(len(word_bounds), np.int64)
    ids, known, words = (
        np.empty(len(phrases), np.int64),
        np.empty(len(phrases), np.int64),
        np.empty(len(phrases), np.int64),
    )
    runs, run_bounds = np.empty(phrases.size, np.int64), np.zeros(len(word_bounds), np.int64)
    rows = tried = 0
    for tip in range(len(word_bounds) - 1):
        word = word_bounds[tip]
        while word < word_bounds[tip + 1]:
            end, tried = _term_end(phrases, lemmas, compounds, word, runs, tried)
            phrase = phrases[word, end - word - 1]
            if not holds(ids, bounds[tip], rows, phrase):
                ids[rows], known[rows], words[rows] = phrase, NO_PHRASE, word
                rows += 1
                while word < end:
                    length = _listed_length(phrases, lemmas, word)
                    lemma = lemmas[word, length - 1]
                    if lemma != NO_PHRASE and not holds(known, bounds[tip], rows, lemma):
                        if known[rows - 1] != NO_PHRASE:
                            ids[rows], words[rows] = NO_PHRASE, word
                            rows += 1
                        known[rows - 1] = lemma
                    word += length
            word = end
        bounds[tip + 1], run_bounds[tip + 1] = rows, tried
    return bounds, ids[:rows], known[:rows], words[:rows], runs[:tried], run_bounds


@loop
def _term_end(
    phrases: Ints, lemmas: Ints, compounds: Index, word: int, runs: Ints, tried: int
) -> tuple[int, int]:
    """That of the longest compound that ends where a listed phrase or a lone word does.

    It adds to `runs[:tried]`, and also returns their new number.
    """
    longest = length = _listed_length(phrases, lemmas, word)
    while length < MAX_WORDS and word + length < len(phrases):
        length += _listed_length(phrases, lemmas, word + length)
        phrase = phrases[word, length - 1] if length <= MAX_WORDS else NO_PHRASE
        if phrase != NO_PHRASE:
            if _is_compound(compounds, phrase):
                longest, phrase = length, ~phrase
            runs[tried], tried = phrase, tried + 1
    return word + longest, tried


@loop
def _is_compound(compounds: Index, phrase: int) -> bool:
    return find(compounds, phrase) != ABSENT or find(compounds, fallback(phrase)) != ABSENT


@loop
def _listed_length(phrases: Ints, lemmas: Ints, word: int) -> int:
    length = MAX_WORDS
    while length > 1 and NO_PHRASE in (phrases[word, length - 1], lemmas[word, length - 1]):
        length -= 1
    return length
