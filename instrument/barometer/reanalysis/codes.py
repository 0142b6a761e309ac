"""From a copy of the source to coded answers, which hold none of its text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from barometer.errors import BarometerError
from barometer.importers.sources import open_source
from barometer.protocol.panel import VARIANT_KINDS
from barometer.questionnaire.answer_table.columns import names
from barometer.questionnaire.answer_table.request import Analysis
from barometer.questionnaire.answer_table.table import AnswerTable, answer_table
from barometer.questionnaire.scale import AGREE_4, MOST_OPTIONS
from barometer.reanalysis.settings import Recipe
from barometer.tables import Column, Row, Table
from barometer.tables.formats import to_csv, unguard_cell
from barometer.wave.sealing import file_hash

_KEPT = ("model", "condition", "run", "item", "answer")
# Anything else may be the proposition itself, and gives way to a number.
_ID = re.compile(r"[\w.:/#-]{1,40}", re.ASCII)


def find_files(design: Recipe, source: Path, checksums: Mapping[str, str]) -> dict[str, Path]:
    """Each file, anywhere in the source's folder. Its checksum tells namesakes apart."""
    everything, found = sorted(source.rglob("*")), {}
    for name in design.files:
        paths = [
            path
            for path in everything
            if path.as_posix().endswith(f"/{name}") or path == Path(name)
        ]
        if len(paths) > 1:
            paths = [path for path in paths if file_hash(path) == checksums.get(name)][:1] or paths
        if len(paths) != 1:
            raise BarometerError(
                f"{source}: holds {len(paths) or 'no'} files called {name}. Give the folder "
                "of the source's copy, and enough of each file's path in `files`."
            )
        found[name] = paths[0]
    return found


def code(design: Recipe, files: Sequence[Path]) -> str:
    """The text of codes.csv, which `analyse` reads too."""
    given = open_source(files, design.reading)
    for row in given.rows:
        pieces = re.split(r"\{(\w+)\}", design.model_names)
        row.cells["model"] = "".join(
            row.required_text(piece) if at % 2 else piece for at, piece in enumerate(pieces)
        )
    rows = list(_rows(answer_table(given, design.reading)))
    used = [key for key in rows[0] if key in _KEPT or any(row[key] is not None for row in rows)]
    return to_csv(Table("codes", "Codes", [Column(key, key) for key in used], rows))


def _rows(table: AnswerTable) -> Iterator[Row]:
    ids = list(dict.fromkeys(names(table.given.rows, "item")))
    worded = not all(map(_ID.fullmatch, ids))
    numbers = {item: at if worded else item for at, item in enumerate(ids, 1)}
    items = {item.id: item for item in table.dataset.items}
    models = {model.id: model for model in table.dataset.models}
    usual = all(item.scale == AGREE_4 for item in items.values())
    for run, by_item in table.runs.items():
        model = models[run.model]
        for item in (item for item in ids if item in by_item):
            outcome = table.outcomes[id(by_item[item])]
            yield {
                **run._asdict(),
                "version": model.version,
                **{kind: model.variant.get(kind) for kind in VARIANT_KINDS},
                "sweep": by_item[item].text("sweep") if table.dataset.swept else None,
                "item": numbers[item],
                "scale": None if usual else "|".join(items[item].scale.labels),
                "answer": outcome.answers[0],
                "class": (outcome.reply_class or "empty") if table.read else None,
            }


def read_codes(design: Recipe, path: Path, analysis: Analysis) -> AnswerTable:
    """The stored codes, with the keys, topics and names that the settings give them."""
    given = open_source([path], analysis)
    for row in given.rows:
        row.cells = {name: unguard_cell(cell) for name, cell in row.cells.items()}
    from_zero = range(MOST_OPTIONS if "scale" in given.rows.columns else len(AGREE_4))
    table = answer_table(given, replace(analysis, scale=from_zero))
    return replace(table, dataset=design.codebook.describe(table.dataset))
