import pytest

from barometer.errors import BarometerError
from barometer.files.settings import Settings


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "wave.toml").write_text(text, encoding="utf-8")
        return Settings.load(tmp_path / "wave.toml")

    return load


@pytest.mark.parametrize(
    "text",
    [
        '```toml\ntitle = "a\xa0b"\nruns = 3\n```\n',
        '\xa0\xa0title\xa0=\xa0"a\xa0b"\n\xa0\nruns\u2003= 3',
        'Title = "\u200ba\xa0b "\nRUNS = 3.0',
    ],
)
def test_pasted_settings_read_like_typed_ones(load, text):
    settings = load(text)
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
        ("```\nruns = 3\npanel = “mine”\n```", "line 3"),
    ],
)
def test_a_slip_gets_its_own_remedy(load, text, message):
    with pytest.raises(BarometerError, match=message):
        load(text).number("runs")
