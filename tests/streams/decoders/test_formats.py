"""Bytes from confluent-kafka's own serializers. SCHEMA_REGISTRY names a real registry to use."""

import json
import os
import sys
from base64 import b64encode
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from google.protobuf import descriptor_pool, message_factory, text_format, timestamp_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from support.records import (
    CONTEXT,
    NESTED_FIELDS,
    LocalRegistry,
    avro_record,
    avro_serializer,
    topic_naming,
)
from timely_tips.model.errors import HaltError
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.formats.records import RecordParser
from timely_tips.streams.decoders.formats.registry import Registry, RegistryUnavailableError
from timely_tips.streams.decoders.rejects import rejected_record
from timely_tips.streams.decoders.rules import ShoutRules

AT = datetime(2026, 3, 6, 17, 30, tzinfo=UTC)
PIE = {"text": "pie", "created_at": "2026-03-06T17:30:00Z"}
PLACE_PROTO = """name: "place.proto" package: "app" syntax: "proto3"
message_type { name: "Place" field { name: "cc" number: 1 type: TYPE_STRING } }"""
POST_PROTO = """name: "post.proto" package: "app" syntax: "proto3"
dependency: ["google/protobuf/timestamp.proto", "place.proto"]
message_type { name: "Ping" field { name: "text" number: 1 type: TYPE_STRING }
  field { name: "created_at" number: 2 type: TYPE_INT64 } }
message_type { name: "Feed" nested_type { name: "Post"
  field { name: "text" number: 1 type: TYPE_STRING }
  field { name: "created_at" number: 2 type: TYPE_MESSAGE type_name: ".google.protobuf.Timestamp" }
  field { name: "location" number: 3 type: TYPE_MESSAGE type_name: ".app.Place" }
  field { name: "private" number: 4 type: TYPE_BOOL }
  field { name: "offset_minutes" number: 5 type: TYPE_INT32 }
  field { name: "user_id" number: 6 type: TYPE_INT64 } } }
enum_type { name: "Visibility" value { name: "DIRECT" number: 0 } }
message_type { name: "Kinds"
  nested_type { name: "VotesEntry" options { map_entry: true }
    field { name: "key" number: 1 type: TYPE_STRING }
    field { name: "value" number: 2 type: TYPE_INT32 } }
  field { name: "lat" number: 1 type: TYPE_FLOAT } field { name: "lon" number: 2 type: TYPE_DOUBLE }
  field { name: "id" number: 3 type: TYPE_INT64 } field { name: "photo" number: 4 type: TYPE_BYTES }
  field { name: "tags" number: 5 type: TYPE_STRING label: LABEL_REPEATED }
  field { name: "places" number: 6 type_name: ".app.Place" label: LABEL_REPEATED }
  field { name: "votes" number: 7 type_name: ".app.Kinds.VotesEntry" label: LABEL_REPEATED }
  field { name: "at" number: 8 type_name: ".google.protobuf.Timestamp" }
  field { name: "visibility" number: 9 type: TYPE_ENUM type_name: ".app.Visibility" } }"""


@pytest.fixture
def local():
    with LocalRegistry(auth="reader:s3cret") as registry:
        yield registry


@pytest.fixture(scope="module")
def url():
    with LocalRegistry() as registry:
        yield os.environ.get("SCHEMA_REGISTRY", registry.url)


@pytest.fixture
def client(url):
    return SchemaRegistryClient({"url": url})


def shouts_in(url, *records):
    checked = Decoder(ShoutRules(registry=Registry(url))).check(records)
    assert checked.rejects == []
    return list(map(json.loads, checked.canonical()))


def nested_decoder(url, auth="reader:s3cret"):
    return Decoder(ShoutRules(fields=tuple(NESTED_FIELDS.items()), registry=Registry(url, auth)))


def test_avro_schemas_may_evolve_and_share_a_topic_with_json(url, client):
    first = avro_record("Post", text="string", created_at="long")
    second = avro_record("Post", country=["null", "string"], created_at="long", text="string")
    row = {"text": "pie", "created_at": 1772818200}
    records = [
        avro_serializer(client, first)(row, CONTEXT),
        avro_serializer(client, second)(row | {"country": "JP"}, CONTEXT),
        json.dumps(PIE).encode(),
    ]
    assert shouts_in(url, *records) == [PIE, PIE | {"country": "JP"}, PIE]


@pytest.mark.parametrize(
    ("kind", "logical", "value", "stamp"),
    [
        ("long", "timestamp-millis", AT, "2026-03-06T17:30:00Z"),
        ("long", "timestamp-micros", AT, "2026-03-06T17:30:00Z"),
        ("long", "local-timestamp-millis", AT.replace(tzinfo=None), "2026-03-06T17:30:00"),
        ("int", "date", date(2026, 3, 6), "2026-03-06T00:00:00"),
    ],
)
def test_avro_logical_types(url, client, kind, logical, value, stamp):
    degrees = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}
    time = {"type": kind, "logicalType": logical}
    schema = avro_record(logical.replace("-", "_"), text="string", created_at=time, lat=degrees)
    row = {"text": "pie", "created_at": value, "lat": Decimal("35.68")}
    record = avro_serializer(client, schema)(row, CONTEXT)
    assert shouts_in(url, record) == [PIE | {"created_at": stamp, "lat": 35.68}]


