"""Rank tips and look up phrases, through the same code as the service."""

import time
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from timely_tips.model.clock.place import place_of
from timely_tips.model.errors import InvalidInputError
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.reply import Reply
from timely_tips.model.ranking.request import Venue, WeightChanges
from timely_tips.model.ranking.settings import DEFAULT_CACHE_MEGABYTES, ScoringSettings
from timely_tips.model.text.language_codes import language_code
from timely_tips.state.folder.layout import load_model
from timely_tips.streams.messages.answering import Answerer
from timely_tips.streams.messages.request_decoding import converted, decode_request, encode_request


class Scorer:
    """The model in a folder that `learn` wrote, or with no folder the priors alone.

    It holds no file open, and is safe to share between threads.
    """

    def __init__(
        self,
        folder: str | Path | None = None,
        *,
        timezone: str | None = None,
        weights: Mapping[str, float] | None = None,
        profile: str | Path | None = None,
        quality: str | Path | None = None,
        cache_megabytes: int = DEFAULT_CACHE_MEGABYTES,
    ) -> None:
        changes = converted(dict(weights or {}), WeightChanges)
        settings = ScoringSettings.load(changes, timezone, profile, quality, cache_megabytes)
        self._answerer = Answerer(settings)
        self._folder = folder
        self.reload()

    def reload(self) -> None:
        """Take up what `learn` has added since. Calls in progress finish on the old model."""
        if self._folder is None:
            self._version = ModelVersion(Model.of_priors(EstimationSettings()))
        else:
            self._version = load_model(Path(self._folder))

    def score(
        self,
        tips: Iterable[str | Mapping[str, Any]],
        *,
        at: str | float | date | None = None,
        venue: Mapping[str, Any] | None = None,
        user: Mapping[str, Any] | None = None,
        limit: int | None = None,
        min_tips: int | None = None,
        weights: Mapping[str, float] | None = None,
        explain: bool = False,
    ) -> Reply:
        """Rank tips. The arguments are a request's fields; a tip's id defaults to its position."""
        if isinstance(tips, str | Mapping):
            raise InvalidInputError("invalid_request", "`tips` must be a list of tips")
        request = {
            "id": "",
            "tips": [
                {"id": position, **(tip if isinstance(tip, Mapping) else {"text": tip})}
                for position, tip in enumerate(tips)
            ],
            "at": at,
            "venue": venue,
            "user": user,
            "limit": limit,
            "min_tips": min_tips,
            "weights": weights,
            "explain": explain,
        }
        decoded = decode_request(encode_request(request))
        return self._answerer.reply(*decoded, self._version, time.time())

    def answer(self, request: bytes) -> bytes:
        """The JSON reply to a JSON request, exactly as on the topics. It never raises."""
        return self._answerer.answer(request, self._version, time.time()).reply

    def phrase(
        self, text: str, *, lang: str | None = None, venue: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """A phrase's counts and curves, as `timely-tips phrase --json` prints them."""
        place = converted(dict(venue or {}), Venue)
        region, *_ = place_of(place.country, place.timezone, place.lat, place.lon)
        version = self._version
        language = language_code(lang) if lang else version.language_of(text)
        found: dict[str, Any] = msgspec.to_builtins(version.model.describe(text, language, region))
        return found
