"""Where the shipped templates and panels are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(folder: str) -> Path:
    """`site_templates` or `panel`: inside an installed wheel, or at the top of a checkout."""
    packaged = _PACKAGE / "shipped" / folder
    return packaged if packaged.is_dir() else _PACKAGE.parents[1] / folder
