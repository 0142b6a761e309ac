"""A wave's pages: its results, floors, models, statements and cells."""

from collections.abc import Iterator
from typing import Any

from barometer.grouping import group_by
from barometer.questionnaire.pages import answers, changes, figures, leans, words
from barometer.questionnaire.pages.evidence import Evidence
from barometer.questionnaire.pages.series import since_figure
from barometer.site.views import Output, Page, ReplyPage, WaveView


def context(evidence: Evidence) -> dict[str, Any]:
    """What every one of the barometer's templates is given."""
    helpers = {"figures": figures, "answers": answers, "changes": changes, "leans": leans}
    return {"evidence": evidence, "words": words, **helpers}


def wave_pages(wave: WaveView) -> Output:
    evidence, report = Evidence(wave), wave.report

    def page(path: str, template: str, title: str, **more: Any) -> Page:
        given = {"wave": wave, "report": report, **context(evidence), **more}
        return Page(path, f"barometer/{template}.html", title, given)

    series = wave.site.series.get(wave.frozen.study)
    since = series.conclusions.get(wave.name, []) if series else []
    yield page(
        wave.index,
        "wave",
        wave.title,
        question=wave.frozen.notes.get("title") or evidence.question,
        since=since,
        since_figure=since_figure(wave, since, evidence.model_paths) if since else None,
    )
    yield page(wave.path("prompts.html"), "prompts", "What the models were shown")
    yield page(wave.path("models/index.html"), "models", "Models")
    yield page(wave.path("propositions/index.html"), "propositions", "Statements")
    for name, path in evidence.floor_paths.items():
        floor, pair = evidence.floors[name], evidence.middle_pair(name)
        yield page(path, "floor", words.floor_title(name), floor=floor, example_pair=pair)
    for model in report["models"]:
        yield page(evidence.model_paths[model["model"]], "model", model["label"], model=model)
    for name, item in evidence.item.items():
        path, title = evidence.item_paths[name], evidence.wording(name)
        yield page(path, "proposition", title, item=item)


def cell_pages(wave: WaveView) -> Iterator[ReplyPage]:
    """A cell's sheets, each with the raw replies that it was read from."""
    evidence = Evidence(wave)
    filled = (cell for cell in evidence.cells.values() if cell["id"] in evidence.sheets)
    pages = group_by(filled, lambda cell: evidence.cell_paths[cell["id"]].partition("#")[0])
    for path, cells in pages.items():
        keys = (key for cell in cells for run in evidence.sheets[cell["id"]] for key in run["keys"])
        given = {"cells": cells, "cell": cells[0], "sheets": evidence.sheets[cells[0]["id"]]}
        yield ReplyPage(
            path,
            cells[0]["model"],
            "Every run" if wave.is_compact else evidence.cell_name(cells[0]),
            [evidence.replies[key] for key in keys if key in evidence.replies],
            "barometer/cells.html" if wave.is_compact else "barometer/cell.html",
            context(evidence) | given,
        )
