import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from support.scoring import NOW, priors, shared_answerer
from timely_tips.model.errors import InvalidInputError
from timely_tips.streams.messages.request_building import build_request


def reply_to(*arguments, **fields):
    request = build_request({"id": "r"}, *arguments, **fields)
    return json.loads(shared_answerer().answer(request, priors(), NOW).reply)


def test_a_zoned_datetime_keeps_its_zone_even_at_offset_zero():
    breakfast = datetime(2026, 1, 5, 8, 30, tzinfo=ZoneInfo("Europe/London"))
    assert reply_to(["Get the pancakes"], at=breakfast)["tips"][0]["verdict"] == "timely"
    in_utc = reply_to(["Get the pancakes"], at=breakfast.astimezone(UTC))
    assert in_utc["error"]["code"] == "no_timezone"


def test_venues_may_be_ids_and_tips_texts():
    venues = ["a", np.int64(7), {"id": "c", "tips": ["Get the pancakes", "half a pair \ud83d"]}]
    reply = reply_to(venues=iter(venues), at="2026-01-05T08:30", only={"verdict": {"timely"}})
    assert [venue["id"] for venue in reply["venues"]] == ["a", 7, "c"]
    assert [tip["id"] for tip in reply["venues"][2]["tips"]] == [0]
    assert [tip["reason"] for tip in reply["venues"][2]["dropped"]] == ["invalid"]


def test_mistakes_are_named():
    with pytest.raises(InvalidInputError, match="list of tips"):
        build_request({}, "Get the pancakes")
    with pytest.raises(InvalidInputError, match="list of venues"):
        build_request({}, venues="v1")
    with pytest.raises(TypeError, match="limt"):
        build_request({}, [], limt=1)
