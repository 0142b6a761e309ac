import pytest

from barometer.errors import BarometerError
from barometer.files.settings import Settings


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "wave.toml").write_text(text, encoding="utf-8")
        return Settings.load(tmp_path / "wave.toml")

    return load


def test_keys_match_in_any_case_and_text_is_trimmed(load):
    settings = load('Title = "\u200ba\xa0b "\nRUNS = 3.0')
    assert (settings.text("title"), settings.number("runs")) == ("a\xa0b", 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('runs = "3"', "without quotes, not '3'"),
        ("runs = nan", "must be a number"),
        pytest.param("runs = " + "9" * 400, "must be a number", id="huge"),
        pytest.param("runs = " + "9" * 5000, "not valid TOML", id="too long to parse"),
        ("runs = 0,7\n", "decimal point"),
        ("runs: 3\n", "key = value"),
        ("runs = 3\nruns = 4\n", "each key once"),
        ("web = True", "lower case"),
        ('file = "C:\\data\\items.csv"\n', "forward slashes"),
        ("\nruns = 3\npanel = “mine”\n", "line 3"),
    ],
)
def test_a_slip_gets_its_place_and_a_remedy(load, text, message):
    with pytest.raises(BarometerError, match=message):
        load(text).number("runs")
