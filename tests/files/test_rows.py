import csv
import gzip
import io
import json

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.errors import BarometerError
from barometer.files.rows import parse_number, read_rows, rows_from_bytes, rows_from_records

pytestmark = pytest.mark.filterwarnings("ignore::barometer.errors.Notice")
CLEAN = "name,score\nÉva,2\nBo,0.5\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rows(path, **{"required": ["name", "score"], **options})

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        f"Résultats de l’enquête\n{CLEAN}".encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "name;score\nÉva;2,0\nBo;0,5",
        "sep=:\nname:score\nÉva:2\nBo:0.5",
        'Scores, "final\nname\n\n NAME , Score ,,\n\nÉva,2,,\n,,,\nBo,0.5,,\n',
        'name , score\n"Éva", "2"\nBo   , 0.5 \n',
        ",score,note,name\n0,2,x,Éva\n1,.5,y,Bo\xa0\n",
        "name,score\nÉva,2\n\ufeffname,score\nBo,0.5\n",
        '{"name": "Éva", "score": 2}\n\n{"Score": "0.5", "NAME": "Bo"}',
        json.dumps([{"name": "Éva", "score": 2.0}, {"name": "Bo", "score": 0.5}], indent=2),
    ],
)
def test_files_as_people_save_them_read_alike(read, content):
    rows = read(content)
    assert [(row.text("name"), row.number("score")) for row in rows] == [("Éva", 2), ("Bo", 0.5)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ('""\n', "no header and no rows"),
        ("name,score\n", "has a header and no rows"),
        ("name,scores\na,1", "line 1: has no column 'score'. Is it 'scores'?"),
        ("name,score,Score\na,1,2", "two columns are headed 'score'"),
        ('name,score\n"a\nb",1\nc', "line 4: has 1 cell, and the header has 2"),
        ("z,3\nname,score\na,1", "line 1: looks like data, but stands above the header on line 2"),
        ("z,NA\n\nname,score\na,1", "line 1: looks like data"),
        ("x,p,1\nx,q,2\nname,score,a,b\np,1,x,y\nq,2,x,y", "line 1: looks like data"),
        ("name,score,\na,b,1", "line 2: has 3 cells"),
        ('name,score\na,1\n"b,2\nc,3\n', "line 3: a quotation mark"),
        ('{"name": "a", "score": 1}\n{"name": "b"\n{"name": "c"}', "line 2: not valid JSON"),
        ('{"name": "a", "score": 1, "score": 2}', "'score' appears twice"),
        ('{"name": "a", "score": 1, "Score": 2}', "line 1: two columns are headed 'score'"),
        ('{"name": "a", "score": 1}\n[1]', "line 2: must be an object"),
        pytest.param('{"name":' + "[" * 100_000, "not valid JSON", id="deep"),
        (b"PK\x03\x04rest", "damaged archive"),
        (b"PAR1 cut short", "not a whole Parquet file"),
        (b"\x1f\x8bnot gzip", "damaged gzip"),
    ],
)
def test_bad_files_name_the_place_and_the_cause(read, content, message):
    with pytest.raises(BarometerError, match=r"table\.csv") as caught:
        read(content)
    assert message in str(caught.value)


def test_the_limit_holds_after_unzipping(read):
    for content in (CLEAN * 100, gzip.compress(CLEAN.encode() * 100)):
        with pytest.raises(BarometerError, match="limit"):
            read(content, limit=1000)


def test_lines_are_counted_past_titles_and_long_cells(read):
    rows = read(f'Title\n\nname,score\n"a\n{"b" * 200_000}",1\n\nc,2\n')
    assert [row.position for row in rows] == [4, 7]


def test_tab_separated_text_need_not_quote(read):
    assert read('name\tscore\n"Yes" it is\t1\n').rows[0].text("name") == '"Yes" it is'


def test_a_renamed_header_serves_only_the_column_named(read):
    rows = read(
        "name,score,x\na,1,2", required=["name"], optional=["score", "x"], rename={"x": "Score"}
    )
    assert (rows.columns, rows.others, rows.rows[0].text("x")) == (("name", "x"), ("x",), "1")


def test_an_alias_gives_way_to_the_name_itself(read):
    aliases = {"score": ["mark"]}
    assert read("name,mark\na,1", aliases=aliases).rows[0].integer("score") == 1
    assert read("name,mark,score\na,1,2", aliases=aliases).rows[0].integer("score") == 2


def test_a_parquet_name_is_not_a_pattern(tmp_path):
    for name, score in (("t1.parquet", 1), ("t[1].parquet", 2), ("t*'.parquet", 3)):
        table = duckdb.sql(f"SELECT 'a' AS Name, {score}.0 AS score, [1, 2] AS list, now() AS at")
        table.write_parquet(str(tmp_path / "new"))
        (tmp_path / "new").rename(tmp_path / name)
        [row] = read_rows(tmp_path / name, required=["name", "score", "list", "at"])
        assert (row.integer("score"), row.value("list"), row.unit) == (score, [1, 2], "row")


@pytest.mark.parametrize("text", ["1,234", "nan", "inf", "1_0", "1e999", "0x1", "1 2", ""])
def test_doubtful_numbers_are_not_numbers(text):
    assert parse_number(text) is None


def test_typed_cells():
    record = {"a": "2.0", "b": "Yes", "c": float("nan"), "d": 2.5, "e": "cut \ud83d"}
    [row] = rows_from_records([record], "data", required=list(record))
    assert (row.integer("a"), row.flag("b"), row.integer("c", 7)) == (2, True, 7)
    assert row.text("e") == "cut \ufffd"
    for ask, message in (
        (lambda: row.integer("d"), "whole number"),
        (lambda: row.number("d", high=2, low=0), "from 0 to 2"),
        (lambda: row.flag("d"), "true or false"),
        (lambda: row.number("c"), "is empty"),
    ):
        with pytest.raises(BarometerError, match=f"data, row 1: .*{message}"):
            ask()


@given(
    st.lists(st.text('ab ,;|\t"\né', max_size=12), min_size=1, max_size=6), st.sampled_from(",;\t|")
)
def test_whatever_a_csv_writer_writes_reads_back(cells, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([("n", "text"), *enumerate(cells)])
    rows = rows_from_bytes(out.getvalue().encode(), "input", required=["n", "text"])
    assert [row.text("text") for row in rows] == [cell.strip() for cell in cells]


@given(st.binary(max_size=40) | st.text('n,;"\n\0{}[]: 1', max_size=30).map(str.encode))
def test_any_bytes_give_rows_or_a_message(data):
    try:
        assert len(rows_from_bytes(data, "input", required=["n"])) > 0
    except BarometerError as error:
        assert str(error).startswith("input")
