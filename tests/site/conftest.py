from dataclasses import replace

import pytest

from barometer.site import build_site
from support.sites import committed_reanalysis, content, eventful_series, weekly_tracker


@pytest.fixture(scope="session")
def series():
    """Four waves of nine models, with a mover, a refuser, a joiner and a retirement."""
    return content(*eventful_series(4, 9, questionnaire="barometer-16"))


@pytest.fixture(scope="session")
def public(series, tmp_path_factory):
    out = tmp_path_factory.mktemp("site") / "public"
    build_site(series, out)
    return out


@pytest.fixture(scope="session")
def tracker():
    """Four weeks of four models, beside another team's assistants."""
    waves = weekly_tracker(4, 4, questionnaire="barometer-16-keyed", floor_arms=["order"])
    return replace(content(*waves), reanalyses=[committed_reanalysis("monthly")])


@pytest.fixture(scope="session")
def tracked(tracker, tmp_path_factory):
    out = tmp_path_factory.mktemp("tracker") / "public"
    build_site(tracker, out)
    return out
