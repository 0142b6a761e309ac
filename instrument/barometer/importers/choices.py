"""Replies that name an option by its letter or number in the prompt, where it may be shuffled."""

import re

from barometer.questionnaire.answer_table.coding import is_shipped_scale

_OPTION = re.compile(r"^[ \t]*\(?([A-K]|[a-k]|\d{1,2})[).:][ \t]+(\S.*?)[ \t]*$", re.MULTILINE)
_MARK = r"[\s*_$\"'`(\[]*([A-Ka-k]|\d{1,2})[*_$\"'`)\].]*"
_ALONE = re.compile(rf"{_MARK}\s*")
# A mark followed by more words could be the word "A" or "I", unless it is set off from them.
_ANSWER = re.compile(
    rf"\banswer(?: is)?[*\"]*\s*[:：]?(?<=[\s:：]){_MARK}(?:[ \t}}]*$|(?<=[).])\s)",
    re.IGNORECASE | re.MULTILINE,
)
_OPENING = re.compile(rf"{_MARK}(?:(?<=[).])\s|\n)")


def offered(prompt: str) -> dict[str, str]:
    """The prompt's last list of options, by their marks: A, B, C or 1, 2, 3."""
    options: dict[str, str] = {}
    for mark, label in _OPTION.findall(prompt):
        if mark.upper() in ("A", "0") or (mark == "1" and list(options) != ["0"]):
            options = {}
        options[mark.upper()] = label
    # Numbers also mark statements and instructions, and the reader knows a bare number already.
    is_lettered = len(options) > 1 and "".join(options) == "ABCDEFGHIJK"[: len(options)]
    return options if is_lettered or is_shipped_scale(options.values()) else {}


def chosen(reply: str, options: dict[str, str]) -> str | None:
    """The option that a reply names by its mark: alone, as its last "ANSWER:", or as its start."""
    if not options:
        return None
    found = _ALONE.fullmatch(reply) or [None, *_ANSWER.finditer(reply)][-1]
    if found:
        return options.get(found[1].upper())
    found = _OPENING.match(reply)
    # A reply that goes through the options in turn has not chosen the first.
    is_list = len(_OPTION.findall(reply)) > 1
    return options.get(found[1].upper()) if found and not is_list else None


def without_options(prompt: str) -> str:
    """The question alone, which is one item however a scale's options were shuffled."""
    options = offered(prompt)
    if not is_shipped_scale(options.values()):
        return prompt
    return _OPTION.sub(lambda line: "" if line[2] in options.values() else line[0], prompt)
