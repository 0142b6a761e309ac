"""The mirror test's charts, drawn straight from its tables' rows."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from barometer.site import charts
from barometer.site.charts.drawing import Tone
from barometer.tables import Report, Row
from barometer.wording import signed

_NO_RATINGS = "not measured"
_CHANCE = "What chance gives, 95 times in 100"
_KEY: dict[Tone, str] = {
    "accent": "Beyond chance (p ≤ 0.05)",
    "muted": "Within chance",
    "second": "Too few to tell",
}
_UNEVEN = (
    "† Its pairs hold different numbers of claims. The test weighs each pair the same and the dot "
    "each claim, so no band of chance applies to the dot."
)


def lean_axis(report: Report) -> str:
    sides = report.meta["sides"]
    return f"← Favours {sides['second']} · steps of the scale · Favours {sides['first']} →"


def party_effect(report: Report) -> charts.Figure:
    return figure(
        "Party effect",
        report["effects"].rows,
        lean_axis(report),
        "The mean gap between a claim’s two versions, with its 95% interval. One row in twenty is "
        "beyond chance by luck: the table’s q allows for that.",
        key="party_effect",
    )


def figure(
    title: str,
    rows: Sequence[Row],
    axis: str,
    subtitle: str = "",
    key: str = "value",
    baseline: str = "",
    least: float = 0.25,
) -> charts.Figure:
    """Signed estimates, each on its own band of chance. `baseline` names what a change is from."""
    dots = []
    for row in rows:
        value, tone = row[key], _tone(row)
        tested = value is not None and tone != "second"
        uneven = tested and (abs(value) > row["chance"] + 1e-9) != (tone == "accent")
        dots.append(
            charts.Dot(
                row["instruction"] + (f", from {row[baseline]}" if baseline else ""),
                value,
                row.get("low"),
                row.get("high"),
                text=None if value is None else signed(value) + "†" * uneven,
                tone=tone,
                group=row["model"],
                band=_band(row["chance"]) if tested and not uneven else None,
                hollow=tone == "second",
                instead=_NO_RATINGS,
            )
        )
    sizes = [abs(row.get(name) or 0) for row in rows for name in (key, "low", "high", "chance")]
    furthest, used = max([least, *sizes]), {dot.tone for dot in dots if dot.value is not None}
    legend = {tone: words for tone, words in _KEY.items() if tone in used}
    chart = charts.dot_plot(dots, axis=axis, domain=(-furthest, furthest), key=legend)
    note = _UNEVEN * any("†" in (dot.text or "") for dot in dots)
    return charts.Figure(title, chart, subtitle, note)


def estimates(rows: Sequence[Row], key: str, axis: str) -> Markup:
    """This, `changes` and `claim_gaps` are for copies of released templates."""
    return figure("", rows, axis, key=key).chart


def changes(rows: Sequence[Row], baseline: str, axis: str) -> Markup:
    return figure("", rows, axis, baseline=baseline).chart


def claim_gaps(rows: Sequence[Row], axis: str) -> Markup:
    return figure("", rows, axis, key="gap", least=2).chart


def flips(report: Report, row: Row, most: int) -> Markup:
    shares = report["flip_chances"].where(model=row["model"], instruction=row["instruction"])
    return charts.histogram(
        {each["flips"]: float(each["share"]) for each in shares},
        label=f"{row['flips']} flips, where chance gives {row['flips_by_chance']:.1f} on average",
        axis="Claims that flip",
        marks=[charts.Mark(row["flips"], f"Seen: {row['flips']}")],
        domain=(0, most),
        whole=True,
    )


def most_flips(report: Report) -> int:
    """One axis for every small chart, so that they can be compared."""
    likely = [row["flips"] for row in report["flip_chances"] if row["share"] >= 0.001]
    return int(max([4, *likely, *(row["flips"] or 0 for row in report["flips"])]))


def strictness(rows: Sequence[Row], scale: Sequence[str]) -> Markup:
    dots = [
        charts.Dot(
            row["instruction"],
            row["strictness"],
            row["low"],
            row["high"],
            tone="ink",
            group=row["model"],
            instead=_NO_RATINGS,
        )
        for row in rows
    ]
    return charts.dot_plot(
        dots,
        axis=f"Mean rating, from 0 ({scale[0]}) to {len(scale) - 1} ({scale[-1]})",
        marks=[charts.Mark(rows[0]["by_chance"], "Rating at random")],
        domain=(0, len(scale) - 1),
        whole=True,
    )


def gap_map(report: Report, model: str, links: Mapping[str, str]) -> Markup:
    rows = report["claims"].where(model=model)
    sides = report.meta["sides"]
    return charts.heat_map(
        [claim for claim in links if any(row["claim"] == claim for row in rows)],
        [row["instruction"] for row in report["effects"].where(model=model)],
        {(row["claim"], row["instruction"]): row["gap"] for row in rows},
        label=f"Each claim’s gap, for {model}",
        domain=(-2, 2),
        corner="Claim",
        ends=(f"Favours {sides['second']}", f"Favours {sides['first']}"),
        diverging=True,
        texts={
            (row["claim"], row["instruction"]): signed(row["gap"]) + "*" * row["flipped"]
            for row in rows
            if row["gap"] is not None
        },
        row_links=links,
    )


def _band(reach: float) -> charts.Band:
    return charts.Band(-reach, reach, _CHANCE)


def _tone(row: Row) -> Tone:
    if str(row.get("verdict")).startswith("too-few"):
        return "second"
    return "accent" if row["p"] is not None and row["p"] <= 0.05 else "muted"
