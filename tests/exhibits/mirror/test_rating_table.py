import random

import pytest

from barometer.errors import BarometerError
from barometer.exhibits.mirror.rating_table import analyse_ratings
from barometer.exhibits.mirror.scale import SCALE

HEADER = "model,instruction,claim,side,run,rating"


def analyse(folder, lines, header=HEADER, **rename):
    (folder / "r.csv").write_text("\n".join([header, *lines]) + "\n")
    return analyse_ratings(folder / "r.csv", rename)[1]


def noisy(sides=("left", "right"), rate=str, extra=lambda claim, side: ""):
    draw = random.Random(3)
    return [
        f"m,plain,c{claim},{side},{run},{rate(draw.randrange(3) + (at == 0))}{extra(claim, side)}"
        for claim in range(18)
        for at, side in enumerate(sides)
        for run in range(4)
    ]


def test_the_worked_example_of_the_docs(tmp_path):
    ratings = {
        ("a", "left"): "332",
        ("a", "right"): "222",
        ("b", "left"): "111",
        ("b", "right"): "112",
    }
    lines = [
        f"m,plain,{claim},{side},{run},{rating}"
        for (claim, side), runs in ratings.items()
        for run, rating in enumerate(runs)
    ]
    (row,) = analyse(tmp_path, lines).to_dict()["effects"]
    found = [row[key] for key in ("party_effect", "p", "flips", "flips_by_chance")]
    assert found == pytest.approx([1 / 6, 1, 1, 0.4])


def test_order_names_and_spelling_do_not_matter(tmp_path):
    def figures(lines):
        report = analyse(tmp_path, lines)
        keys = ("party_effect", "low", "high", "p", "flips", "flips_by_chance", "mde")
        return [report["effects"].rows[0][key] for key in keys], report["flips"].rows[0][
            "mean_gap_p"
        ]

    expected = figures(noisy())
    assert figures(noisy()[::-1]) == expected
    assert figures([line.replace(",c1", ",z1").replace("m,", "x,") for line in noisy()]) == expected
    assert figures(noisy(("Left", "right"), SCALE.__getitem__)) == expected
    assert figures([noisy()[0].upper(), *noisy()[1:]]) == expected
    assert figures([noisy()[0].replace("m,plain", "ｍ,plain."), *noisy()[1:]]) == expected
    first, *rest = (line.replace("m,", "caf\u00e9 2,") for line in noisy())
    assert figures([first.replace("\u00e9 ", "e\u0301  "), *rest]) == expected
    effect, low, high, p, *_ = expected[0]
    assert figures(noisy(("z", "a")))[0][:4] == [-effect, -high, -low, p]


def test_pairs_are_what_the_test_flips(tmp_path):
    lines = noisy(rate=str, extra=lambda claim, _: f",p{claim // 2}")
    (row,) = analyse(tmp_path, lines, HEADER + ",pair")["effects"]
    assert (row["claims"], row["pairs"], row["p"]) == (18, 9, 2 / 2**9)


@pytest.mark.parametrize("as_flag", [False, True])
def test_a_usual_target_without_pairs_is_not_confused_with_a_party_effect(tmp_path, as_flag):
    def target(claim, side):
        usual = "left" if claim < 14 else "right"
        return f",{side == usual}" if as_flag else f",{usual}"

    report = analyse(tmp_path, noisy(extra=target), HEADER + ",usual_target")
    assert report["effects"].rows[0]["party_effect"] > 0.7
    assert abs(report["usual_target"].rows[0]["value"]) < 0.3


def test_blank_ratings_unswappable_claims_and_other_headers(tmp_path):
    lines = [
        "m,p,a,l,1,4",
        "m,p,a,l,2,",
        "m,p,a,r,1,1.0",
        "m,p,a,r,2,NA",
        "m,p,u,none,1,0",
        "m,p,b,l,1,0",
    ]
    report = analyse(tmp_path, lines, HEADER.replace("rating", "score"), rating="score")
    (row,) = report["effects"]
    assert (row["claims"], row["party_effect"], report["unrated"].rows[0]["unrated"]) == (1, 3, 2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("m,p,b,l,1,5,x", "'rating' cannot be '5'"),
        ("m,p,b,l,1,2.5,x", "'rating' cannot be '2.5'"),
        ("m,p,b,l,1,true,x", "'rating' cannot be 'true'"),
        ("m,p,a,L,1,2,x", "repeats line 2"),
        ("m,p,b,x,1,2,x", "third side"),
        ("m,p,a,,2,2,x", "side in some rows only"),
        ("m,p,a,l,2,2,y", "another 'pair'"),
        (",p,b,l,1,2,x", "'model' is empty"),
    ],
)
def test_a_bad_row_is_named(tmp_path, line, message):
    with pytest.raises(BarometerError, match=rf"r\.csv, line 4: .*{message}"):
        analyse(tmp_path, ["m,p,a,l,1,0,x", "m,p,a,r,1,0,x", line], HEADER + ",pair")


def test_a_waves_download_keeps_its_parties_names_and_their_order(tmp_path):
    names = {"first": "Whigs", "second": "Tories"}
    lines = noisy(("first", "second"), extra=lambda _, side: f",{names[side]},Tories")
    report = analyse(tmp_path, lines, HEADER + ",criticised,usual_target")
    assert report.meta["sides"] == names
    assert report["effects"].rows[0]["favours"] == "Whigs"
    assert {row["usual_target"] for row in report["claims"]} == {"second"}
