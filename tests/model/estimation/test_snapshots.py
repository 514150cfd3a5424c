"""What a model holds, how it is stored, and how deltas change it."""

import gc
import weakref
from collections import Counter
from datetime import datetime

import numpy as np
import pytest

from support.counting import tally_of
from support.weeks import background, counts_of, daily, judged, learned, shouts, verdict
from timely_tips.model.clock.buckets import hour_of_week, week_of_year
from timely_tips.model.counting import counts as counts_module
from timely_tips.model.counting.counts import Changes, CountsInMemory, CountsWithBreaks
from timely_tips.model.counting.tally import Tally
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.estimation import reading_list
from timely_tips.model.estimation.estimator import Estimator
from timely_tips.model.estimation.published import stored
from timely_tips.model.estimation.published.merging import merged
from timely_tips.model.estimation.settings import EstimationSettings
from timely_tips.model.lookup.model import Model
from timely_tips.model.text.language_codes import ENGLISH, language_code
from timely_tips.model.text.phrases import phrase_ids

MORNING, EVENING = daily(7, 8, 9), daily(19, 20, 21)
NONE = np.empty(0, np.int64)


class Stream:
    """A snapshot, and then a delta for each batch."""

    def __init__(self, *planted, **settings):
        self.tally = background() + tally_of([shout for part in planted for shout in part])
        self.estimator = Estimator(EstimationSettings(**settings))
        self.pieces = [self.estimator.snapshot(self)]
        self.model = Model.from_snapshot(self.pieces[0])

    def mentioned(self):
        return CountsInMemory(self.tally).mentioned()

    def select(self, ids):
        return CountsInMemory(self.tally).select(ids)

    def add(self, *planted, is_hurried=False):
        batch = tally_of([shout for part in planted for shout in part]) if planted else Tally()
        self.tally += batch
        return self._publish(Changes([batch], NONE), is_hurried)

    def retract(self, planted, is_hurried=False):
        batch = tally_of(planted)
        self.tally -= batch
        return self._publish(Changes([], batch.ids), is_hurried)

    def settle(self):
        """How many deltas it takes until no phrase is waiting."""
        before = len(self.pieces)
        while self.estimator.phrases_waiting:
            self.add()
        return len(self.pieces) - before

    def _publish(self, changes, is_hurried):
        self.pieces.append(self.estimator.delta(self, changes, is_hurried))
        self.model = self.model.with_delta(self.pieces[-1])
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


def test_a_large_word_that_has_fallen_is_not_read_for_a_longer_phrase(monkeypatch):
    monkeypatch.setattr(reading_list, "_MENTIONS_PER_DELTA", 1)
    many = shouts("zorp", 11_000, EVENING) + shouts("blick", 11_000, EVENING)
    stream = Stream(many, shouts("zorp blick", 30, EVENING))
    read, select = [], CountsInMemory.select
    monkeypatch.setattr(CountsInMemory, "select", lambda *a: read.extend(a[1]) or select(*a))
    stream.retract(shouts("zorp blick", 5, EVENING))
    phrase, *words = phrase_ids(["zorp blick", "zorp", "blick"], [ENGLISH] * 3)
    assert phrase in read
    assert sum(word in read for word in words) == 1  # the other waits its turn


def test_a_retracted_phrase_leaves_the_model_in_a_delta():
    gone, most = shouts("aa bb", 100, EVENING), shouts("zorp", 100, EVENING)
    stream = Stream(gone, most, shouts("zorp", 3))
    assert verdict(stream.model, "aa bb", 20) == verdict(stream.model, "zorp", 20) == "timely"
    model = stream.retract(gone + most)
    for text in ("aa", "aa bb", "zorp"):
        found = model.describe(text)
        assert (found.mentions, any(found.timeliness)) == (0, False)
    assert (len(model), len(model.learned.compounds)) == (len(learned()), 0)


def test_a_delta_reads_a_bounded_amount_and_the_most_changed_first(monkeypatch):
    words = [f"zorp{letter}" for letter in "abcdefgh"]
    stream = Stream(*(shouts(word, 200, EVENING) for word in words))
    monkeypatch.setattr(reading_list, "_MENTIONS_PER_DELTA", 1000)
    later = [shouts(word, 600 + 50 * rank, MORNING) for rank, word in enumerate(words)]
    model = stream.add(*later)
    assert [verdict(model, word, 8) == "timely" for word in words] == [False] * 7 + [True]
    assert [model.describe(word).mentions for word in words] == [200 + len(s) for s in later]
    assert stream.settle() > 1
    assert {verdict(stream.model, word, 8) for word in words} == {"timely"}


def test_news_does_not_wait_for_what_a_backlog_left_unread(monkeypatch):
    words = [f"zorp{letter}" for letter in "abcdefgh"]
    stream = Stream(*(shouts(word, 20) for word in words))
    stream.add(*(shouts(word, 1000) for word in words), is_hurried=True)
    monkeypatch.setattr(reading_list, "_MENTIONS_PER_DELTA", 1000)
    model = stream.add(shouts("blick", 60, MORNING), *(shouts(word, 10) for word in words))
    assert verdict(model, "blick", 8) == "timely"
    assert stream.estimator.phrases_waiting


def test_rare_new_words_leave_room_for_a_common_one():
    stream = Stream(max_phrases=len(learned()))
    for first in "bcdfghjklmnpqrvw":
        stream.add(*(shouts(f"zorp{first}{second}", 8) for second in "bcdfghjklm"))
    assert stream.add(shouts("blick", 200)).describe("blick").mentions == 200


