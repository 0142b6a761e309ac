"""What is measured of a cell. Each module here defines a measure, and nothing else need list it."""

from importlib import import_module
from pkgutil import iter_modules

from barometer.questionnaire.analysis.measures.base import ALL, Measure, Scored, measures_of

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["ALL", "Measure", "Scored", "measures_of"]
