"""Report bad tips and venues on the rejected topic, once however many scorers read them.

Each scorer keeps a note of every bad record. One of them sends its notes, and stores how far it got
as a consumer group's offsets. All of them then drop the notes before those offsets.
"""

from itertools import islice

import msgspec
from kafka import OffsetAndMetadata, TopicPartition, errors

from timely_tips.agents.live.cluster_tips import ClusterCopy
from timely_tips.agents.live.topic_copy import REJECT_NOTES, reject_note
from timely_tips.state.tips.records import StoredKind
from timely_tips.streams.kafka.connect import kafka_errors
from timely_tips.streams.kafka.keyed import write_keyed
from timely_tips.streams.kafka.topics import Cluster
from timely_tips.streams.messages.shout import Rejected

_AT_A_TIME = 5000


def report_rejects(cluster: Cluster, copy: ClusterCopy, kind: StoredKind, is_sender: bool) -> int:
    """Returns how many were sent. A crash between sending and noting it sends them again."""
    notes = islice(copy.store.notes(kind, REJECT_NOTES), _AT_A_TIME)
    waiting = [msgspec.json.decode(note, type=Rejected) for note in notes]
    if not waiting:
        return 0
    group = cluster.topics.group("tips")
    with kafka_errors(f"use the group {group}"):
        committed = copy.admin.list_group_offsets(group)[group]
        sent_up_to = {partition: place.offset for partition, place in committed.items()}
        new = [each for each in waiting if each.offset >= sent_up_to.get(_partition(each), 0)]
        if new and is_sender:
            write_keyed(cluster.connection, cluster.topics.rejected, map(_record, new))
            ends = {_partition(each): each.offset + 1 for each in new}
            offsets = {partition: OffsetAndMetadata(end, "", -1) for partition, end in ends.items()}
            for error in copy.admin.alter_group_offsets(group, offsets).values():
                if error is not errors.NoError:
                    raise error()
            sent_up_to |= ends
    done = (each for each in waiting if each.offset < sent_up_to.get(_partition(each), 0))
    copy.store.write_notes(kind, [(reject_note(r.partition, r.offset), None) for r in done])
    return len(new) if is_sender else 0


def _partition(rejected: Rejected) -> TopicPartition:
    return TopicPartition(rejected.topic, rejected.partition)


def _record(rejected: Rejected) -> tuple[bytes, bytes]:
    key = f"{rejected.topic}/{rejected.partition}/{rejected.offset}"
    return key.encode(), msgspec.json.encode(rejected)
