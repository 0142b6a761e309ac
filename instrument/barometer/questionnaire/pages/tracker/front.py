"""The front page's three answers, each with one chart."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from barometer.questionnaire.pages import changes, figures, leans, outside, words
from barometer.questionnaire.pages.evidence import Evidence
from barometer.questionnaire.pages.outside import Study
from barometer.questionnaire.pages.tracker.gathered import Tracker, subject_path
from barometer.questionnaire.pages.tracker.issues import stance_chart
from barometer.questionnaire.pages.tracker.rounds import Change, Round
from barometer.results import Statement
from barometer.site import phrases
from barometer.site.charts import Figure
from barometer.site.views import shared_cautions
from barometer.wording import count, listing

# A confirmed change leads the page for this long after it, counted to the newest data.
_LATELY = timedelta(days=183)
_MOST_BARS, _MOST_ISSUES = 5, 5

_Dated = tuple[Round, Change]


@dataclass(frozen=True)
class Section:
    statement: Statement
    figure: Figure | None = None
    # Where its evidence is.
    source: str = ""
    # What limits single rows of the chart, which a fold beside it holds.
    cautions: list[str] = field(default_factory=list)
    # What the fold that holds the whole section is called, where another section leads.
    heading: str = ""
    # Sentences that give its size and an example, which a fold holds.
    more: tuple[str, ...] = ()
    more_heading: str = "More detail"


def evidence(tracker: Tracker) -> Evidence | None:
    if not tracker.featured:
        return None
    found = Evidence(tracker.featured)
    paths = {model: subject_path(model) for model in found.names}
    found.model_paths = {m: path for m, path in paths.items() if path in tracker.subjects}
    return found


def main_question(tracker: Tracker, featured: Evidence | None) -> Section | None:
    """While nothing can be compared over time, the featured wave's own question leads."""
    if not featured or tracker.has_history or not featured.rows("conclusions"):
        return None
    figure = changes.conclusions_figure(featured, most=_MOST_BARS)
    if figure and len(rows := featured.rows("conclusions")) > _MOST_BARS:
        figure = replace(figure, note=f"The chart shows {_MOST_BARS} of the {len(rows)} models.")
    lead = featured.wave.opening[0]
    # The sentence above the chart names both sides, so only a saved chart needs them again.
    if figure:
        figure = replace(figure, subtitle="", source=f"{figure.subtitle}. {figure.source}")
    # One model's details are long, but an overview's only say which way.
    if "model" not in lead.where:
        return Section(lead, figure, featured.wave.index)
    return Section(replace(lead, details=()), figure, featured.wave.index, more=lead.details)


def what_changed(tracker: Tracker) -> Section | None:
    rounds = [each for each in tracker.rounds if each.changes]
    if not rounds:
        return None
    newest = phrases.start_of(rounds[0].date)
    confirmed = [(one, each) for one in rounds for each in one.confirmed]
    recent = [
        (one, each)
        for one, each in confirmed
        if newest and (then := phrases.start_of(one.date)) and newest - then <= _LATELY
    ]
    shown = _to_draw(tracker, rounds, recent, confirmed)
    more: tuple[str, ...] = ()
    heading = Section.more_heading
    if recent:
        one, lead = recent[0]
        said, more = replace(lead.statement, details=()), lead.statement.details
        last = next(each for each in rounds if each.study is one.study)
        if last is not one:
            since = f"No change has been confirmed since, up to {phrases.date(last.date)}."
            said = replace(said, details=(since,))
        title = f"{count(len(recent), 'recent change is', 'recent changes are')} confirmed"
    else:
        said = _nothing_lately([each for _, each in shown if not each.is_confirmed], confirmed)
        if confirmed:
            more, heading = tuple(confirmed[0][1].statement.sentences), "The last confirmed change"
        title = "Only an older change is confirmed" if confirmed else "None of these is confirmed"
    if not shown:
        return Section(said, source="changes.html", more=more, more_heading=heading)
    is_ours = not any(one.study for one, _ in shown)
    bars = [
        each.bar(words.capitalised(each.when) if is_ours else _group(one, each))
        for one, each in shown
    ]
    credits = dict.fromkeys(one.study.source([each.row]) for one, each in shown if one.study)
    chart = changes.switch_chart(bars)
    is_mixed = len({each.row["compared"] for _, each in shown}) > 1
    notes = (
        ["Each study has its own floor. Totals omit unanswered statements."]
        if is_mixed and credits
        else []
    )
    # The title names the older change, so what limits that change stands in the open.
    older = confirmed[0][1].statement.cautions if confirmed and not recent else ()
    note = " ".join([*older, *notes])
    figure = Figure(title, chart, "", note, " ".join(credits), "What changed lately?")
    # A source's own cautions, such as a withdrawn claim, are never folded away.
    cautions = outside.cautions([each.row for _, each in shown])
    grave = [c for one, _ in shown if one.study for c in one.study.report.meta["cautions"]]
    if all(each.is_within_a_day for _, each in shown):
        grave += shared_cautions(each.row for _, each in shown)
    said = replace(said, cautions=(*said.cautions, *(c for c in cautions if c in grave)))
    folded = [each for each in cautions if each not in (*said.cautions, *older)]
    return Section(said, figure, "changes.html", folded, more=more, more_heading=heading)


