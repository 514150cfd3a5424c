"""The examples of the manual that need a cluster, run as they are written."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.kafka import eventually, flags_of, produce, records_in, skip_unless_installed
from support.workers import run_json

PAGE = (Path(__file__).parents[2] / "docs" / "apps.md").read_text()
EXAMPLES = re.findall(r"```(python|sh)\n(?!curl)(.*?)```", PAGE, re.DOTALL)
NAMES = ["client", "kafka-python", "kcat", "library"]


@pytest.mark.parametrize("name", NAMES)
def test_an_example_gets_its_reply(served, name):
    language, code = dict(zip(NAMES, EXAMPLES, strict=True))[name]
    if language == "sh":
        skip_unless_installed(not shutil.which(name) and f"this example needs {name}")
    code = code.replace("localhost:9092", served.connection.brokers)
    code = code.replace("timely-tips", served.topics.prefix)
    runner = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
    ran = subprocess.run([*runner, code], capture_output=True, text=True, timeout=90)
    assert ran.returncode == 0, ran.stderr
    assert re.search(r"\btimely\b", ran.stdout)


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_shouts_and_requests_may_be_compressed(served, codec):
    def is_counted():
        return run_json("phrase", f"{codec}pie", *flags_of(served))["mentions"] == 30

    def is_answered():
        return codec.encode() in {record.key for record in records_in(served, topics.replies)}

    # A producer compresses only what shrinks, so these repeat themselves.
    topics, text = served.topics, f"{codec}pie " * 50
    shout = {"text": text, "created_at": "2026-03-06T08:12:00", "lang": "en"}
    request = {"id": codec, "at": "2026-03-06", "tips": [{"id": 1, "text": text}]}
    shouts = [json.dumps(shout | {"user_id": n}).encode() for n in range(30)]
    produce(served, topics.shouts, shouts, compression_type=codec)
    produce(served, topics.requests, [json.dumps(request).encode()], compression_type=codec)
    assert eventually(is_answered)
    assert eventually(is_counted)
