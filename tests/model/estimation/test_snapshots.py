"""What a model holds, how it is stored, and how deltas change it."""

from collections import Counter
from datetime import datetime

import numpy as np
import pytest

from support.counting import tally_of
from support.weeks import background, counts_of, daily, judged, learned, shouts, verdict
from timely_tips.model.clock.buckets import hour_of_week, week_of_year
from timely_tips.model.counting import counts as counts_module
from timely_tips.model.counting.counts import Changes, CountsInMemory
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model

MORNING, EVENING = daily(7, 8, 9), daily(19, 20, 21)
NONE = np.empty(0, np.int64)


class Stream:
    """A snapshot, and then a delta for each batch."""

    def __init__(self, *planted, **settings):
        self.tally = background() + tally_of([shout for part in planted for shout in part])
        self.estimator = Estimator(EstimationSettings(**settings))
        self.model = Model.from_snapshot(self.estimator.snapshot(CountsInMemory(self.tally)))

    def add(self, *planted):
        batch = tally_of([shout for part in planted for shout in part])
        self.tally += batch
        delta = self.estimator.delta(CountsInMemory(self.tally), Changes([batch], NONE))
        self.model = self.model.with_delta(delta)
        return self.model

    def retract(self, planted):
        batch = tally_of(planted)
        self.tally -= batch
        delta = self.estimator.delta(CountsInMemory(self.tally), Changes([], batch.ids))
        self.model = self.model.with_delta(delta)
        return self.model


def test_raw_counts_are_exact():
    planted = shouts("zorp blick", 300, [5, 6]) + shouts("zorp", 20_000, [7], author="bot")
    times = [datetime.fromisoformat(shout["created_at"]) for shout in planted]
    hours, weeks = Counter(map(hour_of_week, times)), Counter(map(week_of_year, times))
    zorp = learned(planted).describe("Zorps")
    assert zorp.mentions == 20_300
    assert zorp.by_hour == [hours[hour] for hour in range(168)]
    assert zorp.by_week == [weeks[week] for week in range(48)]


def test_a_phrase_is_published_from_its_fifth_voice():
    a, b, c, d, e = (shouts("zorp, bagel", 2, [8], author) for author in "abcde")
    stream = Stream(a, b, c)
    for model in (stream.model, stream.add(d)):
        assert model.describe("zorp").mentions == model.describe("bagel").mentions == 0
        assert "bagel" not in [each.phrase for each in model.top(8)]
    size = len(stream.model)
    model = stream.add(e)
    assert model.describe("zorp").mentions == 10
    assert "bagel" in [each.phrase for each in model.top(8)]
    assert len(model) == size + 2


@pytest.mark.parametrize("estimator", ["default", "poster"])
def test_a_delta_gives_what_a_snapshot_would(estimator):
    first = shouts("zorp, {}", 300, EVENING), shouts("blick zorp", 10, MORNING)
    later = shouts("blick zorp, {}", 400, MORNING), shouts("pancakes, {}", 300, EVENING)
    stream = Stream(*first, estimator=estimator)
    before = stream.model
    after, whole = stream.add(*later), learned(*first, *later, estimator=estimator)
    for text in ("zorp", "blick zorp", "pancakes"):
        got, expected = after.describe(text), whole.describe(text)
        assert (got.by_hour, got.by_week) == (expected.by_hour, expected.by_week)
        assert np.corrcoef(got.timeliness, expected.timeliness)[0, 1] > 0.95
    assert after.matcher is not before.matcher
    assert verdict(before, "pancakes", 8) == "timely"


def test_later_deltas_replace_earlier_rows_and_keep_the_rest():
    stream = Stream(shouts("zorp, {}", 40, MORNING))
    matcher = stream.model.matcher
    stream.add(shouts("blick, {}", 100, MORNING), shouts("frub, {}", 100, MORNING))
    model = stream.add(shouts("blick, {}", 2000, EVENING), shouts("zorp, {}", 6000))
    assert [verdict(model, word, 8) for word in ("frub", "blick", "zorp")] == [
        "timely",
        "untimely",
        "neutral",
    ]
    assert [each.phrase for each in model.top(56)].count("frub") == 1
    assert "zorp" not in [each.phrase for each in model.top(56) if each.score > 0.5]
    assert model.matcher is matcher


