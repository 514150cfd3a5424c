import gzip
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from support.explorer import folder_with_venue
from support.scoring import BREAKFAST, DINNER, kept, reasons, request_of
from support.workers import COMMAND, failure_of, run, run_json
from timely_tips.cli.main import main

PANCAKES, STEAK = "Get the blueberry pancakes", "Order the ribeye steak"
REQUESTS = [json.loads(request_of([PANCAKES, STEAK], id=name)) for name in ("a", "b")]
LINES = "".join(json.dumps(request) + "\n" for request in REQUESTS)


def test_the_table_gives_reasons_and_phrases():
    arguments = ["score", STEAK + "\x1b[2J", PANCAKES, "--at", BREAKFAST, "--min-tips", "0"]
    result = CliRunner().invoke(main, arguments)
    _, first, second = result.stdout.splitlines()
    assert first.startswith("1") and "pancakes +" in first
    assert second.startswith("-") and "dropped: untimely" in second
    assert "\x1b" not in result.stdout
    assert "lexicons alone" in result.stderr


def test_options_reach_the_request():
    place = ["--at", "2026-04-09T12:00Z", "--lat", 40.7, "--lon", -74]
    user = ["--tastes", "ribeye steak,tea", "--weights", "quality=0, personal=4"]
    first, second = run_json("score", STEAK, PANCAKES, *place, *user)["tips"]
    assert (first["verdict"], first["parts"]["quality"]) == ("timely", 0)
    assert second["parts"]["personal"] == 2
    assert "warning" not in run_json("score", STEAK)
    zoned = run_json("score", PANCAKES, "--at", 1772803800, "--timezone", "America/New_York")
    assert zoned["tips"][0]["verdict"] == "timely"


def test_options_for_the_venue_and_the_filter():
    closed = run_json("score", PANCAKES, "--at", BREAKFAST, "--hours", "Mo-Su 17:00-23:00")
    assert (closed["open"], closed["tips"][0]["verdict"]) == (False, "neutral")
    only = ["--only-verdict", "timely,neutral", "--only-stance", "recommends"]
    reply = run_json("score", PANCAKES, STEAK, "--at", BREAKFAST, *only, "--variant", "menu_only")
    assert (reasons(reply), reply["variant"]) == ({"2": "filtered"}, "menu_only")
    wing = run_json(
        "score", "The east wing is spectacular", "--at", BREAKFAST, "--category", "Museum"
    )
    assert wing["tips"][0]["verdict"] == "neutral"


def test_a_stored_venue_is_ranked_on_its_own_clock(tmp_path):
    data = folder_with_venue(tmp_path / "data", "7", [STEAK, PANCAKES], timezone="Asia/Tokyo")
    table = run("score", "--data", data, "--venue-id", 7, "--at", "2026-04-08T23:00Z")
    assert table.index(PANCAKES) < table.index(STEAK)
    assert run_json("score", "--data", data, "--venue-id", 7)["valid_until"].endswith("Z")
    assert run_json("score", "--data", data, "--venue-id", 8)["tips"] == []


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "--requests"),
        (["--requests", "-", "--limit", 3], "--limit does not apply"),
        (["--venue-id", 7], "--data"),
        ([STEAK, "--hours", "9 to 5"], "OpenStreetMap"),
        ([STEAK, "--weights", "price=1"], "timeliness"),
        ([STEAK, "--at", "teatime"], "ISO 8601"),
        ([STEAK, "--at", "2026-04-09T12:00Z"], "--timezone"),
        ([STEAK, "--timezone", "Mars"], "IANA"),
    ],
)
def test_mistakes_are_explained(arguments, named):
    assert named in failure_of("score", *arguments)


@pytest.mark.parametrize(
    "content",
    [
        ("\ufeff" + LINES.replace("\n", "\r\n\r\n")).encode(),
        gzip.compress(LINES.encode()),
        json.dumps(REQUESTS).encode(),
        json.dumps(REQUESTS, indent=1).encode(),
        "\n".join(json.dumps(request, indent=1) for request in REQUESTS).encode(),
    ],
    ids=["windows", "gzip", "array", "indented array", "indented"],
)
def test_requests_in_any_form(tmp_path, content):
    (tmp_path / "plain").write_text(LINES)
    (tmp_path / "other").write_bytes(content)
    replies = run("score", "--requests", tmp_path / "other")
    assert replies == run("score", "--requests", tmp_path / "plain")
    assert [json.loads(line)["id"] for line in replies.splitlines()] == ["a", "b"]


@pytest.mark.parametrize("bad", ["nonsense", '{"id": "cut", "tips": [', "[]", '[{"id": 1}]'])
def test_a_bad_line_gets_its_own_reply(tmp_path, bad):
    (tmp_path / "requests").write_text(f"{bad}\n{LINES}{bad}\n")
    replies = map(json.loads, run("score", "--requests", tmp_path / "requests").splitlines())
    assert ["error" in reply for reply in replies] == [True, False, False, True]


def test_a_pipe_gets_each_reply_before_the_next_request():
    command = [*COMMAND, "score", "--requests", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for request in REQUESTS:
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["id"] == request["id"]
    assert process.returncode == 0


def test_a_table_of_tips(tmp_path):
    table = tmp_path / "tips.csv"
    table.write_text(
        "Venue ID;Text;Date;Likes\n"
        f"v1;{PANCAKES};25/03/2025;3\nv1;{STEAK};03/04/2025;\nv2;Elsewhere;;\n"
        "v1;Lobster special today;03/04/2025;0\nv1;Seats upstairs;;many\n"
    )
    reply = run_json("score", "--tips", table, "--venue-id", "v1", "--at", DINNER)
    assert kept(reply) == ["3", "6", "2"]
    assert reasons(reply) == {"5": "stale"}
    assert "no tips of venue v9" in failure_of("score", "--tips", table, "--venue-id", "v9")
    table.write_text("text\n" + "A tip\n" * 1001)
    assert "--venue-id" in failure_of("score", "--tips", table)


@pytest.mark.parametrize(
    ("arguments", "requests", "is_loaded"),
    [
        (["score", PANCAKES, "朝ご飯です"], "", False),
        (["phrase", "pancakes"], "", False),
        (["score", "--requests", "-"], LINES, False),
        (["score", "--requests", "-"], LINES * 30, True),
        (["score", *[STEAK] * 101], "", True),
        (["score", *[STEAK * 200] * 4], "", True),
    ],
    ids=["tips", "a phrase", "requests", "many requests", "many tips", "long tips"],
)
def test_numba_is_loaded_only_for_many_tips(arguments, requests, is_loaded):
    command = [sys.executable, "-X", "importtime", "-m", "timely_tips.cli", *arguments]
    done = subprocess.run(command, input=requests, capture_output=True, text=True, check=True)
    assert "error" not in done.stdout
    assert ("numba" in done.stderr) == is_loaded
