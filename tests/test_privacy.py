"""What a shout leaves behind."""

import json

from support.decoding import decode_shouts
from timely_tips.model.counting.admission import AdmissionSketch
from timely_tips.model.counting.slots import FOLDS
from timely_tips.state.segments.builder import SegmentBuilder
from timely_tips.streams.decoders.rules import ShoutRules

SHOUT = {"text": "lunch", "created_at": "2026-03-06T12:30", "lang": "en"}


def decoded(**fields):
    return decode_shouts([json.dumps(SHOUT | fields).encode()], ShoutRules())


def stored(**fields):
    batch = decoded(**fields)
    records = SegmentBuilder(None, "source", AdmissionSketch(1 << 10)).seal(
        0, 1, batch.shouts, batch.summary
    )
    return tuple(value for _, value in records)


def test_stored_counts_tell_only_an_authors_fold():
    assert len({stored(user_id=f"user-{n}") for n in range(600)}) == FOLDS


def test_stored_counts_do_not_depend_on_a_shouts_id_or_exact_place():
    forms = {stored(id=f"shout-{n}", user_id=1, lat=40.7 + n / 1000, lon=-74) for n in range(20)}
    assert len(forms) == 1


def test_what_a_user_wrote_is_never_a_metrics_label():
    assert decoded(lang="en-secret").summary.languages == {"en": 1}
    assert decoded(lang="secret").summary.languages.keys() <= {"en", "und"}
