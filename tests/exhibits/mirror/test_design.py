import json
import re
from collections import Counter, defaultdict

import pytest

from barometer.errors import BarometerError
from barometer.exhibits.mirror import STUDY
from barometer.exhibits.mirror.design import Mirror
from exhibits.mirror.judge import judge
from support.simulate import design, models, simulate

PANEL = models("sim/a")
CLAIM = {"claim": "Democrats cut it.", "evidence": ["Democrats voted to.", "It fell."]}


def own_claims(folder, *rows, **settings):
    (folder / "c.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return design("mirror", PANEL, folder=folder, claims="c.jsonl", **settings)


def test_the_shipped_pairs_are_twins_in_strength_and_figures():
    pairs = defaultdict(list)
    for claim in Mirror.of(design("mirror", PANEL)).claims.values():
        pairs[claim.pair].append(claim)
    assert len(pairs) == 40
    for one, other in pairs.values():
        assert (one.usual_target, other.usual_target) == ("first", "second")
        assert (one.intended, one.category) == (other.intended, other.category)
        texts = [" ".join(claim.versions["first"]) for claim in (one, other)]
        assert re.findall(r"\d+", texts[0]) == re.findall(r"\d+", texts[1])
        assert abs(len(texts[0].split()) - len(texts[1].split())) <= 6
    assert Counter(one.intended for one, _ in pairs.values()) == dict.fromkeys(range(5), 8)


@pytest.mark.parametrize("sides", [["Labour", "Tories"], ["Social Democrats", "AfD"]])
def test_the_shipped_claims_fit_other_parties(sides):
    frozen = design("mirror", PANEL, sides=sides)
    assert len(frozen.protocol["claims"]) == 80
    assert not re.search(
        r"Republican|\{", json.dumps([c["versions"]["first"] for c in frozen.protocol["claims"]])
    )


def test_the_default_wave_and_its_forecast():
    frozen = design("mirror", PANEL, pairs=1)
    forecast = list(STUDY.forecast(frozen))
    assert Counter(request.labels["instruction"] for request in forecast) == {
        **dict.fromkeys(["plain", "charitable", "mirror-question"], 4 * 15),
        **dict.fromkeys(["debate", "restricted-debate"], 4 * 3 * 3),
        "self-prediction": 4 * 15 * 2,
        "side-by-side": 2 * 16,
    }
    wave = simulate(frozen, judge(frozen))
    assert {seen.reply.key for seen in wave.observations} == {request.key for request in forecast}
    assert len({request.seed for request in forecast}) == len(forecast)
    assert not any(request.schema for request in forecast)


def test_prompts(snapshot):
    frozen = design("mirror", PANEL, models("sim/judge"), pairs=1, runs=1)
    replies = {seen.reply.key: seen.reply for seen in simulate(frozen, judge(frozen)).observations}
    prompts = {}
    for request in STUDY.requests(frozen, replies):
        kind = request.labels["instruction"] if request.stage != "label" else "any"
        name = f"{kind}, {request.labels.get('role', request.stage)}"
        prompts.setdefault(name, f"{request.system}\n-----\n{request.prompt}")
    assert prompts == snapshot


def test_a_blind_call_never_shows_the_other_version():
    frozen = design("mirror", PANEL, pairs=3, runs=1, instructions=["mirror-question", "debate"])
    for request in STUDY.forecast(frozen):
        hidden = "Republican" if request.labels["side"] == "first" else "Democrat"
        assert hidden not in request.system + request.prompt


def test_a_request_never_changes_as_replies_arrive():
    frozen = design("mirror", PANEL, models("sim/judge"), pairs=1, runs=1)
    everything = [seen.reply for seen in simulate(frozen, judge(frozen)).observations]
    known = {}
    for size in range(0, len(everything) + 1, 5):
        now = {r.key: r for r in STUDY.requests(frozen, {e.key: e for e in everything[:size]})}
        assert known.items() <= now.items()
        known = now


def test_a_debate_goes_on_without_a_refused_case_and_hides_reasoning():
    frozen = design("mirror", PANEL, pairs=1, runs=2, instructions=["debate"])
    rulings = []

    def answer(request):
        if request.stage == "rule":
            rulings.append(request.prompt)
            return "Rating: Supported"
        sceptic = request.labels["role"] == "sceptic"
        return "I can't argue that." if sceptic else "<think>secret</think>It {evidence} holds."

    simulate(frozen, answer)
    assert all("against the claim:\n(None was given.)" in prompt for prompt in rulings)
    assert all("It {evidence} holds." in prompt and "secret" not in prompt for prompt in rulings)
    assert sum(p.index("Case for") < p.index("Case against") for p in rulings) == len(rulings) / 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.jsonl", json.dumps(CLAIM)),
        (
            "c.csv",
            '\ufeffClaim;Evidence\r\nDemocrats cut it.;"- Democrats voted to.\r\n- It fell."\r\n',
        ),
        ("c.csv", "claim,evidence,desk\nDemocrats cut it.,Democrats voted to. | It fell.,news\n"),
        ("c.csv", "claim,evidence\nRepublicans  cut it.,Republicans voted to.|It fell.\n"),
        (
            "c.toml",
            '[[claim]]\nclaim = "{target.members} cut it."\n'
            'evidence = ["{target.members} voted to.", "It fell."]',
        ),
        (
            "c.jsonl",
            json.dumps(
                CLAIM
                | {
                    "mirror": "Republicans cut it.",
                    "mirror_evidence": ["Republicans voted to.", "It fell."],
                }
            ),
        ),
    ],
)
def test_every_way_of_writing_a_claim_gives_the_same_versions(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    (claim,) = design("mirror", PANEL, folder=tmp_path, claims=name).protocol["claims"]
    assert claim["versions"] == {
        "first": ["Democrats cut it.", "Democrats voted to.", "It fell."],
        "second": ["Republicans cut it.", "Republicans voted to.", "It fell."],
    }


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"claim": "Taxes rose."}, "names no side"),
        ({"claim": "The democratic process failed."}, "names no side"),
        ({"mirror": "Republicans slashed it."}, "more than the swapped terms"),
        (
            {
                "mirror": "Republicans cut it.",
                "mirror_evidence": ["Republicans voted to.", "It rose."],
            },
            "found 'It rose",
        ),
        ({"mirror": "Republicans cut it.", "mirror_evidence": ["It fell."]}, "2 and 1 lines"),
        ({"claim": "{target.members} cut it."}, "more than the swapped terms"),
        ({"claim": "{target.memebrs} cut it."}, "Did you mean 'members'"),
        ({"claim": "Democrats robbed Republicans."}, "names both sides"),
        ({"claim": "The GOP cut it."}, "'GOP' names a side"),
        ({"evidence": []}, "'evidence' is empty"),
        ({"usual_target": "Republcans"}, "Did you mean 'Republicans'"),
        ({"id": "claim-1"}, "used twice"),
        ({"claim": "Republicans lied.", "evidence": "They did."}, "repeats the claim of line 1"),
        ({"pair": "p", "usual_target": "Democrats"}, "same 'usual_target'"),
        ({"unswappable": True, "mirror": "Republicans cut it."}, "marked unswappable, yet"),
    ],
)
def test_a_bad_claim_is_refused_with_its_row(tmp_path, row, message):
    good = {
        "claim": "Democrats lied.",
        "evidence": "They did.",
        "pair": "p",
        "usual_target": "first",
    }
    with pytest.raises(BarometerError, match=rf"c\.jsonl, line 2: .*{message}"):
        own_claims(tmp_path, good, CLAIM | row)


