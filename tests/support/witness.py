"""Sends traffic without pause, and checks every model version and every reply."""

import json
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from itertools import count, cycle, islice
from threading import Event

from kafka.errors import KafkaError

from support.kafka import eventually, records_in
from support.recount import WORDS, recount
from support.traffic import Traffic, chain_of, net_shouts
from timely_tips.agents.model_topic.feed import ModelFeed
from timely_tips.model.counting.chain import BLOCK
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.model.text.language_codes import ENGLISH
from timely_tips.streams.kafka.connect import open_producer
from timely_tips.streams.messages.answering import Answerer

PATIENCE_SECONDS = 300  # so that a busy machine is no failure
CHECKED = [*WORDS[:3], "dawnish"]
REQUEST = {
    "at": "2026-03-06T06:30",
    "tips": [{"id": word, "text": word, "lang": "en"} for word in ("dawnish", "duskish")],
    "timeout_ms": 3_600_000,
}


class Witness:
    def __init__(self, cluster, registry, seed):
        self.cluster = cluster
        self.traffic = Traffic(cluster.topics, registry, seed)
        self._answerer = Answerer(ScoringSettings())
        self._versions = []  # each commit seen, with its model's counts
        self._replies_due = defaultdict(set)  # by version
        self._requests = []
        self._stop_sending, self._stop_watching = Event(), Event()
        self._threads = ThreadPoolExecutor()
        self._sending = self._threads.submit(self._send)
        self._watching = self._threads.submit(self._watch)

    def close(self):
        self._stop_sending.set()
        self._stop_watching.set()
        self._threads.shutdown()

    def flood(self):
        """Send enough new words to one partition to make the refresher spill to disk."""
        with open_producer(self.cluster.connection, linger_ms=20) as producer:
            for value in islice(cycle(self.traffic.novel), BLOCK):
                producer.send(self.cluster.topics.shouts, value, partition=0)

    def shouts_in_model(self):
        if self._watching.done():
            self._watching.result()
        return self._versions[-1][0].summary.shouts if self._versions else 0

    def verdict(self):
        """Let the workers finish, then hold all that was seen against the topics."""
        self._stop_sending.set()
        self._sending.result()
        topics = self.cluster.topics
        records = [
            r for t in (topics.shouts, topics.retractions) for r in records_in(self.cluster, t)
        ]
        chains = self.traffic.chains(records)
        eventually(lambda: self._has_counted(chains), PATIENCE_SECONDS)
        replies = eventually(self._all_replies, PATIENCE_SECONDS)
        self._check_versions(chains)
        assert not records_in(self.cluster, topics.rejected)
        compared = [reply for reply in replies if _version_of(reply) in self._replies_due]
        for reply in compared:
            assert _scores(reply) in self._replies_due[_version_of(reply)], "a torn model"
        assert compared
        return {
            "shouts": self.shouts_in_model(),
            "retracted": self._versions[-1][0].summary.retracted,
            "versions checked": len(self._versions),
            "requests answered": len(self._requests),
            "replies checked": len(compared),
        }

    def _has_counted(self, chains):
        self.shouts_in_model()  # which raises what the watcher has met
        ends = _ends_of(self._versions[-1][0])
        retractions = self.cluster.topics.retractions
        # Only a topic's main chain has to reach its end.
        main = [chain for chain in chains if chain[2] == (chain[0] == retractions)]
        return all(ends.get(chain, 0) >= len(chains[chain]) for chain in main)

    def _check_versions(self, chains):
        """Each version must hold exactly the records before the offsets that it names."""
        held, reached, tally_of = Counter(), {}, cache(lambda shout: recount([shout]))
        for commit, counts in self._versions:
            ends = _ends_of(commit)
            held.update(net_shouts(chains, reached, ends))
            reached = ends
            assert commit.summary.shouts == max(held.total(), 0), "shouts were lost or doubled"
            if -held:  # a retraction is ahead of its shout, and no count goes below zero
                continue
            for word in CHECKED:
                expected = Counter()
                for shout, times in (+held).items():
                    expected.update(dict.fromkeys(tally_of(shout).get(word, ()), times))
                if expected.total() >= 2 * 20:  # a word of few voices is not published
                    assert counts[word] == expected, "shouts were lost or doubled"
        assert not -held
        everything = net_shouts(chains, {}, {chain: len(each) for chain, each in chains.items()})
        assert held == everything, "retractions were lost"

    def _all_replies(self):
        topic = self.cluster.topics.replies
        replies = [json.loads(record.value) for record in records_in(self.cluster, topic)]
        assert not [reply for reply in replies if "error" in reply]
        return {reply["id"] for reply in replies} >= set(self._requests) and replies

    def _send(self):
        topics = self.cluster.topics
        options = {"metadata_max_age_ms": 3000, "linger_ms": 20}
        with open_producer(self.cluster.connection, **options) as producer:
            for number in count():
                if self._stop_sending.wait(0.2):
                    return
                with suppress(KafkaError):  # only what is on the topic has to be counted
                    for topic, value in self.traffic.records(2000 if number % 40 == 0 else 40):
                        producer.send(topic, value)
                    request = json.dumps(REQUEST | {"id": str(number)}).encode()
                    producer.send(topics.requests, request).get(120)
                    self._requests.append(str(number))

    def _watch(self):
        while not self._stop_watching.is_set():
            with (
                suppress(KafkaError, TimelyTipsError, ConnectionError),  # the broker is away
                closing(ModelFeed(self.cluster)) as feed,
            ):
                seen = feed.load() and None
                while not self._stop_watching.is_set():
                    version = feed.poll(0.1)
                    if version and version.model is not seen:
                        seen = version.model
                        self._note(feed.commit, version)

    def _note(self, commit, version):
        counts = {}
        for word in CHECKED:
            found = version.model.describe(word, ENGLISH, 0)
            cells = {("hour", hour): n for hour, n in enumerate(found.by_hour)}
            counts[word] = +Counter(cells | {("week", w): n for w, n in enumerate(found.by_week)})
        self._versions.append((commit, counts))
        request = json.dumps(REQUEST | {"id": ""}).encode()
        reply = json.loads(self._answerer.answer(request, version, time.time()).reply)
        self._replies_due[_version_of(reply)].add(_scores(reply))


def _ends_of(commit):
    return {chain_of(source): end for source, end in commit.ends.items()}


def _version_of(reply):
    return reply["model"]["version"], reply["model"]["shouts"], reply["model"]["refreshed_at"]


def _scores(reply):
    tips = reply["tips"] + reply["dropped"]
    return tuple((tip["id"], tip["timeliness"], tip["seasonality"]) for tip in tips)
