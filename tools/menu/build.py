"""Build model/estimation/priors/menu.tsv: python tools/menu/build.py DATA_FOLDER

A phrase's score at a meal is the sum of the effects of its ratings, its group, the food diaries
and the phrase itself. They are fitted together so that the sum over a tip's terms predicts the
tip's label, given what lexicons/en.txt says of the phrases that are not fitted.
"""

import sys
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from labelled import ROOT, labelled_tips
from scipy import optimize, sparse, special
from sources import TIMELESS, Entry, Feature, gather

from timely_tips.model.estimation.priors.conditions import Conditions, week_of
from timely_tips.model.estimation.priors.groups import parse_lexicon
from timely_tips.model.estimation.priors.hours import shipped_scale
from timely_tips.model.estimation.priors.lexicon import Lexicon
from timely_tips.model.estimation.priors.meals import (
    LABELLED_HOURS,
    MAIN_MEALS,
    MEALS,
    meal_shares,
)
from timely_tips.model.estimation.priors.segmentation import segment
from timely_tips.model.text.id_index import Index
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.phrases import NO_PHRASE, is_glue, phrases_in
from timely_tips.model.text.tokens import tokenise

PRIORS = ROOT / "model/estimation/priors"
WRITTEN = Lexicon(ENGLISH, [*parse_lexicon((PRIORS / "lexicons/en.txt").read_text("utf-8"))])
LOGITS_PER_NAT = 3  # brings the fitted scores to the size of log ratios in a real stream
LARGEST_SCORE = 2.5
# The cuts between labels stay this far from 0, so that a stream's faint words cannot cross them.
LEAST_TIMELY_CUT, LEAST_UNTIMELY_CUT = 2.4, 1.5
SPREAD = {"rating": 2, "group": 1, "diary": 0.5, "phrase": 1, "word": 1.2}  # of each prior
WORD_PENALTY = 1.5  # L1, so that few words outside the menu get a score at all
LEAST_TIPS = 4
LEAST_WORD_SCORE = 0.35
DESSERT_SCORES = (0, 0, 0.3, 0.7)  # by rating


def written_activity(phrase: int) -> bool:
    """Its hours follow the clock or the sun, which scores at four meals would blur."""
    meaning = WRITTEN.meaning(phrase, None, venue="")
    return bool(meaning and meaning.kind == "activity" and meaning.hours.has_times)


def terms_of(texts: list[str], entries: dict[int, Entry]) -> list[list[int]]:
    """Each tip's terms. Words that many tips hold join the entries, to be scored or dropped."""
    ids = np.union1d(list(entries), WRITTEN.ids)
    tokens = tokenise(texts, [ENGLISH] * len(texts))
    phrases = phrases_in(tokens, [ENGLISH] * len(texts))
    lemmas = np.where(np.isin(phrases, ids), phrases, NO_PHRASE)
    terms = segment(phrases, lemmas, tokens.bounds, Index.of(ids[:0], ids[:0]))
    spellings: dict[int, Counter[str]] = {}
    content = ~is_glue(tokens.keys[terms.words])
    for phrase, word in zip(terms.ids[content].tolist(), terms.words[content], strict=True):
        spellings.setdefault(phrase, Counter())[tokens.spelling(word)] += 1
    for phrase, seen in spellings.items():
        word = seen.most_common(1)[0][0]
        if phrase in entries:
            entry = entries[phrase]
            entry.features["phrase", entry.phrase] = 1
        elif written_activity(phrase):
            continue
        elif seen.total() >= LEAST_TIPS and word.isalpha() and not TIMELESS & set(seen):
            entry = entries.setdefault(phrase, Entry(word))
            entry.features["word", entry.phrase] = 1
    return [part.tolist() for part in np.split(terms.ids, terms.bounds[1:-1])]


