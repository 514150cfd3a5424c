"""Plain shouts in the shapes of other people's topics, and a schema registry to go with them."""

import json
import re
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

# What a worker needs for `nested`. Avro from `LocalRegistry.avro` has the same shape.
NESTED_FIELDS = {"text": "checkin.note", "created_at": "checkin.at", "user_id": "who.key"}
NESTED_FLAGS = [f"--field={name}={path}" for name, path in NESTED_FIELDS.items()]
CONTEXT = SerializationContext("check-ins", MessageField.VALUE)


def avro_record(name, /, **fields):
    fields = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": fields}


_TEXT, _NUMBER = ["null", "string"], ["null", "double"]
NESTED_SCHEMA = avro_record(
    "Event",
    kind="string",
    checkin=avro_record(
        "CheckIn", note="string", at=["string", "long", "double"], lang=_TEXT, timezone=_TEXT
    ),
    who=avro_record("Who", key=["null", "string", "long"]),
    venue=avro_record("Venue", lat=_NUMBER, lng=_NUMBER, cc=_TEXT),
)


def nested_row(shout):
    get = shout.get
    return {
        "kind": "checkin",
        "checkin": {
            "note": get("text"),
            "at": get("created_at"),
            "lang": get("lang"),
            "timezone": get("timezone"),
        },
        "who": {"key": get("user_id")},
        "venue": {"lat": get("lat"), "lng": get("lon"), "cc": get("country")},
    }


def nested(shout):
    return json.dumps(nested_row(shout), ensure_ascii=False, separators=(",", ":")).encode()


class LocalRegistry:
    """The part of Confluent's API that producers and the decoder use. Set `down` to fail it."""

    def __init__(self, auth=None):
        self.down = False
        self.requests = 0
        self._auth = auth and "Basic " + b64encode(auth.encode()).decode()
        self._schemas, self._subjects = [], {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.registry = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        login = {"basic.auth.user.info": auth} if auth else {}
        self.client = SchemaRegistryClient({"url": self.url, **login})
        self._nested = avro_serializer(self.client, NESTED_SCHEMA)

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def avro(self, shout):
        return self._nested(nested_row(shout), CONTEXT)

    def answer(self, path, body, authorization):
        self.requests += 1
        if self.down:
            return 503, {"error_code": 50003, "message": "Error while forwarding the request"}
        if self._auth and authorization != self._auth:
            return 401, {"error_code": 401, "message": "Unauthorized"}
        if by_id := re.fullmatch(r"/schemas/ids/(\d+)", path):
            if 0 < int(by_id[1]) <= len(self._schemas):
                return 200, self._schemas[int(by_id[1]) - 1]
            return 404, {"error_code": 40403, "message": "Schema not found"}
        if named := re.fullmatch(r"/subjects/([^/]+)(/versions)?(?:/(\d+))?", path):
            subject = unquote(named[1])
            versions = self._subjects.setdefault(subject, [])
            if body and body not in self._schemas:
                self._schemas.append(body)
            if body and body not in versions:
                versions.append(body)
            schema = body or versions[int(named[3]) - 1]
            place = {"id": self._schemas.index(schema) + 1, "version": versions.index(schema) + 1}
            return 200, schema | place | {"subject": subject}
        return 404, {"error_code": 404, "message": "HTTP 404 Not Found"}


def avro_serializer(client, schema):
    return AvroSerializer(client, json.dumps(schema), conf=topic_naming())


def topic_naming():
    return {"subject.name.strategy": lambda context, record: f"{context.topic}-{record}"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = self.server.registry.answer(
            urlsplit(self.path).path, body and json.loads(body), self.headers["Authorization"]
        )
        encoded = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
        self.send_header("Content-Length", str(len(encoded)))
        self.end_headers()
        self.wfile.write(encoded)

    do_POST = do_GET

    def log_message(self, *_):
        pass