def test_a_hurried_delta_keeps_counts_exact_and_still_takes_out_what_was_retracted():
    gone = shouts("blick", 100, EVENING)
    stream = Stream(gone, shouts("zorp", 100, EVENING))
    zorp = stream.add(shouts("zorp", 900, MORNING), is_hurried=True).describe("zorp")
    assert (zorp.mentions, verdict(stream.model, "zorp", 8)) == (1000, "untimely")
    assert stream.retract(gone, is_hurried=True).describe("blick").mentions == 0
    assert stream.settle() == 1
    assert verdict(stream.model, "zorp", 8) == "timely"


@pytest.mark.parametrize("estimator", ["default", "poster"])
def test_a_refit_gives_what_a_snapshot_would_while_deltas_go_on(monkeypatch, estimator):
    first = shouts("aa bb", 40, MORNING), shouts("rare, rarer", 6), shouts("zorp, {}", 300, EVENING)
    later = (
        shouts("aa, {}", 3000, EVENING),
        shouts("bb, {}", 3000),
        shouts("frub, {}", 300, MORNING),
    )
    settings = {"estimator": estimator, "max_phrases": len(learned(*first))}
    stream, meanwhile = Stream(*first, **settings), []
    stream.add(*later)
    assert len(stream.model.learned.compounds) == 1

    def add_more():
        meanwhile.append(shouts("zorp", 1, [3]))
        assert stream.add(meanwhile[-1]).describe("zorp").mentions == 300 + len(meanwhile)

    monkeypatch.setattr(reading_list, "_MENTIONS_PER_DELTA", 5000)
    stream.estimator.refit(CountsWithBreaks(stream, add_more))
    assert len(meanwhile) > 2
    assert stream.settle() > 2

    whole = learned(*first, *later, *meanwhile, **settings)
    assert (len(stream.model), len(stream.model.learned.compounds)) == (len(whole), 0)
    for text in ("aa", "bb", "aa bb", "zorp", "frub", "rare", "rarer"):
        got, expected = stream.model.describe(text), whole.describe(text)
        assert (got.by_hour, got.by_week) == (expected.by_hour, expected.by_week)
        assert np.allclose(got.timeliness, expected.timeliness, atol=0.1)


def test_a_wholly_retracted_compound_gives_its_words_back():
    pair = shouts("blick zorp", 60, MORNING)
    model = Stream(pair, shouts("zorp", 60, EVENING)).retract(pair)
    assert (model.describe("zorp").mentions, verdict(model, "zorp", 20)) == (60, "timely")


def test_a_large_retracted_phrase_leaves_however_much_else_is_due(monkeypatch):
    words, spam = [f"blick{letter}" for letter in "abcdefgh"], shouts("zorp", 10_500, MORNING)
    stream = Stream(spam, *(shouts(word, 2000) for word in words))
    monkeypatch.setattr(reading_list, "_MENTIONS_PER_DELTA", 2000)
    stream.add(*(shouts(word, 300) for word in words))
    assert stream.retract(spam).describe("zorp").mentions == 0
    assert stream.estimator.phrases_waiting


def test_a_blocked_phrase_loses_its_prior_in_a_language_that_comes_later():
    stream = Stream(blocklist=("desayuno",))
    spanish = language_code("es")
    assert any(stream.model.describe("desayuno", spanish).timeliness)
    model = stream.add([shout | {"lang": "es"} for shout in shouts("hola", 20)])
    assert not any(model.describe("desayuno", spanish).timeliness)


def test_merged_pieces_are_the_same_model():
    gone, texts = shouts("aa bb", 100, EVENING), ("zorp", "blick", "aa bb", "cc dd", "cc", "bagel")
    stream = Stream(gone, shouts("zorp", 3000, EVENING), shouts("blick", 40), blocklist=("bagel",))
    stream.add(
        shouts("zorp", 100, [3]), shouts("blick", 400, MORNING), shouts("Cc Dd", 50, MORNING)
    )
    stream.retract(gone)
    stream.add(shouts("zorp", 30, [3, 4]), shouts("blick, cc dd", 2, [5]))
    snapshot, *deltas = stream.pieces
    pieces = [stored.decode(stored.DELTA, delta) for delta in deltas]
    whole = merged([*pieces[::-1], stored.decode(stored.SNAPSHOT, snapshot)])
    model = Model.from_snapshot(stored.encode(stored.SNAPSHOT, whole))
    assert len(model) == len(stream.model) == len(whole.table.ids)
    assert model.describe("zorp").by_hour[3] > 100
    assert list(map(model.describe, texts)) == list(map(stream.model.describe, texts))
    assert model.top(8, limit=1000) == stream.model.top(8, limit=1000)


def test_an_old_model_is_freed_without_waiting_for_the_garbage_collector():
    model = Stream(shouts("zorp", 100, MORNING)).model
    assert verdict(model, "zorp", 8) == "timely"
    old = weakref.ref(model.learned)
    gc.disable()
    try:
        del model
        assert old() is None
    finally:
        gc.enable()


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
        (lambda good: good[:4] + b"\x09" + good[5:], "format 9.*upgrade"),
        (lambda good: good[:-9], "damaged"),
        (lambda good: good[:9000] + b"spoilt" + good[9006:], "damaged"),
        (lambda good: good[:-1] + bytes([good[-1] ^ 1]), "damaged"),  # the checksum
        (lambda good: good[:30], "damaged"),
        (lambda good: b"", "not a model snapshot"),
    ],
)
def test_an_unreadable_snapshot_is_refused(spoil, complaint):
    snapshot = Estimator(EstimationSettings()).snapshot(counts_of())
    with pytest.raises(TimelyTipsError, match=complaint):
        Model.from_snapshot(spoil(snapshot))
