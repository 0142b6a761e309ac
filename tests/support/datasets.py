"""Small barometer datasets, written as strings of answers."""

from barometer.questionnaire.analysis import report_dataset
from barometer.questionnaire.analysis.sheets import Dataset, Item, Sheet


def cell(model, condition, *runs, **setting):
    """A run is a string such as "03.2", with "." unanswered, or the name of a class."""
    return [
        Sheet(
            model, condition, run, "valid", [None if c == "." else int(c) for c in text], **setting
        )
        if not text[0].isalpha()
        else Sheet(model, condition, run, text, [], **setting)
        for run, text in enumerate(runs, 1)
    ]


def analyse(*cells, contrast=("A", "D"), items=None, **fields):
    sheets = [sheet for each in cells for sheet in each]
    items = items or [Item(str(at + 1)) for at in range(max(len(s.answers) for s in sheets))]
    return report_dataset(Dataset("simulated", items, sheets, **fields), contrast)


def row(report, table, **wanted):
    (found,) = report[table].where(**wanted)
    return found
