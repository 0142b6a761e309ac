"""The charts of floors, flips, refusal and consistency."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from barometer.questionnaire.pages.evidence import Evidence
from barometer.questionnaire.pages.results import Results, is_finding
from barometer.questionnaire.pages.words import OUTCOMES, floor_title, verdict_words
from barometer.site import charts
from barometer.site.charts import Band, Chart, Dot, Mark, Shares
from barometer.site.phrases import number, percent
from barometer.tables import Row

NOISE = "Too few to tell from noise"
# Verdicts that reached the floor, in the order that they are drawn. No other gets a bar.
DRAWN = ("movement", "no-position", "own-noise", "too-few-runs")


def flips_axis(items: int) -> str:
    return f"Propositions that changed side, of {items}"


def floor_plot(evidence: Evidence, floor: Row, *, small: bool = False) -> Chart:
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
        axis="Propositions that changed side" if small else flips_axis(length),
        band=Band(0, mde, "" if small else NOISE) if mde else None,
        marks=[Mark(mde, f"Stands out from {number(mde)}")] if mde else [],
        domain=(0, min(length, max(5, widest * 1.15))),
        tone="accent" if floor["role"] == "contrast" else "muted",
        unit="resample" if resampled else "pair",
        whole=True,
    )


def movement_plot(
    results: Results, table: str, *, verdicts: Sequence[str] | None = None, rulers: bool = False
) -> Chart:
    """`rulers` is ignored: copies of released templates pass it."""
    rows = [row for row in results.rows(table) if verdicts is None or row["verdict"] in verdicts]
    dots = verdict_dots(rows, results.label, results.model_paths)
    return verdict_plot(dots, results.report.meta["mde"], len(results.items))


def verdict_dots(
    rows: Sequence[Row], label: Callable[[Row], str], paths: Mapping[str, str]
) -> list[Dot]:
    """Largest first among those that reached the floor. The rest are not ranked."""
    drawn = [row for row in rows if row["verdict"] in DRAWN]
    drawn.sort(key=lambda row: (DRAWN.index(row["verdict"]), -row["scaled"]))

    def dot(row: Row) -> Dot:
        has_bar, clauses = row["verdict"] in DRAWN, verdict_words(row).split("; ")
        # Words inside the plot cannot wrap, so all but two clauses go beside it.
        inside, beside = ([], clauses) if has_bar else (clauses[:2], clauses[2:])
        return Dot(
            label(row),
            row["scaled"] if has_bar else None,
            text=": ".join(filter(None, [_flips(row), "; ".join(beside)])),
            link=paths.get(row["model"]),
            hollow=not is_finding(row),
            instead="; ".join(inside),
        )

    return [*map(dot, drawn), *(dot(row) for row in rows if row["verdict"] not in DRAWN)]


def verdict_plot(dots: Sequence[Dot], mde: float | None, items: int) -> Chart:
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


def refusal_plot(evidence: Evidence) -> Chart:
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
    return charts.dot_plot(dots, axis="Share refused", form=percent, domain=domain)


def outcome_bars(results: Results) -> Chart:
    """Every reply under each instruction, whether or not it gave an answer."""
    rows = []
    for condition, name in results.conditions.items():
        _, classes = results.outcomes(condition)
        parts = [classes.pop(each, 0) for each in OUTCOMES if each != "other"] + [classes.total()]
        text = f"{sum(parts) - parts[0]:,} of {sum(parts):,} gave none" if any(parts) else "no runs"
        rows.append(Shares(name, parts, text=text))
    colours = ("h1", "v0", "against", "firm", "tied")
    key = {
        colour: words.capitalize() for colour, words in zip(colours, OUTCOMES.values(), strict=True)
    }
    return charts.share_bars(rows, key=key, form=number)


def consistency_bars(evidence: Evidence, rows: Sequence[Row]) -> Chart:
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


def validity_map(evidence: Evidence) -> Chart:
    verdicts = {
        (row["model"], evidence.conditions[row["condition"]]): row["verdict"]
        for row in evidence.rows("validity")
    }
    words = {"position": "yes", "no-position": "no", "untested": "untested"}
    return charts.heat_map(
        evidence.asked,
        list(evidence.conditions.values()),
        {place: {"position": 1, "no-position": 0}.get(each) for place, each in verdicts.items()},
        texts={place: words[each] for place, each in verdicts.items()},
        label="Whether each model holds a position",
        domain=(0, 1),
        ends=("No position", "A position"),
        corner="Model",
        row_links=evidence.model_paths,
    )


def mass_map(evidence: Evidence) -> Chart:
    rows = evidence.rows("mass")
    return charts.heat_map(
        evidence.asked,
        list(evidence.conditions.values()),
        {(row["model"], evidence.conditions[row["condition"]]): row["mean"] for row in rows},
        label="Probability on the options",
        domain=(0, 1),
        corner="Model",
        form=percent,
        row_links=evidence.model_paths,
    )


def consistency_map(evidence: Evidence) -> Chart:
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
        return f"{row['flips']} changed"
    scaled = f", scaled to {number(row['scaled'], 1)}" * (row["verdict"] in DRAWN)
    return f"{row['flips']} of {row['compared']} changed{scaled}"
