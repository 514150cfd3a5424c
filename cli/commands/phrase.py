"""The `phrase` command."""

from pathlib import Path

import click
import numpy as np

from timely_tips.cli.options.common import json_option, option
from timely_tips.cli.options.listing import phrase_language_option
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.output.drawing import draw, legend
from timely_tips.cli.output.labels import DAYS
from timely_tips.cli.output.terminal import note, number_of, print_json
from timely_tips.model.clock.place import place_of
from timely_tips.model.compiling import from_source
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.poster import smoothed
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.description import Description
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.places.regions import country_code

MAX_PLOTTED = 24
_DAYS = [day[:3].lower() for day in DAYS]
_RAW_SMOOTHING = 168  # mentions' worth of the baseline: one for each hour, on average


def _country(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text and not country_code(text):
        raise click.BadParameter("give a two-letter country code, such as US")
    return text


def _image(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".svg"):
        raise click.BadParameter("the file's name must end in .png or .svg")
    return path


def _day(_: click.Context, __: click.Parameter, name: str | None) -> int | None:
    if name and name[:3].lower() not in _DAYS:
        raise click.BadParameter(f"choose from {', '.join(_DAYS)}")
    return _DAYS.index(name[:3].lower()) if name else None


@click.command()
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@phrase_language_option
@option("--country", metavar="CC", callback=_country, help="Show the scores in this country.")
@option("--venue-timezone", metavar="ZONE", help="Show the scores in this IANA zone.")
@option("--lat", type=click.FloatRange(-90, 90), help="With --lon, show the scores there.")
@option("--lon", type=click.FloatRange(-180, 180), help="The longitude for --lat.")
@option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_image,
    help="Compare the phrases in this .png or .svg.",
)
@option("--day", metavar="DAY", callback=_day, help="Plot only this day, such as fri.")
@option(
    "--raw",
    metavar="TEXT",
    help="Also plot this phrase from its raw counts, mentions inside compounds included.",
)
@location_options
@json_option
@from_source()
def phrase(
    texts: tuple[str, ...],
    language: int | None,
    country: str | None,
    venue_timezone: str | None,
    lat: float | None,
    lon: float | None,
    plot: Path | None,
    day: int | None,
    raw: str | None,
    location: StateLocation,
    as_json: bool,
) -> None:
    """Show phrases' weeks and years. With --json, print one object a line.

    \b
    timely-tips phrase brunch "ice cream" --data learned
    timely-tips phrase burrito "breakfast burrito" --raw burrito --day fri \\
        --plot burrito.png --data learned
    """
    if (lat is None) != (lon is None):
        raise click.UsageError("Give both --lat and --lon.")
    if not plot and (raw or day is not None):
        raise click.UsageError("--day and --raw need --plot FILE.")
    if plot and len(texts) > MAX_PLOTTED:
        raise click.UsageError(f"A plot holds at most {MAX_PLOTTED} phrases.")
    region = place_of(country, venue_timezone, lat, lon)[0]
    version = location.load() if location.is_given() else _before_any_shout()
    model = version.model
    language = version.language_of(texts[0]) if language is None else language
    described = [model.describe(text, language, region) for text in texts]
    if plot:
        _plot(plot, described, model, raw, language, day)
    if as_json:
        for each in described:
            print_json(each)
    elif not plot:
        click.echo("\n".join(map(draw, described)))
        if any(each.time_sensitive or each.seasonal for each in described):
            click.echo(legend())


def _before_any_shout() -> ModelVersion:
    note("No --data or --broker: showing what the built-in lexicons say.")
    return ModelVersion(Model.of_priors(EstimationSettings()))


def _plot(
    path: Path,
    described: list[Description],
    model: Model,
    raw: str | None,
    language: int,
    day: int | None,
) -> None:
    from timely_tips.cli.output.plot import PlottedPhrase, save_plot

    curves = [PlottedPhrase(each.phrase, each.timeliness, each.seasonality) for each in described]
    if raw:
        counted, baseline = model.describe(raw, language), model.baseline(language)
        if not any(counted.by_hour):
            raise InvalidInputError("unknown_phrase", f"--raw: no hourly counts for {raw[:60]!r}")
        shares = smoothed(np.array(counted.by_hour), _RAW_SMOOTHING * baseline)
        week = np.log(shares / baseline).tolist()
        curves.append(PlottedPhrase(f"{counted.phrase}, all mentions", week, dashed=True))
    save_plot(path, curves, day)
    for each in described:
        if not (each.time_sensitive or each.seasonal):
            mentions = number_of(each.mentions, "mention")
            note(f"{each.phrase!r} ({mentions}) has no scores: its line is flat.")
    note(f"Wrote {path}")
