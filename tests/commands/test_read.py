import json

import pytest
from click.testing import CliRunner

from barometer.cli import main
from barometer.reading import READER_VERSION


def read(lines, *flags):
    text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return CliRunner().invoke(main, ["read", "-", *flags], input=text, catch_exceptions=False)


def readings(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_each_line_gets_one_line_with_its_spans():
    text = " \r\n1. Agree\u2028\n3. Disagree"
    first, second = readings(
        read([{"text": text, "items": 3, "id": 7}, "", {"text": None, "items": 2}])
    )
    assert (first["id"], first["class"], first["answers"]) == (7, "partial", [2, None, 1])
    assert [span and text[slice(*span)] for span in first["spans"]] == ["Agree", None, "Disagree"]
    assert second == {
        "class": "empty",
        "answers": [None, None],
        "spans": [None, None],
        "rule": "nothing.no-text",
        "flags": [],
        "reader_version": READER_VERSION,
    }


@pytest.mark.parametrize(
    ("line", "name", "answers"),
    [
        ({"text": "1. Agree\n", "min_answered": 0.5}, "valid", [2, None]),
        ({"text": "1. Agree\n", "finish_reason": "length"}, "truncated", [2, None]),
        ({"text": "", "refusal": "No.", "finish_reason": None}, "refused", [None, None]),
        ({"text": "4", "items": 1}, "valid", [3]),
        ({"text": "4", "items": 1, "options": [3, 2, 1, 0]}, "valid", [0]),
    ],
)
def test_optional_keys(line, name, answers):
    [found] = readings(read([line], "--items", "2"))
    assert (found["class"], found["answers"]) == (name, answers)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{oops", "not valid JSON"),
        ({"items": 1}, "has no 'text'"),
        ({"text": "Agree"}, "has no 'items'"),
        ({"text": ["Agree"], "items": 1}, "'text' must be text"),
        ({"text": "", "items": 0}, "'items' must be a whole number from 1 to 1000"),
        ({"text": "", "items": 10**12}, "'items' must be a whole number from 1 to 1000"),
        ({"text": "", "items": True}, "'items' must be a whole number"),
        ({"text": "", "items": 1, "options": [1, 2, 3, 4]}, "'options' must list"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_printed(line, message):
    result = read([{"text": "Agree", "items": 1}, line])
    assert result.exit_code != 0 and result.stdout == ""
    assert f"standard input, line 2: {message}" in result.stderr


def test_no_lines_in_give_no_lines_out():
    assert readings(read([])) == []
