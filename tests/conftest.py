from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside replies are not beside this checkout")
    return folder


@pytest.fixture
def scratch(tmp_path):
    from support.workspace import Scratch

    return Scratch(tmp_path / "workspace")


@pytest.fixture
def serve():
    """Start simulated model servers, which stop when the test ends."""
    from support.server import ModelServer

    with ExitStack() as servers:
        yield lambda answer: servers.enter_context(ModelServer(answer))


@pytest.fixture
def quick_backoff(monkeypatch):
    monkeypatch.setattr("barometer.collection.lane.FIRST_BACKOFF", 0.005)
