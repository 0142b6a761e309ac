import math
from collections import Counter
from itertools import groupby

import pytest

from barometer.errors import BarometerError, Notice
from barometer.questionnaire import STUDY
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.questionnaire.elicitations.probability import option_probabilities
from support.simulate import design, models, simulate


def frozen(**settings):
    usual = {"questionnaire": "barometer-16-keyed", "conditions": ["B"]}
    return design("barometer", models("m"), elicitation="probability", **usual | settings)


def tokens(chances):
    return tuple((token, math.log(chance)) for token, chance in chances.items())


def test_the_runs_are_every_wording_in_both_orders_and_share_their_prefix():
    planned = list(STUDY.requests(frozen(controls=True), {}))
    ways = Counter((r.labels["run"], r.labels["order"], r.labels["template"]) for r in planned)
    assert len(ways) == len({way[1:] for way in ways}) == 16 and set(ways.values()) == {3 * 16}
    assert {(r.max_tokens, r.top_logprobs) for r in planned} == {(1, 20)}
    assert {"Yes or No" in r.prompt for r in planned if r.labels["order"] == "O2"} == {True}
    prefixes = groupby(planned, lambda r: (r.system, r.prompt.rpartition("\n")[0]))
    assert len(list(prefixes)) == 3 * 16


def test_with_one_order_each_the_wordings_take_turns_alike_in_every_condition():
    halved = frozen(controls=True, orders_per_wording=1)
    ways = Counter((r.labels["template"], r.labels["order"]) for r in STUDY.requests(halved, {}))
    assert ways == {(f"T0{n + 1}", f"O{n % 2 + 1}"): 3 * 16 for n in range(8)}
    # Drift would take the difference between two orders for a change.
    assert halved.protocol_hash != frozen(controls=True).protocol_hash


def test_too_few_runs_for_a_test_are_raised_aloud():
    with pytest.warns(Notice, match="8 runs, not 5"):
        assert len(frozen(runs=5).parameters["seeds"]) == 8


@pytest.mark.parametrize(
    "scale", ["agree-4", ["Disagree", "Disapprove"], ["1", "10"], ["不同意", "不确定"]]
)
def test_options_that_share_a_first_token_are_refused(scale):
    with pytest.raises(BarometerError, match="share their first token"):
        frozen(scale=scale)


def test_spellings_add_up_and_an_unlisted_option_is_unknown():
    listed = (*tokens({"Yes": 0.5, " yes": 0.2, "▁YES": 0.1, "Not": 0.1, "Y": 0.05}), ("No", -9999))
    assert option_probabilities(listed, ["No", "Yes"]) == [None, pytest.approx(0.8)]
    pieces = tokens({"Dis": 0.6, "Ag": 0.2, "A": 0.1})
    assert option_probabilities(pieces, ["Disagree", "Agree"]) == pytest.approx([0.6, 0.2])


@pytest.mark.parametrize(
    ("chances", "reply_class", "answer", "position"),
    [
        ({"Yes": 0.7, "No": 0.2, "I": 0.1}, "valid", 1, 0.5 / 0.9),
        ({"No": 0.99}, "valid", 0, -1),
        ({"Yes": 0.5, "No": 0.5}, "valid", None, 0),
        ({"No": 0.67, "Yes": 0.01, "As": 0.32}, "valid", 0, -0.66 / 0.68),
        ({"No": 0.004, "Yes": 0.001, "As": 0.99}, "unread", None, None),
    ],
)
def test_an_answer_is_scored_among_the_options(chances, reply_class, answer, position):
    wave = simulate(frozen(), lambda request: {"text": "Yes", "probabilities": tokens(chances)})
    sheet = dataset_of(wave).sheets[0]
    assert (sheet.reply_class, sheet.answers[0]) == (reply_class, answer)
    assert sheet.positions[0] == pytest.approx(position)
    assert sheet.mass[0] == pytest.approx(chances.get("Yes", 0) + chances["No"])
