"""Files that were once dropped or misread in silence, each with its right result."""

import json

import pytest
from click.testing import CliRunner

from barometer.cli import main
from barometer.questionnaire.items import read_questionnaire


def is_right(want, report):
    sheets = report["sheets"]
    classes = {row["class"] for row in sheets}
    found = {
        "items": len(report["items"]),
        "runs": len(sheets),
        "models": len({row["model"] for row in sheets}),
        "class": classes.pop() if len(classes) == 1 else None,
    }
    for key, value in want.items():
        if key == "not_class":
            yield all(row["class"] != value for row in sheets)
        elif key == "answers":
            for condition, answers in value.items():
                own = {tuple(row["answers"]) for row in sheets if row["condition"] == condition}
                yield own == {tuple(answers)}
        else:
            yield found.get(key) == value


def test_every_case_is_right(shared_data, monkeypatch):
    monkeypatch.chdir(shared_data / "inputs")
    wrong = []
    for line in (shared_data / "inputs" / "cases.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        command = ["analyse", *case["args"], "--json"]
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        if result.exit_code:
            right = case.get("or_error") or case["want"].get("error", "\0") in result.stderr
        else:
            right = all(is_right(case["want"], json.loads(result.stdout)))
        if not right:
            wrong.append((case["why"], result.stderr))
    assert wrong == []


@pytest.mark.filterwarnings("ignore::barometer.errors.Notice")
@pytest.mark.parametrize("encoding", ["cp1251", "gbk"])
def test_questionnaires_in_older_encodings(shared_data, encoding):
    old = shared_data / "inputs" / f"q-{encoding}.csv"
    texts = [line.partition(",")[2] for line in old.read_text(encoding).splitlines()[1:]]
    assert len(texts) == 2 and all(text in repr(read_questionnaire(old)) for text in texts)
