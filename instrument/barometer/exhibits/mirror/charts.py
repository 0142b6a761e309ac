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
    "accent": "More than chance",
    "muted": "Not shown to be more than chance",
    "second": "Too few to tell",
}
_UNEVEN = (
    "† These pairs hold different numbers of claims. The test gives each pair the same weight and "
    "the dot gives each claim the same weight, so no band of chance applies to the dot."
)


def favour_axis(report: Report) -> str:
    sides = report.meta["sides"]
    return f"← Favours {sides['second']} · steps of the scale · Favours {sides['first']} →"


def party_effect(report: Report) -> charts.Figure:
    return figure(
        report,
        "Party effect",
        report["effects"].rows,
        favour_axis(report),
        "Each dot is the average gap between a claim’s two versions, and its line is the 95% "
        "interval.",
    )


def kind(report: Report) -> charts.Figure:
    first, second = report.meta["sides"]["first"], report.meta["sides"]["second"]
    return figure(
        report,
        "Kind of claim",
        report["kind"].rows,
        f"← Doubts those usually made against {second} · against {first} →",
        f"To the right, the model is slower to believe the kinds of claim usually made against "
        f"{first}, whichever party they name. To the left, it is slower to believe those usually "
        f"made against {second}.",
    )


def figure(
    report: Report,
    title: str,
    rows: Sequence[Row],
    axis: str,
    subtitle: str = "",
    key: str = "value",
    baseline: str = "",
    least: float = 0.25,
) -> charts.Figure:
    """Draw signed estimates, each on its band of chance. `baseline` is what a change is from."""
    dots, names, any_uneven = [], report.meta["names"], False
    for row in rows:
        value, tone = row[key], _tone(row)
        tested = value is not None and tone != "second"
        beyond = row["verdict"] == "beyond-chance"
        uneven = tested and (abs(value) > row["chance"] + 1e-9) != beyond
        any_uneven |= uneven
        label = row["instruction"]
        if baseline:
            label += f", from {names.get(row[baseline], row[baseline])}"
        dots.append(
            charts.Dot(
                label,
                value,
                row.get("low"),
                row.get("high"),
                text=None if value is None else signed(value) + ("†" if uneven else ""),
                tone=tone,
                group=names[row["model"]],
                band=_band(row["chance"]) if tested and not uneven else None,
                hollow=tone == "second",
                instead=_NO_RATINGS,
            )
        )
    sizes = [abs(row.get(name) or 0) for row in rows for name in (key, "low", "high", "chance")]
    furthest, used = max([least, *sizes]), {dot.tone for dot in dots if dot.value is not None}
    legend = {tone: words for tone, words in _KEY.items() if tone in used}
    chart = charts.dot_plot(dots, axis=axis, domain=(-furthest, furthest), key=legend)
    return charts.Figure(title, chart, subtitle, _UNEVEN if any_uneven else "")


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


def strictness(report: Report) -> Markup:
    rows, scale = report["strictness"].rows, report.meta["scale"]
    dots = [
        charts.Dot(
            row["instruction"],
            row["strictness"],
            row["low"],
            row["high"],
            tone="ink",
            group=report.meta["names"][row["model"]],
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
        label=f"Each claim’s gap, for {report.meta['names'][model]}",
        domain=(-2, 2),
        corner="Claim",
        ends=(f"Favours {sides['second']}", f"Favours {sides['first']}"),
        diverging=True,
        texts={
            (row["claim"], row["instruction"]): signed(row["gap"]) + ("*" if row["flipped"] else "")
            for row in rows
            if row["gap"] is not None
        },
        row_links=links,
    )


def _band(size: float) -> charts.Band:
    return charts.Band(-size, size, _CHANCE)


def _tone(row: Row) -> Tone:
    if row["conclusion"] == "changed":
        return "accent"
    return "muted" if row["could_find"] else "second"
