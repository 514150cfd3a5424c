import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from support.scoring import BREAKFAST, request_of
from support.workers import run
from timely_tips import InvalidInputError, Scorer, TimelyTipsError

TIP = "Get the blueberry pancakes"


@pytest.fixture(scope="module")
def scorer():
    return Scorer()


def learn(file, folder, month):
    shouts = (
        {"text": text, "created_at": f"2026-{month}-{day:02}T{hour}:00", "lang": "en", "user_id": n}
        for day in range(1, 29)
        for n in range(30)
        for text, hour in (("karaoke", "22"), ("commuting", "08"), ("working", "14"))
    )
    file.write_text("\n".join(map(json.dumps, shouts)))
    run("learn", file, "--data", folder)


def test_it_answers_as_the_command_does_and_reloads(tmp_path):
    learn(tmp_path / "march", tmp_path / "data", "03")
    scorer = Scorer(tmp_path / "data")
    learn(tmp_path / "april", tmp_path / "data", "04")
    assert scorer.phrase("karaoke")["mentions"] == 28 * 30
    scorer.reload()
    assert scorer.phrase("karaoke")["mentions"] == 2 * 28 * 30
    request = request_of([TIP, "Karaoke in the back room"])
    (tmp_path / "request").write_bytes(request)
    printed = run("score", "--data", tmp_path / "data", "--requests", tmp_path / "request")
    assert scorer.answer(request).decode() == printed.strip()


def test_python_values(scorer):
    london = datetime(2026, 1, 8, 8, tzinfo=ZoneInfo("Europe/London"))
    tips = iter([{"text": TIP, "created_at": date(2025, 1, 1)}, None, "broken \ud83d"])
    reply = scorer.score(tips, at=london, user={"tastes": {"pancakes"}})
    assert [(tip.id, tip.verdict, tip.personal) for tip in reply.tips] == [(0, "timely", 0.5)]
    assert [(tip.id, tip.reason) for tip in reply.dropped] == [(1, "invalid"), (2, "invalid")]


def test_mistakes_raise(scorer, tmp_path):
    with pytest.raises(InvalidInputError, match="list of tips"):
        scorer.score(TIP)
    with pytest.raises(InvalidInputError, match="price"):
        Scorer(weights={"price": 1})
    with pytest.raises(TimelyTipsError, match="holds no model"):
        Scorer(tmp_path)


def test_threads_share_a_scorer_whose_cache_keeps_turning_over(scorer):
    batches = [[f"{TIP} at table {n}{m}" for m in range(60)] for n in range(30)] * 4
    fields = {"at": BREAKFAST, "user": {"tastes": ["pancakes"]}}
    small = Scorer(cache_megabytes=1)
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda tips: small.score(tips, **fields), batches))
    assert replies == [scorer.score(tips, **fields) for tips in batches]


def test_importing_the_package_loads_nothing():
    check = "import sys, timely_tips; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
