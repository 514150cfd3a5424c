"""Fit quality weights to labelled tips, from nothing or as a correction to another model."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from zlib import crc32

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.quality.features import SIGNAL_COLUMNS, Features, FeatureVocabulary, Term
from timely_tips.model.quality.labels import QualityExample
from timely_tips.model.quality.model import Assessment, QualityModel, log_odds, probability
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.model.text.tokens import SENTENCE, Tokens, tokenise

FOLDS = 5

_PENALTIES = np.array([0.2, 0.05, 0.1])  # on the squared weights of each regression
_WORTH_OF_A_FILE = 1000  # a smaller file's rows weigh more, so that a few corrections take hold
_MAX_ROW_WEIGHT = 30
_CONVERGED = 0.02
_NEWTON_STEPS, _CONJUGATE_STEPS = 14, 20


def retrain(model: QualityModel, examples: Sequence[QualityExample]) -> QualityModel:
    """Correct a model. What the examples do not touch stays as it was."""
    if not examples:
        return model
    weight = float(np.clip(_WORTH_OF_A_FILE / len(examples), 1, _MAX_ROW_WEIGHT))
    terms = list(dict.fromkeys([*model.vocabulary.terms, *terms_of(examples)]))
    start = np.zeros((SIGNAL_COLUMNS + len(terms), len(_PENALTIES)))
    start[: len(model.weights)] = model.weights
    # Signals bear on every tip, so a few rows, which may all be spam, must barely move them.
    stiffness = np.where(np.arange(len(start)) < SIGNAL_COLUMNS, 100 * weight, 1.0)
    weighted = [example._replace(weight=example.weight * weight) for example in examples]
    return _fit(FeatureVocabulary(terms), weighted, start, stiffness)


def train(examples: Sequence[QualityExample], terms: Sequence[Term]) -> QualityModel:
    start = np.zeros((SIGNAL_COLUMNS + len(terms), len(_PENALTIES)))
    return _fit(FeatureVocabulary(terms), examples, start, np.ones(len(start)))


def terms_of(examples: Sequence[QualityExample]) -> list[Term]:
    """Every word of the examples, and the pairs that occur twice."""
    tokens = _tokens_of(examples)
    words: dict[Term, None] = {}
    pairs: Counter[Term] = Counter()
    for index, example in enumerate(examples):
        english, previous = example.language == ENGLISH, ""
        for word in range(tokens.bounds[index], tokens.bounds[index + 1]):
            spelling = tokens.spelling(word)
            words[Term(english, spelling)] = None
            if tokens.breaks[word] != SENTENCE:
                pairs[Term(english, f"{previous} {spelling}")] += 1
            previous = spelling
    return [*words, *(pair for pair, uses in pairs.items() if uses > 1)]


def assess(model: QualityModel, examples: Sequence[QualityExample]) -> Assessment:
    texts, languages = [e.text for e in examples], [e.language for e in examples]
    return model.assess(texts, _tokens_of(examples), languages)


def cross_validate(
    examples: Sequence[QualityExample], fit: Callable[[list[QualityExample]], QualityModel]
) -> Assessment:
    """Assess each example by a model that was fitted without it, or any copy of it."""
    folds = np.array([crc32(e.text.lower().encode(errors="replace")) % FOLDS for e in examples])
    result = Assessment(
        np.zeros(len(folds)), np.zeros(len(folds), bool), np.zeros(len(folds), bool)
    )
    for fold in np.unique(folds):
        model = fit(list(compress(examples, folds != fold)))
        held_out = assess(model, list(compress(examples, folds == fold)))
        for whole, part in zip(result, held_out, strict=True):
            whole[folds == fold] = part
    return result


def auc(examples: Sequence[QualityExample], quality: Floats) -> float | None:
    """How often a high-quality tip outscores a low or spam one; None without both kinds."""
    useful = np.array([example.targets[0] for example in examples])
    good, bad = quality[useful >= 0.75], np.sort(quality[useful <= 0.25])
    if not (good.size and bad.size):
        return None
    wins = np.searchsorted(bad, good, "left") + np.searchsorted(bad, good, "right")
    return float(wins.mean() / 2 / bad.size)


def _tokens_of(examples: Sequence[QualityExample]) -> Tokens:
    return tokenise([e.text for e in examples], [e.language for e in examples])


def _fit(
    vocabulary: FeatureVocabulary,
    examples: Sequence[QualityExample],
    start: Floats,
    stiffness: Floats,
) -> QualityModel:
    """Minimise log loss plus the squared distance from `start`, by damped Newton steps."""
    texts, languages, labels, row_weights = zip(*examples, strict=True)
    features = vocabulary.features(texts, _tokens_of(examples), languages)
    targets = np.nan_to_num(labels)
    importance = np.array(row_weights)[:, None] * ~np.isnan(labels)
    penalty = stiffness[:, None] * _PENALTIES

    def loss(weights: Floats) -> Floats:
        odds = log_odds(features, weights)
        misfit = importance * (np.logaddexp(0, odds) - targets * odds)
        total: Floats = misfit.sum(axis=0) + (penalty * (weights - start) ** 2).sum(axis=0) / 2
        return total

    weights = start
    for _ in range(_NEWTON_STEPS):
        chances = probability(log_odds(features, weights))
        errors = importance * (chances - targets)
        gradient = _by_column(features, errors, len(start)) + penalty * (weights - start)
        step = _solve(features, importance * chances * (1 - chances), penalty, gradient)
        before = loss(weights)
        while (overshot := loss(weights - step) > before + 1e-6).any():
            step[:, overshot] /= 2
        weights = weights - step
        if np.abs(step).max() < _CONVERGED:
            break
    return QualityModel(vocabulary, weights)


def _by_column(features: Features, by_tip: Floats, columns: int) -> Floats:
    """The transposed features times `by_tip`."""
    entries = np.repeat(by_tip.T, np.diff(features.bounds), axis=1) * features.values
    return np.stack([np.bincount(features.columns, row, columns) for row in entries], axis=1)


def _solve(features: Features, curvature: Floats, penalty: Floats, gradient: Floats) -> Floats:
    """The Newton step, by conjugate gradients scaled with the Hessian's diagonal."""
    squares = features._replace(values=features.values**2)
    diagonal = _by_column(squares, curvature, len(gradient)) + penalty
    step, residual, direction = np.zeros_like(gradient), gradient, np.zeros_like(gradient)
    previous = np.ones(gradient.shape[1])
    for _ in range(_CONJUGATE_STEPS):
        size = (residual**2 / diagonal).sum(axis=0) + 1e-30
        direction = residual / diagonal + direction * size / previous
        bent = _by_column(features, curvature * log_odds(features, direction), len(gradient))
        bent += penalty * direction
        length = size / ((direction * bent).sum(axis=0) + 1e-30)
        step, residual, previous = step + length * direction, residual - length * bent, size
    return step
