"""From a request to its reply: find each venue's tips and local time, and have them ranked."""

from collections.abc import Iterator
from datetime import UTC
from itertools import chain, islice
from typing import NamedTuple

from msgspec import structs

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.ranker import Ranker
from timely_tips.model.ranking.reply import LEFT_OUT, Error, ModelInfo, Reply, VenueReply
from timely_tips.model.ranking.request import MAX_TIPS, Request, Unreadable
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.ranking.venue_reading import VenueToRank
from timely_tips.model.ranking.venues import VenueStore, completed, venues_in
from timely_tips.model.ranking.visit import occasion_at

MAX_LISTED_TIPS = 50_000  # chosen: an explained reply of this size takes about 100 MB to build
TYPICAL_CHARACTERS = 150  # chosen: few tips are longer, and those count as several in `max_tips`
_BATCH_TIPS = 2_000  # chosen: reading is no faster in larger batches, which hold more memory
_SHORTLISTED = f"the venue has over {MAX_TIPS:,} tips, so only the best {MAX_TIPS:,} are listed"


class TooManyTipsError(Exception):
    """A request names more tips than its caller has time for just now."""


class Outcome(NamedTuple):
    reply: Reply
    verdicts: dict[str, int]  # how many tips have each
    drops: dict[str, int]  # by reason


class _Job(NamedTuple):
    reply: VenueReply  # its tips are filled in later
    venue: VenueToRank | None  # None if the reply is an error


class Replier:
    """Safe to share between threads."""

    def __init__(self, settings: ScoringSettings, store: VenueStore | None) -> None:
        self._ranker = Ranker(settings)
        self._settings = settings
        self._store = store

    def reply(
        self,
        request: Request,
        unreadable: Unreadable,
        version: ModelVersion,
        now: float,
        max_tips: int | None = None,
    ) -> Outcome:
        """One of `venues` that is unusable gets an `error`. A lone venue raises it instead."""
        replies: list[VenueReply] = []
        verdicts: dict[str, int] = {}
        drops: dict[str, int] = {}
        listed = 0
        for jobs in _batches(self._jobs(request, unreadable, version.model, now, max_tips)):
            replies += [job.reply for job in jobs]
            rankings = self._ranker.rank(request, version.model, [j.venue for j in jobs if j.venue])
            for reply, ranking in zip((j.reply for j in jobs if j.venue), rankings, strict=True):
                reply.tips = ranking.tips
                reply.dropped = LEFT_OUT if request.dropped is False else ranking.dropped
                _add(verdicts, ranking.verdicts)
                _add(drops, ranking.drops)
                listed += len(ranking.tips) + len(ranking.dropped)
            if listed > MAX_LISTED_TIPS:
                cure = "set `limit`, and `dropped` to false"
                message = f"the reply would list over {MAX_LISTED_TIPS:,} tips: {cure}"
                raise InvalidInputError("too_large", message)
        fingerprint = self._settings.fingerprint(version.lists)
        model = ModelInfo(version.number, version.refreshed_at, version.summary.shouts, fingerprint)
        return Outcome(_whole_reply(request, model, replies), verdicts, drops)

    def _jobs(
        self,
        request: Request,
        unreadable: Unreadable,
        model: Model,
        now: float,
        max_tips: int | None,
    ) -> Iterator[_Job]:
        """A job for each venue. Stored tips are fetched only as the jobs are taken."""
        menu_only, fetched = request.variant == "menu_only", 0
        for position, asked in enumerate(venues_in(request)):
            try:
                if position in unreadable.venues:
                    raise unreadable.venues[position]
                venue, all_tips = completed(asked, self._store)
                rest = iter(all_tips)
                tips, zone = list(islice(rest, MAX_TIPS + 1)), self._settings.timezone
                if asked.tips is None and not tips and not venue.hours:
                    zone = zone or UTC  # an unknown venue has no zone, and nothing to judge by one
                occasion = occasion_at(request.at, now, venue, zone, menu_only)
            except InvalidInputError as error:
                if request.venues is None:
                    raise
                yield _Job(VenueReply(asked.venue.id, error=Error.of(error)), None)
                continue
            warnings = occasion.warnings
            if max_tips is not None:
                characters = sum([len(tip.text) for tip in tips])
                fetched += max(len(tips), characters // TYPICAL_CHARACTERS)
                if fetched > max_tips or len(tips) > MAX_TIPS:
                    raise TooManyTipsError
            if len(tips) > MAX_TIPS:
                tips = self._ranker.shortlist(request, model, occasion, chain(tips, rest))
                warnings = [*warnings, _SHORTLISTED]
            reply = VenueReply(
                asked.venue.id,
                warning="; ".join(warnings) or None,
                open=occasion.is_open,
                valid_until=occasion.valid_until,
            )
            yield _Job(reply, VenueToRank(occasion, tips, unreadable.tips.get(position, ())))


def _add(totals: dict[str, int], counts: dict[str, int]) -> None:
    """`Counter` takes several times as long."""
    for name, count in counts.items():
        totals[name] = totals.get(name, 0) + count


def _batches(jobs: Iterator[_Job]) -> Iterator[list[_Job]]:
    batch, tips = [], 0
    for job in jobs:
        batch.append(job)
        tips += len(job.venue.tips) if job.venue else 0
        if tips >= _BATCH_TIPS:
            yield batch
            batch, tips = [], 0
    yield batch


def _whole_reply(request: Request, model: ModelInfo, venues: list[VenueReply]) -> Reply:
    if request.venues is not None:
        return Reply(request.id, model, venues=venues, variant=request.variant)
    fields = structs.asdict(venues[0])
    del fields["id"], fields["error"]
    return Reply(request.id, model, variant=request.variant, **fields)
