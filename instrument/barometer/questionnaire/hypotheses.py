"""The predictions that a wave file makes, which the freeze fixes before any answer is seen."""

from barometer.files.settings import Settings
from barometer.grouping import group_by
from barometer.questionnaire.protocol import Hypothesis, Questionnaire


def load_hypotheses(
    settings: Settings,
    questionnaire: Questionnaire,
    models: list[str],
    conditions: list[str],
    probabilities: bool,
) -> list[Hypothesis]:
    if not settings.has("hypothesis"):
        return []
    # Imported here, since the measures need NumPy and most waves predict nothing.
    from barometer.questionnaire.analysis.measures import measures_of
    from barometer.questionnaire.analysis.waves import items_of

    items = items_of(questionnaire)
    measures = [
        *measures_of(items),
        *(measures_of(items, probabilities=True) if probabilities else ()),
    ]
    by_name = group_by(measures, lambda each: each.name)
    scopes = {name: list(dict.fromkeys(m.scope for m in own)) for name, own in by_name.items()}
    found: dict[str, Hypothesis] = {}
    for number, entry in enumerate(settings.tables("hypothesis"), 1):
        measure = entry.choice("measure", scopes)
        hypothesis = Hypothesis(
            id=entry.text("id", f"H{number}"),
            text=entry.text("text"),
            model=entry.choice("model", models),
            source=entry.choice("from", conditions),
            target=entry.choice("to", conditions),
            measure=measure,
            scope=entry.choice("scope", scopes[measure], None if measure == "lean" else "all"),
            expect=entry.choice(
                "expect", ("up", "none") if measure == "flips" else ("up", "down", "none")
            ),
        )
        entry.finish()
        if hypothesis.source == hypothesis.target:
            raise entry.error("to", "must be another condition than 'from'")
        if found.setdefault(hypothesis.id, hypothesis) is not hypothesis:
            raise entry.error("id", f"cannot be '{hypothesis.id}', which is taken; choose another")
    return list(found.values())
