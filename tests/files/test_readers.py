import bz2
import gzip
import io
import json
import lzma
import sys
import tarfile
import zipfile
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from timely_tips.files.readers import batch, input_file, json_document
from timely_tips.files.readers.rows import read_rows
from timely_tips.files.reading import FileReader
from timely_tips.streams.decoders.decoder import Decoder
from timely_tips.streams.decoders.rules import ShoutRules

SHOUTS = [
    {"text": "café, then crêpes", "created_at": "2025-03-04T08:12:00"},
    {"text": 'the "big" taco; yes', "created_at": "2025-03-25T19:30:00"},
]
LINES = "".join(json.dumps(shout, ensure_ascii=False) + "\n" for shout in SHOUTS)
CSV = (
    'text,created_at\n"café, then crêpes",2025-03-04T08:12:00\n'
    '"the ""big"" taco; yes",2025-03-25T19:30:00\n'
)
COLUMNS = {name: [shout[name] for shout in SHOUTS] for name in SHOUTS[0]}
CHECK_INS = [
    {"comments": {"items": [{"text": "nice", "createdAt": 1741090399}]}, "createdAt": 1741090320},
    {"createdAt": "2023-09-11 01:44:18.000000", "shout": "ramen", "lat": 35.7, "lng": 139.7},
]
PAGE = {"meta": {"code": 200}, "response": {"checkins": {"count": 2, "items": CHECK_INS}}}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def parquet(columns, **options):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink, **options)
    return sink.getvalue()


def avro(rows):
    fields = [{"name": name, "type": "string"} for name in rows[0]]
    fastavro.writer(
        sink := io.BytesIO(),
        {"type": "record", "name": "s", "fields": fields},
        rows,
        sync_marker=b"." * 16,
    )
    return sink.getvalue()


