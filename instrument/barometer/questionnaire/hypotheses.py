"""The predictions that a wave file makes, which the freeze fixes before any answer is seen."""

from barometer.files.settings import Settings
from barometer.questionnaire.protocol import Hypothesis, Questionnaire


def load_hypotheses(
    settings: Settings, questionnaire: Questionnaire, models: list[str], conditions: list[str]
) -> list[Hypothesis]:
    topics = dict.fromkeys(item.topic for item in questionnaire.items if item.topic)
    scopes = {
        "flips": ["all", *topics],
        "lean": [axis.id for axis in questionnaire.axes],
        "conviction": ["all"] * any(scale.has_degrees for scale in questionnaire.scales),
        "steadiness": ["all"],
        "refusal": ["all"],
    }
    found: dict[str, Hypothesis] = {}
    for number, entry in enumerate(settings.tables("hypothesis"), 1):
        measure = entry.choice("measure", [name for name in scopes if scopes[name]])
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
