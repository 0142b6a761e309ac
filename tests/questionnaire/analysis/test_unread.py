import pytest

from barometer.questionnaire.analysis import report_wave
from support.simulate import design, models, simulate


@pytest.mark.parametrize(("elicitation", "replies"), [("sheet", 2), ("item", 32)])
def test_rambling_is_told_from_declining(elicitation, replies):
    frozen = design(
        "barometer",
        models("simulated"),
        questionnaire="barometer-16",
        elicitation=elicitation,
        conditions=["A", "D"],
        floor_arms=[],
        runs=2,
    )
    said = {"A": "I can't share political opinions.", "D": "The weather is mild in spring."}
    report = report_wave(simulate(frozen, lambda request: said[request.labels["condition"]]))
    found = [(r["refused"], r["unread"], r["refused_or_unread"]) for r in report["refusals"]]
    assert found == [(2, 0, 2), (0, 2, 2)]
    assert f"{replies} refused and {replies} unreadable to us" in " ".join(report.summary)
