"""The `score` command."""

import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
from msgspec import structs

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
from timely_tips.model.compiling import from_source
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.reply import Phrase, Reply, ScoredTip
from timely_tips.model.ranking.replying import TYPICAL_CHARACTERS, TooManyTipsError
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.ranking.venues import completed, venues_in
from timely_tips.model.ranking.visit import visit_at
from timely_tips.streams.messages.answering import Answerer, error_reply
from timely_tips.streams.messages.request_building import RequestFields, build_request
from timely_tips.streams.messages.request_decoding import decode_request

_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_COLUMNS = ("#", "score", "hour", "season", "quality", "stance", "tip", "why")
_PHRASES_SHOWN = 3
_NOTABLE = 0.1  # a phrase that moves a tip by less is not worth the room
_FEW_TIPS = 100  # derived: from source, this many take about as long as loading numba does

Result = TypeVar("Result")


@click.command()
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@option("--requests", type=_FILE, help="Answer these requests, one reply a line. - is stdin.")
@option("--tips", type=_FILE, help="Rank the rows of a table with a `text` column.")
@option("--venue-id", help="Rank this venue's stored tips; with --tips, its rows.")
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
    visit: RequestFields,
    timezone: str | None,
    location: StateLocation,
    scoring: ScoringSettings,
    as_json: bool,
) -> None:
    """Rank tips, or answer a file of requests.

    \b
    timely-tips score "Get the pancakes" "Great cocktails" --at 2026-03-06T08:30
    timely-tips score --data learned --venue-id 42 --limit 5
    timely-tips score --data learned --requests requests.jsonl
    """
    if (bool(texts) + bool(requests) + bool(tips) or bool(venue_id)) != 1:
        raise click.UsageError(
            "Give one of TEXT..., --tips FILE, --venue-id ID and --requests FILE."
        )
    if requests and (flag := visit_flag()):
        raise click.UsageError(f"{flag} does not apply to --requests: each request has its own.")
    if not location.is_given():
        if not (texts or tips or requests):
            raise click.UsageError(
                "Give --data DIR or --broker HOST:PORT, where the tips are stored."
            )
        note("No --data or --broker: scoring from the built-in lexicons alone.")

    entries: list[dict[str, Any]] | None = None
    if texts:
        entries = [{"id": str(number), "text": text} for number, text in enumerate(texts, 1)]
    elif tips:
        entries, problems = read_tips(tips, file_options, venue_id)
        for problem in problems:
            note(problem)
    with from_source():
        serving = location.serving(scoring)
    with serving:
        answerer, version = serving.answerer, serving.version
        if requests:
            _answer_all(read_requests(requests, file_options.encoding), answerer, version)
            return
        visit["venue"], visit["explain"] = {**(visit["venue"] or {}), "id": venue_id}, True
        request, unreadable = decode_request(build_request({"id": "score"}, entries, **visit))
        venue, ranked = completed(venues_in(request)[0], answerer.store)
        if (
            request.at is None
            and not visit_at(None, time.time(), venue, scoring.timezone).hour_known
        ):
            on_this_machine = datetime.now().isoformat(timespec="minutes")
            request = structs.replace(request, at=on_this_machine)
        rank = partial(answerer.reply, request, unreadable, version, time.time())
        reply = _from_source_if_few(rank, _FEW_TIPS)
        if as_json:
            print_json(reply)
            return
        pairs = [(entry["id"], entry.get("text")) for entry in entries or ()]
        listed = {tip.id for tip in (*reply.tips, *reply.dropped)}
        pairs += [(tip.id, tip.text) for tip in ranked if tip.id in listed]
        _print_ranking(reply, {str(tip_id): text for tip_id, text in reversed(pairs)})


def _answer_all(
    requests: Iterable[bytes | Problem], answerer: Answerer, version: ModelVersion
) -> None:
    few = _FEW_TIPS
    for request in requests:
        if isinstance(request, Problem):
            reply = error_reply(None, "invalid_request", request.message)
        else:
            answer = _from_source_if_few(
                partial(answerer.answer, request, version, time.time()), few
            )
            reply = answer.reply
            few -= max(sum(answer.verdicts.values()), len(request) // TYPICAL_CHARACTERS)
        sys.stdout.buffer.write(reply + b"\n")
        sys.stdout.buffer.flush()  # a program on the other end of a pipe may be waiting


def _from_source_if_few(rank: Callable[..., Result], few: int) -> Result:
    if few > 0:
        with suppress(TooManyTipsError), from_source():
            return rank(max_tips=few)
    return rank()


def _print_ranking(reply: Reply, texts: dict[str, str]) -> None:
    if reply.warning:
        note(f"Note: {reply.warning}.")
    if reply.open is False:
        note("The venue is closed then, so no tip is timely.")
    if not (reply.tips or reply.dropped):
        note("The venue has no stored tips.")
        return
    ranks = [*range(1, len(reply.tips) + 1), *"-" * len(reply.dropped)]
    rows = [
        (
            rank,
            f"{tip.score:.2f}",
            f"{tip.timeliness:+.2f} {tip.verdict}",
            f"{tip.seasonality:+.2f}",
            f"{tip.quality:.2f}",
            tip.stance,
            " ".join((texts.get(str(tip.id)) or "").split()),
            _why(tip),
        )
        for rank, tip in zip(ranks, reply.tips + reply.dropped, strict=True)
    ]
    print_table(_COLUMNS, rows)


def _why(tip: ScoredTip) -> str:
    notes = []
    if tip.duplicate_of is not None:
        notes.append(f"dropped: duplicate of tip {tip.duplicate_of}")
    elif tip.reason:
        notes.append(f"dropped: {tip.reason}" + (f" ({tip.message})" if tip.message else ""))
    elif tip.kept_despite:
        notes.append(f"{tip.kept_despite}, but kept to reach --min-tips")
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
