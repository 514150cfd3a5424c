"""similar, top, evaluate, and the options that shape a model."""

import json

import pytest

from support.data import shared_file
from support.weeks import daily, shouts
from support.workers import failure_of, run, run_json


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estimation")
    planted = [shouts(f"{text}, {{}}", 200, daily(12, 13)) for text in ("lunch", "zorp", "secret")]
    rows = [row for part in (*planted, shouts("eggnog", 6), shouts("{}", 4000)) for row in part]
    (folder / "menu.csv").write_text("\ufeffDish;Meals\r\nblick;dinner\r\nfrub;never\r\n")
    (folder / "blocked.txt").write_text("Secret\n\n")
    options = "--menu", folder / "menu.csv", "--blocklist", folder / "blocked.txt"
    run("learn", write_lines(folder / "shouts.jsonl", rows), "--data", folder / "data", *options)
    return folder / "data"


def test_similar(data):
    similar = run_json("similar", "lunch", "--data", data)["similar"]
    assert (similar[0]["phrase"], similar[0]["mentions"]) == ("zorp", 200)
    assert "zorp" in run("similar", "lunch", "--data", data)
    assert "zorp" not in run("similar", "lunch", "--data", data, "--menu-only")
    assert "does not know 'secret'" in failure_of("similar", "secret", "--data", data)
    assert "language code" in failure_of("similar", "lunch", "--data", data, "--lang", "xx")


def test_top(data):
    top = run_json("top", "--data", data, "--at", "2026-12-16T12:30", "--limit", 2)
    assert {each["phrase"] for each in top["timely"]} == {"lunch", "zorp"}
    assert top["in_season"][0]["phrase"] == "eggnog"
    assert "zorp" not in run("top", "--data", data, "--at", "2026-12-16")
    assert "not an ISO 8601" in failure_of("top", "--data", data, "--at", "noon")


def test_a_menu_reaches_the_model_despite_a_bad_row(data):
    reply = run_json("score", "blick", "--at", "2026-03-04T19:30", "--data", data)
    assert reply["tips"][0]["verdict"] == "timely"


def test_a_menu_with_no_usable_row_is_an_error(tmp_path):
    (menu := tmp_path / "menu.csv").write_text("dish,price\nzorp,4\n")
    assert "no usable row" in failure_of("learn", menu, "--data", tmp_path, "--menu", menu)


def test_fitted_thresholds_change_verdicts(tmp_path):
    # These labellers want more than one dish before they call a tip timely.
    rows = [
        {"text": f"{text} {number}", "at": "2026-03-04T08:30", "label": label}
        for number in range(20)
        for text, label in (("Pancakes", "neutral"), ("Pancakes, bagels, coffee", "Timely"))
    ]
    labels = write_lines(tmp_path / "labels.jsonl", [*rows, {"text": "x", "label": "timely"}])
    result = run_json("evaluate", labels, "--save", tmp_path / "profile.json")
    assert result["timely"] == {"precision": 0.5, "recall": 1, "f1": 0.667, "labelled": 20}
    assert result["fitted"]["timely"]["f1"] == 1
    profile = "--profile", tmp_path / "profile.json"
    assert run_json("evaluate", labels, *profile)["timely"]["f1"] == 1
    reply = run_json("score", "Pancakes", "--at", "2026-03-04T08:30", *profile)
    assert reply["tips"][0]["verdict"] == "neutral"
    assert "cross-validated" in run("evaluate", labels)


def test_evaluate_refuses_what_it_cannot_read(tmp_path):
    labels = write_lines(tmp_path / "labels.jsonl", [{"text": "x", "lunch": "maybe"}])
    complaint = failure_of("evaluate", labels)
    assert "line 1: the label 'maybe'" in complaint
    assert "no usable row" in complaint
    (profile := tmp_path / "profile.json").write_text('{"lunch": {"timely": -1, "untimely": -1}}')
    assert "lunch.timely" in failure_of("evaluate", labels, "--profile", profile)


def test_the_priors_alone_beat_the_poster_on_labelled_tips():
    result = run_json("evaluate", shared_file("tips-labelled.jsonl"))
    assert result["timely"]["precision"] >= 0.713
    assert result["timely"]["recall"] >= 0.745
    assert result["untimely"]["precision"] >= 0.747
    assert result["untimely"]["recall"] >= 0.670


def test_evaluate_takes_the_date_order_from_the_file(tmp_path):
    rows = ["text,at,label", "pancakes,03/04/2026 08:30,timely", "bagel,25/04/2026 08:30,timely"]
    (labels := tmp_path / "labels.csv").write_text("\n".join(rows))
    assert run_json("evaluate", labels)["labels"] == 2


def test_evaluate_reports_the_gain_on_later_shouts_beside_the_menu(data, tmp_path):
    def evaluated(hours):
        later = shouts("zorp", 300, hours) + shouts("{}", 700)
        return run_json(
            "evaluate", "--shouts", write_lines(tmp_path / "later.jsonl", later), "--data", data
        )

    alike, shifted = evaluated(daily(12, 13)), evaluated(daily(20, 21))
    assert (alike["shouts"], alike["menu"]["gain"]) == (1000, 0)
    assert 0 < alike["difference"]["low"] < alike["model"]["gain"] < alike["model"]["high"]
    assert shifted["model"]["high"] < 0
    assert "the menu alone" in run("evaluate", "--shouts", tmp_path / "later.jsonl", "--data", data)
    assert "either a FILE" in failure_of("evaluate")
