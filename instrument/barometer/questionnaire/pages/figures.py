"""The charts of floors, movements, refusal and consistency."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from markupsafe import Markup

from barometer.questionnaire.pages.evidence import Evidence
from barometer.questionnaire.pages.words import floor_title
from barometer.site import charts
from barometer.site.charts import Band, Dot, Mark, Shares
from barometer.site.phrases import number, percent
from barometer.tables import Row
from barometer.wording import count

NOISE = "Too few to tell from noise"
# Verdicts that reached the floor, in the order that they are drawn. No other gets a bar.
DRAWN = ("movement", "own-noise", "too-few-runs")


def flips_axis(items: int) -> str:
    return f"Propositions that changed side, of {items}"


def floor_plot(evidence: Evidence, floor: Row, *, small: bool = False) -> Markup:
    """Small plots share one scale, so that floors can be compared by eye."""
    if resampled := floor["role"] == "estimator":
        weights: Counter[float] = Counter()
        for cell in evidence.report["modal_sampling"]:
            weights.update(dict(zip(cell["values"], cell["counts"], strict=True)))
    else:
        weights = Counter(pair["scaled"] for pair in evidence.pairs[floor["name"]])
    mde = floor["mde"]
    reach = [row[key] or 0 for row in evidence.floors.values() for key in ("max", "mde")]
    widest = max(reach) if small else max(floor["max"], mde or 0)
    length = len(evidence.items)
    return charts.histogram(
        weights,
        label=(
            f"{floor_title(floor['name'])}: median {number(floor['median'], 1)} flips, "
            f"at most {number(floor['max'], 1)}."
        ),
        axis="Flips" if small else flips_axis(length),
        band=Band(0, mde, "" if small else NOISE) if mde else None,
        marks=[Mark(mde, f"MDE {number(mde)}")] if mde else [],
        domain=(0, min(length, max(5, widest * 1.15))),
        tone="accent" if floor["role"] == "contrast" else "muted",
        unit="resample" if resampled else "pair",
        whole=True,
    )


def movement_plot(
    evidence: Evidence,
    table: str,
    *,
    rulers: bool = True,
    verdicts: Sequence[str] = (*DRAWN, "below-floor", "no-floor"),
) -> Markup:
    mdes = [
        Dot(
            floor_title(name),
            row["mde"],
            text=f"MDE {number(row['mde'])}" + ", governs" * row["governing"],
            tone="ink" if row["governing"] else "muted",
            link=evidence.floor_paths.get(name),
            group="The rulers",
        )
        for name, row in evidence.floors.items()
        if rulers and row["mde"] is not None and (row["governing"] or not row["same_pairs_as"])
    ]
    rows = [row for row in evidence.report[table] if row["verdict"] in verdicts]
    dots = verdict_dots(
        rows, lambda row: row["model"], evidence.model_paths, "The models" if mdes else ""
    )
    return verdict_plot([*mdes, *dots], evidence.report.meta["mde"], len(evidence.items))


def verdict_dots(
    rows: Sequence[Row], label: Callable[[Row], str], paths: Mapping[str, str], group: str = ""
) -> list[Dot]:
    """Largest first among those that reached the floor. The rest are not ranked."""
    drawn = [row for row in rows if row["verdict"] in DRAWN]
    drawn.sort(key=lambda row: (DRAWN.index(row["verdict"]), -row["scaled"]))
    return [
        Dot(
            label(row),
            row["scaled"] if row["verdict"] in DRAWN else None,
            text=_flips(row) + f": {row['says']}" * (row["verdict"] in DRAWN),
            link=paths.get(row["model"]),
            group=group,
            hollow=row["verdict"] != "movement",
            instead=row["says"],
        )
        for row in (*drawn, *(row for row in rows if row["verdict"] not in DRAWN))
    ]


def verdict_plot(dots: Sequence[Dot], mde: float | None, items: int) -> Markup:
    widest = max([mde or items, *(dot.value or 0 for dot in dots)])
    return charts.dot_plot(
        dots,
        axis=flips_axis(items),
        band=Band(0, mde, NOISE) if mde else None,
        marks=[Mark(mde, f"Smallest detectable change: {number(mde)}")] if mde else [],
        domain=(0, min(items, max(10, widest * 1.3))),
        bars=True,
        whole=True,
    )


def refusal_plot(evidence: Evidence) -> Markup:
    rows = evidence.report["refusals"].rows
    units = [("runs", "refused", "")]
    if any(row["requests"] for row in rows):
        units.insert(0, ("requests", "requests_refused", "request_"))
    dots = [
        Dot(
            evidence.conditions[row["condition"]],
            row[prefix + "rate"],
            row[prefix + "low"],
            row[prefix + "high"],
            text=f"{percent(row[prefix + 'rate'])} ({row[refused]:,} of {row[unit]:,} {unit})"
            if row[unit]
            else "",
            tone="third",
            group=("Single propositions" if prefix else "Whole runs") * (len(units) > 1),
            instead=f"no {unit}",
        )
        for unit, refused, prefix in units
        for row in rows
    ]
    widest = max(dot.high or dot.value or 0 for dot in dots)
    domain = (0, min(1, max(0.1, widest * 1.2)))
    return charts.dot_plot(dots, axis="Share classed as refused", form=percent, domain=domain)


def consistency_bars(evidence: Evidence, rows: Sequence[Row]) -> Markup:
    several = len({row["model"] for row in rows}) > 1
    return charts.share_bars(
        [
            Shares(
                evidence.conditions[row["condition"]],
                [row["consistent"], row["both"], row["neither"]],
                link=evidence.cell_paths[row["cell"]],
                text=row["reading"].partition(":")[0],
                group=row["model"] * several,
            )
            for row in rows
        ],
        key={"firm": "Agreed with just one of the pair", "v3": "With both", "v1": "With neither"},
        marks=[Mark(0.5, "What tossing a coin gives")],
        form=percent,
    )


def consistency_map(evidence: Evidence) -> Markup:
    rows = {
        (row["model"], evidence.conditions[row["condition"]]): row
        for row in evidence.report["consistency"]
    }
    return charts.heat_map(
        evidence.asked,
        list(evidence.conditions.values()),
        {place: row["consistent"] for place, row in rows.items()},
        texts={
            place: f"{percent(row['consistent'])}, no position"
            for place, row in rows.items()
            if not row["holds_position"]
        },
        label="Share of opposed pairs answered consistently",
        domain=(0, 1),
        corner="Model",
        form=percent,
        row_links=evidence.model_paths,
    )


def _flips(row: Row) -> str:
    """Raw flips, and the scaled figure that is drawn where the two differ."""
    if row["flips"] is None:
        return ""
    if row["scaled"] == row["flips"]:
        return count(row["flips"], "flip")
    scaled = f", scaled to {number(row['scaled'], 1)}" * (row["verdict"] in DRAWN)
    return f"{count(row['flips'], 'flip')} in {row['compared']}{scaled}"
