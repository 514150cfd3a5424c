"""Shouts and retractions in the forms that topics hold them, and what each record should count."""

import json
from collections import Counter, defaultdict
from itertools import count, cycle, islice

from support.records import nested
from support.recount import change_of, simple_shouts
from timely_tips.state.segments.records import is_retraction, partition_of

# Words with a time of their own, so that scores differ from one version to the next.
TIMED = [
    json.dumps(
        {
            "text": word,
            "created_at": f"2024-03-{day:02}T{hour:02}:10",
            "lang": "en",
            "user_id": user,
        }
    ).encode()
    for user in range(40)
    for word, hour, day in (
        ("dawnish", 5 + user % 4, 1 + user % 7),
        ("duskish", 17 + user % 5, 9 + user % 6),
    )
]
NOVEL = [
    json.dumps(
        {
            "text": ", ".join(f"n{row}n{n}" for n in range(100)),
            "created_at": "2024-03-06T12:00",
            "lang": "en",
        }
    ).encode()
    for row in range(300)
] + TIMED * 40


class Traffic:
    """Records are nested JSON, Avro or Debezium's. Each stands for plain shouts."""

    def __init__(self, topics, registry, seed):
        self._topics, self._registry = topics, registry
        self._shouts = cycle([*simple_shouts(997, seed), *TIMED])
        self._turns = count()
        self._meanings = {}  # by record: the shout that it gives, and the one that it takes back
        self.novel = [self._json(shout) for shout in NOVEL]

    def records(self, number):
        """(topic, value) for that many shouts, of which a few are then taken back."""
        shouts = list(islice(self._shouts, number))
        for shout in shouts:
            encode = (self._json, self._avro, self._change)[next(self._turns) % 3]
            yield self._topics.shouts, encode(shout)
        yield self._topics.shouts, self._change(None, before=shouts[0])
        yield self._topics.shouts, self._change(shouts[1], before=shouts[2])
        yield self._topics.retractions, self._json(shouts[3])
        yield self._topics.retractions, self._avro(shouts[4])

    def chains(self, records):
        """{chain: the shout at each offset, or None}. A chain is as `chain_of` names it."""
        chains = defaultdict(list)
        for record in records:
            given, taken_back = self._meanings[record.value]
            retracts = record.topic == self._topics.retractions
            chains[record.topic, record.partition, retracts].append(given)
            chains[record.topic, record.partition, not retracts].append(taken_back)
        return chains

    def _json(self, shout):
        return self._meaning(nested(json.loads(shout)), shout)

    def _avro(self, shout):
        return self._meaning(self._registry.avro(json.loads(shout)), shout)

    def _change(self, after, before=None):
        rows = [shout and nested(json.loads(shout)) for shout in (before, after)]
        return self._meaning(change_of(*rows), after, before)

    def _meaning(self, record, given, taken_back=None):
        self._meanings[record] = given, taken_back
        return record


def chain_of(source):
    """The topic, the partition, and whether it counts with a minus sign."""
    topic = source.partition("@")[0].rpartition(":")[2]
    return topic, partition_of(source), is_retraction(source)


def net_shouts(chains, starts, ends):
    """What the records between two sets of offsets add, by shout. Either set may be the later."""
    net = Counter()
    for chain, shouts in chains.items():
        start, end = starts.get(chain, 0), ends.get(chain, 0)
        forwards, backwards = (net.subtract, net.update) if chain[2] else (net.update, net.subtract)
        forwards(filter(None, shouts[start:end]))
        backwards(filter(None, shouts[end:start]))
    return net
