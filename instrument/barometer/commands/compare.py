"""`compare`: two of a wave's models, under each condition."""

from dataclasses import replace

from barometer.errors import BarometerError
from barometer.study import get_study
from barometer.tables import Report
from barometer.wave.loading import load_as_published
from barometer.wave.reporting import stamped
from barometer.wave.workspace import Wave


def compare_report(wave: Wave, first: str, second: str) -> Report:
    """The published readings, where there are any, under today's analysis."""
    from barometer.questionnaire.analysis import report_wave

    data, related = load_as_published(wave, None)
    if (study := data.frozen.study) != "barometer":
        raise BarometerError(
            f"`compare` is for barometer waves, and '{data.name}' is a {study} wave."
        )
    if data.rules:
        data = replace(data, rules=replace(data.rules, analysis=get_study(study).analysis_version))
    return stamped(report_wave(data, related, between=(first, second)), data)
