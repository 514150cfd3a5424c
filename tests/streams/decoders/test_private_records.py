import json

import pytest

from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rejects import rejected_record
from timely_tips.streams.decoders.rules import ShoutRules

PIE = {"text": "pie", "created_at": 1772818200}
MARKS = [
    {"private": True},
    {"Private": "TRUE"},
    {"is_private": 1},
    {"visibility": "direct"},
    {"user": {"protected": True}},
    {"audience": {"hidden": "yes"}},
]
RULES = ShoutRules(fields=(("private", "audience.hidden"),))


def forms_of(mark):
    whole = json.dumps(mark | PIE)
    for fault in ({}, {"lat": 91}, {"created_at": "soon"}, {"text": 5}, {"x": "x" * 300_000}):
        yield json.dumps(PIE | fault | mark)
    yield from (whole[:-9], whole + "}", f"[{whole}]", whole.replace('"', "'"))
    yield from (json.dumps({"payload": inner}) for inner in (whole, whole[:-9], mark | PIE))
    yield json.dumps({"data": PIE} | mark)


@pytest.mark.parametrize("mark", MARKS)
def test_a_private_record_is_skipped_whatever_else_is_wrong_with_it(mark):
    records = [form.encode() for form in forms_of(mark)]
    summary = Decoder(RULES).check(records).summary
    assert (summary.shouts, summary.skipped) == (0, {"private": len(records)})


@pytest.mark.parametrize("flag", [False, None, "False", "f", 0, "no", ""])
def test_a_flag_that_is_off_hides_nothing(flag):
    record = json.dumps({"private": flag, "visibility": "public"} | PIE).encode()
    summary = Decoder(RULES).check([record, record[:-3]]).summary
    assert (summary.shouts, summary.rejected) == (1, {"invalid_json": 1})


def test_a_post_to_followers_alone_is_private():
    post = {"to": ["https://example.org/ana/followers"], "object": PIE}
    assert Decoder(ShoutRules()).check([post]).summary.skipped == {"private": 1}


def quoted(record):
    (reject,) = Decoder(RULES).check([record]).rejects
    return json.loads(rejected_record(reject, "shouts", 0, 0, record)[1])["value"]


def test_a_record_that_was_cut_before_its_flag_is_not_quoted():
    whole = json.dumps(PIE | {"private": True})
    for cut in range(len('{"text": "p'), whole.index("private")):
        assert quoted(whole[:cut].encode()) is None
        assert quoted(json.dumps({"payload": whole[:cut]}).encode()) is None


def test_a_whole_record_with_no_flag_is_quoted():
    record = json.dumps({"text": '[pic] a "pie"', "created_at": "soon"})
    assert quoted(record.encode()) == record
