"""`serve`: a preview of the built site, on loopback."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from barometer.errors import BarometerError


def preview_server(public: Path, port: int) -> ThreadingHTTPServer:
    if not (public / "index.html").exists():
        raise BarometerError(f"There is no site in {public}/ yet. Run `barometer build`.")
    handler = partial(SimpleHTTPRequestHandler, directory=str(public))
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), handler)
    except OSError as error:
        raise BarometerError(f"Cannot use port {port}: {error.strerror}. Try --port 0.") from error
