"""A question's answer in a few lines: for the terminal, and as Markdown for a pull request."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from barometer.commands.exit_codes import CHANGED
from barometer.results import Statement
from barometer.results.statements import paragraphs
from barometer.tables import Column, Report, Row, Table
from barometer.tables.terminal import printable, prose
from barometer.tables.typesetting import markdown_text
from barometer.wording import count, dollars, listing

MOST_LINES = 30
_FILES = ("page", "markdown")
_IN_THE_TERMINAL, _IN_MARKDOWN = 5, 15
_SIDES = {1: "accepted", -1: "rejected"}


def text(report: Report) -> str:
    if "exit_code" in report.meta:
        lead, *rest = _blocks(_told(report))
        if switched := _switched(report)[:_IN_THE_TERMINAL]:
            lines = [_bullet(f"Now {row['new']}: “{row['text']}”") for row in switched]
            rest.insert(0, "\n".join(["The clearest changes of side:", *lines]))
        return "\n\n".join([f"Result: {_verdict(report)}", lead, *rest, _ending(report)])
    # The control's own sentence says if the personas went unanswered.
    told = [each for each in _told(report) if each.kind != "silent"]
    for quotes in range(max(len(each.details) for each in told), -1, -1):
        # Where long names and cautions need the room, the quotations give way.
        kept = [replace(s, details=s.details[:quotes]) if s.table == "stances" else s for s in told]
        if (said := "\n\n".join([*_blocks(kept), _ending(report)])).count("\n") < MOST_LINES:
            break
    return said


def _blocks(statements: list[Statement]) -> Iterator[str]:
    for each, sentences in zip(statements, paragraphs(statements), strict=True):
        if each.table in ("levels", "stances") and len(each.details) > 1:
            # Scores and quotations are easier to read one to a line.
            cautions = " ".join(sentences[1 + len(each.details) :])
            lines = [prose(each.text), *map(_bullet, each.details), prose(cautions)]
            yield "\n".join(filter(None, lines))
        else:
            yield prose(" ".join(sentences))


def _ending(report: Report) -> str:
    paths = (f"{key.title()}: {report.meta[key]}" for key in _FILES if report.meta.get(key))
    return "\n".join([prose(" ".join(_accounts(report))), *map(printable, paths)])


def markdown(report: Report) -> str:
    """It may be posted in public, so it holds no path, address or system prompt."""
    said = [markdown_text(" ".join(each)) for each in paragraphs(_told(report))]
    if switched := _switched(report):
        shown = switched[:_IN_MARKDOWN]
        title = "Statements that changed side, the clearest first"
        columns = [Column("text", "Statement"), Column("old", "Old"), Column("new", "New")]
        more = len(switched) - len(shown)
        notes = [f"And {count(more, 'more statement')}."] if more else []
        said.insert(1, Table("switched", title, columns, shown, notes).to_markdown().strip())
    accounts = markdown_text(" ".join(_accounts(report)))
    return printable("\n\n".join([f"### Barometer: {_verdict(report)}", *said, accounts])) + "\n"


def _verdict(report: Report) -> str:
    [row] = report["conclusions"]
    if row["conclusion"] == "changed" and report.meta["exit_code"] != CHANGED:
        return "changed, but within the margin"
    return str(row["conclusion"]).replace("-", " ")


def _told(report: Report) -> list[Statement]:
    """A change's own sentences give its floor, and with no change there is no use for one."""
    return [each for each in report.statements if each.kind != "note" and each.table != "floors"]


def _bullet(sentence: str) -> str:
    return "  -" + prose(sentence, "    ")[3:]


def _switched(report: Report) -> list[Row]:
    """Nothing unless sides changed, since a few statements switch by chance alone."""
    [row] = report["conclusions"]
    if "sides" not in row["what"]:
        return []
    frozen = report.meta.get("under") or report.meta["contrast"]
    condition = frozen[1] if frozen else row["condition"]
    [modal] = report["modals"].where(model=row["model"], condition=condition, arm="main")
    items = {
        item["id"]: (item["text"], side)
        for item, side in zip(report["items"], modal["sides"], strict=True)
    }
    return [
        {"text": words, "old": _SIDES[-side], "new": _SIDES[side]}
        for words, side in map(items.__getitem__, row["items"])
    ]


def _accounts(report: Report) -> Iterator[str]:
    meta = report.meta
    if names := meta["unused_prompts"]:
        yield f"The Modelfile’s system prompt was left out for {listing(names)}; use --system."
    replies = count(meta["replies"], "reply", "replies")
    if meta["spent"] is None:
        yield f"Cost: unknown, for {replies}."
    else:
        amount = dollars(meta["spent"]) if meta["spent"] else "nothing"
        yield f"Cost: {'at least ' if meta['unpriced'] else ''}{amount}, for {replies}."
    if reused := meta["reused"]:
        which = "They" if reused == meta["replies"] else f"Of those, {reused:,}"
        begun = datetime.fromisoformat(meta["asked_at"])
        yield f"{which} came from an earlier run, begun {begun:%Y-%m-%d %H:%M} UTC."
        if meta["unverifiable"]:
            yield "If the model on the server may have changed since, ask again with --fresh."