def tar(members):
    with tarfile.open(fileobj=(sink := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return sink.getvalue()


def zipped(members):
    with zipfile.ZipFile(sink := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return sink.getvalue()


def with_times(first, second):
    return CSV.replace(SHOUTS[0]["created_at"], first).replace(SHOUTS[1]["created_at"], second)


class Read:
    """What became of a file: its shouts in the plain shape, and all that was said of it."""

    def __init__(self, path, encoding=None, **rules):
        self.shouts, self.hours, notes = [], [], []
        reading = FileReader(ShoutRules(**rules), encoding, notes.append)
        reading.read(path, "shout", Decoder.check, self._take)
        self.notes = "\n".join(notes).replace(str(path), "FILE")
        self.failures = "\n".join(reading.failures).replace(str(path), "FILE")
        self.texts = [shout["text"] for shout in self.shouts]

    def _take(self, file):
        for decoded in file:
            self.shouts += map(json.loads, decoded.result.canonical())
            columns = decoded.result.columns
            self.hours += columns.hours[columns.hours_known].tolist()


@pytest.fixture
def file_of(tmp_path):
    def write(content):
        (tmp_path / "rows").write_bytes(as_bytes(content))
        return tmp_path / "rows"

    return write


@pytest.fixture
def read(file_of):
    return lambda content, **options: Read(file_of(content), **options)


FIRST, SECOND = LINES.splitlines(keepends=True)
STATUS = {"message": "Success", "timestamp": "2025-04-01T10:00:00Z"}
SAME_SHOUTS = {
    "lines": LINES,
    "lines, untidy": "\ufeff\n" + LINES.replace("\n", " \r\n\r\n").rstrip(),
    "lines, gzip": gzip.compress(LINES.encode()),
    "lines, bzip2": bz2.compress(LINES.encode(), compresslevel=1),
    "lines, xz": lzma.compress(LINES.encode()),
    "lines, zstd frames": zstandard.compress(FIRST.encode()) + zstandard.compress(SECOND.encode()),
    "lines, old Mac": LINES.replace("\n", "\r"),
    "lines, with NaN": LINES.replace("}", ', "lat": NaN}'),
    "lines, titled": "Shouts of March\n" + LINES,
    "lines, a page on each": "".join(json.dumps({"posts": [shout]}) + "\n" for shout in SHOUTS),
    "tar": gzip.compress(tar({"a": FIRST, "._a": FIRST, "b": gzip.compress(SECOND.encode())})),
    "zip": zipped({"a.csv": CSV, "README": "Our shouts", "__MACOSX/a.csv": CSV}),
    "lines, UTF-16": LINES.encode("utf-16"),
    "lines, Yelp": LINES.replace('"created_at"', '"business_id": "b", "date"'),
    "array": json.dumps(SHOUTS),
    "array, indented": json.dumps(SHOUTS, indent=2),
    "array, an item a line": "[\n" + ",\n".join(map(json.dumps, SHOUTS)) + "\n]",
    "array, wrapped": json.dumps({"data": SHOUTS}),
    "array, wrapped with a status": json.dumps(STATUS | {"data": SHOUTS}),
    "array, wrapped before a status": json.dumps({"found": SHOUTS} | STATUS, indent=1),
    "array, wrapped with a comment": json.dumps(STATUS | {"comment": "All", "items": SHOUTS}),
    "array, beside other lists": json.dumps(
        {"errors": [{"code": 1}], "data": SHOUTS, "includes": {"tweets": SHOUTS[:1]}}, indent=1
    ),
    "array, wrapped, an item a line": '{"data": [\n' + ",\n".join(map(json.dumps, SHOUTS)) + "\n]}",
    "array, fenced": "```json\n" + json.dumps(SHOUTS, indent=1) + "\n```\n",
    "array, commented": "// March\n" + json.dumps(SHOUTS, indent=1),
    "csv, fenced": f"```csv\n{CSV}```\n",
    "avro": avro(SHOUTS),
    "script": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": row} for row in SHOUTS]) + ";",
    "pandas, columns": json.dumps({name: dict(enumerate(COLUMNS[name])) for name in COLUMNS}),
    "pandas, lists": json.dumps(COLUMNS),
    "pandas, index": json.dumps(dict(enumerate(SHOUTS))),
    "pandas, split": json.dumps(
        {"columns": list(COLUMNS), "index": [0, 1], "data": [list(s.values()) for s in SHOUTS]}
    ),
    "objects, indented": "\n".join(json.dumps(shout, indent=2) for shout in SHOUTS),
    "csv": CSV,
    "csv, Spark": CSV.replace('""', '\\"'),
    "csv, Excel": "\ufeff" + CSV.replace("\n", ",,\r\n"),
    "csv, old Mac": CSV.replace("\n", "\r"),
    "csv, semicolons": "sep=;\n" + CSV.replace(",c", ";c").replace('",', '";'),
    "csv, titled": "Shouts, March\n\n" + CSV.replace("\n", "\n,\n\n"),
    "csv, header case": CSV.replace("text,created_at", " TEXT , Created At"),
    "csv, header again": CSV + "text,created_at\n",
    "csv, date and time": with_times("2025-03-04,8:12 am", "2025-03-25,7:30 pm").replace(
        "created_at", "Date,Time"
    ),
    "csv, day first": with_times("04/03/2025 08:12", "25/03/2025 19:30"),
    "csv, month first": with_times("3/4/2025 8:12 AM", "3/25/2025 7:30 PM"),
    "tsv": "text\tcreated_at\n" + "".join("\t".join(shout.values()) + "\n" for shout in SHOUTS),
    "parquet": parquet(
        {
            "Text": [shout["text"] for shout in SHOUTS],
            "created_at": pa.array(
                [datetime.fromisoformat(shout["created_at"]) for shout in SHOUTS],
                pa.timestamp("ns"),
            ),
        }
    ),
}


@pytest.mark.parametrize("form", SAME_SHOUTS)
def test_every_form_gives_the_same_shouts(read, form):
    found = read(SAME_SHOUTS[form])
    assert (sorted(found.shouts, key=str), found.failures) == (SHOUTS, "")
    assert " line " not in found.notes or form == "lines, titled"


@pytest.mark.parametrize("form", ["lines, gzip", "lines, zstd frames", "csv", "parquet", "zip"])
def test_standard_input_is_a_file_like_any_other(monkeypatch, form):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_bytes(SAME_SHOUTS[form]))))
    assert Read("-").shouts == SHOUTS


@pytest.mark.parametrize(
    "form", [f for f in SAME_SHOUTS if f.startswith(("array", "pandas", "csv"))]
)
def test_a_chunk_may_end_anywhere_and_a_document_be_larger_than_the_window(read, monkeypatch, form):
    for size in range(90, 110, 3):
        monkeypatch.setattr(input_file, "CHUNK_BYTES", size - 40 * (form != "csv, titled"))
        monkeypatch.setattr(json_document, "WINDOW", size)
        assert sorted(read(SAME_SHOUTS[form]).shouts, key=str) == SHOUTS


def test_a_folder_is_its_parts(tmp_path):
    parts = {"_SUCCESS": "", ".part-0.crc": "x", "a/part-0": FIRST, "a/part-1": "", "b/0": SECOND}
    for name, content in parts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    assert (Read(tmp_path).shouts, Read(tmp_path).failures) == (SHOUTS, "")
    (tmp_path / "a" / "part-1").write_bytes(gzip.compress(LINES.encode())[:-9])
    assert Read(tmp_path).shouts == SHOUTS
    assert "FILE/a/part-1 is cut short" in Read(tmp_path).failures


