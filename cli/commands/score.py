"""The `score` command."""

import sys
import time
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from timely_tips.cli.options.common import json_option, option, timezone_option
from timely_tips.cli.options.files import file_options
from timely_tips.cli.options.location import StateLocation, location_options
from timely_tips.cli.options.scoring import scoring_options
from timely_tips.cli.options.visit import visit_flag, visit_options
from timely_tips.cli.output.terminal import note, print_json, print_table
from timely_tips.files.columns import FileOptions
from timely_tips.files.readers.batch import Problem
from timely_tips.files.requests import read_requests
from timely_tips.files.tips import read_tips
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.reply import Phrase, Reply, ScoredTip
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.streams.messages.answering import Answerer, error_reply
from timely_tips.streams.messages.request_decoding import decode_request, encode_request

_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_COLUMNS = ("#", "score", "hour", "season", "quality", "tip", "why")
_PHRASES_SHOWN = 3
_NOTABLE = 0.1  # a phrase that moves a tip by less is not worth the room


@click.command()
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@option("--requests", type=_FILE, help="Answer these requests, one reply a line. - is stdin.")
@option("--tips", type=_FILE, help="Rank the rows of a table with a `text` column.")
@option("--venue-id", help="With --tips, take only the rows of this venue.")
@file_options
@visit_options
@timezone_option
@location_options
@scoring_options
@json_option
def score(
    texts: tuple[str, ...],
    requests: Path | None,
    tips: Path | None,
    venue_id: str | None,
    file_options: FileOptions,
    visit: dict[str, Any],
    timezone: str | None,
    location: StateLocation,
    scoring: ScoringSettings,
    as_json: bool,
) -> None:
    """Rank tips, or answer a file of requests.

    \b
    timely-tips score "Get the pancakes" "Great cocktails" --at 2026-03-06T08:30
    timely-tips score --data learned --requests requests.jsonl
    """
    if bool(texts) + bool(requests) + bool(tips) != 1:
        raise click.UsageError("Give one of TEXT..., --tips FILE and --requests FILE.")
    if requests and (flag := visit_flag()):
        raise click.UsageError(f"{flag} does not apply to --requests: each request has its own.")
    answerer, version = Answerer(scoring), _version(location)
    if requests:
        _answer_all(read_requests(requests, file_options.encoding), answerer, version)
        return
    if visit["at"] is None and not (timezone or _has_zone(visit["venue"])):
        visit["at"] = datetime.now().isoformat(timespec="minutes")  # this machine's clock
    entries = [{"id": str(number), "text": text} for number, text in enumerate(texts, 1)]
    if tips:
        entries, problems = read_tips(tips, file_options, venue_id)
        for problem in problems:
            note(problem)
    request = encode_request({"id": "score", "tips": entries, "explain": True, **visit})
    reply = answerer.reply(*decode_request(request), version, time.time())
    if as_json:
        print_json(reply)
    else:
        _print_ranking(reply, {str(entry["id"]): entry["text"] for entry in reversed(entries)})


def _version(location: StateLocation) -> ModelVersion:
    if location.is_given():
        return location.load()
    note("No --data or --broker: scoring from the built-in meal and season priors alone.")
    return ModelVersion(Model.of_priors(EstimationSettings()))


def _has_zone(venue: dict[str, Any]) -> bool:
    return bool(venue["timezone"]) or None not in (venue["lat"], venue["lon"])


def _answer_all(
    requests: Iterable[bytes | Problem], answerer: Answerer, version: ModelVersion
) -> None:
    for request in requests:
        if isinstance(request, Problem):
            reply = error_reply(None, "invalid_request", request.message)
        else:
            reply = answerer.answer(request, version, time.time()).reply
        sys.stdout.buffer.write(reply + b"\n")
        sys.stdout.buffer.flush()  # a program on the other end of a pipe may be waiting


def _print_ranking(reply: Reply, texts: dict[str, str]) -> None:
    ranks = [*range(1, len(reply.tips) + 1), *"-" * len(reply.dropped)]
    rows = [
        (
            rank,
            f"{tip.score:.2f}",
            f"{tip.timeliness:+.2f} {tip.verdict}",
            f"{tip.seasonality:+.2f}",
            f"{tip.quality:.2f}",
            " ".join((texts.get(str(tip.id)) or "").split()),
            _why(tip),
        )
        for rank, tip in zip(ranks, reply.tips + reply.dropped, strict=True)
    ]
    print_table(_COLUMNS, rows)


def _why(tip: ScoredTip) -> str:
    notes = []
    if tip.reason:
        notes.append(f"dropped: {tip.reason}" + (f" ({tip.message})" if tip.message else ""))
    elif tip.verdict == "untimely":
        notes.append("kept to reach --min-tips")
    if tip.personal:
        notes.append(f"personal {tip.personal:+.1f}")
    phrases = sorted(tip.phrases or (), key=_effect, reverse=True)[:_PHRASES_SHOWN]
    notes += [_described(phrase) for phrase in phrases if _effect(phrase) >= _NOTABLE]
    return ", ".join(notes)


def _effect(phrase: Phrase) -> float:
    return max(abs(phrase.timeliness), abs(phrase.seasonality))


def _described(phrase: Phrase) -> str:
    if abs(phrase.seasonality) > abs(phrase.timeliness):
        return f"{phrase.phrase} {phrase.seasonality:+.1f} season"
    return f"{phrase.phrase} {phrase.timeliness:+.1f}"
