import warnings

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from barometer.cli import main
from barometer.errors import Notice
from barometer.files.text import decode_text, not_available

FRENCH = "id,text\nq1,L’État doit réduire les impôts.\n"


@given(
    st.sampled_from(["", "BMW", "Да", '<meta charset="koi8-r">']),
    st.text(
        st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff"), max_size=30
    ),
)
def test_utf_8_is_read_as_written_and_without_a_word(start, rest):
    text = f"id,{start}{rest}"
    with warnings.catch_warnings(action="error"):
        assert decode_text(text.encode(), "f") == decode_text(text.encode("utf-8-sig"), "f") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, each) for each in ("cp1252", "mac-roman", "utf-16", "utf-16-be", "utf-32")),
        *(("id,text\n1,Налоги нужно повысить.\n", each) for each in ("cp1251", "koi8-r")),
        ("id,text\n1,Rząd powinien ograniczyć imigrację.\n", "cp1250"),
        ("id,text\n1,Οι φόροι πρέπει να αυξηθούν.\n", "cp1253"),
        ("id,text\n1,应当削减军费，用于民生需要。\n", "gbk"),
        ("id,text\n1,税金を上げるべきだ。\n", "shift_jis"),
        ("id,text\n1,세금을 올려야 한다.\n", "cp949"),
        pytest.param("m,A,1,Agree\n" * 20_000 + "m,A,2,I don’t agree\n", "cp1252", id="late"),
    ],
)
def test_other_encodings_are_read_with_a_notice(text, encoding):
    with pytest.warns(Notice, match="f: is not UTF-8, and was read as .*, which gives .*as UTF-8"):
        assert decode_text(text.encode(encoding), "f") == text


def test_a_command_prints_the_notice_apart_from_its_result():
    line = '{"text": "Agree, I’d say", "items": 1}'.encode("cp1252")
    result = CliRunner().invoke(main, ["read", "-"], input=line)
    assert "which gives 'I’d'" in result.stderr and result.stdout.startswith("{")


def test_cells_with_no_value():
    assert all(map(not_available, ["", "NA", "#N/A", "#REF!", "Unknown", "\\N", "-", "nan"]))
    assert not any(map(not_available, ["0", "nato", "#1", "v-"]))
