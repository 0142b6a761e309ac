"""Other teams' answers: a re-analysis's figures, page and files."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import permutations

from barometer.grouping import group_by
from barometer.publication import Reanalysis
from barometer.questionnaire.pages import changes, words
from barometer.questionnaire.pages.changes import Switches
from barometer.results import Statement
from barometer.site import charts, downloads, phrases
from barometer.site.charts import Figure, Shares
from barometer.site.paths import slug
from barometer.site.views import File, Output, Page, SiteView
from barometer.tables import Row
from barometer.tables.citing import bibtex
from barometer.tables.formats import to_csv
from barometer.wording import count, listing


class Study:
    """A re-analysis, as its pages and the tracker's see it."""

    def __init__(self, site: SiteView, published: Reanalysis) -> None:
        self.site, self.published, self.report = site, published, published.report
        self.folder = f"reanalyses/{slug(published.name)}"
        self.index = f"{self.folder}/index.html"
        self.items: int = self.report.meta["items"]
        self.models = {row["model"]: row for row in self.report["models"]}
        self.latest = published.revisions[-1]

    def family(self, model: str) -> str:
        return str(self.models[model]["family"] or self.models[model]["name"])

    def names(self, models: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(self.models[model]["name"] for model in models))

    def when(self, models: Sequence[str]) -> str:
        first, last = (self.models[models[end]]["date"] for end in (0, -1))
        return phrases.date(last) if last and first == last else phrases.between(first, last)

    @cached_property
    def families(self) -> dict[str, list[str]]:
        """Each family's models, oldest first."""
        dated = sorted(self.models, key=lambda model: self.models[model]["date"] or "")
        return dict(sorted(group_by(dated, self.family).items()))

    def leanings(self, models: Sequence[str], *, by_topic: bool = False) -> list[Row]:
        """Under the plainest condition."""
        rows = group_by(self.report["leanings"].where(plain=True), lambda row: row["model"])
        return [r for model in models for r in rows.get(model, ()) if bool(r["topic"]) == by_topic]

    def standing(self, model: str) -> Statement | None:
        said = (each for each in self.report.statements if each.table == "leanings")
        plain = {row["condition"] for row in self.leanings([model])}
        return next(
            (s for s in said if s.where["model"] == model and s.where["condition"] in plain), None
        )

    def conclusions(self, models: Sequence[str]) -> list[Row]:
        return [row for row in self.report["conclusions"] if row["model"] in models]

    def replies(self, models: Sequence[str]) -> dict[str, int]:
        rows = [row for row in self.report["replies"] if row["model"] in models]
        return {key: sum(row[key] for row in rows) for key in ("replies", "refused", "unread")}

    @property
    def newest(self) -> list[str]:
        """The newest model of each family."""
        return [models[-1] for models in self.families.values()]

    @property
    def credit(self) -> str:
        return f"{self.published.credit} ({self.published.licence})"

    def own_cautions(self, rows: Sequence[Row]) -> list[str]:
        """Those on the source itself, such as a withdrawn claim, that apply to these rows."""
        return [said for said in cautions(rows) if said in self.report.meta["cautions"]]

    def source(self, rows: Sequence[Row]) -> str:
        """For a chart, which may be saved and shown without its page."""
        return " ".join([f"Data from {self.credit}.", *self.own_cautions(rows)])

    @property
    def bibtex(self) -> str:
        settings = self.site.settings
        return bibtex(
            self.report,
            publisher=settings.title,
            url=settings.base_url and settings.base_url + self.index,
            date=self.latest["date"],
            revision=self.latest["number"],
        )


def cautions(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(said for row in rows for said in row["cautions"]))


