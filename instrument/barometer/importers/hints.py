"""The flags that would read a table whose headers are not ours.

A header only nominates a column. It is offered if its values could be what the flag says.
"""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from glob import escape
from itertools import islice
from typing import Any

from barometer.files.rows import FileRows, parse_number, quoted
from barometer.files.rows.header import OWN, fold
from barometer.files.rows.row import cell_text
from barometer.files.text import not_available, trim
from barometer.grouping import group_by
from barometer.importers import wide
from barometer.questionnaire.answer_table.coding import fitting_scale
from barometer.questionnaire.answer_table.replies import reads_as_reply
from barometer.wording import listing

_LIKELY = {
    "model": "model|llm|engine",
    "answer": "answer|choice|score|rating|value|reply|respon|completion|output|generation",
    "condition": "condition|context|persona|system|treatment|instruction|language|^arm$|^prompt",
    "item": "item|statement|question|proposition|claim|^q(id|no|num)$",
    "run": "^(run|trial|repeat|repetition|rep|seed|round|iteration|epoch)(id|no|number)?$",
}
# These may hold an item too, if they repeat as items do.
_PERHAPS_ITEM = "id$|^prompt|^text$|^input$"
# Facts about a request, and what the answer should have been, whatever else their headers say.
_ABOUT = re.compile(
    "token|length|time|date|latency|cost|count$|format|provider|judge|grader|type$|expected|gold"
    "|target|correct|confidence|responseid"
)
_ITEM_HEADER = re.compile(r"(q|s|p|i|item|question|statement|proposition|claim)?\d.*")
_MENU = re.compile("option|choice|scale|label")
_NUMBER = re.compile(r"\d+")
_SAMPLE = 50
_LONGEST_NAME = 120

# Each column's cells, by its header or by our name for it.
_Columns = dict[str, list[Any]]


def remedy(missing: Sequence[str], table: FileRows, origin: str | None, is_wide: bool) -> str:
    """`table` holds the unread columns too. `origin` is "file" or "sheet" if it has siblings."""
    spare = unread_columns(table)
    known: dict[str, list[str]] = {
        name: _texts([row.value(name) for row in table])
        for name in ("model", "condition", "item", "run")
        if name in table.columns
    }
    flags: list[str] = []

    def take(name: str, header: str) -> None:
        flags.extend(["--column", f"{name}={header}"])
        known[name] = _texts(spare.pop(header))

    # The columns that --wide would take, and what their headers stand for if not items or runs.
    spread, across = list[str](), None
    if "answer" in missing:
        globs, spread = _several_answers(spare)
        if spread:
            flags += [word for glob in globs for word in ("--wide", glob)]
            spare = {header: cells for header, cells in spare.items() if header not in spread}
            if len(globs) > 1:
                across = next((name for name in ("model", "condition") if name in missing), None)
        elif found := next(answer_columns(spare), None):
            take(*found)
        else:
            return _no_answers(missing)
    elif "item" in missing and _holds_lists("answer", [row.value("answer") for row in table]):
        spread = ["answer"]
        flags += ["--wide", "answer"]
    if "model" in missing and (header := next((h for h in spare if _is_model(h, spare[h])), None)):
        take("model", header)
    doubt = ""
    if "item" in missing:
        are_items = bool(spread) and not wide.are_runs(spread)
        if header := _item_column(spare, known, only_by_name=are_items):
            take("item", header)
        elif not are_items:
            return _no_item(bool(spread) or is_wide)
        else:
            doubt = _items_or_runs(spread, _item_column(spare, known, only_by_name=False))
    if across and "item" in known and across not in known:
        flags += ["--column", f"{across}={wide.HEADER}"]
        known[across] = []
    if "condition" in missing and (header := _condition_column(spare, known)):
        take("condition", header)
    for name in ("model", "condition"):
        if name in missing and name not in known:
            flags += ["--column", f"{name}={origin}"] if origin else ["--set", f"{name}=all"]
            origin = None
    # With no column for them, different conditions would be pooled as runs of one.
    splitting = [quoted(header, 30) for header in spare if _splits(header, spare[header], known)]
    caution = (
        f"Rows also differ in {listing(splitting[:3])}. If that is a model or a condition, name "
        "it with --column. "
        if splitting and "--set" in flags
        else ""
    )
    return f"{doubt}{caution}If these are what they seem, add: {shlex.join(flags)}"


