"""Every wave and re-analysis, gathered by model and by issue."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from barometer.grouping import group_by
from barometer.questionnaire.pages import words
from barometer.questionnaire.pages.evidence import model_path
from barometer.questionnaire.pages.leans import Standing
from barometer.questionnaire.pages.outside import Study
from barometer.questionnaire.pages.results import Results
from barometer.questionnaire.pages.tracker.issues import Answer, Issue, wording_of
from barometer.questionnaire.pages.tracker.rounds import Change, Round, outside_rounds, own_rounds
from barometer.site.paths import slug
from barometer.site.views import SiteView, WaveView
from barometer.study import MAIN_STUDY


def subject_path(name: str) -> str:
    """The page of a model id, or of a family's name in lower case."""
    return f"models/{slug(name)}.html"


@dataclass(frozen=True)
class Sitting:
    """One model in one of our waves."""

    wave: WaveView
    results: Results
    model: str

    @property
    def path(self) -> str:
        return model_path(self.wave, self.model)

    @property
    def contrast(self) -> Sequence[str] | None:
        ends: Sequence[str] | None = self.results.report.meta["contrast"]
        return ends

    @property
    def has_featured_contrast(self) -> bool:
        featured = self.wave.site.featured
        return featured is not None and self.contrast == featured.report.meta["contrast"]

    @property
    def standing(self) -> Standing:
        results, path = self.results, subject_path(self.model)
        condition = results.plain_condition or ""
        return Standing(results, self.model, condition, results.names[self.model], path)


@dataclass(eq=False)
class Subject:
    """A model under all its ids, or a family of other teams' models."""

    name: str
    path: str
    # Oldest first.
    sittings: list[Sitting] = field(default_factory=list)
    # Its models in each re-analysis, oldest first.
    outside: dict[Study, list[str]] = field(default_factory=dict)
    # Newest first.
    changes: list[Change] = field(default_factory=list)
    # The sittings that can be compared with the one that shows where it stands, which is last.
    line: list[Sitting] = field(default_factory=list)
    # The newest sitting of each other way of asking.
    elsewhere: list[Sitting] = field(default_factory=list)

    @property
    def current(self) -> Sitting | None:
        return self.line[-1] if self.line else None

    @property
    def featured_as(self) -> "Subject":
        """Under the name that it has in the featured wave, which the front page's charts use."""
        own = (each for each in self.sittings if each.wave is each.wave.site.featured)
        return next((replace(self, name=each.standing.name) for each in own), self)

    @property
    def compared(self) -> Sitting | None:
        """Its newest sitting with the featured wave's contrast, or else with any."""
        found = [each for each in self.sittings[::-1] if each.contrast]
        return next((each for each in found if each.has_featured_contrast), next(iter(found), None))


