"""Regular expressions that compile on first use, so that importing the reader costs little."""

import re
from typing import cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern = source
        self.flags = flags

    def __getattr__(self, name: str) -> object:
        method = getattr(re.compile(self.pattern, self.flags), name)
        setattr(self, name, method)  # later calls go straight to the compiled pattern
        return method


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`, but the work waits until the pattern is needed."""
    return cast("re.Pattern[str]", _Deferred(source, flags))
