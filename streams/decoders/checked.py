"""A batch of records that has been sorted into sound shouts, rejects and skips."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce
from itertools import repeat
from operator import iadd
from typing import Any, NamedTuple

import msgspec
import numpy as np

from timely_tips.model.arrays import Bools, Ints, factorised
from timely_tips.model.clock.stamp_columns import DAY, MINUTE
from timely_tips.model.clock.stamps import from_unix
from timely_tips.model.clock.zones import fixed_zone
from timely_tips.model.counting.shouts import Shouts
from timely_tips.model.counting.summary import Summary
from timely_tips.model.faults import Faults
from timely_tips.model.language.identify import shout_languages
from timely_tips.model.places.regions import country_of
from timely_tips.model.text.language_codes import language_code, language_tag
from timely_tips.streams.decoders.fields.values import identifier
from timely_tips.streams.decoders.outcomes import Reject, rejects_among, skips_among
from timely_tips.streams.messages.shout import Shout

_UNTAGGED = -1
_encode = msgspec.json.Encoder().encode


class ShoutColumns(NamedTuple):
    positions: Ints  # among the records
    ids: list[Any]
    texts: list[str]
    langs: list[str | None]
    user_ids: list[str | int | None]
    timezones: list[str | None]
    lats: list[float | None]
    lons: list[float | None]
    countries: list[str | None]
    offsets: list[int | None]  # in minutes
    instants: Ints  # Unix time in microseconds, with wall-clock time taken as UTC
    is_instant: Bools  # or else wall-clock time
    tells_local_time: Bools  # the stamp itself does
    stamp_offsets: Ints  # from UTC in microseconds, as written
    local_offsets: Ints  # the same, as found from the stamp, the place and the default zone
    by_default_zone: Bools
    days: Ints  # the ordinals of the local dates
    hours: Ints
    hours_known: Bools
    regions: Ints

    def take(self, indexes: Sequence[int] | Ints) -> "ShoutColumns":
        array = np.asarray(indexes, np.int64)
        some = array.tolist()
        return ShoutColumns._make(
            list(map(column.__getitem__, some)) if isinstance(column, list) else column[array]
            for column in self
        )


class _PublishedShout(Shout):
    id: str | int | None = None


class Decoded(NamedTuple):
    shouts: Shouts
    summary: Summary
    rejects: list[Reject]
    skips: list[int]  # positions among the records
    latest: datetime | None  # when the last shout was written
    retracted: "Decoded | None"  # the old rows of updates and deletes

    @classmethod
    def joined(cls, parts: Sequence["Decoded"]) -> "Decoded":
        """As if the parts' records had been decoded together, in this order."""
        if len(parts) == 1:
            return parts[0]
        rejects, skips, start = [], [], 0
        for part in parts:
            rejects += [each._replace(position=start + each.position) for each in part.rejects]
            skips += [start + position for position in part.skips]
            start += part.summary.shouts + len(part.rejects) + len(part.skips)
        retracted = [part.retracted for part in parts if part.retracted]
        return cls(
            Shouts.joined([part.shouts for part in parts]),
            sum((part.summary for part in parts), Summary()),
            rejects,
            skips,
            next((part.latest for part in reversed(parts) if part.latest), None),
            cls.joined(retracted) if retracted else None,
        )