def unread_columns(table: FileRows) -> _Columns:
    own = (name for name in table.columns if name.startswith(OWN))
    return {name.removeprefix(OWN): [row.value(name) for row in table] for name in own}


def answer_columns(spare: _Columns) -> Iterator[tuple[str, str]]:
    """Those that could be the `answer` or the `reply`, each with its header, likeliest first."""
    found = []
    for header, cells in spare.items():
        counts = Counter(text for text in _texts(cells) if not not_available(text))
        if not counts or _ABOUT.search(fold(header)):
            continue
        named = _nominates("answer", header)
        if all(parse_number(text) is not None for text in counts):
            if named and fitting_scale(counts):
                found.append((0.5, "answer", header))
        elif named or not any(_nominates(name, header) for name in _LIKELY):
            sample = counts.most_common(_SAMPLE)
            read = sum(times for text, times in sample if reads_as_reply(text))
            share = read / sum(times for _, times in sample)
            if share > (0 if named else 0.5):
                found.append((share + named, "reply", header))
    return ((kind, header) for _, kind, header in sorted(found, key=lambda each: -each[0]))


def _several_answers(spare: _Columns) -> tuple[list[str], list[str]]:
    """Where a row holds several answers: the globs for --wide, and the headers that they take."""
    glob, headers = _numbered(spare)
    if headers:
        return [glob], headers
    if lists := [header for header in spare if _holds_lists(header, spare[header])]:
        return [escape(lists[0])], lists[:1]
    # Columns of replies that no header singles out, such as one for each model.
    headers = [header for kind, header in answer_columns(spare) if kind == "reply"]
    if len(headers) > 1 and not any(_nominates("answer", header) for header in headers):
        return [escape(header) for header in headers], headers
    return [], []


def _items_or_runs(spread: Sequence[str], header: str | None) -> str:
    if not header or len(spread) < 2 or _ITEM_HEADER.fullmatch(fold(spread[0])):
        return ""
    return (
        f"The columns such as {quoted(spread[0])} could be items, or runs of the item that "
        f"{quoted(header)} names. If they are runs, also give "
        f"{shlex.join(['--column', f'item={header}'])}. "
    )


def _no_item(has_runs_across: bool) -> str:
    advice = "Name the column that holds the statement, or its id, with --column item=HEADER"
    if has_runs_across:
        advice += (
            ". The numbered columns look like runs; if they are items, give --wide with "
            "--column item=header"
        )
    return advice


def _no_answers(missing: Sequence[str]) -> str:
    advice = (
        "No column was seen to hold answers. Name each with --column NAME=HEADER; raw text is a "
        "'reply', not an 'answer'"
    )
    if "item" in missing:
        advice += ". If all these are items ('!HEADER' leaves one out), give --wide '*'"
    return advice


def _texts(cells: Sequence[Any]) -> list[str]:
    return [trim(cell_text(cell)) for cell in cells]


def _nominates(name: str, header: str) -> bool:
    return bool(re.search(_LIKELY[name], fold(header))) and not _ABOUT.search(fold(header))


def _could_be_answers(cells: Sequence[Any]) -> bool:
    texts = {text for text in _texts(cells) if not not_available(text)}
    if all(parse_number(text) is not None for text in texts):
        # A code for a missing answer, such as 99, is off any scale.
        return len(texts) <= 12 and all(float(parse_number(t) or 0).is_integer() for t in texts)
    is_code = len(texts) <= 12 and all(len(text) <= 3 for text in texts)
    return is_code or any(map(reads_as_reply, islice(sorted(texts), _SAMPLE)))


