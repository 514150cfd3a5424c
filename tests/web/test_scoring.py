import asyncio
import gzip
import json
import re
import subprocess
import time
import urllib.request
from pathlib import Path
from threading import Thread

import pytest
import schemathesis
from aiohttp import web
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from support.uploads import stalled_upload
from timely_tips.agents.live.serving import PriorsServing
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.web import uploads
from timely_tips.web.listener import listen
from timely_tips.web.scoring import ScoringPages

REQUEST = {"id": "r", "at": "2026-03-06T08:30", "tips": [{"id": 1, "text": "Get the pancakes"}]}
SMALL = json.dumps(REQUEST).encode()
LARGE = json.dumps(REQUEST | {"padding": "x" * 2_000_000}).encode()


@pytest.fixture(scope="module")
def url():
    async def answer(payload):
        return serving.answerer.answer(payload, serving.version, time.time())

    serving, app, loop = (
        PriorsServing(ScoringSettings()),
        web.Application(),
        asyncio.new_event_loop(),
    )
    ScoringPages(answer).add_to(app)
    listener, address = listen("127.0.0.1", 0)
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.SockSite(runner, listener).start())
    thread = Thread(target=loop.run_forever)
    thread.start()
    yield address
    asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()


def post(url, body, **headers):
    try:
        with urllib.request.urlopen(urllib.request.Request(f"{url}score", body, headers)) as reply:
            return reply.status, json.load(reply)
    except urllib.error.HTTPError as error:
        return error.code, json.load(error)


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_every_reply_is_as_the_description_says(url, mode):
    schema = schemathesis.openapi.from_url(f"{url}openapi.json")
    schema.validate()
    operation, statuses = schema["/score"]["POST"], set()
    conforms = [
        not_a_server_error,
        checks.status_code_conformance,
        checks.content_type_conformance,
        checks.response_schema_conformance,
    ]

    @settings(
        max_examples=60,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(case=operation.as_strategy(generation_mode=mode))
    def ask(case):
        statuses.add(case.call_and_validate(checks=conforms).status_code)
        # Few made-up times and places are real ones, so the rest is also tried with a sound visit.
        if isinstance(case.body, dict):
            case.body = case.body | {"at": REQUEST["at"], "venue": {"id": "v"}}
            statuses.add(case.call_and_validate(checks=conforms).status_code)

    ask()
    assert {200, 400} <= statuses


def test_stalled_uploads_are_cut_off_and_hold_up_no_small_request(url, monkeypatch):
    monkeypatch.setattr(uploads, "UPLOAD_SECONDS", 3)
    monkeypatch.setattr(uploads, "ALLOWANCE_BYTES", 3_000_000)
    port = int(url.rstrip("/").rpartition(":")[2])
    with stalled_upload(port, 2_500_000) as stalled:
        assert post(url, SMALL)[0] == 200
        time.sleep(0.5)  # for the server to take in what was sent
        status, reply = post(url, LARGE)
        assert (status, reply["error"]["code"]) == (503, "unavailable")
        assert post(url, SMALL)[0] == 200
        assert stalled.recv(12) == b"HTTP/1.1 408"
    assert post(url, LARGE)[0] == 200


def test_a_body_is_measured_as_it_is_unpacked(url):
    packed = {"Content-Encoding": "gzip"}
    assert post(url, gzip.compress(SMALL), **packed)[0] == 200
    assert post(url, gzip.compress(bytes(50 << 20)), **packed)[1]["error"]["code"] == "too_large"


def test_the_manuals_example(url):
    page = (Path(__file__).parents[2] / "docs" / "apps.md").read_text()
    (command,) = re.findall(r"```sh\n(curl.*?)```", page, re.DOTALL)
    reply = subprocess.check_output(["sh", "-c", command.replace("localhost:8080/", url)])
    assert json.loads(reply)["tips"][0]["verdict"] == "timely"