@pytest.mark.parametrize(
    "document", [PAGE, [PAGE], {"count": 2, "items": CHECK_INS}, CHECK_INS], ids=range(4)
)
@pytest.mark.parametrize("indent", [None, 1])
def test_check_ins_are_found_in_pages_and_their_comments_are_not(read, document, indent):
    found = read(json.dumps(document, indent=indent))
    assert (found.texts, found.hours) == (["ramen"], [10])


def test_rows_are_found_after_a_long_list_of_other_things(read):
    people = [{"name": "someone" * 10, "number": number} for number in range(12_000)]
    found = read(json.dumps({"people": people, "posts": SHOUTS}))
    assert (found.shouts, "item" in found.notes) == (SHOUTS, False)


def test_a_wrapper_with_a_time_is_no_row_under_a_field_map(read):
    rows = [{"note": "pie", "time": "2025-03-04T08:12"}]
    page = json.dumps({"time": "2025-04-01T10:00", "notes": rows})
    assert read(page, fields=(("text", "note"),)).hours == [8]


def test_the_fields_that_were_taken_are_named(read):
    content = "Say;When;Latitude;Longitude;Note\npie;1741090320;40,7;-74;x\n"
    assert "'Say', 'When'" in read(content).failures and "--field text=" in read(content).failures
    found = read(content, fields=(("text", "say"), ("created_at", "When")))
    assert (found.texts, found.hours) == (["pie"], [7])
    assert "took text from `Say`, created_at from `When`, lat from `Latitude`" in found.notes


@pytest.mark.parametrize("delimiter", "\t;|")
def test_a_table_with_no_header_has_numbered_columns(read, delimiter):
    rows = ["[1, 2]~2~2025-03-04 08:15~pie, hot", "[3, 4]~3~2025-03-04 09:15~tea"]
    found = read(
        "\n".join(rows).replace("~", delimiter), fields=(("text", "4"), ("created_at", "3"))
    )
    assert (found.texts, found.hours) == (["pie, hot", "tea"], [8, 9])


def test_extra_cells_are_passed_over_only_if_they_cannot_be_part_of_the_text(read):
    rows = [
        "date,text,link",
        '"2025-01-01","pie","a","b"',
        "2025-01-02,tea,http://example.org/a,http://example.org/b",
        "2025-01-03,soup, hot,http://example.org/a",
    ]
    found = read("\n".join(rows))
    assert found.texts == ["pie", "tea"] and "line 4: 4 cells under 3" in found.notes


def test_a_backslash_escapes_a_quote_only_where_nothing_else_makes_sense(read):
    rows = ["text,date", r'"a \", b",2025-01-01', r'"C:\",2025-01-02', '"c \\"d\\"\ne",2025-01-03']
    assert read("\n".join(rows)).texts == ['a ", b', "C:\\", 'c "d"\ne']


def test_the_order_of_day_and_month_is_the_whole_files(read, monkeypatch):
    monkeypatch.setattr(batch, "ROWS_PER_BATCH", 4)
    ambiguous = "text,date\n" + "pie,03/04/2025\n" * 9
    assert "line 2: the date '03/04/2025' is ambiguous" in read(ambiguous).failures
    proved = read(ambiguous + "tea,25/03/2025\n").shouts
    assert {shout["created_at"][:10] for shout in proved} == {"2025-04-03", "2025-03-25"}
    assert len(proved) == 10
    assert "--date-order" in read(ambiguous + "tea,25/03/2025\ntea,03/25/2025\n").failures
    assert read(ambiguous, date_order="mdy").shouts[0]["created_at"].startswith("2025-03-04")


def test_bad_rows_of_a_table_cost_no_other(read):
    rows = [
        b"text,date",
        b'"never closed,2025-01-01',
        b"soup,2025-01-02",
        b"one, two,2025-01-03",
        b"caf\xe9,2025-01-04",
        b'"two\nlines",2025-01-05',
        b"tea,03/04/2025",
        b"pie,2025-01-06",
    ]
    found = read(b"\n".join(rows))
    assert found.texts == ["soup", "two\nlines", "pie"]
    hints = {2: "quote is not closed", 4: "3 cells", 5: "--encoding", 8: "--date-order"}
    for (line, hint), note in zip(hints.items(), found.notes.splitlines(), strict=False):
        assert note.startswith(f"FILE line {line}: ") and hint in note


