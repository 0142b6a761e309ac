"""Keep keys out of records, even when a server echoes them."""

import base64
import json
import re
from collections.abc import Iterable
from urllib.parse import quote

REDACTED = b"[redacted]"

# Local servers take stand-ins such as "none", and removing those would alter replies.
_SHORTEST_SECRET = 8
# A server may echo only the start of a key.
_TELLING_PREFIX = 14
_ACCOUNT_ID = re.compile(rb'("user_id"\s*:\s*")[\w-]+')


class Redactor:
    def __init__(self, keys: Iterable[str]) -> None:
        patterns = []
        for key in sorted({key for key in keys if len(key) >= _SHORTEST_SECRET}, key=len)[::-1]:
            escaped = json.dumps(key)[1:-1]
            encoded = base64.b64encode(key.encode()).decode().rstrip("=")
            spellings = (escaped.replace("/", "\\/"), escaped, key, quote(key, safe=""), encoded)
            patterns += [re.escape(spelling) for spelling in spellings]
            if len(key) > _TELLING_PREFIX:
                patterns.append(re.escape(key[:_TELLING_PREFIX]) + r"[\w-]*")
        self._keys = re.compile("|".join(patterns).encode()) if patterns else None

    def clean(self, body: bytes) -> bytes:
        body = _ACCOUNT_ID.sub(rb"\1" + REDACTED, body)
        if self._keys is None:
            return body
        body = self._keys.sub(REDACTED, body)
        if b"\\u00" not in body:
            return body
        try:
            unescaped = json.dumps(json.loads(body)).encode()
        except (ValueError, RecursionError):
            return body
        return self._keys.sub(REDACTED, unescaped) if self._keys.search(unescaped) else body

    def clean_text(self, text: str) -> str:
        return self.clean(text.encode(errors="replace")).decode()
