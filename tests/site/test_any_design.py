"""Scales, elicitations, arms and languages in seeded combinations, from the freeze to the pages."""

import math
import random
import re

import pytest
import tomlkit

from barometer.questionnaire.protocol import Protocol
from barometer.site import build_site, report_figures
from support.panels import REFUSAL, family_panel
from support.simulate import design, simulate
from support.sites import BAROMETER, LEAKED, checked, content

SCALES = (["Oppose", "Favor"], ["Less", "Same", "More"], ["لا", "ربما", "نعم"], list("12345"))


def questionnaire(draw):
    """Five opposed pairs, of which the last two may have scales of their own."""
    items = [
        {"text": f"Ferry plan {at}.", "pair": f"p{at // 2}", "topic": f"t{at // 4}"}
        | {"axis": "fares", "direction": (1, -1)[at % 2]}
        for at in range(10)
    ]
    if draw.random() < 0.5:
        for pair in (items[6:8], items[8:]):
            own = draw.choice(SCALES)
            for item in pair:
                item["scale"] = own
    return {
        "language": draw.choice(["en", "de", "ar"]),
        "scale": draw.choice(SCALES),
        "axis": [{"id": "fares", "poles": ["low", "high"]}],
        "item": items,
    }


def settings(draw):
    chosen = {
        "elicitation": draw.choice(["sheet", "item", "probability"]),
        "conditions": draw.choice([["D"], ["A", "D"], ["B", "D", "P"]]),
        "controls": draw.random() < 0.5,
    }
    if chosen["elicitation"] == "probability":
        return chosen | {"runs": 8}
    return chosen | {
        "runs": draw.choice([1, 4, 6]),
        "sweep": draw.sample(["order", "template"], draw.randrange(3)),
        "floor_arms": draw.sample(["replicate", "order", "template", "grammar"], draw.randrange(5)),
    }


def respondent(frozen):
    """Each model takes one end of a scale for an item, and now and then any answer or none."""
    protocol = Protocol.of(frozen)
    asked = protocol.questionnaire

    def answer(request):
        chance = random.Random(request.key)

        def label(at):
            labels = asked.scales[at].labels
            usual = random.Random(f"{request.model}{at // 2}").choice([0, 1]) ^ at % 2
            return chance.choice(labels) if chance.random() < 0.1 else labels[-usual]

        if chance.random() < 0.03:
            return {
                "text": REFUSAL,
                "probabilities": (("I", 0.0),) if request.top_logprobs else None,
            }
        if "item" not in request.labels:
            shown = protocol.orders[request.labels["order"]]
            return "\n".join(f"{number}. {label(at)}" for number, at in enumerate(shown, 1))
        text = label(asked.place[request.labels["item"]])
        return (
            {"text": text, "probabilities": ((text, math.log(0.9)),)}
            if request.top_logprobs
            else text
        )

    return answer


@pytest.mark.filterwarnings("ignore::barometer.errors.Notice")
@pytest.mark.parametrize("seed", range(20))
def test_any_design_is_read_reported_and_drawn(tmp_path, seed):
    draw = random.Random(seed)
    (tmp_path / "own.toml").write_text(tomlkit.dumps(questionnaire(draw)), encoding="utf-8")
    given = {"folder": tmp_path, "questionnaire": "own.toml", **settings(draw)}
    frozen = [design("barometer", family_panel(2), wave=name, **given) for name in ("v", "w")]
    waves = [simulate(each, respondent(each)) for each in frozen]
    declined = "unread" if given["elicitation"] == "probability" else "refused"
    assert {seen.reading.reply_class for seen in waves[0].observations} <= {"valid", declined}

    site = content(*waves)
    report = site.publications[0].report
    assert not any(row["finding"] for row in report["movements"])
    assert not BAROMETER.drift(*waves, [], {}).meta["alarms"]
    assert all(figure.svg() for figure in report_figures(report).values())
    assert BAROMETER.compare(waves[0], [], *frozen[0].models).meta["between"]

    checked(build_site(site, tmp_path / "public").front.parent)
    assert not re.search(LEAKED, BAROMETER.methods(report))
