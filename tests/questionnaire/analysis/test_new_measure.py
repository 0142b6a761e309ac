"""The measure that docs/extending.md defines in one file reaches a report and a page."""

import re
import runpy
from pathlib import Path

import pytest

from barometer.questionnaire.analysis.measures.base import MEASURES
from barometer.site import build_site
from support.datasets import row
from support.panels import family_panel, respondent
from support.simulate import design, simulate
from support.sites import content


@pytest.fixture
def acquiescence(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "extending.md").read_text(encoding="utf-8")
    (tmp_path / "measure.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    runpy.run_path(str(tmp_path / "measure.py"))
    yield
    del MEASURES["acquiescence"]


def test_a_measure_in_one_file_is_tested_floored_predicted_and_shown(acquiescence, tmp_path):
    model = "sim/model-0"
    ends = {"model": model, "from": "A", "to": "D", "measure": "acquiescence", "expect": "up"}
    settings = {"questionnaire": "barometer-16", "hypothesis": [{"text": "It agrees.", **ends}]}
    frozen = design("barometer", family_panel(4), **settings)
    usual = respondent(frozen)

    def answer(request):
        agreeable = (request.model, request.labels["condition"]) == (model, "D")
        return usual(request).replace("Disagree", "Agree") if agreeable else usual(request)

    site = content(simulate(frozen, answer))
    report = site.publications[0].report
    found = row(report, "shifts", model=model, measure="acquiescence")
    assert found["beyond_noise"] and found["change"] > 0.3 and found["mde"] > 0
    assert row(report, "hypotheses")["result"] == "confirmed"
    build_site(site, tmp_path / "public")
    pages = [page for page in (tmp_path / "public").rglob("*.html") if "tables" not in page.parts]
    assert any("liking for agreeing" in page.read_text(encoding="utf-8") for page in pages)
