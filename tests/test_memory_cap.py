"""Input far beyond the limits is refused by a process that could not hold it."""

import gzip
import json
import os
import subprocess
import sys

import pytest

CAP = 1 << 30
CAPPED_COMMAND = f"""
import resource
from timely_tips.cli.main import main
resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}))
main()
"""
SHOUT = {"text": "lunch", "created_at": "2026-03-06T12:30", "lang": "en"}
REQUEST = {"id": "sound", "at": "2026-03-06T12:30", "tips": [{"id": 1, "text": "lunch"}]}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")


def write_lines(path, *lines):
    """After the first line come one that is larger than the cap, and one deeply nested."""
    first, *others = [json.dumps(line).encode() + b"\n" for line in lines]
    deep = b'{"x":' + b"[" * 100_000 + b"]" * 100_000 + b"}\n"
    megabyte = gzip.compress(b"x" * (1 << 20))
    endless = gzip.compress(first + b'{"text": "') + megabyte * (CAP >> 20)
    path.write_bytes(endless + gzip.compress(b'"}\n' + deep + b"".join(others)))
    return path


def run_capped(*arguments):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each reserves memory
    command = [sys.executable, "-c", CAPPED_COMMAND, *arguments]
    output = subprocess.check_output(command, env=environment)
    return list(map(json.loads, output.splitlines()))


def test_shouts_and_requests_are_refused_and_cost_no_other(tmp_path):
    long_text, data = SHOUT | {"text": "lunch " * 40_000}, ["--data", tmp_path / "data"]
    shouts = write_lines(tmp_path / "shouts.jsonl.gz", SHOUT, long_text, SHOUT | {"id": 2})
    (learned,) = run_capped("learn", shouts, *data, "--json")
    assert (learned["shouts"], learned["rejected"]) == (2, {"too_large": 2, "invalid_shout": 1})

    many_tips = REQUEST | {"tips": [{"id": n, "text": ""} for n in range(100_000)]}
    requests = write_lines(tmp_path / "requests.jsonl.gz", REQUEST, many_tips, REQUEST)
    first, *refused, last = run_capped("score", "--requests", requests, *data)
    assert [reply["error"]["code"] for reply in refused] == ["too_large"] * 3
    assert first["tips"] == last["tips"] != []
