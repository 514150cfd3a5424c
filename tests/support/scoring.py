"""Ask for rankings through the product's own path, from the model of priors."""

import json
from functools import cache
from typing import NamedTuple

from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.lookup.version import ModelVersion
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.streams.messages.answering import Answerer

BREAKFAST, DINNER = "2026-04-09T08:00", "2026-04-09T20:00"  # a Thursday
NOW = 1772803800.0  # Friday 6 March 2026, 08:30 in New York


@cache
def priors():
    return ModelVersion(Model.of_priors(EstimationSettings()))


@cache
def shared_answerer():
    return Answerer(ScoringSettings())


def request_of(tips, **fields):
    """A tip that is only a text has that text as its id."""
    tips = [{"text": tip} if isinstance(tip, str) else tip for tip in tips]
    tips = [{"id": tip["text"], **tip} for tip in tips]
    return json.dumps({"id": "r", "at": BREAKFAST, "tips": tips, **fields}).encode()


def ask(tips, **fields):
    return json.loads(shared_answerer().answer(request_of(tips, **fields), priors(), NOW).reply)


class StoreInMemory(NamedTuple):
    venues: dict
    tips_by_venue: dict

    def venue(self, venue_id):
        return self.venues.get(venue_id)

    def tips(self, venue_id):
        return iter(self.tips_by_venue.get(venue_id, ()))


def send(store=None, **fields):
    """The reply to a request with just these fields, at breakfast unless they say otherwise."""
    request = json.dumps({"id": "r", "at": BREAKFAST, **fields}).encode()
    return json.loads(Answerer(ScoringSettings(), store).answer(request, priors(), NOW).reply)


def kept(reply):
    return [tip["id"] for tip in reply["tips"]]


def reasons(reply):
    return {tip["id"]: tip["reason"] for tip in reply["dropped"]}


def by_id(reply):
    return {tip["id"]: tip for tip in reply["tips"] + reply["dropped"]}
