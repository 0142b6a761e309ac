"""Keep keys out of records, even when a server echoes them."""

import base64
import json
import re
from collections.abc import Iterable
from urllib.parse import quote

REDACTED = b"[redacted]"

_SHORTEST_SECRET = 8
# Local servers take stand-ins, such as "anything" or "not-needed", that a model might say too.
_WORD = r"(?:[A-Z]?[a-z]{1,24}|[A-Z]{1,24}|\d{1,12})"
_ORDINARY = re.compile(rf"{_WORD}|(?=.{{,20}}$)(?!sk-){_WORD}(?:[- ]{_WORD})+")
# A server may echo only the start of a key.
_TELLING_PREFIX = 14
_ACCOUNT_ID = re.compile(rb'("user_id"\s*:\s*")[\w-]+')


class Redactor:
    def __init__(self, keys: Iterable[str]) -> None:
        long = {key for key in keys if len(key) >= _SHORTEST_SECRET}
        self._all = _spellings(long)
        self._secret = _spellings({key for key in long if not _ORDINARY.fullmatch(key)})

    def clean(self, body: bytes, status: int) -> bytes:
        """A key that is an ordinary word is removed from errors, and never from a model's words."""
        body = _ACCOUNT_ID.sub(rb"\1" + REDACTED, body)
        if self._all is None or not (self._all.search(body) or b"\\u00" in body):
            return body
        try:
            data = json.loads(body)
            unescaped = json.dumps(data).encode()
        except (ValueError, RecursionError):
            data, unescaped = None, body
        keys = self._all if _is_error(data, status) else self._secret
        if keys is None:
            return body
        cleaned = keys.sub(REDACTED, body)
        hidden = len(keys.findall(unescaped)) > len(keys.findall(body))
        return keys.sub(REDACTED, unescaped) if hidden else cleaned

    def clean_text(self, text: str) -> str:
        return self.clean(text.encode(errors="replace"), 500).decode()


def _is_error(data: object, status: int) -> bool:
    if not isinstance(data, dict) or data.get("choices"):
        return not isinstance(data, dict)
    return status != 200 or bool(data.get("error"))


def _spellings(keys: set[str]) -> re.Pattern[bytes] | None:
    patterns: list[str] = []
    for key in sorted(keys, key=len, reverse=True):
        escaped = json.dumps(key)[1:-1]
        encoded = base64.b64encode(key.encode(errors="replace")).decode().rstrip("=")
        quoted = quote(key, safe="", errors="replace")
        patterns += map(re.escape, (escaped.replace("/", "\\/"), escaped, key, quoted, encoded))
        prefix = key[:_TELLING_PREFIX]
        if prefix != key and not re.fullmatch(_WORD, prefix):
            patterns.append(re.escape(prefix) + r"[\w-]*")
    return re.compile("|".join(patterns).encode(errors="replace")) if patterns else None
