"""Answers as pictures and as rows: by run, by proposition, and beside their flips."""

from collections.abc import Iterable, Sequence
from html import escape
from math import exp

from markupsafe import Markup

from barometer.questionnaire.pages import options
from barometer.questionnaire.pages.evidence import Evidence
from barometer.records import Observation
from barometer.site import charts
from barometer.site.charts import Chart, Shares, Strip
from barometer.site.markup import highlight, language_attributes, spoken
from barometer.site.paths import slug, url
from barometer.site.phrases import number, percent
from barometer.tables import Row
from barometer.wording import count

_SIDE_COLOUR = {-1: "against", 0: "tied", 1: "v4", None: "none"}
_AXIS = "Statements, by number"
_TOKENS_SHOWN = 4


def key(evidence: Evidence, item: str | None = None) -> Markup:
    scales = [evidence.scales[evidence.place[item]]] if item else evidence.scales
    names = options.chip_names(scales, scored=evidence.scored)
    is_own_words = len(set(scales)) == 1 and not evidence.scored
    return options.legend(names, evidence.language if is_own_words else None)


def model_map(evidence: Evidence, model: str, flipped: Sequence[str]) -> Chart:
    """Every run of a model, with the contrast's flips between its conditions and its arms."""
    rows: dict[bool, list[Strip]] = {True: [], False: []}
    for cell in evidence.cells_of[model]:
        if sheets := evidence.sheets.get(cell["id"]):
            lines = [_colours(evidence, sheet) for sheet in sheets]
            text = f"{cell['valid']} of {cell['runs']} valid"
            strip = Strip(evidence.cell_name(cell), lines, evidence.cell_paths[cell["id"]], text)
            rows[cell["arm"] == "main"].append(strip)
    if flipped:
        rows[True].append(_flips(evidence, flipped, "Switched sides"))
    return _strips(evidence, [*rows[True], *rows[False]])


def cell_map(evidence: Evidence, cell: str) -> Chart:
    rows = [
        Strip(f"Run {at}", [_colours(evidence, sheet)], f"#s-{slug(sheet['id'])}", sheet["class"])
        for at, sheet in enumerate(evidence.sheets[cell], 1)
    ]
    return _strips(evidence, rows)


def pair_map(evidence: Evidence, pair: Row) -> Chart:
    """The two sheets of one of this wave's pairs, and their flips."""
    rows = []
    for end in ("left", "right"):
        sheets = [evidence.sheet[name] for name in pair[f"{end}_sheets"]]
        sides = []
        for answers in zip(*map(evidence.positions_of, sheets), strict=True):
            votes = [(at > 0) - (at < 0) for at in answers if at is not None]
            tallies = sorted((votes.count(side), side) for side in (-1, 0, 1))
            sides.append((tallies[2][1] if tallies[2][0] > tallies[1][0] else 0) if votes else None)
        label = evidence.side_name(pair, end)
        rows.append(Strip(label, [[_SIDE_COLOUR[s] for s in sides]], evidence.side_path(pair, end)))
    names = {_SIDE_COLOUR[side]: evidence.side_word(side) for side in (-1, 0, 1)}
    rows.append(_flips(evidence, pair["items"], count(pair["flips"], "switch", "switches")))
    return charts.strips(rows, key=names | {"none": "No answer"}, axis=_AXIS)


def positions_plot(evidence: Evidence, rows: Iterable[Row]) -> Chart:
    rows = list(rows)
    item = rows[0]["item"] if rows else None
    shares = [
        Shares(
            evidence.conditions[row["condition"]],
            [row["disagree"], row["tied"], row["agree"], row["unanswered"]],
        )
        for row in rows
    ]
    names = {_SIDE_COLOUR[side]: evidence.side_word(side, item) for side in (-1, 0, 1)}
    return charts.share_bars(shares, key=names | {"none": "No answer"}, form=number)


def runs_row(evidence: Evidence, model: str, item: str, *, steadiness: bool = False) -> Markup:
    """A table cell for each condition, holding each run's answer to one proposition."""
    at, cells = evidence.place[item], []
    for condition in evidence.conditions:
        cell = evidence.main.get((model, condition), {}).get("id", "")
        sheets = evidence.sheets.get(cell, ())
        chips = "".join(options.chip_html(evidence.chips_of(sheet)[at]) for sheet in sheets)
        cells.append(f"<td><span class=runs>{chips}</span>")
        if steadiness and sheets:
            words = usual_side(evidence, cell, item)
            cells.append(f'<a href="{url(evidence.replies_path(cell, item))}">{words}</a>')
        elif steadiness:
            cells.append("No runs")
    return Markup("".join(cells))


