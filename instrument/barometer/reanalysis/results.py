"""A re-analysis's report: its comparisons, corrected together, and where each model stands."""

from dataclasses import replace
from pathlib import Path

from barometer.questionnaire.analysis.cell_tables import cell_tables
from barometer.questionnaire.analysis.floor_tables import floor_tables
from barometer.questionnaire.analysis.positions import position_tables
from barometer.reanalysis import described
from barometer.reanalysis.answer import answer
from barometer.reanalysis.codes import read_codes
from barometer.reanalysis.comparisons import Comparisons
from barometer.reanalysis.leanings import leanings, leanings_table, state_leanings
from barometer.reanalysis.settings import Recipe
from barometer.reanalysis.switches import switches_table
from barometer.tables import Report, Table


def results(name: str, design: Recipe, codes: Path) -> Report:
    table, codebook = read_codes(design, codes, design.comparisons[0].analysis), design.codebook
    compared = Comparisons.of(design, table.dataset)
    floors, grid = compared.floors, compared.floors.grid
    plain = compared.every[0].concluded.change.before.condition
    stands, replies = leanings(grid, codebook, plain), described.replies_table(grid)
    ordinary = {
        each.name: each
        for each in (*floor_tables(floors, None), *position_tables(floors), *cell_tables(grid))
    }
    tables = [
        *compared.tables(),
        switches_table([row for each in compared.every for row in each.switches], codebook),
        leanings_table(stands, codebook),
        replies,
        _measured(ordinary["floors"]),
        described.models_table(grid, codebook),
        described.conditions_table(grid, plain),
        described.items_table(grid, codebook),
        *(ordinary[each] for each in ("axes", "levels", "cells")),
    ]
    for each in tables:
        each.source = f"{design.credit} ({design.licence}); our codes and analysis"
    meta = {
        "source": name,
        "data": {key: getattr(design, key) for key in ("credit", "licence", "url", "commit")},
        "cautions": codebook.cautions_for(*grid.models),
        "keys_by": codebook.keys_by,
        "topics_by": codebook.topics_by,
        "labels_by": codebook.labels_by,
        "tests": grid.dataset.family,
        "items": grid.length,
        "governing_floor": floors.governing.floor,
        "mde": floors.governing.mde,
        "min_answered": table.min_answered,
    }
    statements = [*answer(compared, replies), *state_leanings(stands, codebook)]
    return Report("reanalysis", design.question, statements, tables, meta)


def _measured(floors: Table) -> Table:
    """Without the floors that these data have no pairs for."""
    absent = tuple(f"{row['name']}:" for row in floors if not row["pairs"])
    notes = [note for note in floors.notes if not note.startswith(absent)]
    return replace(
        floors,
        rows=[row for row in floors if row["pairs"]],
        notes=notes,
        empty="These data hold no pairs to measure a floor from.",
    )