class Tracker:
    def __init__(self, site: SiteView) -> None:
        self.site = site
        self.featured = site.featured
        kept = [wave for wave in site.readings if not wave.is_archived]
        # An unfinished wave's figures may change, so it counts only while there is no other.
        self.waves = [wave for wave in kept if wave.data.finished or wave is self.featured]
        self.results = {wave.name: Results(wave.report) for wave in self.waves}
        self.outside = [Study(site, each) for each in site.reanalyses]
        series = site.series.get(MAIN_STUDY)
        self._series = series.report if series else None
        rows = self._series["waves"].rows if self._series else []
        self._baselines = {row["wave"]: row["baseline"] for row in rows}
        # By address. A model that has had several ids has a page at each.
        self.subjects: dict[str, Subject] = {}
        self._gather_own()
        self.family_paths = self._gather_outside()
        self.rounds = self._rounds()
        for change in (each for one in self.rounds for each in one.changes):
            self.subjects[change.path].changes.append(change)

    def _gather_own(self) -> None:
        renamed = self._series["events"].where(event="same") if self._series else []
        earlier = {(row["wave"], row["model"]): row["before"] for row in renamed}
        for wave in self.waves:
            results = self.results[wave.name]
            asked = dict.fromkeys(model.id for model in wave.frozen.asked)
            for model in (each for each in results.names if each in asked):
                path, was = subject_path(model), earlier.get((wave.name, model))
                if was and was not in asked and subject_path(was) in self.subjects:
                    self.subjects.setdefault(path, self.subjects[subject_path(was)])
                subject = self.subjects.setdefault(path, Subject("", path))
                subject.name, subject.path = results.names[model], path
                if results.main.get((model, results.plain_condition or ""), {}).get("runs"):
                    subject.sittings.append(Sitting(wave, results, model))
        for subject in self.subjects.values():
            if subject.sittings:
                lines = group_by(subject.sittings, lambda each: self._baseline(each.wave))
                lead = self._baseline(self.featured) if self.featured else ""
                wanted = lead if lead in lines else self._baseline(subject.sittings[-1].wave)
                subject.line = lines[wanted]
                subject.elsewhere = [own[-1] for name, own in lines.items() if name != wanted]

    def _gather_outside(self) -> dict[str, str]:
        paths = {}
        for study in self.outside:
            for family, models in study.families.items():
                paths[family] = path = subject_path(family.lower())
                self.subjects.setdefault(path, Subject(family, path)).outside[study] = models
                for model in models:
                    if own := self.subjects.get(subject_path(model)):
                        own.outside.setdefault(study, [model])
        return paths

    def _rounds(self) -> list[Round]:
        rounds = [r for study in self.outside for r in outside_rounds(study, self.family_paths)]
        if self._series:
            paths = {model: subject_path(model) for r in self.results.values() for model in r.names}
            names = {m: name for r in self.results.values() for m, name in r.names.items()}
            finished = [wave for wave in self.waves if wave.data.finished]
            rounds += own_rounds(self._series, finished, names, paths)
        return sorted(rounds, key=lambda each: each.date)[::-1]

    def _baseline(self, wave: WaveView) -> str:
        return str(self._baselines.get(wave.name, wave.name))

    @cached_property
    def own(self) -> list[Subject]:
        """The models that we have asked, by name."""
        asked = (each for each in dict.fromkeys(self.subjects.values()) if each.sittings)
        return sorted(asked, key=lambda each: words.natural(each.name))

    @cached_property
    def families(self) -> list[Subject]:
        """In the order of the re-analyses."""
        return [self.subjects[path] for path in dict.fromkeys(self.family_paths.values())]

    @cached_property
    def panel(self) -> list[Subject]:
        """Those asked in the featured wave, or in a later one that compares with it."""
        if not (featured := self.featured) or featured not in self.waves:
            return []
        since = self.waves[self.waves.index(featured) :]
        line = {wave for wave in since if self._baseline(wave) == self._baseline(featured)}
        return [each for each in self.own if each.current and each.current.wave in line]

    @property
    def has_history(self) -> bool:
        """Whether the featured wave can be compared with another, over more than a day."""
        lead = self.featured and self._baseline(self.featured)
        return any(
            change.is_confirmed or not change.is_within_a_day
            for one in self.rounds
            if one.wave and self._baseline(one.wave) == lead
            for change in one.changes
        )

    @cached_property
    def issues(self) -> list[Issue]:
        """Matched by their wording, since another questionnaire may reuse an id."""
        found: dict[tuple[str, ...], Issue] = {}
        paths = set()
        for wave in self.waves:
            for halves in self.results[wave.name].issues:
                if (wording := wording_of(halves)) in found:
                    continue
                name = halves[0]["pair"] or halves[0]["id"]
                path = f"issues/{slug(name)}.html"
                if path in paths:
                    path = f"issues/{slug(' '.join([name, *wording]))}.html"
                paths.add(path)
                found[wording] = Issue(path, halves, wave)
        for subject in self.own:
            if current := subject.current:
                for halves in current.results.issues:
                    found[wording_of(halves)].add(current.standing, current.wave, halves)
        for one in self.rounds:
            for change in one.confirmed if one.wave else ():
                switched = set(change.row["items"]) if "sides" in change.row["what"] else set()
                for halves in self.results[change.row["to"]].issues:
                    if any(half["id"] in switched for half in halves):
                        found[wording_of(halves)].changes.append(change)
        return list(found.values())

    def answers_of(self, subject: Subject) -> list[tuple[Issue, Answer]]:
        model = subject.current and subject.current.model
        return [(issue, issue.answers[model]) for issue in self.issues if model in issue.answers]

    def changes_of(self, wave: WaveView) -> Round | None:
        return next((each for each in self.rounds if each.wave is wave), None)
