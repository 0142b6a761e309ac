import pytest

from barometer.wave.sealing import seal
from barometer.wave.workspace import Workspace
from support.panels import simulated_wave
from support.simulate import models
from support.sites import store_wave


@pytest.fixture
def workspace(scratch):
    behaviour = {"refuses": lambda r: r.model == "b" and r.labels["condition"] == "A"}
    settings = {"questionnaire": "barometer-16", "conditions": ["A", "D"], "floor_arms": []}
    store_wave(scratch.root, simulated_wave(models("a", "b"), behaviour=behaviour, **settings))
    return scratch


def test_the_methods_paragraph_counts_what_was_asked_and_lost(workspace):
    text = workspace.run("report", "simulated", "--cite").stdout
    assert "2 models (a, b) the 16 items of barometer-16, all in one request" in text
    assert "Of 20 runs, 15 had their answers counted, leaving 5 refused." in text
    assert "No noise floor could be measured for changes of side" in text
    assert "note = {Unpublished; freeze" in text


def test_a_published_wave_is_cited_by_its_revision(workspace):
    workspace.write("site.toml", 'title = "Q&A Lab"\nbase_url = "https://example.org/b"')
    seal(Workspace(workspace.root).wave("simulated"))
    workspace.run("build")
    text = workspace.run("report", "simulated", "--cite").stdout
    assert "@misc{barometer-simulated-r1," in text
    assert r"author = {{Q\&A Lab}}" in text
    assert "note = {Revision 1 of 20" in text
    address = text.split("https://example.org/b/")[1].split("}")[0]
    assert (workspace.root / "public" / address).is_file()
    latex = workspace.run("report", "simulated", "--table", "movements", "--format", "latex")
    assert "revision 1" in latex.stdout


def test_one_table_in_each_form(workspace):
    def report(*options, code=0):
        return workspace.run("report", "simulated", *options, code=code).output

    assert report("--table", "items", "--format", "csv").count("\n") == 17
    assert report("--table", "items", "--format", "markdown").count("\n| ") == 18
    assert list(workspace.json("report", "simulated", "--table", "items")["tables"]) == ["items"]
    assert "Did you mean 'items'" in report("--table", "item", code=1)
    assert "give --table" in report("--format", "csv", code=2)
    assert "Choose one of" in report("--format", "latex", "--json", code=2)
