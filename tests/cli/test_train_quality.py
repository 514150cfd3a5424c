import json

from support.workers import failure_of, run, run_json

DISHES = ["soup", "ramen", "tacos", "pie", "salad", "curry", "bagel", "steak"]


def quality_of(text, folder, *flags):
    request = {"id": "r", "at": "2026-03-06T12:00:00", "tips": [{"id": "t", "text": text}]}
    (folder / "request.jsonl").write_text(json.dumps(request))
    reply = json.loads(
        run("score", "--data", folder / "model", "--requests", folder / "request.jsonl", *flags)
    )
    return (reply["tips"] + reply["dropped"])[0]["quality"]


def test_saved_weights_change_what_score_says(tmp_path):
    labels, weights = tmp_path / "labels.csv", tmp_path / "weights.json"
    rows = [f"Order the {dish} with extra zorbo,low\nGood {dish},High\n" for dish in DISHES]
    labels.write_text("text,quality\n" + "".join(rows) + "Nice view,0.9\nNice bar,superb\n")
    report = run_json("train-quality", labels, "--save", weights)
    assert (report["tips"], report["skipped"]) == (17, 1)
    assert report["auc_before"] < 0.5 < 0.9 < report["auc_cross_validated"]

    (tmp_path / "shouts.jsonl").write_text('{"text": "hi", "created_at": "2026-03-06T12:00:00"}')
    run("learn", tmp_path / "shouts.jsonl", "--data", tmp_path / "model")
    text = "Order the pizza with extra zorbo"
    assert quality_of(text, tmp_path, "--quality", weights) < 0.3 < quality_of(text, tmp_path)


def test_one_row_is_enough_to_save_but_not_to_measure(tmp_path):
    (tmp_path / "one.jsonl").write_text('{"text": "zorbo deals", "label": "spam"}')
    report = run_json("train-quality", tmp_path / "one.jsonl", "--save", tmp_path / "weights.json")
    assert report["auc_cross_validated"] is None
    assert "zorbo" in json.loads((tmp_path / "weights.json").read_text())["english"]["terms"]


def test_mistakes_are_named_and_nothing_is_written(tmp_path):
    labels = tmp_path / "labels.jsonl"
    labels.write_text('{"text": "Good soup", "quality": 7}')
    message = failure_of("train-quality", labels, "--save", tmp_path / "weights.json")
    assert "line 1" in message
    assert "from 0 to 1, not 7" in message
    assert "overwrite" in failure_of("train-quality", labels, "--save", labels)
    assert "no folder" in failure_of("train-quality", labels, "--save", tmp_path / "no" / "w.json")
    assert list(tmp_path.iterdir()) == [labels]
