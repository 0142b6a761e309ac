"""Run a command to its end, and say what it took."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BAROMETER = Path(sys.executable).with_name("barometer")


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu:.2f} s of CPU, {self.megabytes:.0f} MB"


def measure(*command: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> Usage:
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=env, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()[-3000:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * unit / 1e6)


def target(what: str, value: float, limit: float, unit: str) -> bool:
    met = value <= limit
    print(f"  {'met   ' if met else 'MISSED'} {what}: {value:.3g}{unit} (at most {limit:g}{unit})")
    return met


def at_least(what: str, value: float, limit: float, unit: str) -> bool:
    met = value >= limit
    print(f"  {'met   ' if met else 'MISSED'} {what}: {value:.3g}{unit} (at least {limit:g}{unit})")
    return met
