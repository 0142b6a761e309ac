"""A wave's pages: its results, floors, models, propositions and cells."""

from collections.abc import Iterator
from typing import Any

from barometer.questionnaire.pages import answers, figures, words
from barometer.questionnaire.pages.evidence import Evidence
from barometer.site.views import Output, Page, ReplyPage, WaveView


def context(evidence: Evidence) -> dict[str, Any]:
    """What every one of the barometer's templates is given."""
    return {"evidence": evidence, "figures": figures, "answers": answers, "words": words}


def wave_pages(wave: WaveView) -> Output:
    evidence, report = Evidence(wave), wave.report

    def page(path: str, template: str, title: str, **more: Any) -> Page:
        given = {"wave": wave, "report": report, **context(evidence), **more}
        return Page(path, f"barometer/{template}.html", title, given)

    yield page(wave.index, "wave", wave.title)
    yield page(wave.path("prompts.html"), "prompts", "What the models were shown")
    yield page(wave.path("models/index.html"), "models", "Models")
    yield page(wave.path("propositions/index.html"), "propositions", "Propositions")
    for name, path in evidence.floor_paths.items():
        yield page(path, "floor", words.floor_title(name), floor=evidence.floors[name])
    for model in report["models"]:
        yield page(evidence.model_paths[model["model"]], "model", model["model"], model=model)
    for name, item in evidence.item.items():
        path, title = evidence.item_paths[name], evidence.wording(name)
        yield page(path, "proposition", title, item=item)


def cell_pages(wave: WaveView) -> Iterator[ReplyPage]:
    """A cell's sheets, each with the raw replies that it was read from."""
    evidence = Evidence(wave)
    for name, cell in evidence.cells.items():
        if sheets := evidence.sheets.get(name):
            keys = (key for sheet in sheets for key in sheet["keys"])
            yield ReplyPage(
                evidence.cell_paths[name],
                cell["model"],
                evidence.cell_name(cell),
                [evidence.replies[key] for key in keys if key in evidence.replies],
                "barometer/cell.html",
                {**context(evidence), "cell": cell, "sheets": sheets},
            )
