"""The explorer's server."""

import asyncio
import json
import shutil
from threading import Event

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from support.asking import request_of
from support.burritos import learn, learned, shouts
from support.explorer import exploring, fetch, store_venue
from support.kafka import eventually, flags_of, produce
from support.workers import Worker, failure_of, run, run_json
from timely_tips.agents.live.serving import PriorsServing
from timely_tips.model.ranking.settings import ScoringSettings
from timely_tips.web.explorer.routes import MAX_BODY_BYTES, MAX_WAITING, Explorer

JSON = "application/json"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return shutil.copytree(learned(tmp_path_factory), tmp_path_factory.mktemp("explored") / "data")


@pytest.fixture(scope="module")
def url(data):
    with exploring("--data", data) as address:
        yield address


def view(url, path):
    status, _, body = fetch(f"{url}explore/{path}")
    assert status == 200, body
    return json.loads(body)


def test_it_says_what_the_commands_say(url, data, tmp_path):
    described = view(url, "phrase?text=fireworks&place=GB")["description"]
    assert described == run_json("phrase", "fireworks", "--country", "GB", "--data", data)

    request = json.dumps(request_of("Try the pancakes", "Order a burrito", explain=True))
    (tmp_path / "request").write_text(request)
    reply = run("score", "--requests", tmp_path / "request", "--data", data)
    assert fetch(url + "score", request.encode())[2] == reply[:-1].encode()
    explored = fetch(url + "explore/score", request.encode(), Content_Type=JSON)[2]
    assert json.loads(explored)["reply"] == json.loads(reply)


def test_it_serves_a_folders_stored_tips_as_they_change(url, data):
    def best():
        request = {"id": 1, "at": "2026-03-06T08:30", "venues": [{"id": "diner"}], "limit": 1}
        (venue,) = json.loads(fetch(url + "score", json.dumps(request).encode())[2])["venues"]
        return [tip["id"] for tip in venue["tips"]]

    assert best() == []
    store_venue(data, "diner", ["Order the ribeye steak", "Get the blueberry pancakes"])
    eventually(lambda: best() == ["t1"])
    assert view(url, "venues") == ["diner"]
    assert "/score" in json.loads(fetch(url + "openapi.json")[2])["paths"]


def test_places_with_the_same_year_are_grouped_and_named(url):
    def peaks(phrase):
        return {
            name: group["seasonality"].index(max(group["seasonality"])) // 4 + 1
            for group in view(url, f"phrase?text={phrase}")["regions"]
            for name in group["areas"] + group["places"]
        }

    assert {7, 11} <= set(peaks("fireworks").values())
    assert peaks("thanksgiving")["CA"] == 10
    ice_cream = peaks("ice+cream")
    assert ice_cream["Northern hemisphere"] in (6, 7, 8)
    assert ice_cream["Southern hemisphere"] in (12, 1, 2)
    assert not peaks("burrito")


@pytest.mark.parametrize(
    "path", ["phrase", "phrase?text=...", "phrase?text=" + "a" * 201, "top?hour=168&week=0"]
)
def test_a_bad_query_is_refused_in_plain_text(url, path):
    status, headers, _ = fetch(f"{url}explore/{path}")
    assert (status, headers.get_content_type()) == (400, "text/plain")
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_only_small_json_is_scored(url):
    assert fetch(url + "explore/score", b"{}", Content_Type="text/plain")[0] == 415
    assert fetch(url + "explore/score", b" " * (MAX_BODY_BYTES + 1), Content_Type=JSON)[0] == 413


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8080", 200),
        ("[::1]:8080", 200),
        ("timely-tips-score.default.svc.cluster.local", 200),
        ("rebound.example:8080", 403),
        ("127.0.0.1.example", 403),
        ("localhost.example", 403),
    ],
)
def test_a_public_name_is_refused(url, host, status):
    assert fetch(url, Host=host)[0] == fetch(url + "explore/model", Host=host)[0] == status


def test_a_taken_port_and_an_empty_folder_are_named(url, data, tmp_path):
    port = url.rstrip("/").rpartition(":")[2]
    assert "cannot serve" in failure_of("explore", "--data", data, "--http-port", port)
    assert "holds no model" in failure_of("explore", "--data", tmp_path)


def test_it_follows_the_folder(url, data):
    before = view(url, "model")["shouts"]
    learn(data, [{"text": "one more", "created_at": "2026-03-06T08:00"}])
    eventually(lambda: view(url, "model")["shouts"] == before + 1)


def test_stuck_look_ups_are_bounded_and_hold_up_nothing_else():
    released = Event()

    class Stuck(PriorsServing):
        def venue_ids(self, _):
            return [released.wait(60)]

    served = Stuck(ScoringSettings())
    served.store = served

    async def scenario():
        app = web.Application()
        Explorer(served).add_to(app)
        async with TestClient(TestServer(app)) as client:
            asked = [
                asyncio.create_task(client.get("/explore/venues")) for _ in range(MAX_WAITING + 1)
            ]
            (refused,), waiting = await asyncio.wait(asked, return_when=asyncio.FIRST_COMPLETED)
            assert refused.result().status == 503
            assert (await client.get("/explore/model")).status == 200
            assert await asyncio.to_thread(bool, 1)  # the threads that large requests use
            released.set()
            assert {reply.status for reply in await asyncio.gather(*waiting)} == {200}

    try:
        asyncio.run(scenario())
    finally:
        released.set()


def test_a_worker_serves_it_and_explore_follows_a_cluster(cluster, tmp_path):
    with Worker(cluster, tmp_path / "worker") as worker:
        own = f"http://127.0.0.1:{worker.ready().port}/"
        eventually(lambda: view(own, "model")["version"])
        with exploring(*flags_of(cluster)) as other:
            values = [json.dumps(shout).encode() for shout in shouts(100)]
            produce(cluster, cluster.topics.shouts, values)
            for url in (own, other):
                assert b"<title>timely-tips explorer" in fetch(url)[2]
                eventually(lambda url=url: view(url, "model")["shouts"] == len(values))
        request = json.dumps(request_of("Try the pancakes")).encode()
        assert json.loads(fetch(own + "explore/score", request, Content_Type=JSON)[2])["reply"][
            "tips"
        ]
        assert worker.metric("requests_total") == 0