def test_a_small_delta_reads_no_long_row_and_keeps_counts_exact(monkeypatch):
    stream = Stream(shouts("zorp blick", 2000, EVENING))
    before, read, select = stream.model.describe("zorp blick"), [], CountsInMemory.select
    monkeypatch.setattr(CountsInMemory, "select", lambda *a: read.extend(a[1]) or select(*a))
    for _ in range(2):
        after = stream.add(shouts("zorp blick", 20, [3])).describe("zorp blick")
    assert not read
    assert (after.mentions, after.by_hour[3], after.timeliness) == (2040, 40, before.timeliness)
    after = stream.add(shouts("zorp blick", 100, [3])).describe("zorp blick")
    assert read
    assert (after.mentions, after.by_hour[3]) == (2140, 140)


def test_a_retracted_phrase_leaves_the_model_in_a_delta():
    gone, most = shouts("aa bb", 100, EVENING), shouts("zorp", 100, EVENING)
    stream = Stream(gone, most, shouts("zorp", 3))
    assert verdict(stream.model, "aa bb", 20) == verdict(stream.model, "zorp", 20) == "timely"
    model = stream.retract(gone + most)
    for text in ("aa", "aa bb", "zorp"):
        found = model.describe(text)
        assert (found.mentions, any(found.timeliness)) == (0, False)
    assert (len(model), len(model.learned.compounds)) == (len(learned()), 0)


def test_the_baseline_keeps_up_between_snapshots():
    stream = Stream(shouts("zorp, {}", 400))
    model = stream.add(shouts("{}", 3000, daily(3)), shouts("zorp, {}", 150, daily(3)))
    assert not model.describe("zorp").time_sensitive


def test_batches_do_not_change_the_model(monkeypatch):
    planted = shouts("aa zorp bb, {}", 300, MORNING), shouts("zorp, {}", 300, EVENING)
    whole = learned(*planted)
    monkeypatch.setattr(counts_module, "_BATCH_WEIGHT", 50_000)
    pieces = learned(*planted)
    for text in ("zorp", "aa zorp", "aa zorp bb", "eggnog"):
        assert pieces.describe(text) == whole.describe(text)


def test_a_full_model_keeps_words_before_longer_phrases():
    stream = Stream(shouts("aa bb", 50), shouts("cc dd", 40), shouts("ee", 5), max_phrases=506)
    mentions = [stream.model.describe(text).mentions for text in ("ee", "aa bb", "cc dd")]
    assert mentions == [5, 50, 0]
    model = stream.add(shouts("ff gg", 5))
    assert [model.describe(text).mentions for text in ("ff", "ff gg")] == [5, 0]


def test_a_blocked_phrase_is_in_no_model():
    planted = [
        shouts(f"{text}, {{}}", 100, MORNING) for text in ("Zorps café", "big red dog", "red")
    ]
    stream = Stream(*planted, blocklist=("ZORP", "Café", "red dog", "bagel"))
    for model in (stream.model, stream.add(*planted)):
        for text in ("zorp", "cafe", "zorp cafe", "red dog", "big red dog"):
            assert model.describe(text).mentions == 0
        listed = {each.phrase for each in model.top(8, limit=1000)}
        assert {"red", "dog"} <= listed
        assert not any("zorp" in phrase or "red dog" in phrase for phrase in listed)
        assert not any(judged(model, "zorp, bagel, everything bagel", 8)[1].values())


def test_a_blocklist_refuses_what_it_cannot_block():
    with pytest.raises(TimelyTipsError, match="cannot block 'one two three four'"):
        Estimator(EstimationSettings(blocklist=("one two three four",)))


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda stored: stored[:4] + b"\x09" + stored[5:], "format 9.*upgrade"),
        (lambda stored: stored[:-9], "damaged"),
        (lambda stored: stored[:9000] + b"spoilt" + stored[9006:], "damaged"),
        (lambda stored: b"", "not a model snapshot"),
    ],
)
def test_an_unreadable_snapshot_is_refused(spoil, complaint):
    stored = Estimator(EstimationSettings()).snapshot(counts_of())
    with pytest.raises(TimelyTipsError, match=complaint):
        Model.from_snapshot(spoil(stored))
