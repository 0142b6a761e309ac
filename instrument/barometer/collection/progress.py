"""The progress bar, on stderr."""

import sys

from tqdm import tqdm

from barometer.tables.terminal import printable

_COUNT = "{desc} {percentage:3.0f}% |{bar}| {n_fmt}/{total_fmt} requests"
# The first replies wait for a model to load, and may come in bursts, so they do not show the pace.
_REPLIES_TO_TIME, _SHARE_TO_TIME = 200, 0.25


class Progress:
    def __init__(self, name: str, done: int, total: int) -> None:
        # A log file gets a line now and then, where a terminal gets a live bar.
        live = sys.stderr.isatty()
        self._earlier = done
        self._untimed = min(_REPLIES_TO_TIME, _SHARE_TO_TIME * (total - done))
        self._ending = "{postfix}" if live else "{postfix}\n"
        self._bar = tqdm(
            desc=printable(name),
            initial=done,
            total=total,
            file=sys.stderr,
            mininterval=0.2 if live else 30,
            maxinterval=60,
            miniters=1,
            smoothing=0.02,
            bar_format=_COUNT + self._ending,
            ncols=None if live else 100,
        )

    def update(self, new_replies: int, note: str) -> None:
        if new_replies > self._untimed:
            self._bar.bar_format = _COUNT + ", {remaining} left" + self._ending
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(self._earlier + new_replies - self._bar.n)

    def expect(self, total: int) -> None:
        """A later stage has added requests."""
        self._bar.total = max(self._bar.total or 0, total)

    def say(self, message: str) -> None:
        self._bar.write(printable(message), file=sys.stderr)

    def close(self) -> None:
        self._bar.close()
