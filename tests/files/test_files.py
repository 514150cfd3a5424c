import bz2
import gzip
import io
import json
import lzma
import sys
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from timely_tips.files.readers import input_file as source
from timely_tips.files.readers.rows import read_rows
from timely_tips.files.shouts import FileOptions, read_shouts
from timely_tips.model.errors import TimelyTipsError

SHOUTS = [
    {"text": "café, then crêpes", "created_at": "2025-03-04T08:12:00"},
    {"text": 'the "big" taco; yes', "created_at": "2025-03-25T19:30:00"},
]
LINES = "".join(json.dumps(shout, ensure_ascii=False) + "\n" for shout in SHOUTS)
CSV = (
    'text,created_at\n"café, then crêpes",2025-03-04T08:12:00\n'
    '"the ""big"" taco; yes",2025-03-25T19:30:00\n'
)
CHECK_INS = [
    {"comments": {"items": [{"text": "nice", "createdAt": 5}]}, "createdAt": 1741090320},
    {"createdAt": "2023-09-11 01:44:18.000000", "shout": "ramen", "lat": 0, "lng": 0.5},
]
PAGE = {"meta": {"code": 200}, "response": {"checkins": {"count": 2, "items": CHECK_INS}}}


def parquet(columns):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink)
    return sink.getvalue()


def with_times(first, second):
    return CSV.replace(SHOUTS[0]["created_at"], first).replace(SHOUTS[1]["created_at"], second)


@pytest.fixture
def file_of(tmp_path):
    def write(content):
        path = tmp_path / "rows"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(file_of):
    def read(content, **options):
        batches = read_shouts(file_of(content), FileOptions(**options))
        return [json.loads(value) for batch in batches for value in batch.values]

    return read


