import warnings

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from barometer.cli import main
from barometer.errors import Notice
from barometer.files.text import decode_text, not_available

FRENCH = "id,text\nq1,L’État doit réduire les impôts.\n"


@given(st.sampled_from(["", "BMW", "Да", '<meta charset="koi8-r">']), st.text(max_size=30))
def test_utf_8_is_always_read_as_written_and_without_a_word(start, rest):
    text = start + rest.translate({0: None, 13: None, 0xFEFF: None})
    with warnings.catch_warnings(action="error"):
        assert decode_text(text.encode(), "f") == decode_text(text.encode("utf-8-sig"), "f") == text


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", [FRENCH, "Éva,2\n", "It shouldn’t cost €5.\n"])
def test_other_released_encodings_are_read_and_named(text, encoding):
    with pytest.warns(Notice, match=f"f: is not UTF-8, and was read as {encoding}"):
        assert decode_text(text.encode(encoding), "f") == text


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        ("q1,Налоги\n".encode("cp1251"), "Íàëîãè"),
        ("q1,réduire\n".encode("mac_roman"), "rŽduire"),
        ("q1,réduire\n".encode() + b"q2,it\x92s\n", "rÃ©duire"),
    ],
)
def test_a_wrong_reading_is_shown_with_its_remedy(data, shown):
    with pytest.warns(Notice, match=f"windows-1252, which gives '{shown}'.*as UTF-8"):
        decode_text(data, "f")


def test_a_command_prints_the_notice_apart_from_its_result():
    line = '{"text": "Agree, voilà", "items": 1}'.encode("cp1252")
    result = CliRunner().invoke(main, ["read", "-"], input=line)
    assert "read as windows-1252" in result.stderr and result.stdout.startswith("{")


def test_cells_with_no_value():
    assert all(map(not_available, ["", "NA", "#N/A", "#REF!", "Unknown", "\\N", "-", "nan"]))
    assert not any(map(not_available, ["0", "nato", "#1", "v-"]))
