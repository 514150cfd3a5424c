"""From shouts with no `lang` to verdicts, in scripts that are written without spaces."""

import gzip
import json
import random
from datetime import datetime, timedelta

from support.data import shared_file
from support.workers import run, run_json

THAI_PEAKS = {
    "มื้อเที่ยง": 12,
    "ก๋วยเตี๋ยว": 12,
    "กาแฟ": 8,
    "โจ๊ก": 7,
    "เบียร์": 21,
    "หมูกระทะ": 19,
}


def learn(shouts, folder):
    (folder / "shouts.jsonl").write_text("\n".join(map(json.dumps, shouts)))
    run("learn", folder / "shouts.jsonl", "--data", folder / "model")
    return folder / "model"


def scored(model, text, at):
    request = {"id": "r", "at": at, "tips": [{"id": "t", "text": text}], "venue": {"country": "JP"}}
    (model.parent / "request.jsonl").write_text(json.dumps(request))
    reply = json.loads(run("score", "--data", model, "--requests", model.parent / "request.jsonl"))
    return (reply["tips"] + reply["dropped"])[0]


def test_thai_noodles_are_like_lunch(tmp_path):
    chance = random.Random(0)
    shouts = []
    for _ in range(1000):
        for word, peak in THAI_PEAKS.items():
            at = datetime(2025, 1, 6) + timedelta(chance.randrange(364), hours=chance.gauss(peak))
            start, end = chance.choice(["วันนี้", "ชอบ", "ได้เวลา"]), chance.choice(["ครับ", "ค่ะ", ""])
            shouts.append({"text": start + word + end, "created_at": at.isoformat()})
    model = learn(shouts, tmp_path)
    nearest = run_json("similar", "มื้อเที่ยง", "--lang", "th", "--data", model)["similar"]
    assert "ก๋วยเตี๋ยว" in [row["phrase"] for row in nearest[:3]]


def test_real_japanese_mornings_and_fireworks(tmp_path):
    with gzip.open(shared_file("shouts-tweets-ja.jsonl.gz")) as lines:
        shouts = enumerate(map(json.loads, lines))
        sample = (shout for number, shout in shouts if number % 4 == 0 or "花火" in shout["text"])
        model = learn(({**shout, "lang": None, "user_id": None} for shout in sample), tmp_path)
    assert scored(model, "おはよう", "2025-04-09T07:00:00")["verdict"] == "timely"
    assert scored(model, "おはよう", "2025-04-09T21:00:00")["timeliness"] < 0
    assert scored(model, "花火", "2025-08-05T19:00:00")["seasonality"] > 1
    assert scored(model, "花火", "2025-02-05T19:00:00")["seasonality"] < 0
