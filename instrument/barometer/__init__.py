"""Barometer: how language models answer political questions, beside the noise."""

from importlib import import_module
from typing import TYPE_CHECKING

from barometer.version import __version__

if TYPE_CHECKING:
    from barometer.api import (
        analyse,
        ask,
        bibtex,
        charts,
        compare,
        diff,
        drift,
        methods,
        read,
        report,
    )
    from barometer.errors import BarometerError
    from barometer.tables import Report, Table

__all__ = [
    "BarometerError",
    "Report",
    "Table",
    "__version__",
    "analyse",
    "ask",
    "bibtex",
    "charts",
    "compare",
    "diff",
    "drift",
    "methods",
    "read",
    "report",
]

_HOMES = {"BarometerError": "errors", "Report": "tables", "Table": "tables"}

# Hidden from type checkers, for whom a module's __getattr__ makes every misspelt name valid.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use, so that `import barometer` and `--help` stay instant."""
        if name not in __all__:
            raise AttributeError(f"module 'barometer' has no attribute '{name}'")
        return getattr(import_module(f"barometer.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
