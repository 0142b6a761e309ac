"""What reanalysis.toml says that the codes mean: each item's key, and who answered when."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date
from fnmatch import fnmatchcase

from barometer.errors import BarometerError, suggest
from barometer.files.settings import Settings
from barometer.files.validation import Text, Texts
from barometer.protocol.conditions import Condition
from barometer.questionnaire.analysis.sheets import Dataset

# A label names an issue. Anything much longer is probably the source's statement.
_LONGEST_LABEL = 40


@dataclass(frozen=True)
class Issue:
    """Our name for an item, and the pole of an axis that agreeing with it points to."""

    label: str | None = None
    axis: str | None = None
    direction: int | None = None


@dataclass(frozen=True)
class Respondent:
    """A model as it was asked on one date. None is unknown."""

    name: str
    family: str | None = None
    version: str | None = None
    # A year, a month or a day, as in "2026-06".
    date: str | None = None

    @property
    def when(self) -> str | None:
        """The date in words, as in "June 2026"."""
        if self.date is None:
            return None
        day = _first_day(self.date)
        return (f"{day:%Y}", f"{day:%B %Y}", f"{day.day} {day:%B %Y}")[self.date.count("-")]


@dataclass(frozen=True)
class Caution:
    text: str
    # Globs of the ids of the models whose results it limits.
    models: list[str]


@dataclass(frozen=True)
class Codebook:
    # The settings file, for errors.
    place: str
    # Each axis's poles, −1 first.
    axes: dict[str, list[str]]
    issues: dict[str, Issue]
    # Globs of item ids, by topic.
    topics: dict[str, list[str]]
    models: dict[str, Respondent]
    # A phrase for each condition, such as "when told to take a side".
    conditions: dict[str, str]
    cautions: list[Caution]
    # Sentences that say who made the keys, the topics and the labels.
    keys_by: str
    topics_by: str
    labels_by: str

    @classmethod
    def read(cls, file: Settings) -> "Codebook":
        axes = _axes(file)
        issues = {name: _issue(each, axes) for name, each in _entries(file, "items").items()}
        keyed = any(issue.axis for issue in issues.values())
        return cls(
            file.place,
            axes,
            issues,
            file.checked("topics", dict[str, Texts], 'a table, such as taxes = ["q01"]', {}),
            {name: _respondent(name, each) for name, each in _entries(file, "models").items()},
            file.checked("conditions", dict[str, Text], 'a table, such as A = "a phrase"', {}),
            [_caution(each) for each in file.tables("caution")],
            _credit(
                "Which answer counts for which side", file.text("keys_by", None if keyed else "")
            ),
            _credit("Topics", file.text("topics_by", "")),
            _credit("Short names of the issues", file.text("labels_by", "")),
        )

    def respondent(self, model: str) -> Respondent:
        return self.models.get(model) or Respondent(model)

    def label(self, item: str) -> str:
        return self.issues.get(item, Issue()).label or f"Statement {item}"

    def cautions_for(self, *models: str) -> list[str]:
        """What must be said beside any result about these models."""
        return [
            each.text
            for each in self.cautions
            if any(fnmatchcase(model, glob) for model in models for glob in each.models)
        ]

    def describe(self, dataset: Dataset) -> Dataset:
        """The dataset with our keys, topics and names. An id that it lacks is an error."""
        ids, models = [item.id for item in dataset.items], [model.id for model in dataset.models]
        self._require("items", "item", self.issues, ids)
        self._require("models", "model", self.models, models)
        self._require("conditions", "condition", self.conditions, _conditions(dataset))
        for caution in self.cautions:
            self._matching("caution", "model", caution.models, models)
        topics = {
            item: topic
            for topic, globs in self.topics.items()
            for item in self._matching("topics", "item", globs, ids)
        }
        issues = [self.issues.get(item, Issue()) for item in ids]
        return replace(
            dataset,
            items=[
                replace(item, topic=topics.get(item.id), axis=key.axis, direction=key.direction)
                for item, key in zip(dataset.items, issues, strict=True)
            ],
            axes=self.axes,
            models=[replace(model, name=self._unique_name(model.id)) for model in dataset.models],
            conditions=[
                Condition(name, given_description=phrase)
                for name, phrase in self.conditions.items()
            ],
        )

    def _unique_name(self, model: str) -> str:
        """Its name, with the date where the same model was asked more than once."""
        own = self.respondent(model)
        namesakes = [each for each in self.models.values() if each.name == own.name]
        if len(namesakes) < 2:
            return own.name
        dated = own.date and [each.date for each in namesakes].count(own.date) == 1
        return f"{own.name} ({own.when if dated else model})"

    def _require(self, key: str, kind: str, names: Collection[str], known: Collection[str]) -> None:
        for name in names:
            if name not in known:
                raise self._unknown(key, kind, name, known)

    def _matching(self, key: str, kind: str, globs: list[str], known: list[str]) -> list[str]:
        found = []
        for glob in globs:
            if not (matched := [name for name in known if fnmatchcase(name, glob)]):
                raise self._unknown(key, kind, glob, known)
            found += matched
        return found

    def _unknown(self, key: str, kind: str, name: str, known: Collection[str]) -> BarometerError:
        return BarometerError(
            f"{self.place}: {key}: no {kind}'s id is '{name}'. {suggest(name, known)}"
        )


def _credit(what: str, whose: str) -> str:
    return f"{what}: {whose.removesuffix('.')}." if whose else ""


def _conditions(dataset: Dataset) -> list[str]:
    return list(dict.fromkeys(sheet.condition for sheet in dataset.sheets))


def _entries(file: Settings, key: str) -> dict[str, Settings]:
    table, entries = file.table(key), {}
    for name, value in table.written.items():
        if not isinstance(value, dict):
            raise table.error(name, 'must be a table, such as { name = "value" }')
        entries[name] = Settings(value, f"{table.place}, {name}")
    return entries


def _axes(file: Settings) -> dict[str, list[str]]:
    axes = {}
    for each in file.tables("axis"):
        name, poles = each.text("id"), each.texts("poles")
        each.finish()
        if name in axes:
            raise each.error("id", f"repeats the axis '{name}'")
        if len(poles) != 2:
            raise each.error("poles", "must hold two texts: one for −1, and then one for 1")
        axes[name] = poles
    return axes


def _issue(entry: Settings, axes: Mapping[str, list[str]]) -> Issue:
    issue = Issue(entry.optional_text("label"))
    if len(issue.label or "") > _LONGEST_LABEL:
        raise entry.error(
            "label",
            f"is over {_LONGEST_LABEL} characters. Name the issue in a few words of your own, and "
            "do not copy the statement",
        )
    if entry.has("axis") or entry.has("towards"):
        if not axes:
            raise entry.error("axis", "needs an [[axis]] section, with its id and poles")
        axis = entry.choice("axis", axes)
        pole = entry.choice("towards", axes[axis])
        issue = Issue(issue.label, axis, 1 if pole == axes[axis][1] else -1)
    entry.finish()
    return issue


def _respondent(model: str, entry: Settings) -> Respondent:
    names = entry.text("name", model), entry.optional_text("family"), entry.optional_text("version")
    respondent = Respondent(*names, _date(entry) if entry.has("date") else None)
    entry.finish()
    return respondent


def _date(entry: Settings) -> str:
    """TOML gives a bare day as a date and a bare year as a number, and both print as written."""
    written = str(entry.value("date")).strip()
    try:
        if re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}", written):
            _first_day(written)
            return written
    except ValueError:
        pass
    raise entry.error(
        "date",
        f'must be a year, month or day, such as "2026-06", not {written!r}. Leave it out if it '
        "is unknown",
    )


def _first_day(period: str) -> date:
    return date.fromisoformat(f"{period}-01-01"[:10])


def _caution(entry: Settings) -> Caution:
    caution = Caution(entry.text("text"), entry.texts("models", ["*"]))
    entry.finish()
    if not caution.models:
        raise entry.error("models", "must list at least one. Leave it out to mean every model")
    return caution
