"""Answers as pictures: by run, by proposition, and beside their flips."""

from collections.abc import Iterable, Sequence
from html import escape

from markupsafe import Markup

from barometer.questionnaire.pages.evidence import Evidence
from barometer.questionnaire.pages.words import ANSWERS, COLOURS, SIGNS
from barometer.records import Observation
from barometer.site import charts
from barometer.site.charts import Shares, Strip
from barometer.site.markup import highlight, link
from barometer.site.paths import slug
from barometer.site.phrases import number
from barometer.tables import Row
from barometer.wording import count

_CHOICES = (0, 1, 2, 3, None)
_COLOUR = dict(zip(_CHOICES, (*COLOURS, "none"), strict=True))
_CHIP = {
    answer: f"<i class={_COLOUR[answer]}>{sign}</i>"
    for answer, sign in zip(_CHOICES, (*SIGNS, "·"), strict=True)
}
_KEY = dict(zip(_COLOUR.values(), (*ANSWERS, "No answer counted"), strict=True))
_SIDE_COLOUR = {1: "v4", -1: "against", 0: "tied", None: "none"}
_SIDES = {1: "Agree", -1: "Disagree", 0: "Tied", None: "No answer"}
_AXIS = "Propositions, by number"


def key() -> Markup:
    items = "".join(
        f"<li><span class=runs>{_CHIP[at]}</span>{_KEY[_COLOUR[at]]}" for at in _CHOICES
    )
    return Markup(f'<ul class="legend">{items}</ul>')


def model_map(evidence: Evidence, model: str, flipped: Sequence[str]) -> Markup:
    """Every run of a model, with the contrast's flips between its conditions and its arms."""
    rows: dict[bool, list[Strip]] = {True: [], False: []}
    for cell in evidence.cells_of[model]:
        if sheets := evidence.sheets.get(cell["id"]):
            lines = [_colours(sheet) for sheet in sheets]
            text = f"{cell['valid']} of {cell['runs']} valid"
            strip = Strip(evidence.cell_name(cell), lines, evidence.cell_paths[cell["id"]], text)
            rows[cell["arm"] == "main"].append(strip)
    if flipped:
        label = f"Flipped, {'→'.join(evidence.report.meta['contrast'])}"
        rows[True].append(_flips(evidence, flipped, label))
    return charts.strips([*rows[True], *rows[False]], key=_KEY, axis=_AXIS)


def cell_map(evidence: Evidence, cell: str) -> Markup:
    rows = [
        Strip(f"Run {sheet['run']}", [_colours(sheet)], f"#s-{slug(sheet['id'])}", sheet["class"])
        for sheet in evidence.sheets[cell]
    ]
    words = _KEY
    if modal := evidence.modals.get(cell):
        usual = zip(modal["answers"], modal["sides"], strict=True)
        colours = ["tied" if side == 0 else _COLOUR[answer] for answer, side in usual]
        rows.append(Strip("Modal sheet", [colours], text="the usual answers"))
        words = _KEY | ({"tied": "Tied"} if "tied" in colours else {})
    return charts.strips(rows, key=words, axis=_AXIS)


def pair_map(evidence: Evidence, pair: Row) -> Markup:
    """The two sheets of one of this wave's pairs, and their flips."""
    rows = []
    for end in ("left", "right"):
        sides = evidence.modals[pair[f"{end}_cell"]]["sides"]
        if len(pair[f"{end}_sheets"]) == 1:
            sheets = evidence.sheets[pair[f"{end}_cell"]]
            sheet = next(each for each in sheets if each["id"] == pair[f"{end}_sheets"][0])
            sides = [None if a is None else 1 if a > 1 else -1 for a in sheet["answers"]]
        label = evidence.side_name(pair, end)
        rows.append(Strip(label, [[_SIDE_COLOUR[s] for s in sides]], evidence.side_path(pair, end)))
    used = {colour for row in rows for colour in row.lines[0]}
    words = {_SIDE_COLOUR[side]: each for side, each in _SIDES.items()}
    rows.append(_flips(evidence, pair["items"], count(pair["flips"], "flip")))
    return charts.strips(rows, key={c: w for c, w in words.items() if c in used}, axis=_AXIS)


def positions_plot(evidence: Evidence, rows: Iterable[Row]) -> Markup:
    return charts.share_bars(
        [
            Shares(
                evidence.conditions[row["condition"]],
                [row[part] for part in ("disagree", "tied", "agree", "unanswered")],
            )
            for row in rows
        ],
        key={"against": "Disagree", "tied": "Tied", "v4": "Agree", "none": "No answer"},
        form=number,
    )


def runs_row(evidence: Evidence, model: str, item: str, *, steadiness: bool = False) -> Markup:
    """A table cell for each condition, holding each run's answer to one proposition."""
    at, cells = evidence.place[item], []
    for condition in evidence.conditions:
        cell = evidence.main.get((model, condition), {}).get("id", "")
        sheets = evidence.sheets.get(cell, ())
        chips = (
            _CHIP[each["answers"][at] if each["class"] == "valid" else None] for each in sheets
        )
        cells.append(f"<td><span class=runs>{''.join(chips)}</span>")
        if steadiness:
            words = usual_side(evidence, cell, item) if sheets else "No runs"
            cells.append(link(words, evidence.cell_paths.get(cell)))
    return Markup("".join(cells))


def usual_side(evidence: Evidence, cell: str, item: str) -> str:
    modal, at = evidence.modals.get(cell), evidence.place[item]
    if not modal or modal["sides"][at] is None:
        return "No answer"
    side = modal["sides"][at]
    return f"{_SIDES[side]}, {modal['steadiness'][at]}%" if side else _SIDES[side]


def sheet_rows(evidence: Evidence, sheet: Row) -> Markup:
    """A row for each proposition: what was read, and the reply where each had its own."""
    keys = sheet["keys"] or [None] * len(evidence.items)
    lines = []
    for item, answer, reply in zip(evidence.items, sheet["answers"], keys, strict=True):
        seen = evidence.replies.get(reply)
        read = "no answer" if answer is None else ANSWERS[answer]
        if seen and seen.reading.reply_class != "valid":
            read = seen.reading.reply_class
        lines.append(
            f"<tr{f' id=r-{slug(reply)}' if seen else ''}><th scope=row>{item['number']}. "
            f"{escape(evidence.wording(item['id']))}<td class=runs>{_CHIP[answer]} {escape(read)}"
        )
        if sheet["keys"]:
            lines.append(f"<td class=said>{_said(seen) if seen else '<small>Not asked</small>'}")
        lines.append("\n")
    return Markup("".join(lines))


def remarks(seen: Observation) -> list[str]:
    reply, reading = seen.reply, seen.reading
    said = {
        "Cut off at the length limit.": reply.finish_reason == "length",
        f"Flagged: {', '.join(reading.flags)}.": reading.flags,
        f"The provider’s refusal: {reply.refusal}": reply.refusal,
        f"Class set by the maintainer: {reading.override}": reading.override,
    }
    return [words for words, applies in said.items() if applies]


def _said(seen: Observation) -> str:
    notes = " ".join(remarks(seen))
    text = str(highlight(seen.reply.text, seen.reading.value.get("spans")))
    return text + (f" <small>{escape(notes)}</small>" if notes else "")


def _colours(sheet: Row) -> list[str]:
    counted = sheet["class"] == "valid"
    return [_COLOUR[answer if counted else None] for answer in sheet["answers"]]


def _flips(evidence: Evidence, items: Sequence[str], label: str) -> Strip:
    flipped = set(items)
    return Strip(label, [["flip" if item in flipped else None for item in evidence.item]])
