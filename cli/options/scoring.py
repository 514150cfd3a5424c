"""The options of every command that ranks tips."""

from pathlib import Path
from typing import Any

import click
import msgspec

from timely_tips.cli.options.common import bundle, option
from timely_tips.model.ranking.request import WeightChanges
from timely_tips.model.ranking.settings import DEFAULT_CACHE_MEGABYTES, ScoringSettings
from timely_tips.model.ranking.signals import SIGNAL_NAMES

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _settings(weights: str | None, **others: Any) -> ScoringSettings:
    # Other commands' work needs the zone too, so the command itself declares `timezone_option`.
    timezone = click.get_current_context().params.get("timezone")
    return ScoringSettings.load(weights=parse_weights(weights or ""), timezone=timezone, **others)


def parse_weights(text: str) -> WeightChanges:
    pairs = (pair.partition("=") for pair in text.replace(" ", "").split(",") if pair)
    try:
        return msgspec.convert(
            {name: value for name, _, value in pairs}, WeightChanges, strict=False
        )
    except msgspec.ValidationError as error:
        message = f"{error}. The weights are {', '.join(SIGNAL_NAMES)}."
        raise click.BadParameter(message, param_hint="--weights") from None


scoring_options = bundle(
    "scoring",
    _settings,
    weights=option(
        "--weights", metavar="NAME=N,...", help=f"Change the weights: {', '.join(SIGNAL_NAMES)}."
    ),
    profile=option("--profile", type=_FILE, help="Thresholds saved by `evaluate --save`."),
    quality=option("--quality", type=_FILE, help="Weights saved by `train-quality`."),
    cache_megabytes=option(
        "--cache-megabytes",
        type=click.IntRange(0),
        default=DEFAULT_CACHE_MEGABYTES,
        help="Memory for what has been read from tips' texts.",
    ),
)
