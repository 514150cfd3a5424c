"""Labelled tips, and what each label asks of the quality model."""

from collections.abc import Mapping
from math import nan
from typing import Any, NamedTuple

from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.language.identify import tip_languages
from timely_tips.model.text.language_codes import language_code

# For the three regressions: useful, spam, filler. NaN asks nothing.
Targets = tuple[float, float, float]
LABELS: dict[str, Targets] = {
    "high": (1.0, 0.0, 0.0),
    "medium": (0.6, 0.0, 0.0),
    "low": (0.0, 0.0, 1.0),
    "spam": (0.0, 1.0, nan),
}
_MAX_CHARACTERS = 2000


class QualityExample(NamedTuple):
    text: str
    language: int
    targets: Targets
    weight: float = 1.0


def example_of(row: Mapping[str, Any]) -> QualityExample:
    """Read a row's `text`, its `quality` (or `label`) and, if it has one, its `lang`."""
    text, tag = row.get("text"), row.get("lang")
    if not isinstance(text, str) or not text.strip():
        raise TimelyTipsError("it has no `text`")
    targets = _targets_of(row.get("quality", row.get("label")))
    language = language_code(tag) if isinstance(tag, str) else None
    return QualityExample(
        text[:_MAX_CHARACTERS], language or int(tip_languages([text]).languages[0]), targets
    )


def _targets_of(label: object) -> Targets:
    name = str(label).strip().lower()
    if name in LABELS:
        return LABELS[name]
    try:
        number = float(name)
    except ValueError:
        number = nan
    if not 0 <= number <= 1:
        raise TimelyTipsError(
            f"`quality` must be {', '.join(LABELS)} or a number from 0 to 1, not {label!r:.40}"
        )
    # A poor mark does not say which fault the tip has, so it only lowers the tip's rank.
    return (number, 0.0, 0.0) if number >= 0.5 else (number, nan, nan)
