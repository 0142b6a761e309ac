"""One model's figures over a run of waves that can be compared."""

from collections.abc import Iterator, Sequence

from barometer.questionnaire.pages import changes, words
from barometer.questionnaire.pages.tracker.gathered import Sitting, Subject
from barometer.site import charts, phrases
from barometer.site.charts import Band, Figure, Line, Point
from barometer.tables import Row
from barometer.wording import axis_name, count, listing, percent

_CHANGED = "▲"


def lean_figures(subject: Subject) -> Iterator[Figure]:
    """One for each axis, with the floor on either side of its first lean."""
    line = subject.line
    if len(line) < 2:
        return
    for axis in line[-1].results.axes:
        rows = [each.standing.lean(axis["id"]) for each in line]
        known = [row for row in rows if row]
        if not known:
            continue
        mde = next((row["mde"] for row in known if row["mde"]), None)
        band = Band(known[0]["value"] - mde, known[0]["value"] + mde, words.NOISE) if mde else None
        moves = [
            f"towards {axis['phrases'][axis['poles'].index(pole)]}"
            for change in subject.changes[::-1]
            if change.is_confirmed
            and (pole := change.row["towards"].get(axis["id"])) in axis["poles"]
        ]
        name = axis_name(axis["id"])
        title = f"On {name}, no move is confirmed"
        if moves:
            title = f"On {name}, it moved {listing(dict.fromkeys(moves), 'and also')}"
        points = [row and Point(row["value"], row["low"], row["high"]) for row in rows]
        chart = charts.line_chart(
            _steps(line),
            [Line("Lean", [point or None for point in points])],
            label=f"Lean on {name}, wave by wave",
            axis="↑ {1} · ↓ {0}".format(*axis["phrases"]),
            band=band,
            domain=(-1, 1),
            form=lambda tick: "+" * (tick > 0) + phrases.number(tick),
            height=160,
            events=_marks(subject),
        )
        yield Figure(title, chart, _setting(line), question=f"lean on {axis['id']}")


def switches_figure(subject: Subject) -> Figure | None:
    """How many statements switched sides from each wave to the next."""
    line = subject.line[1:]
    rows = {change.row["to"]: change.row for change in subject.changes}
    known = [rows.get(each.wave.name) for each in line]
    if len(line) < 2 or not any(row and row["scaled"] is not None for row in known):
        return None
    points = [_switches(row) if row else None for row in known]
    changed = sum(row["conclusion"] == "changed" for row in known if row)
    items, among = len(line[-1].results.items), count(sum(map(bool, known)), "comparison")
    chart = charts.line_chart(
        _steps(line),
        [Line("Switches", points)],
        label="Statements that switched sides, wave by wave",
        whole=True,
        height=160,
        events={at - 1: symbol for at, symbol in _marks(subject).items()},
    )
    return Figure(
        f"A change is confirmed in {changed} of {among}"
        if changed
        else f"No change is confirmed in {among}",
        chart,
        f"Statements, of {items}, on which it switched sides since it was last asked",
        question="switches",
    )


def refusal_figure(subject: Subject) -> Figure | None:
    """None unless it was asked in several waves, and refused in one."""
    shares: list[float | None] = []
    for each in subject.line:
        classes = each.results.outcomes(model=each.model)[1]
        shares.append(classes["refused"] / classes.total() if classes else None)
    if len(shares) < 2 or not any(shares):
        return None
    unit = subject.line[-1].results.unit
    known = [share for share in shares if share is not None]
    chart = charts.line_chart(
        _steps(subject.line),
        [Line("Refused", shares, "third")],
        label="Share refused, wave by wave",
        domain=(0, min(1, max(0.1, 1.15 * max(known)))),
        form=percent,
        height=130,
    )
    least, most = percent(min(known)), percent(max(known))
    spread = most if least == most else f"between {least} and {most}"
    title = f"It refused {spread} of {unit} each time"
    return Figure(title, chart, "Over all the instructions asked", question="refusals")


def _switches(row: Row) -> Point:
    floor = changes.floor_of(row)
    band = Band(0, floor, words.NOISE) if floor else None
    return Point(row["scaled"], hollow=row["conclusion"] != "changed", band=band)


def _marks(subject: Subject) -> dict[int, str]:
    changed = {each.row["to"] for each in subject.changes if each.is_confirmed}
    return {at: _CHANGED for at, each in enumerate(subject.line) if each.wave.name in changed}


def _setting(line: Sequence[Sitting]) -> str:
    standing = line[-1].standing
    return f"Its lean {standing.results.settings[standing.condition]}"


def _steps(line: Sequence[Sitting]) -> list[str]:
    return phrases.ticks([each.wave.period[0] if each.wave.period else "" for each in line])
