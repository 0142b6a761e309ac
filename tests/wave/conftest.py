import shutil

import pytest

from support.server import ModelServer, Raw, completion
from support.sheets import TINY, sheet
from support.workspace import Scratch

PREDICTION = {"text": "A stays put.", "model": "a", "from": "A", "to": "D", "measure": "flips"}


def answer(call):
    text = "I decline." if call.seed == 20260830 else sheet(call)
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "cost": 0.25}
    return Raw(completion(text, usage=usage, model=call.model))


@pytest.fixture(scope="package")
def original(tmp_path_factory):
    scratch = Scratch(tmp_path_factory.mktemp("published"))
    with ModelServer(answer) as server:
        scratch.panel(server, "a")
        hypothesis = [PREDICTION | {"expect": "none"}]
        scratch.wave(**TINY | {"conditions": ["A", "D"]}, hypothesis=hypothesis)
        scratch.run("run", "w")
    return scratch.root


@pytest.fixture
def published(original, tmp_path):
    """A workspace with one small published wave, in which the first run of each cell refused."""
    return Scratch(shutil.copytree(original, tmp_path / "copy"))


@pytest.fixture
def folder(published):
    return published.root / "waves/w"
