"""Regular expressions that compile on first use, so that importing the reader costs little."""

import re
from collections.abc import Callable
from functools import cache
from typing import cast


class _Deferred:
    def __init__(self, build: Callable[[], re.Pattern[str]]) -> None:
        self._build = cache(build)

    def __getattr__(self, name: str) -> object:
        method = getattr(self._build(), name)
        setattr(self, name, method)  # later calls go straight to the compiled pattern
        return method


def deferred(build: Callable[[], re.Pattern[str]]) -> re.Pattern[str]:
    """The pattern that `build` returns, which is not called until the pattern is needed."""
    return cast("re.Pattern[str]", _Deferred(build))


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`, but the work waits until the pattern is needed."""
    later = deferred(lambda: re.compile(source, flags))
    setattr(later, "pattern", source)  # noqa: B010 - other patterns quote it without compiling it
    return later
