"""A re-analysis is revised, kept and checked as a wave is."""

import json
import shutil

import pytest

from barometer.questionnaire import STUDY
from barometer.reanalysis.stored import Stored
from support import release


@pytest.fixture
def revised(scratch, monkeypatch):
    release.write_reanalysis_files(scratch)
    scratch.run("reanalyse", "--source", "source")
    scratch.first = shutil.copytree(scratch.root / "reanalyses/theirs", scratch.root / "first")
    monkeypatch.setattr(STUDY, "analysis_version", "99")
    assert "`barometer build` adds one" in " ".join(scratch.json("verify")["summary"])
    assert "has a revision 2 under today's" in " ".join(scratch.run("build").stderr.split())
    return scratch


def test_its_first_report_is_kept_and_its_last_revision_cannot_be_removed(revised):
    folder = revised.root / "reanalyses/theirs"
    first = json.loads((revised.first / "report.json").read_text())
    assert Stored(folder).report(1).to_dict() == first
    assert Stored(folder).publication({}, publishing=False).method_chosen_later
    assert "were not recomputed: theirs (1)" in " ".join(revised.json("verify")["summary"])

    (folder / "revisions/1/report.json").write_text("{}")
    assert "revisions/1/report.json: was altered" in revised.fails("verify")
    # What is left of revision 2 shows its removal, and after that the site does.
    shutil.copytree(revised.first, folder, dirs_exist_ok=True)
    assert Stored(folder).check()[0]
    shutil.rmtree(folder / "revisions")
    for command in ("verify", "build"):
        assert "the last revision was altered or removed" in revised.fails(command)
