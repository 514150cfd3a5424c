import json

from timely_tips.files.columns import FileOptions
from timely_tips.files.tips import read_labels, read_tips


def test_tips_are_found_by_a_field_map_and_known_by_their_place(tmp_path):
    rows = [{"note": {"body": text}, "kind": kind} for text, kind in ("ax", "by", "cx", " x")]
    (tmp_path / "tips").write_text(json.dumps({"message": "OK", "found": rows}))
    options = FileOptions(fields=(("text", "note.body"),), where=(("kind", ("x",)),))
    tips, notes = read_tips(tmp_path / "tips", options)
    assert tips == [{"id": "1", "text": "a"}, {"id": "3", "text": "c"}]
    assert "took text from `note.body`" in notes[0]


def test_tips_that_share_a_line_have_ids_of_their_own(tmp_path):
    (tmp_path / "tips").write_text('{"items": [{"text": "a"}, {"text": "b"}]}\n' * 2)
    tips, _ = read_tips(tmp_path / "tips", FileOptions())
    assert [tip["id"] for tip in tips] == ["1", "1.2", "2", "2.2"]


def test_labels_can_be_mapped_and_filtered(tmp_path):
    (tmp_path / "labels").write_text("Say,Tongue,Split,lunch\npie,en,test,timely\ntea,en,train,\n")
    options = FileOptions(
        fields=(("text", "Say"), ("lang", "Tongue")), where=(("split", ("test",)),)
    )
    (row,) = read_labels(tmp_path / "labels", options)
    assert (row.fields["text"], row.fields["lang"], row.fields["lunch"]) == ("pie", "en", "timely")
