"""Write stored tips and venues as any producer would."""

import json

from timely_tips.streams.kafka.admin import ensure_optional_topics
from timely_tips.streams.kafka.keyed import write_keyed


def tip(id, venue_id, text="Get the pancakes", **others):
    return str(id).encode(), json.dumps(
        {"id": id, "venue_id": venue_id, "text": text, **others}
    ).encode()


def store_tips(cluster, *records, topic=None):
    topic = topic or cluster.topics.tips
    ensure_optional_topics(cluster, [topic])
    write_keyed(cluster.connection, topic, records)


def held_by(worker, venue_ids):
    """The ids of each venue's tips, as one scorer has them. None if it does not answer."""
    venues = [{"id": venue_id} for venue_id in venue_ids]
    request = {"id": "held", "at": "2026-03-06T08:30", "venues": venues}
    status, body = worker.http("/score", json.dumps(request).encode())
    if status != 200:
        return None
    return {
        venue["id"]: {tip["id"] for tip in venue["tips"] + venue["dropped"]}
        for venue in json.loads(body)["venues"]
    }
