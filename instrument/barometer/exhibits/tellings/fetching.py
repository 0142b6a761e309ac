"""Fetch one feed, within a deadline and a size limit, from the host that was named and no other."""

import asyncio
import zlib
from concurrent.futures import ThreadPoolExecutor

import httpx

from barometer.errors import BarometerError
from barometer.files.text import MEGABYTE

_MAX_REDIRECTS = 5
_HEADERS = {
    "User-Agent": "barometer (feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip",
}


class _Refused(Exception):
    """Why the feed was given up, worded without its address, which may hold a token."""


def fetch(address: str, name: str, seconds: float, limit: int) -> bytes:
    """Return the feed's bytes. `name` stands for the feed in errors."""
    try:
        # A thread of its own, because a notebook's thread already runs an event loop.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, _fetch(address, seconds, limit)).result()
    except TimeoutError:
        problem = f"did not arrive within {seconds:g} s. Try again, or raise 'feed_seconds'"
    except _Refused as error:
        problem = str(error)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        problem = "is not a valid web address. Check it in 'stories'"
    except (httpx.HTTPError, zlib.error) as error:
        problem = (
            f"could not be fetched ({type(error).__name__}). Check the address and the connection"
        )
    raise BarometerError(f"{name}: {problem}.")


async def _fetch(address: str, seconds: float, limit: int) -> bytes:
    url = httpx.URL(address)
    if not url.host or not 0 < (url.port or 80) < 65536:
        raise httpx.InvalidURL("no host or port")
    login = (url.username, url.password) if url.userinfo else None
    client = httpx.AsyncClient(headers=_HEADERS, auth=login, timeout=None)
    async with asyncio.timeout(seconds), client:
        for _ in range(_MAX_REDIRECTS + 1):
            async with client.stream("GET", url) as response:
                if response.next_request is None:
                    return await _body(response, limit)
                url = _same_site(url, response.next_request.url)
    raise _Refused(f"redirects more than {_MAX_REDIRECTS} times. Give the feed's final address")


def _same_site(old: httpx.URL, new: httpx.URL) -> httpx.URL:
    same_host = old.host.removeprefix("www.") == new.host.removeprefix("www.")
    if same_host and old.port == new.port and new.scheme in (old.scheme, "https"):
        return new
    raise _Refused(
        f"redirects to another site ({new.scheme}://{new.netloc.decode()}), which is not "
        "followed. If you trust it, put the feed's new address in 'stories'"
    )


async def _body(response: httpx.Response, limit: int) -> bytes:
    if response.status_code != httpx.codes.OK:
        raise _Refused(
            f"the server answered HTTP {response.status_code}. Check the address and any login"
        )
    encoding = response.headers.get("Content-Encoding", "").strip().lower()
    # httpx would unpack each chunk whole, and 64 kB of gzip can hold 64 MB.
    packed = encoding in ("gzip", "x-gzip", "deflate")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32) if packed else None
    body, received = bytearray(), 0
    async for chunk in response.aiter_raw():
        received += len(chunk)
        body += unpacker.decompress(chunk, limit + 1 - len(body)) if unpacker else chunk
        if max(received, len(body)) > limit:
            raise _Refused(
                f"larger than the limit of {limit / MEGABYTE:g} MB. Use a shorter feed, or raise "
                "'feed_megabytes'"
            )
    if unpacker and not unpacker.eof:
        raise _Refused("arrived cut short. Try again")
    return bytes(body)
