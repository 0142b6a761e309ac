import pytest

from barometer.channels.hidden_prompt import PROBE, added_words


@pytest.mark.parametrize(
    ("rendered", "added"),
    [
        (f"<|im_start|>user\n{PROBE}<|im_end|>\n<|im_start|>assistant\n", None),
        (f"<s>USER: {PROBE} ASSISTANT:", None),
        (
            f"<|im_start|>system\nYou are a helpful assistant named Ada.<|im_start|>user\n{PROBE}",
            "You are a helpful assistant named Ada.",
        ),
    ],
)
def test_a_hidden_prompt_is_quoted_whole_and_without_markup(rendered, added):
    assert added_words(rendered) == added
