"""Find the words that a server or a chat template adds to a request that has no system prompt."""

import re

from barometer.channels.base import Identity

PROBE = "barometer-probe"
_ROLE = r"\b(?:system|user|assistant|model|human)\b"
# A role's name is markup, except inside a sentence, as in "You are a helpful assistant".
_CHAT_MARKUP = re.compile(
    rf"<\|channel>thought|<[^<>]{{1,40}}>+|\[/?[A-Z_]+\]|{PROBE}"
    rf"|{_ROLE}(?=:)|(?<![^\W\d_] ){_ROLE}",
    re.I,
)


def added_words(rendered: str) -> str | None:
    """`rendered` is the probe as the model would see it. A few stray letters are only markup."""
    added = " ".join(_CHAT_MARKUP.sub(" ", rendered).split())
    return added if len(re.findall(r"[^\W\d_]", added)) > 3 else None


def flag_added_words(identity: Identity, rendered: str, source: str) -> None:
    if added := added_words(rendered):
        identity.pins["hidden_prompt"] = added
        identity.warnings.append(f'a bare request is not bare: {source} adds "{added[:200]}".')
