"""The `evaluate` command."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from typing import Any

import click
import msgspec

from timely_tips.cli.options.common import json_option, option, timezone_option
from timely_tips.cli.options.files import file_options
from timely_tips.cli.options.held_out import sampled_shouts
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.output.terminal import note, number_of, print_json, print_table
from timely_tips.files.columns import FileOptions
from timely_tips.files.readers.rows import name_of
from timely_tips.files.tips import read_labels
from timely_tips.model.clock.buckets import hour_of_week
from timely_tips.model.clock.local_time import local_time, zone_named
from timely_tips.model.errors import InvalidInputError, TimelyTipsError
from timely_tips.model.estimation.priors.meals import LABELLED_HOURS, MAIN_MEALS
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.evaluation.labels import Evaluation, VerdictExample, evaluate_labels
from timely_tips.model.evaluation.shouts import ShoutEvaluation, evaluate_shouts
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.profile import Profile
from timely_tips.model.ranking.request import MAX_TIP_CHARACTERS
from timely_tips.model.verdicts import VERDICTS
from timely_tips.streams.decoders.times import date_order_shown, standard_time

_MOST_NOTES = 20


@click.command()
@click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, allow_dash=True), required=False
)
@option(
    "--shouts",
    metavar="FILE",
    type=click.Path(exists=True, allow_dash=True),
    help="In place of labels: measure how well the model tells when these shouts were written.",
)
@option(
    "--save",
    metavar="PROFILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the fitted thresholds, for --profile.",
)
@option("--profile", type=click.Path(exists=True, dir_okay=False), help="Measure these thresholds.")
@file_options
@timezone_option
@location_options
@json_option
def evaluate(
    file: str | None,
    shouts: str | None,
    save: Path | None,
    profile: str | None,
    file_options: FileOptions,
    timezone: str | None,
    location: StateLocation,
    as_json: bool,
) -> None:
    """Measure verdicts on labelled tips and fit thresholds, or measure the gain on later shouts.

    A row has `text` and either `at` and `label`, or a label under any of `breakfast`, `lunch`,
    `dinner` and `late_night`. A label is timely, neutral or untimely.
    """
    if (file is None) == (shouts is None):
        raise click.UsageError("Give either a FILE of labelled tips or --shouts FILE.")
    zone = zone_named(timezone) if timezone else None
    if file is None:
        if save or profile:
            raise click.UsageError("--save and --profile are for labelled tips, not for --shouts.")
        rules = file_options.rules._replace(timezone=zone)
        sample = sampled_shouts(str(shouts), rules, file_options.encoding)
        (print_json if as_json else _print_gains)(evaluate_shouts(_model_at(location), sample))
        return
    given = Profile.load(profile) if profile else Profile()
    examples = _read_examples(file, file_options, zone)
    result = evaluate_labels(_model_at(location), examples, given)
    if save:
        result.profile.save(save)
    if as_json:
        print_json(result)
    else:
        _print_evaluation(result)


def _model_at(location: StateLocation) -> Model:
    if location.is_given():
        return location.load().model
    note("No --data or --broker: measuring the built-in lexicons alone.")
    return Model.of_priors(EstimationSettings())


def _read_examples(file: str, options: FileOptions, zone: tzinfo | None) -> list[VerdictExample]:
    rows = list(read_labels(file, options))
    shown = date_order_shown(_stamp_in(row.fields, options) for row in rows)
    options = replace(options, date_order=options.date_order or shown)
    examples, skipped = [], 0
    for row in rows:
        try:
            if row.problem:
                raise _invalid(row.problem)
            examples += _examples_in(row.fields, options, zone)
        except InvalidInputError as error:
            if (skipped := skipped + 1) <= _MOST_NOTES:
                note(f"Skipped {row.where}: {error}")
    if skipped > _MOST_NOTES:
        note(f"Skipped {number_of(skipped, 'row')} in all.")
    if not examples:
        raise TimelyTipsError(f"{name_of(file)} has no usable row")
    return examples


def _examples_in(
    row: Mapping[str, Any], options: FileOptions, zone: tzinfo | None
) -> list[VerdictExample]:
    text = next(filter(None, map(row.get, options.text_columns)), None)
    if not isinstance(text, str) or len(text) > MAX_TIP_CHARACTERS:
        raise _invalid(f"`text` must be text of 1 to {MAX_TIP_CHARACTERS:,} characters")
    labels = {LABELLED_HOURS[meal]: row[meal] for meal in MAIN_MEALS if row.get(meal)}
    if row.get("label"):
        labels[_hour_of(row, options, zone)] = row["label"]
    if not labels:
        raise _invalid(f"give `at` and `label`, or a label under one of {', '.join(MAIN_MEALS)}")
    lang = str(row["lang"]) if row.get("lang") else None
    return [VerdictExample(text, lang, hour, _verdict(label)) for hour, label in labels.items()]


def _stamp_in(row: Mapping[str, Any], options: FileOptions) -> object:
    columns = options.time_columns if options.time_column else ("at", *options.time_columns)
    return next(filter(None, map(row.get, columns)), None)


def _hour_of(row: Mapping[str, Any], options: FileOptions, zone: tzinfo | None) -> int:
    stamp = standard_time(_stamp_in(row, options), options.date_order, options.utc)
    if not isinstance(stamp, str | int | float):
        raise _invalid("`label` needs a time under `at`")
    named_zone = zone_named(str(row["timezone"])) if row.get("timezone") else None
    moment, hour_known = local_time(stamp, named_zone, default_zone=zone)
    if not hour_known:
        raise _invalid("`at` has no local hour: give a time of day, and for UTC set --timezone")
    return hour_of_week(moment)


def _verdict(label: object) -> int:
    if (name := str(label).strip().lower()) not in VERDICTS:
        raise _invalid(f"the label {name[:40]!r} is not timely, neutral or untimely")
    return VERDICTS.index(name)


def _invalid(message: str) -> InvalidInputError:
    return InvalidInputError("invalid_label", message)


def _print_evaluation(result: Evaluation) -> None:
    rows = [
        (thresholds, verdict, *msgspec.structs.astuple(getattr(figures, verdict)))
        for thresholds, figures in (("in use", result), ("fitted, cross-validated", result.fitted))
        for verdict in ("timely", "untimely")
    ]
    columns = ("thresholds", "verdict", "precision", "recall", "F1", "labelled")
    print_table(columns, rows, number_of(result.labels, "label"))
    fitted = [
        (meal, *msgspec.structs.astuple(getattr(result.profile, meal))) for meal in MAIN_MEALS
    ]
    print_table(("meal", "timely from", "untimely from"), fitted, "Fitted thresholds")


def _print_gains(result: ShoutEvaluation) -> None:
    named = {
        "the model": result.model,
        "the menu alone": result.menu,
        "difference": result.difference,
    }
    rows = [(name, *msgspec.structs.astuple(gain)) for name, gain in named.items()]
    print_table(("", "gain", "95% from", "to"), rows, number_of(result.shouts, "shout"))
    note("Gains are in thousandths of a nat a shout. Use shouts that the model has not learned.")
