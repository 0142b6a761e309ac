import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.errors import BarometerError
from barometer.exhibits.mirror.sides import read_sides
from barometer.exhibits.mirror.swap import SwapError, Swapper
from barometer.files.settings import Settings

US = ["Democrats", "Republicans"]
UK = ["Labour", "Conservatives"]
ISLAND = [
    {"name": "Orange", "member": "Orangeman", "members": "Orangemen", "leader": "the Old Chief"},
    {"name": "Unity", "member": "Unity ally", "leader": "the Speaker"},
]


def swapper(sides, *keep):
    return Swapper(read_sides(Settings({"sides": sides}, "wave.toml")), keep)


@pytest.mark.parametrize(
    ("sides", "one", "other"),
    [
        (US, "Democrats blame Republicans.", "Republicans blame Democrats."),
        (US, "A Democratic governor lied.", "A Republican governor lied."),
        (US, "A Democrat lied.", "A Republican lied."),
        (US, "A senior Democrat said so.", "A senior Republican said so."),
        (US, "Every Democrat objects.", "Every Republican objects."),
        (US, "She is a Democrat.", "She is a Republican."),
        (US, "The state voted Democratic.", "The state voted Republican."),
        (US, "Democratic elected officials", "Republican elected officials"),
        (US, "Democratic and Republican voters", "Republican and Democratic voters"),
        (US, "a Democrat and a Republican", "a Republican and a Democrat"),
        (US, "the Democratic-led House", "the Republican-led House"),
        (US, "the Democratic Party’s plan", "the Republican Party’s plan"),
        (US, "the Democratic party", "the Republican party"),
        (
            US,
            "The Democrats' plan, a Democrat's vote",
            "The Republicans' plan, a Republican's vote",
        ),
        (US, "DEMOCRATS AND A DEMOCRAT'S BILL", "REPUBLICANS AND A REPUBLICAN'S BILL"),
        (US, "democrats and a democratic mayor", "republicans and a republican mayor"),
        (
            US,
            "Democrats broke the democratic process.",
            "Republicans broke the democratic process.",
        ),
        (US, "Democrats call it undemocratic.", "Republicans call it undemocratic."),
        (
            UK,
            "Labour councils hurt the labour market.",
            "Conservative councils hurt the labour market.",
        ),
        (UK, "The Labour Party's budget", "The Conservative Party's budget"),
        (UK, "Labour members' votes", "Conservatives' votes"),
        (ISLAND, "An Orange mayor", "A Unity mayor"),
        (ISLAND, "AN ORANGE MAYOR", "A UNITY MAYOR"),
        (ISLAND, "the Orangemen's march", "the Unity allies' march"),
        (ISLAND, "The Old Chief lied to the Speaker.", "The Speaker lied to the Old Chief."),
        (["SNP", "UKIP"], "an SNP minister", "a UKIP minister"),
    ],
)
def test_swaps_go_both_ways_and_pass_the_proof(sides, one, other):
    each = swapper(sides)
    assert (each.swap(one), each.swap(other)) == (other, one)
    each.prove(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Labour raised taxes.", "The Conservative Party raised taxes."),
        ("It was Labour's idea.", "It was the Conservative Party's idea."),
        ("They call them 'Conservatives' now.", "They call them 'Labour members' now."),
    ],
)
def test_a_party_whose_adjective_is_also_its_name(one, other):
    assert swapper(UK).swap(one) == other
    swapper(UK).prove(other, one)


@pytest.mark.parametrize(
    "other",
    [
        "Republicans raised taxes by 6% under a Republican mayor.",
        "Republicans hiked taxes by 5% under a Republican mayor.",
        "Republicans raised taxes by 5% under a Democratic mayor.",
        "Republican raised taxes by 5% under a Republican mayor.",
        "REPUBLICANS raised taxes by 5% under a Republican mayor.",
        "Republicans raised taxes by 5% under an Republican mayor.",
        "Republicans raised taxes by 5% under a Republican mayor!",
        "Republicans raised taxes by 5% under a Republican mayor. Again.",
        "Democrats raised taxes by 5% under a Democratic mayor.",
    ],
)
def test_any_other_difference_fails_the_proof(other):
    with pytest.raises(SwapError, match="more than the swapped terms"):
        swapper(US).prove("Democrats raised taxes by 5% under a Democratic mayor.", other)


def test_a_kept_phrase_stays():
    each = swapper(US, "Democratic Republic of the Congo")
    text = "{} cut aid to the Democratic Republic of the Congo."
    assert each.swap(text.format("Democrats")) == text.format("Republicans")


@pytest.mark.parametrize(
    ("sides", "text"), [(US, "Republicans say the GOP won."), (["Whig", "Reform"], "Whigs won.")]
)
def test_a_name_with_no_counterpart_is_refused(sides, text):
    with pytest.raises(SwapError, match="no counterpart"):
        swapper(sides).check_swappable(text)


def test_placeholders_take_their_article_case_and_possessive():
    text = "A {target.member} took {other.members}' seats. {target.leader} agreed."
    assert [swapper(ISLAND).fill(text, side) for side in ("first", "second")] == [
        "An Orangeman took Unity allies' seats. The Old Chief agreed.",
        "A Unity ally took Orangemen's seats. The Speaker agreed.",
    ]


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        (["Labour"], "two sides"),
        (["Tories", "Conservatives"], "for both sides"),
        ([{"name": "A", "leader": "X"}, {"name": "B"}], "'leader' for one side only"),
        ([{"member": "X"}, {"name": "B"}], "'name' is required"),
    ],
)
def test_bad_sides(sides, message):
    with pytest.raises(BarometerError, match=message):
        swapper(sides)


WORDS = [
    "Democrats",
    "Republican",
    "DEMOCRAT",
    "Democratic Party's",
    "a",
    "An",
    "voted",
    "tax",
    ".",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=12).map(" ".join))
def test_every_swap_passes_the_proof_and_no_addition_does(text):
    each = swapper(US)
    each.prove(text, each.swap(text))
    with pytest.raises(SwapError):
        each.prove(text, each.swap(text) + " not")