SAME_SHOUTS = {
    "lines": LINES,
    "lines, untidy": "\ufeff\n" + LINES.replace("\n", " \r\n\r\n").rstrip(),
    "lines, gzip": gzip.compress(LINES.encode()),
    "lines, bzip2": bz2.compress(LINES.encode(), compresslevel=1),
    "lines, xz": lzma.compress(LINES.encode()),
    "lines, UTF-16": LINES.encode("utf-16"),
    "lines, Yelp": LINES.replace('"created_at"', '"business_id": "b", "date"'),
    "array": json.dumps(SHOUTS),
    "array, indented": json.dumps(SHOUTS, indent=2),
    "array, an item a line": "[\n" + ",\n".join(map(json.dumps, SHOUTS)) + "\n]",
    "array, wrapped": json.dumps({"data": SHOUTS}),
    "objects, indented": "\n".join(json.dumps(shout, indent=2) for shout in SHOUTS),
    "csv": CSV,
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
    assert read(SAME_SHOUTS[form]) == SHOUTS


@pytest.mark.parametrize("form", ["lines, gzip", "csv", "array", "parquet"])
def test_standard_input_is_a_file_like_any_other(monkeypatch, form):
    content = SAME_SHOUTS[form]
    content = content.encode() if isinstance(content, str) else content
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert [json.loads(value) for batch in read_shouts("-") for value in batch.values] == SHOUTS


@pytest.mark.parametrize("content", [LINES, CSV.replace("\n", "\r\n"), json.dumps(SHOUTS)])
def test_a_chunk_may_end_anywhere(read, monkeypatch, content):
    for size in range(70, 90):
        monkeypatch.setattr(source, "CHUNK_BYTES", size)
        assert read(content) == SHOUTS


@pytest.mark.parametrize(
    "document", [PAGE, [PAGE], {"count": 2, "items": CHECK_INS}, CHECK_INS], ids=range(4)
)
@pytest.mark.parametrize("indent", [None, 1])
def test_check_ins_are_found_in_pages_and_exports(read, document, indent):
    assert read(json.dumps(document, indent=indent)) == CHECK_INS


def test_pages_may_come_one_a_line(read):
    assert read(f"{json.dumps(PAGE)}\n{json.dumps(PAGE)}\n") == CHECK_INS * 2


def test_clean_lines_pass_byte_for_byte_with_their_numbers(file_of):
    first, second = LINES.encode().splitlines()
    (batch,) = read_shouts(file_of(b'{"text": "cut\n' + first + b"\n\n" + second + b"\n"))
    assert batch.values == [b'{"text": "cut', first, second]
    assert (list(batch.lines), batch.progress) == ([1, 2, 4], 1)


def test_columns_can_be_named_and_places_are_kept(read):
    content = "Say;When;Latitude;Longitude;Note\npie;1741090320;40,7;-74;x\n"
    with pytest.raises(TimelyTipsError, match=r"'Say', 'When'.*--text-column"):
        read(content)
    with pytest.raises(TimelyTipsError, match="--time-column"):
        read(content, text_column="say")
    assert read(content, text_column="say", time_column="When") == [
        {"text": "pie", "created_at": 1741090320, "lat": "40.7", "lon": "-74"}
    ]


def test_ambiguous_dates_name_the_option_that_settles_them(read):
    content = with_times("03/04/2025", "05/04/2025")
    with pytest.raises(TimelyTipsError, match=r"line 2: .*03/04/2025.*--date-order"):
        read(content)
    assert read(content, date_order="dmy")[0]["created_at"] == "2025-04-03"
    assert read(content, date_order="mdy")[0]["created_at"] == "2025-03-04"


def test_bad_rows_of_a_table_cost_no_other(file_of):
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
    (batch,) = read_shouts(file_of(b"\n".join(rows)))
    assert [json.loads(value)["text"] for value in batch.values] == ["soup", "two\nlines", "pie"]
    assert batch.lines == [3, 6, 9]
    hints = {2: "quote is not closed", 4: "3 cells", 5: "--encoding", 8: "--date-order"}
    assert [line for line, message in batch.problems if hints[line] in message] == list(hints)


def test_tab_separated_text_may_start_with_a_quote(read):
    shouts = read('text\tdate\n"Best" pie\t2025-01-01\n"so good\t2025-01-02\n')
    assert [shout["text"] for shout in shouts] == ['"Best" pie', '"so good']


def test_a_missing_value_may_be_spelled_out(read):
    assert read("text,date,lat,tz,country\nNone,2025-01-01,NA,NULL,NA\n") == [
        {"text": "None", "created_at": "2025-01-01", "country": "NA"}
    ]
    shout = {"text": 'a ": NaN', "created_at": "2025-01-01"}
    assert read(json.dumps([shout | {"lat": float("nan")}] * 2)) == [shout | {"lat": None}] * 2


def test_a_bad_byte_in_a_document_costs_only_its_item(file_of):
    (batch,) = read_shouts(file_of(json.dumps(SHOUTS, ensure_ascii=False).encode("cp1252")))
    assert list(map(json.loads, batch.values)) == SHOUTS[1:]
    assert [line for line, message in batch.problems if "--encoding" in message] == [1]


def test_an_encoding_can_be_named(read):
    assert read(CSV.encode("cp1252"), encoding="cp1252") == SHOUTS


def test_an_impossible_parquet_value_costs_only_its_row(file_of):
    times = pa.array([0, 2**62, 10**15], pa.timestamp("us", UTC))
    (batch,) = read_shouts(file_of(parquet({"text": list("abc"), "time": times})))
    assert (batch.lines, batch.problems[0].line) == ([1, 3], 2)
    assert json.loads(batch.values[1])["created_at"] == "2001-09-09T01:46:40Z"


def test_a_broken_document_gives_its_sound_items_first(file_of):
    batches = read_shouts(file_of(json.dumps(SHOUTS)[:-9]))
    assert len(next(batches).values) == 1
    with pytest.raises(TimelyTipsError, match="after item 1"):
        next(batches)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no usable row"),
        ("[]", "no usable row"),
        ("text,created_at\n\n", "no usable row"),
        ("text,Text,date\na,b,2025-01-01", "two columns"),
        (gzip.compress(LINES.encode())[:-9], "cut short"),
        (b"PK\x03\x04", "save it as CSV"),
        (b"PAR1 and no more", "Parquet"),
        ('[{"text":' + "[" * 100_000, "nested|breaks off"),
    ],
    ids=range(8),
)
def test_a_useless_file_is_an_error_that_says_why(read, content, cause):
    with pytest.raises(TimelyTipsError, match=cause):
        read(content)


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
    content = SAME_SHOUTS[form]
    content = content.encode() if isinstance(content, str) else content
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content[:place] + noise + content[place + 2 :])
    try:
        assert all(len(batch.values) == len(batch.lines) for batch in read_shouts(path))
    except TimelyTipsError as error:
        assert str(path) in str(error)
