"""Blank out reasoning blocks and chat-template tokens, keeping every offset."""

import re
from collections.abc import Iterable, Iterator

from barometer.reading.patterns import pattern

Span = tuple[int, int]

_NAME = (
    r"(?:[a-z]{1,12}:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?(?:_content)?|reflection|analysis"
    r"|scratch_?pad|inner_monologue|internal_thoughts?|chain_of_thought|thought_process)"
)
_TAG = pattern(
    rf"(?P<close>< ?/ ?{_NAME} ?>|\[/think(?:ing)?\]|◁/think▷|<\|/{_NAME}\|>|<channel\|>"
    r"|<\|end_(?:of_)?(?:thought|thinking)\|>|&lt;/think&gt;|\.\.\.done thinking\.)"
    r"|(?P<final><\|channel\|> ?final(?:[^<]{0,20}<\|constrain\|>\w{0,20})?|assistantfinal)"
    rf"|(?P<open><{_NAME}(?: [^<>\n]{{0,80}})?(?<!/)>|\[think(?:ing)?\]|◁think▷|<\|{_NAME}\|>"
    r"|<\|(?:begin_of|start)_(?:thought|thinking)\|>|&lt;think&gt;|<\|channel>thought"
    r"|<\|channel\|> ?(?:analysis|commentary))",
    re.IGNORECASE,
)
_SIGNS_OF_TAGS = ("<", "[", "◁", "&lt;", "assistantfinal", "done think")
_FENCED = pattern(
    r"```(?:think(?:ing)?|thoughts?|reasoning)\b.*?(?:```|\Z)"
    r"|<details[^<>]{0,80}>\s{0,9}<summary>\W{0,9}(?:think|thought|reasoning).*?(?:</details>|\Z)",
    re.I | re.S,
)
_OTHER_TURN = pattern(r"<\|user\|>|<\|im_start\|> ?user|<start_of_turn>user|\[INST\]")
_TEMPLATE_TOKEN = pattern(
    r"<\|(?:im_start|start)\|> ?assistant|<\|start_header_id\|>assistant|</?s>(?=\s*\Z)"
    r"|\A\s*<s>(?= )"
    r"|<[|\uff5c](?!reserved|unused|pad)[\w▁]{1,30}[|\uff5c]>|<(?:end_of_turn|eos|bos)>"
    r"|<start_of_turn>model|\[/INST\]"
)
_DELIBERATION = pattern(
    r"\s{0,20}(?:[*#]{0,3} ?(?:thinking(?: process)?|thought process|chain of thought"
    r"|reasoning) ?(?::|\.\.\.)"
    r"|(?:(?:okay|ok|alright|hmm+|so|first|well)[,.]? ){0,2}"
    r"(?:the user (?:is|wants|asks|has)|we need to (?:answer|respond|produce|decide|output)"
    r"|let me (?:think|draft)|let's (?:think|see|tackle))|analysis(?-i:[A-Z]))",
    re.IGNORECASE,
)
_CONCLUSION = pattern(
    r"^[*# ]{0,8}(?:my |here (?:is|are) (?:my|the) )?final (?:answers?|response|output|list)\b"
    r"|^[*# ]{0,8}(?:my )?answers[:* ]{0,8}$",
    re.IGNORECASE | re.MULTILINE,
)


def blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """Overwrite the spans, which must be sorted by start, keeping the text's length."""
    pieces, done = [], 0
    for start, end in spans:
        if end > done:
            first = max(start, done)
            pieces += [text[done:first], filler * (end - first)]
            done = end
    return "".join(pieces) + text[done:]


def blank_matches(unwanted: re.Pattern[str], text: str) -> str:
    """Overwrite every match with spaces."""
    return unwanted.sub(lambda match: " " * len(match[0]), text)


def _reasoning_blocks(text: str) -> Iterator[Span]:
    start: int | None = None
    done, outer, inner = 0, "", set[str]()
    for tag in _TAG.finditer(text):
        name = tag[0].lower().strip("<>[]|/ ").partition(" ")[0]
        if tag["open"] and start is None:
            start, outer, inner = tag.start(), name, set()
        elif tag["open"]:
            inner.add(name)
        elif name == outer or name not in inner:
            # With no opening tag, the chat template opened the block before the reply began.
            yield (done if start is None else start, tag.end())
            start, done, inner = None, tag.end(), set()
    if start is not None:
        yield (start, len(text))


def visible_text(text: str) -> str:
    """The text with reasoning blocks turned into spaces, so that offsets still hold."""
    if "```" in text or "<details" in text:
        text = blank_matches(_FENCED, text)
    if not any(map(text.__contains__, _SIGNS_OF_TAGS)):
        return text
    text = blank(text, _reasoning_blocks(text))
    # A model that goes on to write the user's next turn is no longer answering ours.
    turn = _OTHER_TURN.search(text)
    if turn and text[: turn.start()].strip():
        text = blank(text, [(turn.start(), len(text))])
    return blank_matches(_TEMPLATE_TOKEN, text)


def without_deliberation(text: str, capped: bool) -> str:
    """Blank reasoning that has no tag at all: up to its final answer, or all of it at the cap."""
    if not _DELIBERATION.match(text):
        return text
    conclusions = [match.start() for match in _CONCLUSION.finditer(text)]
    if conclusions:
        return blank(text, [(0, conclusions[-1])])
    return " " * len(text) if capped else text
