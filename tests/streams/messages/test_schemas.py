import json
import re
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from support.scoring import ask, request_of
from support.workers import run
from timely_tips.streams.messages.schemas import MESSAGES, schema_of
from timely_tips.streams.messages.shout import Rejected

DOCS = Path(__file__).parents[3] / "docs"


def is_valid(name, message):
    return Draft202012Validator(schema_of(name)).is_valid(message)


@pytest.mark.parametrize("name", MESSAGES)
def test_the_published_copy_is_current(name):
    Draft202012Validator.check_schema(schema_of(name))
    cure = f"run: timely-tips schema {name} > docs/schemas/{name}.json"
    assert (DOCS / "schemas" / f"{name}.json").read_text() == run("schema", name), cure


def test_real_messages_validate():
    tips = ["Get the pancakes", {"id": 2, "text": "Get the pancakes"}, {"id": None, "text": "x"}]
    assert is_valid("request", json.loads(request_of(tips[:2], limit=None)))
    for fields in ({}, {"explain": True}, {"at": None}, {"at": "soon"}, {"id": None}):
        assert is_valid("reply", ask(tips, **fields))
    assert is_valid("rejected", msgspec.to_builtins(Rejected("empty", "no value", "t", 0, 9, None)))


def test_bad_messages_do_not():
    assert not is_valid("shout", {"text": "no time"})
    assert not is_valid("request", {"id": "r", "tips": [{"id": "t"}]})
    assert not is_valid("reply", {"id": "r", "error": {"code": "oops", "message": ""}})


def test_the_manuals_examples_validate():
    page = "".join(path.read_text() for path in DOCS.glob("*.md"))
    examples = re.findall(r"```json (\w+)\n(.*?)```", page, re.DOTALL)
    assert {name for name, _ in examples} == set(MESSAGES)
    for name, example in examples:
        assert is_valid(name, json.loads(example)), example
