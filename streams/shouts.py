"""Decode records into a batch that can be counted. A bad record costs no other.

The result depends on the records and the rules alone, never on the wall clock or the model.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, tzinfo
from operator import attrgetter
from typing import NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from timely_tips.model.arrays import Bools, Ints
from timely_tips.model.clock.buckets import week_of_year
from timely_tips.model.clock.local_time import instant, local_time
from timely_tips.model.clock.place import place_of
from timely_tips.model.counting.count import Shouts
from timely_tips.model.counting.slots import AUTHOR_FOLDS, NO_SLOT, hour_slot, season_slot
from timely_tips.model.counting.summary import Summary
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.language.codes import LANGUAGES, language_code
from timely_tips.model.language.identify import shout_languages
from timely_tips.model.places.regions import country_of
from timely_tips.streams.checkins import CheckIn, as_shout, reason_to_skip
from timely_tips.streams.shout_message import MAX_SHOUT_BYTES, Shout

_decode_shout = msgspec.json.Decoder(Shout, strict=False).decode
_decode_check_in = msgspec.json.Decoder(CheckIn, strict=False).decode
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_NO_LANGUAGE = (None, "", "und")


class ShoutRules(NamedTuple):
    timezone: tzinfo | None = None  # of UTC and Unix times that have no place
    since: datetime | None = None  # included
    until: datetime | None = None  # not included


class Reject(NamedTuple):
    position: int  # among the values
    reason: str
    message: str


class Decoded(NamedTuple):
    shouts: Shouts
    summary: Summary
    rejects: list[Reject]
    skips: list[int]  # positions among the values
    latest: datetime | None  # when the last shout was written


class _SkipError(Exception):
    """A sound record that is not to be counted. Its argument is the reason."""


def decode_shouts(values: Sequence[bytes | None], rules: ShoutRules) -> Decoded:
    shouts: list[Shout] = []
    moments: list[datetime] = []
    regions: list[int] = []
    hours_known: list[bool] = []
    rejects: list[Reject] = []
    skips: dict[int, str] = {}
    default_zone, since, until = rules
    for position, value in enumerate(values):
        try:
            if not value or len(value) > MAX_SHOUT_BYTES:
                raise _size_error(value)
            try:
                shout, stated_zone = _decode_shout(value), None
            except _UNREADABLE as error:
                shout, stated_zone = _as_check_in(value, error)
            region, zone, zone_there = place_of(shout.country, shout.timezone, shout.lat, shout.lon)
            moment, hour_known = local_time(
                shout.created_at, zone or stated_zone, zone_there, default_zone
            )
            if (since and instant(moment) < since) or (until and instant(moment) >= until):
                raise _SkipError("outside_window")
        except InvalidInputError as error:
            rejects.append(Reject(position, error.reason, str(error)))
        except _SkipError as skip:
            skips[position] = str(skip)
        else:
            shouts.append(shout)
            moments.append(moment)
            regions.append(region)
            hours_known.append(hour_known)

    languages = _languages(shouts, regions)
    slots = _slots(moments, np.array(hours_known, np.bool_), np.array(regions, int), _folds(shouts))
    summary = Summary(
        shouts=len(shouts),
        without_hour=hours_known.count(False),
        languages={LANGUAGES[code]: number for code, number in Counter(languages).items()},
        skipped=dict(Counter(skips.values())),
        rejected=dict(Counter(reject.reason for reject in rejects)),
    )
    batch = Shouts([shout.text for shout in shouts], languages, *slots)
    return Decoded(batch, summary, rejects, list(skips), instant(moments[-1]) if moments else None)


def _size_error(value: bytes | None) -> InvalidInputError:
    if not value:
        return InvalidInputError("empty", "the record has no value")
    return InvalidInputError("too_large", f"{len(value):,} bytes; the limit is {MAX_SHOUT_BYTES:,}")


def _as_check_in(value: bytes, error: Exception) -> tuple[Shout, tzinfo | None]:
    """Try a record that is no shout as a check-in. If it is neither, `error` says why."""
    if isinstance(error, msgspec.ValidationError) and b'"createdAt"' in value:
        try:
            check_in = _decode_check_in(value)
        except _UNREADABLE as check_in_error:
            error = check_in_error
        else:
            if check_in.created_at is not None and check_in.text is msgspec.UNSET:
                if reason := reason_to_skip(check_in):
                    raise _SkipError(reason)
                return as_shout(check_in, check_in.created_at)
    if isinstance(error, RecursionError):
        raise InvalidInputError("too_large", "the JSON is nested too deeply")
    is_json = isinstance(error, msgspec.ValidationError)
    raise InvalidInputError("invalid_shout" if is_json else "invalid_json", str(error))


def _languages(shouts: Sequence[Shout], regions: Sequence[int]) -> list[int]:
    tags = [shout.lang for shout in shouts]
    codes = {tag: language_code(tag or "") for tag in set(tags)}
    languages = [codes[tag] for tag in tags]
    if any(tag in codes for tag in _NO_LANGUAGE):
        untagged = [index for index, tag in enumerate(tags) if tag in _NO_LANGUAGE]
        texts = [shouts[index].text for index in untagged]
        found = shout_languages(texts, [country_of(regions[index]) for index in untagged])
        for index, language in zip(untagged, found, strict=True):
            languages[index] = language
    return languages


def _folds(shouts: Sequence[Shout]) -> Ints:
    folds = [
        xxh3_64_intdigest(shout.text.encode()) % AUTHOR_FOLDS + AUTHOR_FOLDS
        if shout.user_id is None or shout.user_id == ""
        else xxh3_64_intdigest(str(shout.user_id).encode()) % AUTHOR_FOLDS
        for shout in shouts
    ]
    return np.array(folds, np.int64)


def _slots(
    moments: Sequence[datetime], hours_known: Bools, regions: Ints, folds: Ints
) -> tuple[Ints, Ints]:
    ordinals = np.fromiter(map(datetime.toordinal, moments), np.int64, len(moments))
    hours = np.fromiter(map(attrgetter("hour"), moments), np.int64, len(moments))
    distinct, which = np.unique(ordinals, return_inverse=True)
    days = map(date.fromordinal, distinct.tolist())
    calendar = np.array([(day.year, week_of_year(day), day.weekday()) for day in days], np.int64)
    years, weeks, weekdays = calendar.reshape(-1, 3)[which].T
    return (
        np.where(hours_known, hour_slot(weekdays * 24 + hours, folds), NO_SLOT),
        season_slot(years, regions, weeks, folds),
    )