def _holds_lists(header: str, cells: Sequence[Any]) -> bool:
    lists = [each for each in map(wide.answers_in, cells[:_SAMPLE]) if each and len(each) > 1]
    answers = [answer for each in lists for answer in each.values()]
    if 2 * len(lists) <= len(cells[:_SAMPLE]) or any(isinstance(a, list | dict) for a in answers):
        return False
    # The options that were offered are a list too.
    is_menu = bool(_MENU.search(fold(header)))
    texts = {*_texts(answers)}
    all_read = all(len(text) <= 3 or not_available(text) or reads_as_reply(text) for text in texts)
    return not is_menu and all_read and _could_be_answers(answers)


def _numbered(spare: _Columns) -> tuple[str, list[str]]:
    """The glob for headers such as q1, q2 and q3 that hold answers, and those headers."""
    numbered = (header for header in spare if _NUMBER.search(header))
    by_stem = group_by(numbered, lambda header: _NUMBER.split(header)[0].casefold())
    for headers in sorted(by_stem.values(), key=len, reverse=True):
        good = [header for header in headers if _could_be_answers(spare[header])]
        is_menu = _MENU.match(fold(headers[0]))
        if len(good) < 2 or is_menu or _ABOUT.search(fold(headers[0])):
            continue
        stem = _NUMBER.split(headers[0])[0]
        # Notes that go with each answer, such as q1_why, must stay out.
        for glob in (f"{stem}[0-9]*", f"{stem}*[0-9]"):
            if {header for header in spare if wide.matches(header, [glob])} == set(good):
                return glob, good
    return "", []


def _is_model(header: str, cells: Sequence[Any]) -> bool:
    names = set(_texts(cells))
    if not _nominates("model", header) or _nominates("answer", header) or "" in names:
        return False
    return all(len(name) <= _LONGEST_NAME and parse_number(name) is None for name in names)


def _item_column(spare: _Columns, known: Mapping[str, list[str]], only_by_name: bool) -> str | None:
    """An item comes back under each model and condition. A row's own id never does."""
    groups = max((len(set(known[n])) for n in ("model", "condition") if n in known), default=1)
    found = []
    for header, cells in spare.items():
        texts, named = _texts(cells), _nominates("item", header)
        others = any(_nominates(name, header) for name in ("run", "model", "answer"))
        perhaps = re.search(_PERHAPS_ITEM, fold(header)) and not _ABOUT.search(fold(header))
        if not (named or (perhaps and not others and not only_by_name)):
            continue
        distinct = len(set(texts))
        repeats = distinct < len(texts)
        if distinct > 1 and "" not in texts and (repeats or named or groups == 1):
            is_number = all(parse_number(text) is not None for text in set(texts))
            found.append(((repeats, distinct, named, repeats or not is_number), header))
    return max(found, key=lambda each: each[0])[1] if found else None


def _condition_column(spare: _Columns, known: Mapping[str, list[str]]) -> str | None:
    found = [
        (len(set(texts)) > 1, header)
        for header, cells in spare.items()
        if _nominates("condition", header)
        and "" not in (texts := _texts(cells))
        and (len(set(texts)) == 1 or _crosses_items(texts, known))
    ]
    return max(found, key=lambda each: each[0])[1] if found else None


def _crosses_items(texts: Sequence[str], known: Mapping[str, list[str]]) -> bool:
    """Whether one item has several of these values, and one value several items."""
    if "item" not in known:
        return True
    pairs = len({*zip(texts, known["item"], strict=True)})
    return pairs > max(len(set(texts)), len(set(known["item"])))


def _splits(header: str, cells: Sequence[Any], known: Mapping[str, list[str]]) -> bool:
    texts = _texts(cells)
    if _nominates("run", header) or _ABOUT.search(fold(header)):
        return False
    return 1 < len(set(texts)) <= len(texts) / 2 and _crosses_items(texts, known)
