"""`compare`: two of a wave's models, under each condition."""

from barometer.study import get_study
from barometer.tables import Report
from barometer.wave.loading import load_for_analysis
from barometer.wave.reporting import stamped
from barometer.wave.workspace import Wave


def compare_report(wave: Wave, first: str, second: str) -> Report:
    """The published readings, where there are any, under today's analysis."""
    data, related = load_for_analysis(wave, None)
    study = get_study(data.frozen.study)
    return stamped(study.compare(data, related, first, second), data)