@dataclass(frozen=True)
class Checked:
    columns: ShoutColumns  # of the sound shouts
    faults: Faults  # of the other records, by position
    size: int  # how many records there were
    retracted: "Checked | None" = None

    @classmethod
    def joined(cls, parts: Sequence["Checked"]) -> "Checked":
        """As if the parts' records had been checked together, in this order."""
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(part.size for part in parts)]).tolist()
        moved = [
            part.columns._replace(positions=part.positions + start)
            for part, start in zip(parts, starts, strict=False)
        ]
        faults = {
            start + position: fault
            for part, start in zip(parts, starts, strict=False)
            for position, fault in part.faults.items()
        }
        retracted = None
        if any(part.retracted for part in parts):
            retracted = cls.joined(
                [part.retracted or cls(part.columns.take([]), {}, part.size) for part in parts]
            )
        columns = ShoutColumns._make(map(_concatenated, zip(*moved, strict=True)))
        return cls(columns, faults, starts[-1], retracted)

    @property
    def positions(self) -> Ints:
        return self.columns.positions

    @property
    def rejects(self) -> list[Reject]:
        return rejects_among(self.faults)

    @property
    def skips(self) -> list[int]:
        return list(skips_among(self.faults))

    @property
    def summary(self) -> Summary:
        """With no languages: those are known once the shouts are `decoded`."""
        return Summary(
            shouts=len(self.positions),
            without_hour=int(np.count_nonzero(~self.columns.hours_known)),
            skipped=dict(Counter(skips_among(self.faults).values())),
            rejected=dict(Counter(reject.reason for reject in self.rejects)),
        )

    def select(self, indexes: Sequence[int] | Ints) -> "Checked":
        """Only these of the sound shouts. Rejects and skips stay."""
        return replace(self, columns=self.columns.take(indexes))

    def canonical(self, settled: bool = False) -> list[bytes]:
        """Each sound shout as plain JSON, which is the same whatever shape it came in.

        With `settled`, each has its `id`, the offset that was found for it and the mark `plain`,
        so that a worker counts it alike whatever its own default zone and field map are.
        """
        rows = self.columns
        stamps, offsets = _stamps(rows, settled)
        fields: list[Iterable[Any]] = [
            rows.texts,
            stamps,  # msgspec writes ISO 8601 fastest itself
            rows.langs,
            rows.timezones,
            rows.lats,
            rows.lons,
            rows.countries,
            [None if user is None else str(user) for user in rows.user_ids],
            offsets,
        ]
        if settled:
            private, plain = repeat(None), repeat(True)
            fields += [private, plain, map(identifier, rows.ids)]
        return list(map(_encode, map(_PublishedShout, *fields)))

    def shouts(self) -> Shouts:
        rows = self.columns
        return Shouts.of(
            texts=rows.texts,
            authors=rows.user_ids,
            languages=_languages(rows),
            regions=rows.regions,
            days=rows.days,
            hours=rows.hours,
            hours_known=rows.hours_known,
        )

    def decoded(self) -> Decoded:
        shouts = self.shouts()
        summary = self.summary + Summary(languages=shouts.summary().languages)
        latest = from_unix(int(self.columns.instants[-1])) if summary.shouts else None
        retracted = self.retracted.decoded() if self.retracted else None
        return Decoded(shouts, summary, self.rejects, self.skips, latest, retracted)


def _stamps(rows: ShoutColumns, settled: bool) -> tuple[list[datetime], list[int | None]]:
    """`created_at`, and `offset_minutes` where the stamp cannot tell local time by itself.

    It cannot at an offset of zero, which reads as UTC, or at midnight, which reads as a date.
    """
    is_local = rows.hours_known & rows.is_instant & (settled | rows.tells_local_time)
    local = rows.local_offsets if settled else rows.stamp_offsets
    written = np.where((rows.instants + local) % DAY == 0, rows.stamp_offsets, local)
    walls = (rows.instants + written).astype("M8[us]").tolist()
    minutes, is_instant = (written // MINUTE).tolist(), rows.is_instant.tolist()
    stamps = [
        wall.replace(tzinfo=fixed_zone(offset)) if has_offset else wall
        for wall, offset, has_offset in zip(walls, minutes, is_instant, strict=True)
    ]
    offsets = list(rows.offsets)
    for row in np.flatnonzero(is_local & ((local == 0) | (written != local))).tolist():
        if offsets[row] is None:
            offsets[row] = int(local[row]) // MINUTE
    return stamps, offsets


def _concatenated(parts: Sequence[Any]) -> Any:
    return reduce(iadd, parts, []) if isinstance(parts[0], list) else np.concatenate(parts)


def _languages(rows: ShoutColumns) -> Ints:
    tags, which = factorised(rows.langs)
    codes = [language_code(tag) if tag and language_tag(tag) else _UNTAGGED for tag in tags]
    languages = np.array(codes, np.int64)[which]
    if untagged := np.flatnonzero(languages == _UNTAGGED).tolist():
        texts = [rows.texts[index] for index in untagged]
        regions, which = np.unique(rows.regions[untagged], return_inverse=True)
        countries = np.array(list(map(country_of, regions.tolist())), object)[which].tolist()
        languages[untagged] = shout_languages(texts, countries)
    return languages
