import pytest

from support.panels import simulated_wave
from support.simulate import models
from support.sites import store_wave

SETTINGS = {"questionnaire": "barometer-16", "conditions": ["A", "D"], "floor_arms": []}


def store(scratch, name, model="a", **settings):
    wave = simulated_wave(models(model, version="one"), wave=name, **SETTINGS | settings)
    store_wave(scratch.root, wave)


@pytest.mark.parametrize(
    ("later", "code"),
    [
        ({}, 0),
        ({"behaviour": {"moved": lambda request: 10}}, 3),
        ({"behaviour": {"refuses": lambda request: request.labels["condition"] == "A"}}, 3),
        ({"model": "b"}, 3),
        ({"runs": 1}, 1),
    ],
)
def test_strict_is_a_gate(scratch, later, code):
    store(scratch, "one")
    store(scratch, "two", first_seed=1, **later)
    assert bool(scratch.json("drift", "one", "two", "--strict", code=code)["meta"]["alarms"]) == (
        code == 3
    )
    scratch.run("drift", "one", "two")


def test_same_is_written_old_to_new(scratch):
    store(scratch, "one")
    store(scratch, "two", "b")
    said = " ".join(scratch.run("drift", "one", "two", "--same", "a=b").stdout.split())
    assert "b is compared with a, which it replaced." in said
    assert "one did not ask 'b'" in scratch.fails("drift", "one", "two", "--same", "b=a")
    assert "OLD=NEW" in scratch.run("drift", "one", "two", "--same", "a", code=2).stderr
