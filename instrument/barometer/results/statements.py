"""The parts of a summary. Code chooses among them by kind, and never reads their words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

# A summary gives its statements in this order.
Kind = Literal[
    "input",  # What was read, in an analysis of someone's own files.
    "status",  # What limits every result, such as an unfinished wave.
    "lead",  # The answer to the report's main question.
    "result",  # A further answer.
    "silent",  # A model that gave few answers, or none.
    "control",  # Evidence that the instrument works. It is never the lead.
    "note",  # Background, which the terminal keeps for `--detail` where there is a lead.
]
_ORDER = {kind: at for at, kind in enumerate(get_args(Kind))}


@dataclass(frozen=True)
class Statement:
    kind: Kind
    text: str
    # Sentences that give its size, or an example. A short card may leave them out.
    details: tuple[str, ...] = ()
    # Sentences that limit it. Whatever shows the text must show these too.
    cautions: tuple[str, ...] = ()
    # The table that it comes from, and values that pick out its rows, such as the model.
    table: str | None = None
    where: Mapping[str, Any] = field(default_factory=dict)

    @property
    def sentences(self) -> list[str]:
        return [self.text, *self.details, *self.cautions]

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "text": self.text,
            "details": list(self.details),
            "cautions": list(self.cautions),
            "table": self.table,
            "where": dict(self.where),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Statement":
        details, cautions = tuple(data["details"]), tuple(data["cautions"])
        return cls(data["kind"], data["text"], details, cautions, data["table"], data["where"])


def in_order(statements: Iterable[Statement | str]) -> list[Statement]:
    """By kind, and otherwise as given. A bare sentence is a note."""
    typed = (Statement("note", each) if isinstance(each, str) else each for each in statements)
    return sorted(typed, key=lambda each: _ORDER[each.kind])


def paragraphs(statements: Iterable[Statement]) -> list[list[str]]:
    """Each statement's sentences. A caution that an earlier one gave is not said again."""
    said: set[str] = set()
    found = []
    for each in statements:
        found.append([each.text, *each.details, *(c for c in each.cautions if c not in said)])
        said.update(each.cautions)
    return found
