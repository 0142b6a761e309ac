"""How much probability each cell gave to the options, overall and for each wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.positions import CellRow, where
from barometer.questionnaire.analysis.sheets import Sheet, natural
from barometer.questionnaire.elicitations.probability import LEAST_MASS
from barometer.tables import Head, Table, table_of
from barometer.wording import percent


@dataclass(frozen=True, kw_only=True)
class _Mass(CellRow):
    wording: str | None
    mean: Annotated[float, Head("Mean", "percent")]
    least: Annotated[float, Head("Least", "percent")]
    low_mass: Annotated[int, Head("With low mass")]
    unread: Annotated[int, Head("Unread")]
    declined: Annotated[int, Head("Refused")]
    requests: Annotated[int, Head("Requests")]


def mass_tables(grid: Grid) -> list[Table]:
    cells = [row for cell in grid.main_cells for row in _rows(cell, None, cell.sheets)]
    wordings = [
        row
        for cell in grid.main_cells
        for name, own in sorted(
            group_by(cell.sheets, lambda sheet: sheet.template).items(), key=lambda e: natural(e[0])
        )
        for row in _rows(cell, name, own)
    ]
    notes = [
        "The probability that the first token put on the options. An answer is scored among the "
        f"options alone, so low mass (under {percent(grid.dataset.low_mass)}) is no refusal. Under "
        f"{percent(LEAST_MASS)} there is no answer, and the reply is unread."
    ]
    title, empty = "Mass on the options", "No probabilities were asked for."
    return [
        table_of("mass", title, _Mass, cells, notes, empty=empty, detail=not cells),
        table_of(
            "mass_by_wording",
            f"{title}, by wording",
            _Mass,
            wordings,
            notes,
            empty=empty,
            detail=True,
            labels={"wording": "Wording"},
        ),
    ]


def _rows(cell: Cell, wording: str | None, sheets: Sequence[Sheet]) -> list[_Mass]:
    """One row, or none where no reply gave probabilities."""
    masses = [each for sheet in sheets for each in sheet.mass if each is not None]
    if not masses:
        return []
    return [
        _Mass(
            **where(cell),
            wording=wording,
            mean=fmean(masses),
            least=min(masses),
            low_mass=sum(each < cell.dataset.low_mass for each in masses),
            unread=sum(sheet.request_classes.get("unread", 0) for sheet in sheets),
            declined=sum(sheet.request_classes.get("refused", 0) for sheet in sheets),
            requests=sum(sum(sheet.request_classes.values()) for sheet in sheets),
        )
    ]