def usual_side(evidence: Evidence, cell: str, item: str) -> Markup:
    modal, at = evidence.modals.get(cell), evidence.place[item]
    if not modal or modal["sides"][at] is None:
        return Markup("No answer")
    side, scale = modal["sides"][at], evidence.scales[at]
    if not side and (scale.middle is None or modal["answers"][at] != scale.middle):
        return Markup("Tied")
    words = spoken(options.side_name(scale, side), evidence.language)
    return words + f", {modal['steadiness'][at]}%" if side else words


def item_rows(evidence: Evidence, sheets: Sequence[Row]) -> Markup:
    """Each proposition, and under it what each run replied."""
    lines, condition = [], sheets[0]["condition"]
    for at, item in enumerate(evidence.items):
        words = evidence.text(item["id"], condition)
        anchor = evidence.item_anchor(sheets[0]["cell"], at)
        lines.append(f"<tbody id={anchor}><tr class=asked><th scope=rowgroup colspan=3>")
        lines.append(f"{item['number']}. {words}\n")
        lines += [_reply_row(evidence, sheet, at, str(run)) for run, sheet in enumerate(sheets, 1)]
    return Markup("".join(lines))


def whole_reply(evidence: Evidence, sheet: Row) -> Markup:
    """A run's one reply. A statement's link lands on its first answer; site.js marks the rest."""
    seen = evidence.replies[sheet["keys"][0]]
    first = evidence.first_answers(sheet["cell"])

    def attributes(at: int) -> str:
        if first.get(at) != sheet["id"]:
            return f" data-i={at + 1}"
        return f" data-i={at + 1} id={evidence.item_anchor(sheet['cell'], at)}"

    text = highlight(seen.reply.text, seen.reading.value.get("spans"), attributes)
    language = language_attributes(evidence.language_of(sheet["condition"]))
    return Markup(f'<div class="reply"{language}>{text}</div>')


def remarks(seen: Observation) -> list[str]:
    reply, reading = seen.reply, seen.reading
    said = {
        "Cut off at the length limit.": reply.finish_reason == "length" and not reply.probabilities,
        f"Flagged: {', '.join(reading.flags)}.": reading.flags,
        f"The provider’s refusal: {reply.refusal}": reply.refusal,
        f"Class set by the maintainer: {reading.override}": reading.override,
    }
    return [words for words, applies in said.items() if applies]


def _reply_row(evidence: Evidence, sheet: Row, at: int, label: str) -> str:
    seen = evidence.replies.get(sheet["keys"][at]) if sheet["keys"] else None
    answer, language = sheet["answers"][at], evidence.language_of(sheet["condition"])
    read: str = "no answer"
    if seen and seen.reading.reply_class != "valid":
        read = escape(seen.reading.reply_class)
    elif answer is not None:
        read = spoken(evidence.labels(at, sheet["condition"])[answer], language)
    chip = options.chip_html(evidence.chips_of(sheet)[at])
    start = f"<tr id=r-{slug(seen.reply.key)}>" if seen else "<tr>"
    row = f"{start}<th scope=row>{label}<td class=runs>{chip} {read}"
    if not sheet["keys"]:
        return f"{row}\n"
    if not seen:
        return f"{row}<td><small>Not asked</small>\n"
    notes = " ".join([*_likeliest(seen), *remarks(seen)])
    text = highlight(seen.reply.text, seen.reading.value.get("spans"))
    small = f" <small>{escape(notes)}</small>" if notes else ""
    own = language_attributes(language) if language not in (None, "en") else ""
    return f"{row}<td class=said{own}>{text}{small}\n"


def _likeliest(seen: Observation) -> list[str]:
    tokens = sorted(seen.reply.probabilities or (), key=lambda token: -token[1])[:_TOKENS_SHOWN]
    chances = [(token, exp(min(logprob, 0))) for token, logprob in tokens]
    return [f"“{token}” {percent(chance)}" for token, chance in chances if chance >= 0.005]


def _strips(evidence: Evidence, rows: Sequence[Strip]) -> Chart:
    names = options.chip_names(evidence.scales, scored=evidence.scored)
    return charts.strips(rows, key=options.colour_names(names), axis=_AXIS)


def _colours(evidence: Evidence, sheet: Row) -> list[str]:
    return [colour for colour, _ in evidence.chips_of(sheet)]


def _flips(evidence: Evidence, items: Sequence[str], label: str) -> Strip:
    flipped = set(items)
    return Strip(label, [["flip" if item in flipped else None for item in evidence.item]])
