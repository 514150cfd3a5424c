"""The count role and `learn` on records with their own schema, against the plain shape."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from time import sleep

from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from google.protobuf import descriptor_pool, message_factory, text_format, timestamp_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from counting import WARM_UP
from stage import SHOUTS, Stage, Times, clock_of, median, report, rows_of, since, time_command
from support.kafka import eventually
from support.records import CONTEXT, NESTED_FLAGS, LocalRegistry, nested, topic_naming
from support.topics import create

Encode = Callable[[dict], bytes]

_POLL_SECONDS = 0.5  # each look at the metrics costs the worker a little time
_PROTO = """name: "shout.proto" syntax: "proto3" dependency: "google/protobuf/timestamp.proto"
message_type { name: "Author" field { name: "id" number: 1 type: TYPE_STRING } }
message_type { name: "Shout"
  field { name: "text" number: 1 type: TYPE_STRING }
  field { name: "created_at" number: 2 type: TYPE_MESSAGE type_name: ".google.protobuf.Timestamp" }
  field { name: "offset_minutes" number: 3 type: TYPE_INT32 }
  field { name: "lang" number: 4 type: TYPE_STRING }
  field { name: "country" number: 5 type: TYPE_STRING }
  field { name: "author" number: 6 type: TYPE_MESSAGE type_name: ".Author" } }"""
_DEBEZIUM_SOURCE = {
    "version": "2.7.3.Final",
    "connector": "postgresql",
    "name": "app",
    "snapshot": "false",
    "db": "app",
    "schema": "public",
    "table": "shouts",
    "sequence": '[null,"22526200"]',
    "ts_ms": 1799081896311,
    "txId": 741,
    "lsn": 22526200,
    "xmin": None,
}


def other_shapes(stage: Stage, most: int = 300_000) -> None:
    rows = [row | {"lang": row.get("lang") or "en"} for row in rows_of(SHOUTS)[:most]]
    plain = list(map(_as_json, rows))
    counting, learning = _counting_seconds(stage, plain), _learning_seconds(stage, plain)
    report("Counting plain shouts", f"{len(rows) / counting:,.0f} shouts a CPU-second")
    report("`learn` of them", f"{len(rows) / learning:,.0f} shouts a CPU-second")
    with LocalRegistry() as registry:
        with_registry = ["--schema-registry", registry.url]
        shapes = [
            ("Unix times and a zone", in_unix_time, [], None),
            ("Nested JSON with `--field`", nested, NESTED_FLAGS, 0.7),
            ("The same in Avro", registry.avro, [*NESTED_FLAGS, *with_registry], 0.4),
            ("Protobuf", protobuf_encoder(registry), with_registry, None),
            ("Debezium's inserts", as_insert, [], None),
        ]
        for title, encode, flags, target in shapes:
            records = list(map(encode, rows))
            share = counting / _counting_seconds(stage, records, *flags)
            result = f"{share:.0%} of that"
            if records[0].startswith(b"{"):
                result += f"; `learn` {learning / _learning_seconds(stage, records, *flags):.0%}"
            report(title, result, *((f"{target:.0%}", share >= target) if target else ()))
    share = counting / _counting_seconds(stage, plain, retracts=True)
    report("Retractions", f"{share:.0%} of that")


def in_unix_time(row: dict) -> bytes:
    seconds = int(datetime.fromisoformat(row["created_at"]).timestamp())
    return _as_json(row | {"created_at": seconds, "timezone": "America/Chicago"})


def as_insert(row: dict) -> bytes:
    return _as_json({"before": None, "after": row, "source": _DEBEZIUM_SOURCE, "op": "c"})


def protobuf_encoder(registry: LocalRegistry) -> Encode:
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(timestamp_pb2.DESCRIPTOR.serialized_pb)
    pool.Add(text_format.Parse(_PROTO, FileDescriptorProto()))
    shout = message_factory.GetMessageClass(pool.FindMessageTypeByName("Shout"))
    serializer = ProtobufSerializer(shout, registry.client, topic_naming())

    def encode(row: dict) -> bytes:
        at = datetime.fromisoformat(row["created_at"])
        message = shout(
            **{field: row.get(field) for field in ("text", "lang", "country")},
            created_at={"seconds": int(at.timestamp())},
            offset_minutes=int(at.utcoffset().total_seconds()) // 60 if at.tzinfo else None,
            author={"id": row.get("user_id")},
        )
        return serializer(message, CONTEXT)

    return encode


def _as_json(row: dict) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode()


def _counting_seconds(
    stage: Stage, records: Sequence[bytes], *flags: str, retracts: bool = False
) -> float:
    def run() -> Times:
        cluster, warm_up = stage.cluster(), records[:WARM_UP]
        topic = cluster.topics.retractions if retracts else cluster.topics.shouts
        if retracts:
            create(cluster, topic, 6)
        metric = "shouts_retracted_total" if retracts else "shouts_total"
        with stage.worker(cluster, "--roles", "count", *flags) as worker:

            def await_total(total: int) -> None:
                eventually(lambda: sleep(_POLL_SECONDS) or worker.metric(metric) == total, 900)

            stage.send(topic, warm_up)
            worker.ready()
            await_total(len(warm_up))
            with stage.backlog(topic, records, 6):
                start = clock_of(worker)
            await_total(len(warm_up) + len(records))
            return since(start, clock_of(worker))

    return median(run() for _ in range(stage.runs)).cpu


def _learning_seconds(stage: Stage, lines: Sequence[bytes], *flags: str) -> float:
    file = stage.folder / "shape.jsonl"
    file.write_bytes(b"\n".join(lines))
    stage.learned()  # compiles the kernels, if this is the first run
    runs = (
        time_command("learn", file, "--data", stage.new_folder(), *flags) for _ in range(stage.runs)
    )
    return median(runs).cpu