@cache
def written_scores(phrase: int) -> np.ndarray:
    """At each main meal, by the lexicon."""
    if not (meaning := WRITTEN.meaning(phrase, None, venue="")):
        return np.zeros(len(MAIN_MEALS))
    return week_of(meaning, Conditions(), shipped_scale())[list(LABELLED_HOURS.values())]


def fit(entries: dict[int, Entry], tips: list[list[int]], labels: np.ndarray) -> np.ndarray:
    """Each entry's scores for all five meals, by penalised ordinal logistic regression."""
    columns: dict[Feature, int] = {}
    cells = [
        (value * SPREAD[feature[0]], row, columns.setdefault(feature, len(columns)))
        for row, entry in enumerate(entries.values())
        for feature, value in entry.features.items()
    ]
    values, *where = zip(*cells, strict=True)
    features = sparse.csr_array((values, where), (len(entries), len(columns)))
    rows = {phrase: row for row, phrase in enumerate(entries)}
    held = [(tip, rows[term]) for tip, terms in enumerate(tips) for term in terms if term in rows]
    holds = sparse.csr_array((np.ones(len(held)), np.transpose(held)), (len(tips), len(entries)))
    design = holds @ features

    dessert = np.array([DESSERT_SCORES[entry.dessert] for entry in entries.values()])
    dessert_time = meal_shares(None)[-1, list(LABELLED_HOURS.values())]
    written = [
        sum((written_scores(term) for term in terms if term not in rows), np.zeros(4))
        for terms in tips
    ]
    offsets = (np.outer(holds @ dessert, dessert_time) + written) * LOGITS_PER_NAT
    penalties = np.array([[WORD_PENALTY * (kind == "word")] for kind, _ in columns])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        parameters = flat.reshape(-1, len(MAIN_MEALS))
        timely, untimely, weights = parameters[0], parameters[1], parameters[2:]
        scores = design @ weights + offsets
        logits = np.array([scores - timely, untimely - scores])
        truths = np.array([labels > 0, labels < 0])
        sizes = np.sqrt(weights**2 + 1e-3)
        total = (np.logaddexp(0, logits) - truths * logits).sum()
        total += (weights**2 / 2 + penalties * sizes).sum()
        above, below = special.expit(logits) - truths
        slopes = design.T @ (above - below) + weights + penalties * weights / sizes
        return total, np.vstack((-above.sum(axis=0), below.sum(axis=0), slopes)).ravel()

    start = np.zeros((len(columns) + 2) * len(MAIN_MEALS))
    cuts = [(LEAST_TIMELY_CUT, None), (None, -LEAST_UNTIMELY_CUT)]
    bounds = [cut for cut in cuts + [(None, None)] * len(columns) for _ in MAIN_MEALS]
    best = optimize.minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 400}).x
    scores = features @ best.reshape(-1, len(MAIN_MEALS))[2:] / LOGITS_PER_NAT
    return np.column_stack((scores.clip(-LARGEST_SCORE, LARGEST_SCORE), dessert))


def write(entries: list[Entry], scores: np.ndarray) -> None:
    rows = []
    for entry, its_scores in zip(entries, scores.round(2) + 0.0, strict=True):
        on_menu = any(kind != "word" for kind, _ in entry.features)
        if on_menu or abs(its_scores).max() >= LEAST_WORD_SCORE:
            kind = "food" if on_menu else "word"
            rows.append((entry.phrase, kind, *(f"{score:g}" for score in its_scores)))
    lines = [("phrase", "kind", *MEALS), *sorted(rows)]
    (PRIORS / "menu.tsv").write_text("".join("\t".join(line) + "\n" for line in lines), "utf-8")
    print(f"wrote {len(rows):,} phrases")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    folder = Path(sys.argv[1])
    lexicon = gather(folder)
    tip_texts, tip_labels = labelled_tips(folder)
    tip_terms = terms_of(tip_texts, lexicon)
    write(list(lexicon.values()), fit(lexicon, tip_terms, tip_labels))