def test_avro_references(url, client):
    client.register_schema("spot", Schema(json.dumps(avro_record("Spot", cc="string")), "AVRO"))
    text = json.dumps(avro_record("Visit", text="string", created_at="long", location="Spot"))
    schema = Schema(text, "AVRO", [SchemaReference("Spot", "spot", 1)])
    row = {"text": "pie", "created_at": 1772818200, "location": {"cc": "JP"}}
    record = AvroSerializer(client, schema, conf=topic_naming())(row, CONTEXT)
    assert shouts_in(url, record) == [PIE | {"country": "JP"}]


def test_json_schema(url, client):
    schema = json.dumps(
        {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Note", "type": "object"}
    )
    assert shouts_in(url, JSONSerializer(schema, client, conf=topic_naming())(PIE, CONTEXT)) == [
        PIE
    ]


def protobuf_record(client, name, **fields):
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(timestamp_pb2.DESCRIPTOR.serialized_pb)
    for text in (PLACE_PROTO, POST_PROTO):
        pool.Add(text_format.Parse(text, FileDescriptorProto()))
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
    return ProtobufSerializer(message, client, topic_naming())(message(**fields), CONTEXT)


def test_protobuf_with_imports_and_nested_messages(url, client):
    post = {"text": "pie", "created_at": {"seconds": 1772818200}, "location": {"cc": "JP"}}
    records = [
        protobuf_record(client, "app.Ping", text="pie", created_at=1772818200000),
        protobuf_record(client, "app.Feed.Post", **post),
        protobuf_record(client, "app.Feed.Post", **post, private=True),
        protobuf_record(client, "app.Feed.Post", **post, user_id=7, offset_minutes=60),
    ]
    # A number that is not set reads as 0, but it must not pass for an offset or an author.
    assert shouts_in(url, *records) == [
        PIE,
        PIE | {"country": "JP"},
        PIE | {"country": "JP", "user_id": "7", "offset_minutes": 60},
    ]


def test_a_protobuf_row_is_the_messages_json_form_with_its_defaults(url, client):
    fields = {
        "lat": 35.68,
        "lon": 139.7,
        "id": 2**60,
        "photo": b"\xff",
        "tags": ["a", "b"],
        "places": [{"cc": "JP"}],
        "votes": {"up": 3},
        "at": {"seconds": 86_400},
    }
    parser, record = (
        RecordParser(Registry(url), frozenset()),
        protobuf_record(client, "app.Kinds", **fields),
    )
    parser.fetch_schemas([record])
    assert parser.parse([record], len(record))[0].row(0) == fields | {
        "id": str(2**60),
        "photo": "/w==",
        "at": "1970-01-02T00:00:00Z",
        "visibility": "DIRECT",
    }


def test_protobuf_from_kafka_connect_needs_no_registered_options(local):
    file = text_format.Parse(POST_PROTO, FileDescriptorProto())
    file.dependency[:] = ["confluent/meta.proto"]
    del file.message_type[1:]
    schema = Schema(b64encode(file.SerializeToString()).decode(), "PROTOBUF")
    header = b"\0" + local.client.register_schema("connect", schema).to_bytes(4)
    decoder = Decoder(ShoutRules(registry=Registry(local.url, "reader:s3cret")))
    ping = b"\0" + b"\x0a\x03pie" + b"\x10\x80\x80\x80\x80\x06"
    assert decoder.check([header + ping]).columns.texts == ["pie"]


def test_a_registry_that_is_down_rejects_nothing_and_is_asked_once_a_schema(local):
    records, decoder = [local.avro(PIE)] * 5000, nested_decoder(local.url)
    local.down = True
    with pytest.raises(RegistryUnavailableError, match="503"):
        decoder.decode(records)
    local.down, local.requests = False, 0
    assert (decoder.check(records).summary.shouts, local.requests) == (5000, 1)
    local.down = True
    assert decoder.check(records).summary.shouts == 5000


def test_a_wrong_login_or_address_rejects_nothing(local):
    records = [local.avro(PIE)]
    with pytest.raises(RegistryUnavailableError, match="--schema-registry-auth") as refusal:
        nested_decoder(local.url, "reader:guess").check(records)
    assert "guess" not in str(refusal.value) + repr(Registry(local.url, "reader:guess"))
    with pytest.raises(RegistryUnavailableError, match="404"):
        nested_decoder(local.url + "/elsewhere").check(records)


def test_an_id_that_the_registry_never_gave_is_a_reject(url):
    decoder = Decoder(ShoutRules(registry=Registry(url)))
    assert decoder.check([b"\0\0\1\0\0body"]).summary.rejected == {"unknown_schema": 1}


def test_damaged_records_cost_no_other_and_are_not_quoted(local):
    good = local.avro(PIE)
    damaged = [good[:cut] for cut in range(1, len(good) - 1)] + [good[:5] + b"\xfe" * 9 + b"\x01"]
    checked = nested_decoder(local.url).check([good, *damaged, good])
    assert (checked.summary.shouts, len(checked.rejects)) == (2, len(damaged))
    assert (
        json.loads(rejected_record(checked.rejects[-2], "t", 0, 0, damaged[-2])[1])["value"] is None
    )


def test_a_missing_library_or_flag_is_named(local, monkeypatch):
    records = [local.avro(PIE)]
    with pytest.raises(HaltError, match="--schema-registry"):
        Decoder(ShoutRules()).require_match(records)
    monkeypatch.delitem(sys.modules, "timely_tips.streams.decoders.formats.avro", raising=False)
    monkeypatch.setitem(sys.modules, "fastavro", None)
    with pytest.raises(HaltError, match=r"pip install 'timely-tips\[avro\]'"):
        nested_decoder(local.url).check(records)
