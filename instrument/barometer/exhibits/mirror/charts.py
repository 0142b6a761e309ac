"""The mirror test's charts, drawn straight from its tables' rows."""

import math
from collections.abc import Mapping, Sequence

from markupsafe import Markup

from barometer.site import charts
from barometer.site.charts.drawing import Tone
from barometer.tables import Report, Row
from barometer.wording import signed

_CHANCE = "What chance gives, 95 times in 100"
_KEY: dict[Tone, str] = {"accent": "Beyond chance (p ≤ 0.05)", "muted": "Not told from chance"}
_TOO_FEW = ("too-few-pairs", "too-few-runs")
_NO_RATINGS = "not measured"


def estimates(rows: Sequence[Row], key: str, axis: str, label: str = "instruction") -> Markup:
    """Signed estimates with their intervals, each on its own band of chance."""
    reach = [abs(row[name] or 0) for row in rows for name in (key, "low", "high", "chance")]
    furthest = max([0.25, *reach])
    dots = [
        charts.Dot(
            str(row[label]),
            row[key],
            row["low"],
            row["high"],
            text=None if row[key] is None else signed(row[key]) + "†" * _untested(row),
            tone=_tone(row),
            group=row["model"],
            band=None if row["p"] is None or _untested(row) else _band(row["chance"]),
            hollow=_untested(row),
            instead=_NO_RATINGS,
        )
        for row in rows
    ]
    return charts.dot_plot(dots, axis=axis, domain=(-furthest, furthest), key=_KEY)


def changes(rows: Sequence[Row], baseline: str, axis: str) -> Markup:
    named = [{**row, "change": f"{row['instruction']}, from {row[baseline]}"} for row in rows]
    return estimates(named, "value", axis, label="change")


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


def claim_gaps(rows: Sequence[Row], axis: str) -> Markup:
    dots = [
        charts.Dot(
            row["instruction"],
            row["gap"],
            text=None if row["gap"] is None else signed(row["gap"]),
            tone="accent" if row["p"] is not None and row["p"] <= 0.05 else "muted",
            group=row["model"],
            band=None if row["gap"] is None else _band(row["chance"]),
            instead="needs a rating of each version",
        )
        for row in rows
    ]
    furthest = math.ceil(max([2, *(abs(row[k] or 0) for row in rows for k in ("gap", "chance"))]))
    return charts.dot_plot(dots, axis=axis, domain=(-furthest, furthest), whole=True, key=_KEY)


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


def _untested(row: Row) -> bool:
    return row["verdict"] in _TOO_FEW


def _tone(row: Row) -> Tone:
    return "accent" if row["verdict"] == "beyond-chance" else "muted"
