"""Ask a worker as a plain producer and consumer would."""

import json
import uuid

from support.kafka import eventually, produce, records_in


def request_of(*texts, **fields):
    tips = [{"id": text, "text": text, "lang": "en"} for text in texts]
    return {"id": uuid.uuid4().hex, "at": "2026-03-06T12:30", "tips": tips} | fields


def replies_in(cluster, topic=None):
    records = records_in(cluster, topic or cluster.topics.replies)
    return {record.key.decode(): json.loads(record.value) for record in records}


def ask(cluster, request, reply_topic=None):
    produce(cluster, cluster.topics.requests, [json.dumps(request).encode()])
    return eventually(lambda: replies_in(cluster, reply_topic).get(request["id"]))
