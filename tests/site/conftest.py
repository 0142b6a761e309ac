import pytest

from barometer.site import build_site
from support.sites import content, eventful_series


@pytest.fixture(scope="session")
def series():
    """Four waves of nine models, with a mover, a refuser, a joiner and a retirement."""
    return content(*eventful_series(4, 9, questionnaire="barometer-16"))


@pytest.fixture(scope="session")
def public(series, tmp_path_factory):
    out = tmp_path_factory.mktemp("site") / "public"
    build_site(series, out)
    return out