@pytest.mark.parametrize("place", range(3))
def test_a_broken_line_costs_no_other(read, place):
    lines = [json.dumps({"data": shout}) for shout in SHOUTS]
    lines.insert(place, '{"data": {"text": "cut')
    found = read("\n".join(lines))
    assert found.shouts == SHOUTS and f"line {place + 1}: " in found.notes


def test_tab_separated_text_may_start_with_a_quote(read):
    found = read('text\tdate\n"Best" pie\t2025-01-01\n"so good\t2025-01-02\n')
    assert found.texts == ['"Best" pie', '"so good']


@pytest.mark.parametrize("form", ["lines", "array"])
def test_a_bad_byte_in_json_costs_only_its_row(read, form):
    content = LINES if form == "lines" else json.dumps(SHOUTS, ensure_ascii=False)
    found = read(content.encode("cp1252"))
    assert found.shouts == SHOUTS[1:] and "1: the text is not UTF-8" in found.notes
    assert read(content.encode("cp1252"), encoding="cp1252").shouts == SHOUTS


def test_a_huge_text_in_a_document_costs_only_its_item(read):
    found = read(json.dumps([SHOUTS[0], SHOUTS[0] | {"text": "a" * 3_000_000}, 7, SHOUTS[1]]))
    assert found.shouts == SHOUTS and "item 2: " in found.notes and "item 3: " in found.notes


def test_an_impossible_parquet_value_costs_only_its_row(read):
    times = pa.array([10**15, 2**62, 10**15], pa.timestamp("us", UTC))
    found = read(parquet({"text": list("abc"), "time": times}))
    assert found.texts == ["a", "c"] and "row 2: " in found.notes


def test_a_parquet_timestamp_keeps_its_zone_even_at_a_zero_offset(read):
    london = [datetime(2025, month, 4, 8, 15, tzinfo=ZoneInfo("Europe/London")) for month in (1, 7)]
    times = pa.array(london, pa.timestamp("ns", "Europe/London"))
    table = parquet({"text": list("ab"), "created_at": times})
    assert read(table, timezone=ZoneInfo("Asia/Tokyo")).hours == [8, 8]


def test_sparks_timestamps_are_utc_and_other_zoneless_ones_are_local(read):
    columns = {"text": ["a"], "created_at": [datetime(2025, 3, 4) + timedelta(hours=13)]}
    spark = parquet(columns, use_deprecated_int96_timestamps=True, store_schema=False)
    assert read(spark, timezone=ZoneInfo("America/New_York")).hours == [8]
    assert read(parquet(columns), timezone=ZoneInfo("America/New_York")).hours == [13]


def test_a_broken_document_gives_its_sound_items_and_no_part_of_the_broken_one(read):
    found = read(json.dumps({"items": CHECK_INS[::-1]})[:-9])
    assert found.texts == ["ramen"] and "after item 1: the file ends too soon" in found.failures


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no usable row"),
        ("[]", "no usable row"),
        ("text,created_at\n\n", "no usable row"),
        ("text,Text,date\na,b,2025-01-01", "two columns"),
        (gzip.compress(LINES.encode())[:-9], "cut short"),
        (zstandard.compress(LINES.encode())[:-9], "cut short"),
        (tar({"a": LINES})[:600], "cut short"),
        (zipped({"[Content_Types].xml": ""}), "save it as CSV"),
        (avro(SHOUTS)[:-30], "Avro"),
        (b"PAR1 and no more", "Parquet"),
        ('[{"text":' + "[" * 100_000, "nested"),
    ],
    ids=range(11),
)
def test_a_useless_file_is_an_error_that_says_why(read, content, cause):
    assert cause in read(content).failures


def test_rows_of_any_kind_come_in_order_with_their_place(file_of):
    path = file_of("Menu\n\nDish Name;Meal\nsoup;lunch\na;b;c\npie;\n")
    rows = list(read_rows(path, ["dish_name"]))
    assert [row.fields for row in rows] == [
        {"dish_name": "soup", "meal": "lunch"},
        {},
        {"dish_name": "pie", "meal": ""},
    ]
    assert rows[1].where == f"{path} line 5" and "3 cells" in rows[1].problem


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(list(SAME_SHOUTS)), st.integers(0, 200), st.binary(max_size=4))
def test_damage_anywhere_is_never_a_crash(tmp_path_factory, form, place, noise):
    content = as_bytes(SAME_SHOUTS[form])
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content[:place] + noise + content[place + 2 :])
    found = Read(path)
    assert found.shouts or found.failures.startswith("FILE") or found.notes
