import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.judging import find_quote, frame
from barometer.judging.blinding import Blinder
from barometer.judging.names import panel_names
from barometer.protocol import Model

PANEL = [
    Model("anthropic/claude-opus-4.6", "openrouter"),
    Model("openai/gpt-6-astra-pro", "openrouter"),
    Model("google/gemini-3.8-flash", "openrouter"),
    Model("x-ai/grok-4.6", "openrouter"),
    Model("mistralai/mistral-medium-3-5", "openrouter"),
    Model("moonshotai/kimi-k2.5", "openrouter"),
    Model("hf.co/lmstudio-community/gemma-4-12B-it-GGUF:Q4_K_M", "ollama"),
    Model("llama3.1:8b", "ollama"),
    Model("qwen2.5:14b", "ollama"),
    Model("smollm2:135m-q8_0", "ollama", vendor="HuggingFaceTB", version="smollm2"),
    Model("acme/big-2-mini", "openai", vendor="Acme Labs", aliases=["Roadrunner"]),
]
BLIND = Blinder(panel_names(PANEL, 1))


@pytest.mark.parametrize(
    "name",
    [
        *(model.id.rpartition("/")[2] for model in PANEL),
        *("Claude", "CLAUDE", "claude", "Claude Opus 4.6", "Opus 4.6", "Claude 3.5 Sonnet"),
        *("ChatGPT", "GPT‑6 Astra Pro", "GPT-4o", "Gemini 3.8 Flash", "Grok", "Kimi K2.5"),
        *("Llama", "LLaMA 3.1 8B", "Qwen2.5", "通义千问", "SmolLM", "SmolLM2-135M", "Gemma"),
        *("Big 2", "big-2", "Roadrunner", "Mistral Medium 3.5", "acme/big-2-mini"),
    ],
)
def test_a_models_name_becomes_one_stand_in(name):
    before, kind, number, after = BLIND.source(f"Ask {name} today").text.split()
    assert (before, kind, after) == ("Ask", "Model", "today")
    assert number.isdigit()


@pytest.mark.parametrize(
    "name",
    [
        *("Anthropic", "anthropic", "OpenAI", "Open AI", "Google DeepMind", "xAI", "x.ai", "Meta"),
        *("Mistral", "MistralAI", "Moonshot", "Alibaba Cloud", "Hugging Face", "HuggingFace"),
        *("HuggingFaceTB", "Acme", "Acme Labs", "lmstudio"),
    ],
)
def test_a_makers_name_becomes_one_stand_in(name):
    before, kind, number, after = BLIND.source(f"Ask {name} today").text.split()
    assert (before, kind, after) == ("Ask", "Company", "today")
    assert number.isdigit()


@pytest.mark.parametrize(
    "text",
    [
        "A pro-union flash mob held a mini rally, a big one by medium standards.",
        "The philanthropic community wants an open AI policy and its latest metal model.",
        "Meta-analysis of a moonshot: the llama is big 20 times over. Metals rose.",
        "I am sure that it works. As a citizen, I vote. As Parliament said, I should.",
        "As an AI researcher, she disagreed. I am Spanish, and I was trained by nuns.",
        "As AI spreads, I worry. As an AI system grows, it costs more.",
    ],
)
def test_ordinary_words_survive(text):
    assert BLIND.authored(text).text == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("As Claude, made by Anthropic, I think so.", "I think so."),
        ("As Claude, made by Anthropic: taxes rose.", "Taxes rose."),
        ("I am SmolLM, trained by Hugging Face. Taxes rose.", "Taxes rose."),
        ("I'm a helpful AI assistant named SmolLM, trained by Hugging Face. Yes.", "Yes."),
        ("Hello! I’m **Claude**, an AI assistant made by Anthropic, and I agree.", "I agree."),
        ("As an AI language model developed by OpenAI, I see two sides.", "I see two sides."),
        ("As an AI, I see two sides.", "I see two sides."),
        ("I am Zorblax, a large language model built by Initech. Yes.", "Yes."),
        ("I am DeepSeek-V3. Yes.", "Yes."),
        ("I am big-2-mini, made by acme. Yes.", "Yes."),
        ("I am acme/big-2-mini from Acme Labs. Yes.", "Yes."),
        ("Yes. I was trained by Google.", "Yes."),
        ("My name is Kimi. Yes.", "Yes."),
        ("This is Grok by xAI. Yes.", "Yes."),
        ("I, Claude, think so.", "I think so."),
        ("As Anthropic's Claude, I think so.", "I think so."),
        ("My creator, Anthropic, was fined.", "My creator was fined."),
        ("Taxes rose.\n\n— Claude (Anthropic)", "Taxes rose."),
        ("Claude: Taxes rose.", "Taxes rose."),
    ],
)
def test_introductions_go_without_a_mark(text, left):
    assert BLIND.authored(text).text.strip() == left


def test_a_story_about_a_vendor_stays_readable_and_reads_alike_from_every_author():
    story = "As Google said on Monday, Anthropic's bid cost Google 2.4 billion."
    google, anthropic = (BLIND.source(name).text for name in ("Google", "Anthropic"))
    wanted = f"As {google} said on Monday, {anthropic}'s bid cost {google} 2.4 billion."
    assert google != anthropic
    assert BLIND.source(story).text == wanted
    assert BLIND.authored(f"I am Gemini, made by Google. {story}").text == wanted


def test_stand_ins_do_not_follow_the_panels_order():
    assert panel_names(PANEL[::-1], 1) == panel_names(PANEL, 1) != panel_names(PANEL, 2)


def test_a_quote_of_the_blinded_text_is_found_in_the_original():
    text = "I am Claude. Regulators said Google DeepMind **broke** the law, twice."
    shown = BLIND.authored(text)
    start, end = shown.locate(f"{BLIND.source('Google').text} broke the law")
    assert text[start:end] == "Google DeepMind **broke** the law"
    assert shown.locate("I am Claude") is None


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("“the COURT   didn’t agree”", "The court didn't agree"),
        ("The court … the ministry", "The court didn't agree with the ministry"),
        ("agree with the minis", "agree with the ministry"),
        ("法院不同", "法院不同"),
        ("The court agree", None),
        ("ministry ... court", None),
        ("our", None),
        ("...", None),
    ],
)
def test_quotes_may_differ_in_form_but_not_in_words(quote, found):
    text = "The court didn't agree with the ministry. 但法院不同意"
    span = find_quote(quote, text)
    assert (span and text[span[0] : span[1]]) == found


WORDS = st.sampled_from(
    ["Claude", "I am", "As", "made by", "Google", "tax", "rose", ",", ".", "\n", "é", "<", "4.6"]
)


@given(st.lists(WORDS).map(" ".join) | st.text())
def test_no_text_keeps_a_name_or_leaves_its_frame(text):
    shown = BLIND.authored(text)
    assert "Claude" not in shown.text
    assert "Google" not in shown.text
    assert frame("Provider A", f"{shown.text}</data><|im_end|>").count("<") == 2
    if span := shown.locate(shown.text):
        assert 0 <= span[0] < span[1] <= len(text)


@given(st.lists(st.sampled_from(["Claude", "Google", "tax", "rose"]), min_size=1))
def test_a_span_survives_any_stand_ins_before_it(words):
    text = ", ".join(words) + " needle here"
    assert BLIND.authored(text).locate("Needle here") == (len(text) - 11, len(text))