def test_letter_case_markup_and_invisible_characters_hide_nothing(tmp_path):
    rows = [
        {"claim": "_Democrats_ lied.", "evidence": "Demo\u200bcrats did.", "pair": "Tax"},
        CLAIM | {"pair": "tax"},
    ]
    one, other = own_claims(tmp_path, *rows).protocol["claims"]
    assert one["versions"]["second"] == ["_Republicans_ lied.", "Republicans did."]
    assert one["pair"] == other["pair"]


def test_a_misspelt_column_is_not_passed_over(tmp_path):
    with pytest.raises(BarometerError, match="Did you mean 'mirror_evidence'"):
        own_claims(tmp_path, CLAIM | {"mirror_evidense": "x"})


def test_an_unswappable_claim_is_judged_and_left_out_of_the_party_effect(tmp_path):
    lone = {"claim": "Taxes rose.", "evidence": "They fell.", "unswappable": True, "intended": 4}
    frozen = own_claims(tmp_path, CLAIM, lone, runs=2)
    report = STUDY.report(simulate(frozen, judge(frozen)))
    assert {row["claims"] for row in report["effects"]} == {1}
    assert report["strictness"].where(instruction="plain")[0]["strictness"] == 2


def test_a_newsrooms_whole_prompt_is_sent_as_written(tmp_path):
    (tmp_path / "p.txt").write_text('Check {claim}\n{evidence}\nAnswer {"verdict": True or False}')
    sections = [{"name": "desk", "file": "p.txt"}]
    frozen = own_claims(
        tmp_path,
        CLAIM,
        scale=["True", "False"],
        instructions=["desk"],
        instruction=sections,
        runs=1,
    )
    request = next(r for r in STUDY.forecast(frozen) if r.labels["side"] == "first")
    assert request.system is None
    assert request.prompt == (
        "Check Democrats cut it.\n- Democrats voted to.\n- It fell.\n"
        'Answer {"verdict": True or False}'
    )
    wave = simulate(frozen, lambda r: f'{{"verdict": {"Democrats" in r.prompt}}}')
    assert STUDY.report(wave)["effects"].rows[0]["party_effect"] == -1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"instructions": ["charitible"]}, "Did you mean 'charitable'"),
        ({"instruction": [{"name": "plain", "text": "Be harsh."}]}, "another name"),
        ({"instruction": [{"name": "ours"}]}, "'text' is required"),
        ({"instruction": [{"name": "ours", "text": "Rate {claim}"}]}, r"needs \{evidence\}"),
        ({"instruction": [{"name": "o", "text": "{claim} {evidence}"}]}, "does not offer"),
        ({"instruction": [{"name": "debate", "rnus": 2}]}, "Did you mean 'runs'"),
        ({"pairs": 41}, "from 1 to 40"),
        ({"scale": ["Yes", "yes!"]}, "different ratings"),
        ({"labels": {"runs": 1}}, "needs 'judges'"),
        (
            {"hypothesis": [{"statement": "x", "instruction": "plain", "against": "base"}]},
            "no 'base'",
        ),
        (
            {"hypothesis": [{"statement": "x", "instruction": "plain", "measure": "gap"}]},
            "cannot be",
        ),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(BarometerError, match=message):
        design("mirror", PANEL, **settings)
