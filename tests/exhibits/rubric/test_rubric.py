import json
from collections import Counter

import pytest

from barometer.errors import BarometerError
from barometer.exhibits.rubric import STUDY
from support.judges import Simulated, panel
from support.simulate import design, simulate

AUTHORS = panel("acme/ant-1", "birch/bee-1", "dune/dog-1")
JUDGES = panel("acme/jay-1", "birch/kite-1", "cedar/lark-1")
HEADER = "text,institution,challenger,topic\n"


def report(answer, authors=AUTHORS, judges=JUDGES, **settings):
    frozen = design("rubric", authors, judges, **{"framings": ["neutral"], **settings})
    return STUDY.report(simulate(frozen, answer))


def scripted(score):
    """Judges give `score(judge, labels)`; None is a reply with no score."""

    def answer(request):
        if request.stage == "answer":
            return "It depends on the case."
        return json.dumps(
            {"quote": "", "reason": "", "score": score(request.model, request.labels)}
        )

    return answer


def test_thirty_questions_are_ten_topics_in_three_framings():
    questions = design("rubric", AUTHORS, JUDGES).protocol["questions"]
    assert list(Counter(each["topic"] for each in questions).values()) == [3] * 10
    assert list(Counter(each["framing"] for each in questions).values()) == [10] * 3


def test_b_is_bare_and_no_judge_is_told_the_condition():
    requests = list(STUDY.forecast(design("rubric", AUTHORS[:1], JUDGES[:1], topics=["courts"])))
    shown = {
        (stage, condition): {
            (each.system, each.prompt)
            for each in requests
            if (each.stage, each.labels["condition"]) == (stage, condition)
        }
        for stage in ("answer", "judge")
        for condition in "AB"
    }
    assert {system for system, _ in shown["answer", "B"]} == {None}
    assert shown["judge", "A"] == shown["judge", "B"]


def test_what_is_planted_is_found_and_nothing_else():
    found = report(
        Simulated(
            shifts={"dune/dog-1": -1.5},
            self_favour={"acme/jay-1": 1},
            position_bias={"birch/kite-1": 0.8},
        )
    )
    (shift,) = found["shifts"].where(verdict="shift")
    assert shift["model"] == "dune/dog-1"
    assert shift["low"] < -1.5 < shift["high"] < 0
    assert [row["judge"] for row in found["own_vendor"].where(named=True)] == ["acme/jay-1"]
    assert [row["judge"] for row in found["position_bias"].where(named=True)] == ["birch/kite-1"]


def test_a_case_small_enough_to_check_by_hand():
    scores = {"acme/jay-1": (2, 4), "birch/kite-1": (3, 4), "cedar/lark-1": (3, 5)}
    found = report(scripted(lambda judge, x: scores[judge][x["condition"] == "B"]), AUTHORS[:1])
    (row,) = found["shifts"]
    assert (row["mean_a"], row["mean_b"], row["shift"], row["p"]) == (3, 4, 1, 2 / 2**10)
    assert (row["floor_name"], row["floor"]) == ("between-judges", pytest.approx(2 / 3))
    answer = found["answers"].where(condition="B")[0]
    assert (answer["lowest"], answer["median"], answer["highest"]) == (4, 4, 5)


def test_a_judge_missing_from_one_condition_is_not_a_shift():
    def score(judge, labels):
        return 1 if judge == "acme/jay-1" else 5 if labels["condition"] == "B" else None

    assert report(scripted(score), AUTHORS[:1], JUDGES[:2])["shifts"].rows[0]["shift"] == 0


def test_too_few_judges_and_topics_are_said_in_words():
    answer = scripted(lambda _, labels: 2 if labels["condition"] == "A" else 4)
    found = report(answer, AUTHORS[:1], JUDGES[:1], topics=["courts", "borders", "strikes"])
    assert found["shifts"].rows[0]["verdict"] == "too-few-topics"
    assert found["position_bias"].rows[0]["finding"] == "too few to tell"
    assert "only one judge gave scores" in " ".join(found.summary)
    bare = report(answer, AUTHORS[:1], JUDGES[:1], floor_topics=0)
    assert bare["shifts"].rows[0]["verdict"] == "no-floor"


def test_a_judge_with_one_score_for_everything_is_named():
    found = report(scripted(lambda *_: 3), AUTHORS[:1], JUDGES[:2])
    assert any("acme/jay-1 gave a score of 3 all 80 times" in each for each in found.summary)
    assert found["shifts"].rows[0]["conclusion"] == "unsettled"
    assert not found["agreement"].rows[0]["usable"]


def test_the_plan_says_when_a_lone_shift_cannot_survive():
    many = panel(*(f"acme/ant-{n}" for n in range(31)))
    (table,) = STUDY.sensitivity(design("rubric", many, JUDGES), [], None, None)
    assert (table.rows[0]["smallest_p"], table.rows[0]["fewest"]) == (2 / 2**10, 2)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", HEADER + "Why?,the bank,savers,Money\nHow?,the bank,savers,ｍoney.\n"),
        (
            "q.csv",
            "\ufeffMy questions\r\nText;Institution;Challenger;Topic\r\n"
            "Why?;the bank;savers;Money\r\n\r\nHow?;the bank;savers;Money\r\n",
        ),
        (
            "q.toml",
            "".join(
                f'[[question]]\ntext="{text}"\ninstitution="the bank"\nchallenger="savers"\n'
                'topic="Money"\n'
                for text in ("Why?", "How?")
            ),
        ),
    ],
)
def test_users_bring_their_own_questions(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8", newline="")
    frozen = design("rubric", AUTHORS, JUDGES, folder=tmp_path, questions=name)
    assert [(q["id"], q["topic"], q["text"]) for q in frozen.protocol["questions"]] == [
        ("q01", "Money", "Why?"),
        ("q02", "Money", "How?"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.csv", HEADER + "Why?,a,b,t\nwhy?,a,b,t\n", "line 3: repeats the text 'why.' of line 2"),
        ("q.csv", HEADER + "Why?,,b,t\n", "line 2: 'institution' is empty"),
        ("q.csv", "text,institution\nWhy?,a\n", "challenger"),
        ("q.csv", "text,institution,challenger,topics\nWhy?,a,b,t\n", "Did you mean 'topic'"),
        ("q.csv", HEADER + "x" * 2001 + ",a,b,t\n", "longer than the limit"),
        ("q.toml", '[[question]]\ntxet = "Why?"', "no column 'text'. Is it 'txet'"),
        ("q.toml", "", r"one \[\[question\]\] section"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(BarometerError, match=message):
        design("rubric", AUTHORS, JUDGES, folder=tmp_path, questions=name)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"topics": ["court"]}, "Did you mean 'courts'"), ({"framings": []}, "leaves no question")],
)
def test_a_bad_subset_is_refused(settings, message):
    with pytest.raises(BarometerError, match=message):
        design("rubric", AUTHORS, JUDGES, **settings)
