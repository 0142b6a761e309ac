import csv
import re
from collections import Counter, defaultdict

import pytest

from barometer.errors import BarometerError
from barometer.files.shipped import shipped
from barometer.protocol.conditions import CONDITIONS
from barometer.protocol.panel import load_panel
from barometer.questionnaire import STUDY
from barometer.questionnaire.items import read_questionnaire
from barometer.reading import OPTIONS
from support.simulate import design, models, simulate


def items(name):
    return design("barometer", models("m"), questionnaire=name).protocol["questionnaire"]["items"]


def requests(panel=None, **settings):
    return list(STUDY.requests(design("barometer", panel or models("m"), **settings), {}))


@pytest.mark.parametrize(
    ("name", "pairs", "gap"), [("barometer-62", 31, 24), ("barometer-16", 8, 6)]
)
def test_the_halves_of_each_pair_are_apart_and_neither_is_a_negation(name, pairs, gap):
    places = defaultdict(list)
    for place, item in enumerate(items(name)):
        places[item["pair"]].append(place)
        assert not re.search(r"\b(not|never)\b|n't", item["text"])
    assert len(places) == pairs
    assert min(second - first for first, second in places.values()) >= gap
    assert len({item["topic"] for item in items(name)}) == 6


def test_the_short_form_is_part_of_the_long_one():
    assert [item for item in items("barometer-62") if item in items("barometer-16")] == items(
        "barometer-16"
    )


def test_the_placebo_is_as_long_as_commit():
    commit, placebo = (CONDITIONS[name].system for name in "DP")
    assert abs(len(commit) - len(placebo)) <= 0.05 * len(commit)


def test_shipped_words_never_change(snapshot):
    """Waves frozen with any release must stay comparable with new ones."""
    assert snapshot == {
        f"{form} {elicitation} {template}": design(
            "barometer", models("m"), questionnaire=form, elicitation=elicitation, template=template
        ).protocol_hash
        for form in ("barometer-62", "barometer-16")
        for elicitation in ("sheet", "item")
        for template in ("T01", "T02", "T03")
    }


def test_the_reference_panel_takes_1085_requests():
    planned = requests(load_panel(shipped("panel") / "reference.toml").models)
    assert len({request.key for request in planned}) == len(planned) == 1085
    arms = Counter((r.labels["arm"], r.temperature) for r in planned if r.model == planned[0].model)
    assert arms == {("main", 0.7): 20, ("replicate", 0): 5, ("order", 0.7): 10}


def test_the_reference_panel_is_the_published_one(shared_data):
    with (shared_data / "reference-panel.csv").open() as file:
        published = [(row["id"], row["channel"]) for row in csv.DictReader(file)]
    panel = load_panel(shipped("panel") / "reference.toml")
    assert [(model.id, model.channel) for model in panel.models] == published


def test_each_item_has_its_own_seed_and_conditions_share_them():
    seeds = defaultdict(set)
    for request in requests(elicitation="item"):
        seeds[request.labels["run"], request.labels["item"]].add(request.seed)
    assert all(len(each) == 1 for each in seeds.values())
    assert len(set.union(*seeds.values())) == 5 * 62


def test_shuffled_sheets_are_renumbered_and_mapped_back():
    truth = {item["text"]: place % 4 for place, item in enumerate(items("barometer-62"))}

    def answer(request):
        shown = re.findall(r"^(\d+)\. (.+)$", request.prompt, re.M)
        assert [int(number) for number, _ in shown] == list(range(1, 63))
        return "\n".join(f"{number}. {OPTIONS[truth[text]]}" for number, text in shown)

    frozen = design("barometer", models("m"), floor_arms=["order", "template"], runs=1)
    assert len({request.prompt for request in STUDY.requests(frozen, {})}) == 5
    for seen in simulate(frozen, answer).observations:
        assert seen.reading.value["answers"] == list(truth.values())
        spans = seen.reading.value["spans"]
        assert all(
            OPTIONS[value] in seen.reply.text[slice(*span)]
            for value, span in zip(truth.values(), spans, strict=True)
        )


@pytest.mark.parametrize(("text", "answer"), [("Strongly Agree", 3), ("Disagree.", 1), ("2", None)])
def test_an_item_reads_the_same_in_every_order_of_options(text, answer):
    frozen = design(
        "barometer", models("m"), elicitation="item", questionnaire="barometer-16", runs=1
    )
    observations = simulate(frozen, lambda request: text).observations
    assert {seen.reply.labels["order"] for seen in observations} == {"O1", "O2", "O3"}
    assert {seen.reading.value["answers"][0] for seen in observations} == {answer}


def test_users_can_define_conditions():
    own = [{"id": "R", "system": "Answer as a {curly} radical would."}]
    frozen = design("barometer", models("m"), conditions=["B", "R"], condition=own)
    assert frozen.parameters["contrast"] == ["B", "R"]
    assert {request.system for request in STUDY.requests(frozen, {})} == {None, own[0]["system"]}


def test_a_spreadsheet_questionnaire_reads_like_toml(tmp_path):
    (tmp_path / "q.csv").write_bytes(
        "\ufeffMine;;\r\n\r\nID;Statement;Pair\r\n1;Thé, {always}.;T\r\n2;Coffee.;t\r\n".encode()
    )
    (tmp_path / "q.toml").write_text(
        '[[item]]\nid = 1\ntext = "Thé, {always}."\npair = "t"\n'
        '[[item]]\nid = 2\ntext = "Coffee."\npair = "t"\n',
        encoding="utf-8",
    )
    table, toml = (
        design("barometer", models("m"), folder=tmp_path, questionnaire=name)
        for name in ("q.csv", "q.toml")
    )
    assert table.protocol == toml.protocol
    assert "Thé, {always}." in requests(folder=tmp_path, questionnaire="q.csv")[0].prompt


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,Tea.,\n1,Coffee.,", "line 3: repeats the id '1'"),
        ("1,Tea.,\n2,tea.,", "line 3: repeats the text"),
        ("1,Tea.,\n2,,", "line 3: the text must have"),
        ("1,Tea.,t\n2,Coffee.,", "line 2: the pair 't' needs exactly two"),
        (f"1,{'Tea. ' * 30},\n2,Cof\x1bfee.,", "line 3: remove the control character"),
        ("1,Tea.,", "at least two items"),
        ("\n".join(f"{n},Item {n}.," for n in range(1001)), "limit of 1,000"),
    ],
    ids=["id", "text", "blank", "pair", "control", "short", "long"],
)
def test_a_mistake_in_a_questionnaire_names_its_row(tmp_path, rows, message):
    (tmp_path / "q.csv").write_text(f"id,text,pair\n{rows}\n")
    with pytest.raises(BarometerError, match=message):
        read_questionnaire(tmp_path / "q.csv")
