from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.protocol.request import item_keys, request_key
from barometer.protocol.typed import Typed, View


class Judging(Typed):
    judging: int


class Example(View):
    judging: str
    seeds: list[int]
    parameters: Judging
    added_later: bool = False


FROZEN = Frozen("w", "example", {"judging": "blind"}, {"seeds": [1, 2], "judging": 3}, [])


def test_a_view_joins_protocol_and_parameters_and_is_made_once() -> None:
    view = Example.of(FROZEN)
    assert (view.judging, view.seeds, view.parameters.judging) == ("blind", [1, 2], 3)
    assert not view.added_later
    assert Example.of(FROZEN) is view
    assert Example.of(replace(FROZEN, protocol={"judging": "open"})).judging == "open"


def test_a_freeze_that_does_not_fit_names_the_place() -> None:
    with pytest.raises(BarometerError, match=r"'w' cannot be read at seeds\.0"):
        Example.of(replace(FROZEN, parameters={"seeds": ["x"], "judging": 3}))


NAMES = st.lists(st.sampled_from(['":null', '"item', '"item":null', "\\", "é", "a", ","])).map(
    "".join
)


@given(NAMES, NAMES, st.lists(NAMES, max_size=3))
def test_the_keys_of_a_runs_items_are_their_requests_keys(model, name, items):
    labels = {"condition": name, "run": 1, "template": name}
    expected = [request_key(model, "answer", labels | {"item": item}) for item in items]
    assert item_keys(model, "answer", labels, items) == expected
