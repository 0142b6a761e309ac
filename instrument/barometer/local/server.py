"""Start Ollama on a free loopback port, and always stop it again."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from barometer.errors import BarometerError
from barometer.local import cache_folder
from barometer.local.programs import find_or_install

_OLLAMA = "ollama 0.24.* cpu*"
# Earlier releases give no token probabilities, and later ones may not import weights.
_OLDEST, _TOO_NEW = (0, 12, 11), (0, 25, 0)
_START_SECONDS = 90


class Server:
    def __init__(self, url: str, store: Path) -> None:
        import ollama

        self.url, self._store = url, store
        self.client = ollama.Client(url, trust_env=False)

    def models(self) -> set[str]:
        return {str(each.model) for each in self.client.list().models}

    def discard_unused_files(self) -> None:
        """An import leaves copies of the weights, which are several times the model's size."""
        manifests = filter(Path.is_file, self._store.glob("manifests/**/*"))
        used = "".join(each.read_text("utf-8") for each in manifests)
        for blob in self._store.glob("blobs/sha256-*"):
            if blob.name.replace("-", ":") not in used:
                blob.unlink()


@contextmanager
def running_ollama(say: Callable[[str], None]) -> Iterator[Server]:
    program, home = find_or_install("ollama", _OLLAMA, say, _suits), cache_folder() / "ollama"
    home.mkdir(parents=True, exist_ok=True)
    host = f"127.0.0.1:{_free_port()}"
    environment = os.environ | {
        # Its own home and models, so that the user's Ollama is left alone.
        "HOME": str(home),
        "OLLAMA_MODELS": str(home / "models"),
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",
        # Pruning at start-up would delete what another run is importing.
        "OLLAMA_NOPRUNE": "1",
        # It parses the model's header for every request; collecting garbage less often is quicker.
        "GOGC": "800",
    }
    server, log_file = Server(f"http://{host}", home / "models"), home / "server.log"
    with log_file.open("wb") as log:
        # In its own session, so that Ctrl-C lets the replies in flight finish.
        process = subprocess.Popen(
            [program, "serve"],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        with _exiting_on_signals():
            _wait_until_ready(server, process, log_file)
            yield server
    finally:
        _stop(process)


def _suits(program: str) -> bool:
    # With a server to ask, it would print that server's version too.
    environment = os.environ | {"OLLAMA_HOST": f"127.0.0.1:{_free_port()}"}
    try:
        said = subprocess.run(
            [program, "--version"], env=environment, capture_output=True, timeout=_START_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"version is (\d+)\.(\d+)\.(\d+)", said.stdout + said.stderr)
    return version is not None and _OLDEST <= tuple(map(int, version.groups())) < _TOO_NEW


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Being told to end, or losing the terminal, must still stop the server."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {each: signal.signal(each, lambda got, _: sys.exit(128 + got)) for each in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _wait_until_ready(server: Server, process: subprocess.Popen[bytes], log_file: Path) -> None:
    give_up = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < give_up:
        with suppress(ConnectionError):
            server.models()
            return
        time.sleep(0.2)
    raise BarometerError(f"Ollama did not start. Its log is {log_file}.")


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(15)
    process.kill()
    if sys.platform != "win32":
        # A model runner that outlived the server.
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
