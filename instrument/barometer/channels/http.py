"""HTTP with a deadline on the whole request, a size limit, and no hidden retries."""

import asyncio
import json
import re
import ssl
from collections import defaultdict
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache, cached_property
from typing import Any, Self
from urllib.parse import urlsplit

import httpx

from barometer.channels.outcome import Action, Fault, as_amount
from barometer.channels.secrets import Redactor
from barometer.version import __version__

MAX_RESPONSE_BYTES = 16_000_000
_CONNECT_SECONDS = 15
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HEADERS = {"Content-Type": "application/json", "User-Agent": f"barometer/{__version__}"}
# Gemini's "retryDelay": "45s", and the "try again in 1m2.5s" of several services.
_WAIT = re.compile(
    rb"(?:retry_?delay\W{1,8}|(?:retry|try again) (?:in|after) )"
    rb"((?:\d[\d.]{0,20} ?[a-z]{1,12}){1,3})",
    re.I,
)
_DURATION = re.compile(rb"(\d+(?:\.\d+)?) ?(ms|mil|h|m|s)")
_SECONDS_IN = {b"ms": 0.001, b"mil": 0.001, b"s": 1, b"m": 60, b"h": 3600}
_parsed = cache(httpx.URL)


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes
    headers: Mapping[str, str]

    def json(self) -> Any:
        """None for a body that is not JSON, such as keep-alive whitespace or a proxy's page."""
        try:
            return json.loads(self.body.decode("utf-8-sig", errors="replace"))
        except (ValueError, RecursionError):
            return None

    @property
    def excerpt(self) -> str:
        return " ".join(self.body[:2000].decode(errors="replace").split())[:300]

    @property
    def retry_after(self) -> float | None:
        """Seconds to wait, from a number or an HTTP date in the header, or else from the body."""
        if (value := self.headers.get("retry-after")) is None:
            stated = _WAIT.search(self.body[:20_000]) if self.status in (429, 503) else None
            parts = _DURATION.findall(stated[1].lower()) if stated else []
            return sum(float(number) * _SECONDS_IN[unit] for number, unit in parts) or None
        if (seconds := as_amount(value)) is not None:
            return seconds
        try:
            moment = parsedate_to_datetime(value)
        except (ValueError, OverflowError):
            return None
        moment = moment.replace(tzinfo=moment.tzinfo or UTC)
        return max(0.0, (moment - datetime.now(UTC)).total_seconds())


class Http:
    def __init__(self, redactor: Redactor) -> None:
        self.redactor = redactor
        # One connection a client: httpx's own pool takes time quadratic in its connections.
        self._idle: defaultdict[str, list[httpx.AsyncClient]] = defaultdict(list)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for clients in self._idle.values():
            for client in clients:
                await client.aclose()

    async def send(
        self, url: str, headers: Mapping[str, str], body: str | None, deadline: float
    ) -> Response:
        """POST the body, or GET without one. Raises Fault where no whole response arrives."""
        parts = urlsplit(url)
        idle = self._idle[f"{parts.scheme}://{parts.netloc}"]
        client = idle.pop() if idle else self._client(parts.scheme, parts.hostname)
        try:
            # Keep-alive whitespace resets a read timeout, so the deadline covers everything.
            async with asyncio.timeout(deadline):
                return await self._exchange(client, url, headers, body)
        except TimeoutError:
            raise Fault(
                f"no complete reply within {deadline:g} seconds",
                advice="If the model is only slow, raise --timeout.",
                may_be_billed=True,
            ) from None
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Fault(
                f"cannot reach the server ({self._describe(error)})",
                advice=f"Check that it is running at {parts.netloc}, or correct base_url.",
                unreachable=True,
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise Fault(
                f"the connection failed ({self._describe(error)})", may_be_billed=True
            ) from None
        finally:
            idle.append(client)

    async def _exchange(
        self, client: httpx.AsyncClient, url: str, headers: Mapping[str, str], body: str | None
    ) -> Response:
        method = "GET" if body is None else "POST"
        # Built by hand: the client's own builder parses the URL again, and would add cookies.
        request = httpx.Request(method, _parsed(url), headers={**_HEADERS, **headers}, content=body)
        async with aclosing(await client.send(request, stream=True)) as response:
            received = bytearray()
            async for chunk in response.aiter_bytes():
                received += chunk
                if len(received) > MAX_RESPONSE_BYTES:
                    raise Fault(
                        f"the response passed the limit of {MAX_RESPONSE_BYTES // 10**6} MB",
                        Action.SKIP,
                        may_be_billed=True,
                    )
        status = response.status_code
        return Response(status, self.redactor.clean(bytes(received), status), response.headers)

    def _client(self, scheme: str, host: str | None) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            # Loading certificates is slow, and plain HTTP has no use for them.
            verify=self._tls if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            # A proxy set in the environment cannot reach this machine's own servers.
            trust_env=host not in LOOPBACK,
        )

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return httpx.create_ssl_context()

    def _describe(self, error: Exception) -> str:
        return self.redactor.clean_text(str(error) or type(error).__name__)
