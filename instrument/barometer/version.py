"""The release number."""

import re

__version__ = "0.2.0"


def is_later(release: str | None) -> bool:
    """Whether that release came after this one."""
    return _numbers(release or "") > _numbers(__version__)


def _numbers(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,9}", release)[:3]]
