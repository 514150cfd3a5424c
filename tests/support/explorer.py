"""A real `explore` process."""

import json
import re
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager

from support.burritos import learn
from support.stored import tip
from support.workers import COMMAND
from timely_tips.state.tips.folder import storing_in


@contextmanager
def exploring(*flags):
    """The page's address."""
    arguments = [*COMMAND, "explore", "--http-port", "0", *map(str, flags)]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = process.stderr.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+/", said)
            assert address, said
            yield address[0]
        finally:
            process.kill()


def fetch(url, body=None, **headers):
    """The status, the headers and the body."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    try:
        with urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=60) as got:
            return got.status, got.headers, got.read()
    except urllib.error.HTTPError as error:
        return error.code, error.headers, error.read()


def store_venue(folder, venue_id, texts, **fields):
    venue = venue_id.encode(), json.dumps({"id": venue_id, **fields}).encode()
    with storing_in(folder) as store:
        assert not store.apply("venues", [venue])
        assert not store.apply(
            "tips", [tip(f"t{n}", venue_id, text) for n, text in enumerate(texts)]
        )
    return folder


def folder_with_venue(folder, venue_id, texts, **fields):
    learn(folder, [{"text": "hello", "created_at": "2026-03-06T08:00"}])
    return store_venue(folder, venue_id, texts, **fields)
