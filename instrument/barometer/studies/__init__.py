"""The studies, by name. Each loads only when a wave asks for it."""

from importlib import import_module

from barometer.errors import BarometerError, suggest
from barometer.studies.base import Study

STUDIES = ("barometer", "mirror", "rubric", "tellings", "round-robin")


def get_study(name: str) -> Study:
    if name not in STUDIES:
        raise BarometerError(f"There is no study called '{name}'. {suggest(name, STUDIES)}")
    study: Study = import_module(f"barometer.studies.{name.replace('-', '_')}").STUDY
    return study
