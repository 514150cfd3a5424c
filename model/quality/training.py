"""Fit quality weights to labelled tips, from nothing or as a correction to another model."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from timely_tips.model.arrays import Floats
from timely_tips.model.linear.fitting import fit_weights, folds_of
from timely_tips.model.linear.words import Wording, WordingIndex, wordings_in
from timely_tips.model.quality.features import SIGNAL_COLUMNS, english_or_other, quality_features
from timely_tips.model.quality.labels import QualityExample
from timely_tips.model.quality.model import Assessment, QualityModel
from timely_tips.model.text.tokens import Tokens, tokenise

# On the squared weights of useful, spam and filler. Chosen by `tools/quality/build.py --measure`.
_PENALTIES = np.array([0.2, 0.05, 0.1])
# Chosen: the rows of a file with fewer tips than this weigh more, up to a limit, so that three
# corrections are enough to take hold.
_FULL_FILE_ROWS = 1000
_MAX_ROW_WEIGHT = 30
# Chosen: signals bear on every tip, so a few rows, which may all be spam, must barely move them.
_SIGNAL_STIFFNESS = 100


def retrain(model: QualityModel, examples: Sequence[QualityExample]) -> QualityModel:
    """Correct a model. What the examples do not touch stays as it was."""
    if not examples:
        return model
    weight = float(np.clip(_FULL_FILE_ROWS / len(examples), 1, _MAX_ROW_WEIGHT))
    wordings = list(dict.fromkeys([*model.index.wordings, *wordings_of(examples)]))
    start = np.zeros((SIGNAL_COLUMNS + len(wordings), len(_PENALTIES)))
    start[: len(model.weights)] = model.weights
    stiffness = np.where(np.arange(len(start)) < SIGNAL_COLUMNS, _SIGNAL_STIFFNESS * weight, 1.0)
    weighted = [example._replace(weight=example.weight * weight) for example in examples]
    return _fit(WordingIndex(wordings), weighted, start, stiffness)


def train(examples: Sequence[QualityExample], wordings: Sequence[Wording]) -> QualityModel:
    start = np.zeros((SIGNAL_COLUMNS + len(wordings), len(_PENALTIES)))
    return _fit(WordingIndex(wordings), examples, start, np.ones(len(start)))


def wordings_of(examples: Sequence[QualityExample]) -> list[Wording]:
    return wordings_in(_tokens_of(examples), english_or_other([e.language for e in examples]))


def assess(model: QualityModel, examples: Sequence[QualityExample]) -> Assessment:
    texts, languages = [e.text for e in examples], [e.language for e in examples]
    return model.assess(texts, _tokens_of(examples), languages)


def cross_validate(
    examples: Sequence[QualityExample], fit: Callable[[list[QualityExample]], QualityModel]
) -> Assessment:
    """Assess each example by a model that was fitted without it, or any copy of it."""
    folds = folds_of(example.text for example in examples)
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
    index: WordingIndex, examples: Sequence[QualityExample], start: Floats, stiffness: Floats
) -> QualityModel:
    texts, languages, targets, row_weights = zip(*examples, strict=True)
    features, _ = quality_features(texts, _tokens_of(examples), languages, index)
    penalties = stiffness[:, None] * _PENALTIES
    weights = fit_weights(features, np.array(targets), np.array(row_weights), start, penalties)
    return QualityModel(index, weights)
