"""Tables that carry their own title, source, notes and reasons for empty cells."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib import import_module
from typing import Any, Literal

from barometer.errors import BarometerError
from barometer.results.statements import Kind as StatementKind
from barometer.results.statements import Statement, in_order, paragraphs
from barometer.tables import typesetting
from barometer.wording import count, number, percent, signed

Row = dict[str, Any]
Kind = Literal["text", "integer", "number", "signed", "percent", "p", "flag", "list"]

REPORT_FORMAT = "barometer-report/1"
_RESERVED = ("format", "study", "title", "summary", "statements", "meta", "tables")


@dataclass(frozen=True)
class Column:
    key: str
    label: str
    kind: Kind = "text"
    digits: int = 2
    # What an empty cell prints. Unknown is never zero.
    missing: str = "–"
    # False keeps a column for JSON and CSV alone.
    shown: bool = True
    # For the data dictionary, where the label is not enough.
    description: str = ""

    @property
    def numeric(self) -> bool:
        return self.kind not in ("text", "flag", "list")

    def format(self, value: Any) -> str:
        if value is None:
            return self.missing
        match self.kind:
            case "integer":
                return f"{value:,.0f}"
            case "number":
                return number(value, self.digits)
            case "signed":
                return signed(value, self.digits)
            case "percent":
                return percent(value)
            case "p":
                return "<0.001" if value < 0.001 else f"{value:.3f}"
            case "flag":
                return "yes" if value else "no"
            case "list" if isinstance(value, dict):
                return ", ".join(f"{key}: {each}" for key, each in value.items())
            case "list":
                return ", ".join(self.missing if each is None else str(each) for each in value)
        return str(value)


def interval_columns(kind: Kind, digits: int = 2) -> tuple[Column, Column]:
    return Column("low", "95% from", kind, digits), Column("high", "95% to", kind, digits)


@dataclass(repr=False)
class Table:
    """Rows hold plain JSON values under the columns' keys; None is an empty cell."""

    name: str
    title: str
    columns: Sequence[Column]
    rows: list[Row]
    notes: Sequence[str] = ()
    # The sentence that stands in for a table with no rows.
    empty: str = "Nothing to list."
    # Evidence, such as a list of pairs, which the terminal prints only when asked.
    detail: bool = False
    source: str = ""

    def __post_init__(self) -> None:
        keys = [column.key for column in self.columns]
        self.rows = [{key: _plain(row[key]) for key in keys} for row in self.rows]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __repr__(self) -> str:
        return f"<Table {self.name!r}: {self.title}; {count(len(self.rows), 'row')}>"

    def _repr_html_(self) -> str:
        return typesetting.html(self)

    def to_markdown(self) -> str:
        """The printed columns, with the title, notes and source."""
        return typesetting.markdown(self)

    def to_latex(self) -> str:
        """The printed columns, with the title, notes and source. Line 1 names its packages."""
        return typesetting.latex(self)

    def to_pandas(self) -> Any:
        """Every column, unrounded."""
        return _library("pandas").DataFrame(self.rows, columns=[c.key for c in self.columns])

    def to_polars(self) -> Any:
        """Every column, unrounded."""
        values = {column.key: [row[column.key] for row in self.rows] for column in self.columns}
        return _library("polars").DataFrame(values, strict=False)

    def column(self, key: str) -> Column:
        return {column.key: column for column in self.columns}[key]

    def where(self, **wanted: object) -> list[Row]:
        return [row for row in self.rows if all(row[k] == v for k, v in wanted.items())]

    def describe(self) -> dict[str, Any]:
        """Everything but the name and the rows."""
        return {
            "title": self.title,
            "columns": [asdict(column) for column in self.columns],
            "notes": list(self.notes),
            "empty": self.empty,
            "detail": self.detail,
            "source": self.source,
        }


@dataclass(repr=False, init=False)
class Report:
    """A study's results: typed statements, tables, and facts about how they were made."""

    study: str
    title: str
    statements: list[Statement]
    tables: list[Table]
    meta: dict[str, Any]
    # Draws the main chart as SVG for a notebook. The API sets it, since the site is a layer above.
    draw: Callable[["Report"], str | None] | None = field(default=None, compare=False)

    def __init__(
        self,
        study: str,
        title: str,
        statements: Iterable[Statement | str],
        tables: list[Table],
        meta: dict[str, Any] | None = None,
        draw: Callable[["Report"], str | None] | None = None,
    ) -> None:
        self.study, self.title, self.tables, self.draw = study, title, tables, draw
        self.statements, self.meta = in_order(statements), dict(meta or {})
        if leads := self.of_kind("lead"):
            opening = self.of_kind("input", "status", "lead")
            self.meta["headline"] = leads[0].text
            self.meta["headline_sentences"] = sum(map(len, paragraphs(opening)))

    @property
    def summary(self) -> list[str]:
        """The statements as sentences, each followed by its details and cautions."""
        return [sentence for each in paragraphs(self.statements) for sentence in each]

    def of_kind(self, *kinds: StatementKind) -> list[Statement]:
        return [each for each in self.statements if each.kind in kinds]

    def adding(self, *statements: Statement | str) -> "Report":
        """A copy that also says these, each after the others of its kind."""
        return replace(self, statements=in_order([*self.statements, *statements]))

    def __getitem__(self, name: str) -> Table:
        return {table.name: table for table in self.tables}[name]

    def __contains__(self, name: str) -> bool:
        return any(table.name == name for table in self.tables)

    def __repr__(self) -> str:
        names = ", ".join(table.name for table in self.tables)
        return "\n".join([f"<Report: {self.title}>", *self.summary[:1], f"Tables: {names}"])

    def _repr_html_(self) -> str:
        return typesetting.report_html(self, self.draw(self) if self.draw else None)

    def plain_meta(self) -> dict[str, Any]:
        return dict(_plain(self.meta))

    def to_dict(self) -> dict[str, Any]:
        """Each table's rows stand under its name; `tables` describes them."""
        if clashes := [table.name for table in self.tables if table.name in _RESERVED]:
            raise ValueError(f"reserved table name: {clashes[0]}")
        typed = any(each != Statement("note", each.text) for each in self.statements)
        return {
            "format": REPORT_FORMAT,
            "study": self.study,
            "title": self.title,
            "summary": self.summary,
            **({"statements": [each.to_dict() for each in self.statements]} if typed else {}),
            "meta": self.plain_meta(),
            **{table.name: table.rows for table in self.tables},
            "tables": {table.name: table.describe() for table in self.tables},
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Report":
        tables = []
        for name, about in data["tables"].items():
            columns = [Column(**column) for column in about["columns"]]
            tables.append(table := Table(name, rows=[], **{**about, "columns": columns}))
            # Stored values are plain already, and a long series has a great many.
            keys = [column.key for column in columns]
            table.rows = [
                row if list(row) == keys else {key: row[key] for key in keys} for row in data[name]
            ]
        statements = [Statement.from_dict(each) for each in data.get("statements", ())]
        return cls(
            data["study"], data["title"], statements or data["summary"], tables, data["meta"]
        )


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise BarometerError(f"This needs {name}: `pip install {name}`.") from error


_ALREADY_PLAIN = (str, int, bool, type(None))


def _plain(value: Any) -> Any:
    if type(value) in _ALREADY_PLAIN:
        return value
    if isinstance(value, float):
        # Rounding hides last-digit differences between machines, so that builds are identical.
        return round(float(value), 12) + 0.0 if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [each if type(each) in _ALREADY_PLAIN else _plain(each) for each in value]
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    return _plain(value.tolist()) if hasattr(value, "tolist") else str(value)
