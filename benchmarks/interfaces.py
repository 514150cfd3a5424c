"""Small and large requests through each interface, and the first tips of each language."""

import json
import random
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from itertools import islice

from scoring import requests_of
from serving import Caller, serving_worker
from stage import Stage, report, time_command
from timely_tips import Scorer
from timely_tips.model.estimation.priors.groups import lexicon_languages, shipped_listings
from timely_tips.model.text.language_codes import language_code

Ask = Callable[[dict], bytes]

SHAPES = ((1, 1), (1, 50), (200, 5), (200, 25))  # venues, and tips at each
_CATEGORIES = ("Restaurant", "Bar", "Park", "Museum")


def each_interface(stage: Stage) -> None:
    with Scorer(stage.learned()) as scorer:
        _measure("`Scorer`", lambda request: scorer.answer(json.dumps(request).encode()))
    _commands(stage)
    with (
        serving_worker(stage) as (_, worker),
        closing(HTTPConnection("127.0.0.1", worker.port)) as http,
    ):

        def post(request: dict) -> bytes:
            http.request("POST", "/score", json.dumps(request))
            return http.getresponse().read()

        _measure("POST /score", post)
    with serving_worker(stage) as (cluster, _), Caller(cluster) as caller:
        _measure("Kafka", caller.ask)


def _measure(interface: str, ask: Ask) -> None:
    tips = _real_tips()
    ask(_page(1, 50, tips))
    by_language = {
        tag: [_milliseconds(ask, request) for request in islice(_in_language(tag), 4)]
        for tag in lexicon_languages()
    }
    for case, times in (
        ("the first", {tag: each[0] for tag, each in by_language.items()}),
        ("later", {tag: statistics.median(each[1:]) for tag, each in by_language.items()}),
    ):
        slowest = max(times, key=times.__getitem__)
        result = f"{statistics.median(times.values()):.0f} ms; {times[slowest]:.0f} ms in {slowest}"
        report(f"{interface}, {case} 50 tips of a language: median and slowest", result)
    for venues, each in SHAPES:
        pages = [_page(venues, each, tips) for _ in range(3)]
        later = [page | {"at": "2026-03-06T19:30:00-05:00"} for page in pages]
        rounds = [[_milliseconds(ask, page) for page in some] for some in (pages, pages, later)]
        result = "{:.1f}, {:.1f} and {:.1f} ms".format(*map(statistics.median, rounds))
        report(f"{interface}, {venues} x {each} tips: first seen, again, at another hour", result)


def _commands(stage: Stage) -> None:
    file = stage.folder / "request.json"
    for venues, each in SHAPES:
        file.write_text(json.dumps(_page(venues, each, _real_tips())))
        command = "score", "--requests", file, "--data", stage.learned()
        wall = min(time_command(*command).wall for _ in range(2))
        report(f"`score --requests`, {venues} x {each} tips", f"{wall:.2f} s")


def _real_tips() -> Iterator[dict]:
    return (tip for request in requests_of(50) for tip in request["tips"])


def _page(venues: int, tips_each: int, tips: Iterator[dict]) -> dict:
    """The best tip of each of some venues in one city."""
    listed = [
        {
            "id": number,
            "lat": 42.3 + number % 17 / 100,
            "lon": -71.1 - number % 29 / 100,
            "category": _CATEGORIES[number % len(_CATEGORIES)],
            "hours": "Mo-Su 07:00-23:00",
            "tips": list(islice(tips, tips_each)),
        }
        for number in range(venues)
    ]
    at = "2026-03-06T08:30:00-05:00"
    return {"id": "page", "at": at, "venues": listed, "limit": 1, "dropped": False}


def _in_language(tag: str) -> Iterator[dict]:
    """Requests whose tips are six listed phrases each, which is more than real tips have."""
    chance = random.Random(0)
    phrases = [phrase for phrase, _ in shipped_listings(language_code(tag))]
    while True:
        texts = [" ".join(chance.sample(phrases, 6)) for _ in range(50)]
        tips = [{"id": number, "text": text, "lang": tag} for number, text in enumerate(texts)]
        yield {"id": tag, "at": "2026-03-06T08:30", "tips": tips}


def _milliseconds(ask: Ask, request: dict) -> float:
    start = time.perf_counter()
    reply = ask(request)
    took = time.perf_counter() - start
    assert b'"error":' not in reply, reply
    return took * 1000
