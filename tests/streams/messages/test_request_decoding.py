import json

import pytest

from timely_tips.model.errors import InvalidInputError
from timely_tips.model.ranking.request import MAX_TIP_CHARACTERS, MAX_TIPS
from timely_tips.streams.messages.request_decoding import (
    MAX_NESTING,
    MAX_REQUEST_BYTES,
    Envelope,
    decode_request,
    envelope_of,
)

GOOD = b'{"id": "good", "text": "Get the pancakes"}'


def request(*tips, more=b""):
    return b'{"id": "r", "tips": [%s]%s}' % (b",".join(tips), more)


def refusal(payload):
    with pytest.raises(InvalidInputError) as caught:
        decode_request(payload)
    return caught.value.reason, str(caught.value)


@pytest.mark.parametrize(
    ("tip", "kept_id"),
    [
        (b'{"id": "bad"}', "bad"),
        (b'{"id": "bad", "text": null}', "bad"),
        (b'{"id": "bad", "text": ""}', "bad"),
        (b'{"id": 7, "text": ["a"]}', 7),
        (b'{"id": "bad", "text": "caf\xe9"}', "bad"),
        (b'{"id": "bad", "text": "half a pair \\ud83d"}', "bad"),
        (b'{"id": "bad", "text": "x", "likes": NaN}', "bad"),
        (b'{"id": "bad", "text": "x", "likes": 1e999}', "bad"),
        (b'{"id": "bad", "text": "x", "likes": -1}', "bad"),
        (b'{"id": "bad", "text": "%s"}' % (b"x" * (MAX_TIP_CHARACTERS + 1)), "bad"),
        (b'{"id": "\\udc00", "text": "x"}', None),
        (b'{"id": {}, "text": "x"}', None),
        (b'{"text": "x"}', None),
        (b"null", None),
        (b'"text"', None),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_a_bad_tip_costs_no_other(tip, kept_id):
    decoded, unreadable = decode_request(request(tip, GOOD))
    bad_tips = unreadable.tips[0]
    assert [one.id for one in decoded.tips] == ["good"]
    assert [one.id for one in bad_tips] == [kept_id]


def test_null_is_the_same_as_absent():
    tip = b'{"id": "good", "text": "Get the pancakes", "lang": null, "likes": null}'
    more = b', "at": null, "venue": null, "user": null, "limit": null, "weights": null'
    assert decode_request(request(tip, more=more))[0] == decode_request(request(GOOD))[0]


def test_unknown_fields_may_hold_anything():
    more = b', "extra": [NaN, "\\ud800", "\xff"]'
    assert decode_request(request(GOOD, more=more)) == decode_request(request(GOOD))


@pytest.mark.parametrize(
    ("more", "named"),
    [
        (b', "limit": -1', "$.limit"),
        (b', "venue": {"lat": NaN}', "$.venue.lat"),
        (b', "user": {"tastes": "ramen"}', "$.user.tastes"),
        (b', "weights": {"qualty": 1}', "qualty"),
        (b', "weights": {"quality": Infinity}', "$.weights.quality"),
        (b', "user": {"tastes": ["\\ud800"]}', "Unicode"),
        (b",", "not JSON"),
    ],
)
def test_a_bad_field_is_named(more, named):
    reason, message = refusal(request(GOOD, more=more))
    assert reason == "invalid_request"
    assert named in message


def nested(levels):
    return b', "extra": ' + b"[" * (levels - 1) + b"]" * (levels - 1)


def test_limits_are_exact():
    assert (
        len(decode_request(request(*[GOOD] * MAX_TIPS, more=nested(MAX_NESTING)))[0].tips) == 1000
    )
    for payload in (
        request(*[GOOD] * (MAX_TIPS + 1)),
        request(more=nested(MAX_NESTING + 1)),
        request(GOOD, more=nested(1_000_000)),
        request(GOOD, more=b" " * MAX_REQUEST_BYTES),
        request(more=b', "user": {"tastes": %s}' % json.dumps(["x"] * 501).encode()),
    ):
        assert refusal(payload)[0] == "too_large"
        assert envelope_of(payload).id == "r"


def test_brackets_in_text_are_not_nesting():
    tip = json.dumps({"id": 1, "text": '\\"' + "[" * 99 + "\\"}).encode()
    assert len(decode_request(request(tip, tip))[0].tips) == 2


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        (b'{"id": "r", "reply_to": "t", "tips": [{"id": "tip", "te', Envelope("r", "t")),
        (b'{"tips": [{"id": "tip", "likes": NaN}], "id": 5}', Envelope(5)),
        (b'{"tips": [{"id": "tip"', Envelope()),
        (
            b'{"id": "a\\"b", "reply_partition": "x", "timeout_ms": 5}',
            Envelope('a"b', timeout_ms=5),
        ),
        (b'{"id": "\xff"}', Envelope()),
        (b'[{"id": "r"}]', Envelope()),
        (None, Envelope()),
    ],
)
def test_the_envelope_is_read_wherever_it_can_be(payload, expected):
    assert envelope_of(payload) == expected


def test_any_cut_after_the_id_keeps_it():
    payload = request(GOOD, GOOD, more=b', "venue": {"id": "venue"}')
    for end in range(len(b'{"id": "r"'), len(payload)):
        assert envelope_of(payload[:end]).id == "r"
