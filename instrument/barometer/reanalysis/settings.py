"""reanalysis.toml: the question, the credit, how to read the source, and what to compare."""

from dataclasses import dataclass, replace
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.settings import Settings
from barometer.questionnaire.answer_table.request import Analysis
from barometer.reanalysis.codebook import Codebook


@dataclass(frozen=True)
class Comparison:
    analysis: Analysis
    # Plain words for its two ends, in place of their names.
    label: str


@dataclass(frozen=True)
class Recipe:
    # A change beyond the floor answers it with yes.
    question: str
    # What was asked of whom, and what that cannot support.
    about: str
    limits: list[str]
    credit: str
    licence: str
    url: str
    commit: str
    # The source's files, by name.
    files: list[str]
    reading: Analysis
    # Builds a model's name from our columns, such as "{model}, {snapshot}".
    model_names: str
    codebook: Codebook
    comparisons: list[Comparison]
    # Where a floor that was measured elsewhere comes from.
    mde_source: str
    # Its place among the site's re-analyses.
    position: int

    @classmethod
    def load(cls, path: Path) -> "Recipe":
        file = Settings.load(path)
        try:
            reading, comparisons = _reading(file), _comparisons(file)
        except BarometerError as error:
            if str(error).startswith(str(path)):
                raise
            raise BarometerError(f"{path}: {error}") from error
        design = cls(
            file.text("question"),
            file.text("about"),
            file.texts("limits"),
            file.text("credit"),
            file.text("licence"),
            file.text("url", ""),
            file.text("commit", ""),
            file.texts("files"),
            reading,
            file.text("model_names", "{model}"),
            Codebook.read(file),
            comparisons,
            file.text("mde_source", None if file.has("mde") else ""),
            file.integer("position", 100),
        )
        file.finish()
        if design.url and not design.url.startswith(("https://", "http://")):
            raise file.error("url", "must start with https://")
        for key in ("files", "limits"):
            if not getattr(design, key):
                raise file.error(key, "must list at least one")
        return design


def _reading(file: Settings) -> Analysis:
    columns, constants = (
        {name: str(value) for name, value in file.table(key).written.items()}
        for key in ("columns", "set")
    )
    return Analysis(
        columns=columns,
        constants=constants,
        scale=file.value("scale") if file.has("scale") else None,
        missing=file.texts("missing", ()),
        wide=file.texts("wide", ()),
    )


def _comparisons(file: Settings) -> list[Comparison]:
    judged = Analysis(
        mde=file.number("mde") if file.has("mde") else None,
        floors=file.texts("floors", ()),
        min_answered=file.number("min_answered", 0.5),
        blank_is_refusal=file.flag("blank_is_refusal", False),
    )
    comparisons = []
    for each in file.tables("comparison"):
        analysis = (
            replace(judged, between=each.texts("between"))
            if each.has("between")
            else replace(judged, source=each.text("from"), target=each.text("to"))
        )
        comparisons.append(Comparison(analysis, each.text("label", "")))
        each.finish()
    if not comparisons:
        raise file.error("comparison", "is missing: write a [[comparison]] with from and to")
    return comparisons