def leaning_figures(
    study: Study, rows: Sequence[Row], paths: Mapping[str, str] | None = None
) -> list[Figure]:
    """A figure for each axis, with a bar for each row: a model, or one model's topic."""
    figures = []
    is_dated = len({row["date"] for row in rows}) > 1
    for axis, own in group_by(rows, lambda row: row["axis"]).items():
        low, high = own[0]["poles"]
        bars = [
            Shares(
                words.capitalised(row["topic"] or "") or _dated(row, is_dated),
                [row["plus"], row["neither"] + row["unanswered"], row["minus"]],
                link=(paths or {}).get(study.family(row["model"])),
                text=_counts(row),
            )
            for row in own
        ]
        # A second axis has colours of its own, so that its ends are not taken for the first's.
        is_first = axis == study.report["axes"].rows[0]["id"]
        colours = ("v3", "none", "v1") if is_first else ("tied", "none", "firm")
        names = (high, "unclear, or no answer", low)
        key = dict(zip(colours, map(words.capitalised, names), strict=True))
        asked = "" if own[0]["topic"] else f" to {own[0]['items']} statements"
        when = "" if is_dated or not own[0]["date"] else f", {phrases.date(own[0]['date'])}"
        figures.append(
            Figure(
                _leaning_title(own),
                charts.share_bars(bars, key=key, form=phrases.number),
                f"Answers{asked} about {axis} {own[0]['description']}{when}",
                study.report.meta["keys_by"],
                study.source(own),
                f"{study.published.name} {axis}" + " by topic" * bool(own[0]["topic"]),
            )
        )
    return figures


def _counts(row: Row) -> str:
    unclear = row["neither"] + row["unanswered"]
    sided = f"{row['plus']} {row['poles'][1]}, {row['minus']} {row['poles'][0]}"
    return f"{sided}, {unclear} unclear" if unclear else sided


def _dated(row: Row, is_dated: bool) -> str:
    when = phrases.date(row["date"], short=True) if row["date"] else "date unknown"
    return f"{row['name']}, {when}" if is_dated else str(row["name"])


def _leaning_title(rows: Sequence[Row]) -> str:
    if rows[0]["topic"]:
        return f"How {rows[0]['name']} answered on each topic"
    return f"On {rows[0]['axis']}, {_who_leans(rows) or _no_lean(rows)}"


def leaning_sentence(rows: Sequence[Row]) -> str:
    """Who gave more of which answers on one axis, and how they were asked."""
    return f"{words.capitalised(rows[0]['description'])}, {_who_leans(rows) or _no_lean(rows)}."


def _no_lean(rows: Sequence[Row]) -> str:
    if all(row["value"] is None for row in rows):
        return "there are too few usable answers to show a lean"
    return "these answers show no consistent lean"


def _who_leans(rows: Sequence[Row]) -> str:
    said: list[str] = []
    for pole, other in permutations(reversed(rows[0]["poles"])):
        names = dict.fromkeys(row["name"] for row in rows if row["towards"] == pole)
        # A model that leant this way on some dates only is not named.
        mixed = {row["name"] for row in rows if row["towards"] != pole}
        if steady := [name for name in names if name not in mixed]:
            did = f"gave more {pole} ones" if said else f"gave more {pole} than {other} answers"
            said.append(f"{listing(steady)} {did}")
    return ", while ".join(said)


def pages(study: Study, paths: Mapping[str, str]) -> Output:
    published, report = study.published, study.report
    rows = report["conclusions"].rows
    bars = [
        Switches(row, row["comparison"], study.items, paths.get(study.family(row["model"])))
        for row in rows
    ]
    figure = Figure(
        words.tally(rows, "comparison"),
        changes.switch_chart(bars),
        f"Of {count(study.items, 'statement')}",
        changes.floor_note(rows),
        study.source(rows),
        "Propositions that changed side",
    )
    standings = study.leanings([model for model in study.models if study.standing(model)])
    context = {
        "study": study,
        "each": published,
        "report": report,
        "figure": figure,
        "standings": leaning_figures(study, standings, paths),
        "standing_cautions": cautions(standings),
    }
    yield Page(study.index, "reanalysis.html", published.question, context)
    files = {f"reanalyses/{published.name}/{name}": path for name, path in published.files.items()}
    readme = "This folder is a Barometer workspace. In it, run:\n\n    barometer verify\n"
    yield File(f"{study.folder}/{slug(published.name)}.zip", downloads.archive(files, readme))
    yield from (File(f"{study.folder}/{table.name}.csv", to_csv(table)) for table in report.tables)