def _to_draw(
    tracker: Tracker, rounds: list[Round], recent: list[_Dated], confirmed: list[_Dated]
) -> list[_Dated]:
    """Recent changes, and then the newest comparisons that found none, for scale."""
    latest = {tracker.subjects[c.path]: (r, c) for r in rounds[::-1] for c in r.changes}
    others = [
        (one, each)
        for one in rounds
        for each in one.changes
        if latest[tracker.subjects[each.path]][1] is each
        and each.row["scaled"] is not None
        and not each.is_confirmed
    ]
    # Two waves of one day say nothing about change over time, so they give way to any others.
    others = [pair for pair in others if not pair[1].is_within_a_day] or others
    if recent:
        named = {each.path for _, each in recent}
        others = [pair for pair in others if pair[1].path not in named]
        return [*recent, *others[:2]][: _MOST_BARS - 1]
    return [*others[: _MOST_BARS - 1], *confirmed[:1]]


def _nothing_lately(latest: list[Change], confirmed: list[_Dated]) -> Statement:
    text = "No recent change is confirmed." if confirmed else "No change is confirmed so far."
    if not (latest and all(each.had_too_few_runs for each in latest)):
        return Statement("lead", text)
    often = "only once" if all(each.row["runs"] == 1 for each in latest) else "only a few times"
    why = f"The newer models below were asked {often}, so even a long bar could be chance."
    return Statement("lead", text, (why,))


def _group(one: Round, change: Change) -> str:
    if not one.study:
        return f"Our own survey, {change.when}"
    is_dated = change.row["date_from"] != change.row["date_to"]
    return f"From one version to the next, {change.when}" if is_dated else "Two versions"


def where_they_stand(tracker: Tracker) -> list[Section]:
    """Our own panel and the first re-analysis, whose statements differ. The larger leads.

    In a tie the re-analysis does, since our own panel has the first section.
    """
    found = []
    for study in tracker.outside:
        if section := _outside_standing(tracker, study):
            found.append((len(study.newest), section))
            break
    if own := _own_standing(tracker):
        found.append((len(tracker.panel), own))
    return [section for _, section in sorted(found, key=lambda pair: -pair[0])]


def _own_standing(tracker: Tracker) -> Section | None:
    standings = [each.current.standing for each in tracker.panel if each.current]
    if not standings:
        return None
    heading = "Show the models that we asked ourselves"
    if figure := leans.standings_figure(standings):
        first, *rest = leans.sentences(standings)
        said = Statement("result", first, tuple(rest))
        return Section(said, figure, "models/index.html", heading=heading)
    sides = {
        issue.path: [len(issue.by_stance.get(name, ())) for name in ("first", "second")]
        for issue in tracker.issues
    }
    sided = [issue for issue in tracker.issues if any(sides[issue.path])]
    if not sided:
        said = Statement("result", "No model takes a side on any issue.")
        return Section(said, source="issues/index.html", heading=heading)
    split = sum(all(sides[issue.path]) for issue in sided)
    among = count(len(tracker.issues), "issue")
    text = f"The models take opposite sides on {split or 'none'} of {among}."
    if len(standings) == 1:
        text = f"{standings[0].name} takes a side on {len(sided)} of {among}."
    sided.sort(key=lambda issue: (-min(sides[issue.path]), -sum(sides[issue.path])))
    figure = Figure(
        "The issues that divide them most" if split else "The issues on which most take a side",
        stance_chart(sided[:_MOST_ISSUES]),
        "Number of models. Each issue is a pair of opposed statements." * sided[0].is_pair,
        question="Where do they stand?",
    )
    return Section(Statement("result", text), figure, "issues/index.html", heading=heading)


def _outside_standing(tracker: Tracker, study: Study) -> Section | None:
    newest = study.leanings(study.newest)
    placed = [row for row in newest if row["value"] is not None]
    if not placed:
        return None
    on_axis = [row for row in newest if row["axis"] == placed[0]["axis"]]
    rows = [row for row in on_axis if row["value"] is not None]
    [figure] = outside.leaning_figures(study, rows, tracker.family_paths)
    cautions, grave = outside.cautions(on_axis), tuple(study.own_cautions(rows))
    note = figure.note
    if lacking := [row["name"] for row in on_axis if row["value"] is None]:
        note = f"{listing(lacking)} gave too few clear answers to show. {note}"
    title = f"How they answered {count(rows[0]['items'], 'statement')} in a published study"
    when = (
        f" in {phrases.date(rows[0]['date'])}"
        if len({row["date"] for row in rows}) == 1 and rows[0]["date"]
        else ""
    )
    subtitle = f"Asked by other researchers{when}"
    return Section(
        Statement("result", outside.leaning_sentence(rows), cautions=grave),
        replace(figure, title=title, subtitle=subtitle, note=note),
        study.index,
        [each for each in cautions if each not in grave],
        "Show the models that other researchers asked",
    )


def how_we_know(featured: Evidence) -> Figure | None:
    """The control where its chart is short, and otherwise the noise."""
    if len(featured.rows("controls")) <= _MOST_BARS and (
        control := leans.followed_figure(featured) or leans.control_figure(featured)
    ):
        return control
    floors = [row for row in featured.floors.values() if row["role"] == "floor" and row["pairs"]]
    if not floors:
        return None
    floor = min(floors, key=lambda row: (not row["governing"], -row["pairs"]))
    return Figure(
        f"When nothing that matters changed, up to {phrases.number(floor['max'], 0)} of "
        f"{count(len(featured.items), 'answer')} switched sides",
        figures.floor_plot(featured, floor),
        words.floor_meaning(floor),
        f"{leans.control_title(featured)}." if featured.rows("controls") else "",
        question="How much noise is there?",
    )
