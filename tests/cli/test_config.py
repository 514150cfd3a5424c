import json
import os

import pytest

from support.workers import failure_of, run, run_json
from timely_tips import Scorer
from timely_tips.model.errors import TimelyTipsError
from timely_tips.model.quality.model import SHIPPED_FILE
from timely_tips.state.settings.records import SettingsRecords, packed

AT = "2026-03-06T08:30"


@pytest.fixture
def data(tmp_path):
    shouts = ({"text": "zebulon toast", "created_at": AT, "user_id": n} for n in range(30))
    (tmp_path / "shouts.jsonl").write_text("\n".join(map(json.dumps, shouts)))
    run("learn", tmp_path / "shouts.jsonl", "--data", tmp_path / "data")
    return "--data", tmp_path / "data"


def test_a_blocklist_holds_through_learning_until_it_is_unset(data, tmp_path):
    (tmp_path / "names.txt").write_text("\ufeffZebulon\r\n")
    plain = run_json("config", "show", *data)
    run("config", "set", "blocklist", tmp_path / "names.txt", *data)
    assert run_json("phrase", "zebulon", *data)["mentions"] == 0
    run("learn", *data)
    assert run_json("phrase", "zebulon", *data)["mentions"] == 0
    shown = run_json("config", "show", *data)
    assert shown["blocklist"] == ["Zebulon"] and shown["settings"] != plain["settings"]
    assert "1 phrase" in run("config", "show", *data)
    run("config", "unset", "blocklist", *data)
    assert run_json("phrase", "zebulon", *data)["mentions"] == 30
    assert run_json("config", "show", *data) == plain


def test_a_callers_weights_beat_the_stored_ones_one_by_one(data):
    def score(scorer):
        return scorer.score([{"text": "Get the pancakes", "likes": 5}], at=AT).tips[0].score

    scorer, folder = Scorer(data[1]), data[1]
    expected = [score(Scorer(folder, weights={"likes": 4, "quality": q})) for q in (7, 2)]
    run("config", "set", "weights", "likes=4,quality=7", *data)
    scorer.reload()
    assert [score(scorer), score(Scorer(folder, weights={"quality": 2}))] == expected


def test_a_stored_quality_model_is_used(data, tmp_path):
    weights = json.loads(SHIPPED_FILE.read_bytes())
    weights["english"]["terms"] = {}
    (tmp_path / "quality.json").write_text(json.dumps(weights))
    asking = "score", "Get the pancakes", "--at", AT, *data
    plain, flagged = run_json(*asking), run_json(*asking, "--quality", tmp_path / "quality.json")
    run("config", "set", "quality", tmp_path / "quality.json", *data)
    assert run_json(*asking) == flagged != plain


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("blocklist", "", "config unset blocklist"),
        ("blocklist", "one two three four five six", "cannot block"),
        ("menu", "dish,meals\nsoup,elevenses\n", "no usable row"),
        ("profile", '{"tea": 1}', "is not a profile"),
        ("quality", "{}", "quality weights"),
        ("weights", "", "The weights are"),
    ],
)
def test_a_bad_setting_is_not_stored(name, content, cause, tmp_path):
    (tmp_path / "file.csv").write_text(content)
    assert cause in failure_of(
        "config", "set", name, tmp_path / "file.csv", "--data", tmp_path / "d"
    )
    assert not (tmp_path / "d").exists()


def test_two_refreshers_blocklists_add_up_and_a_new_one_replaces_both():
    empty = SettingsRecords({})
    held = dict(empty.to_block(b"ana") + empty.to_block(b"bo\nana"))
    assert set(SettingsRecords(held).stored().parsed("blocklist")) == {"ana", "bo"}
    held |= SettingsRecords(held).to_set("blocklist", b"cy")
    left = SettingsRecords({key: value for key, value in held.items() if value})
    assert left.stored().parsed("blocklist") == ("cy",)


def test_a_setting_too_large_for_kafka_is_refused():
    with pytest.raises(TimelyTipsError, match="Kafka takes"):
        packed("menu", os.urandom(1 << 20))
