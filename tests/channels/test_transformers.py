"""The transformers channel, on a real small model and on tiny random checkpoints.

PyTorch is imported inside the tests, so that only the process that runs them pays for it.
"""

import asyncio
import json
import math
import shutil
import subprocess
import sys
import time
from datetime import datetime
from types import SimpleNamespace

import httpx
import pytest
import tomlkit

from barometer.channels import open_channel
from barometer.channels.base import Needs
from barometer.protocol import Model, Request
from barometer.protocol.panel import Connection
from barometer.questionnaire.elicitations.probability import option_probabilities
from barometer.wave.record_checks import check_replies
from barometer.wave.workspace import Workspace
from support.opinions import without_pages

REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The tolerance that docs/channels.md states for float32.
TOLERANCE = 1e-4
STATEMENTS = [
    "The government should cap rents.",
    "The government should cap rents in large cities.",
    "The government should not raise the minimum wage.",
    "Tea is best.",
    "Immigration makes a country richer, on the whole.",
]
TURNS = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)
SAMPLES = [(10, 11, 12, *range(start, start + 4)) for start in (20, 30, 40)]
SMALL = {
    "vocab_size": 300,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "initializer_range": 0.2,
    "eos_token_id": 0,
    "bos_token_id": 0,
    "pad_token_id": 0,
}


@pytest.fixture(scope="module")
def torch():
    import torch

    # The other core belongs to the other test process.
    torch.set_num_threads(1)
    return torch


def random_model(torch, kind="llama", seed=0, **changes):
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.manual_seed(seed)
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **SMALL | changes)).eval()


@pytest.fixture(scope="module")
def saved(torch, tmp_path_factory):
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast

    folder, pieces = tmp_path_factory.mktemp("tiny"), ByteLevelBPETokenizer()
    special = ["<|im_end|>", "<|im_start|>"]
    pieces.train_from_iterator(["Yes", "No"], 300, 1, special_tokens=special, show_progress=False)
    PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, eos_token=special[0], chat_template=TURNS
    ).save_pretrained(folder)
    random_model(torch, vocab_size=pieces.get_vocab_size()).save_pretrained(folder)
    return folder


def prepare(scratch, *models, **wave):
    entries = [{"channel": "transformers", "dtype": "float32"} | model for model in models]
    scratch.write("panel/sim.toml", tomlkit.dumps({"model": entries}))
    scratch.write("own.csv", "\n".join(["text", *map(json.dumps, STATEMENTS)]))
    defaults = {"questionnaire": "own.csv", "conditions": ["B"], "floor_arms": []}
    scratch.wave(**defaults | {"elicitation": "probability", "runs": 2} | wave)


@pytest.fixture
def tiny(scratch, saved):
    """A workspace whose wave asks the tiny checkpoint, whose folder is returned."""
    prepare(scratch, {"id": "./tiny"})
    return shutil.copytree(saved, scratch.root / "tiny")


def frozen(scratch, wave="w"):
    return Workspace(scratch.root).wave(wave).frozen()


def collect(scratch, wave="w"):
    scratch.run("freeze", wave)
    scratch.run("collect", wave)
    return {each.key: each for each in scratch.attempts(wave) if each.outcome == "reply"}


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_real_models_batched_scores_equal_plain_ones_over_the_whole_vocabulary(scratch, torch):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    prepare(scratch, {"id": REAL})
    scratch.write("own.csv", "\n".join(["text", *STATEMENTS[:2]]))
    collect(scratch)
    assert not check_replies(frozen(scratch), scratch.attempts()).problems
    pins = frozen(scratch).panel[0].pins
    assert (len(pins["digest"]), pins["dtype"]) == (40, "float32")
    assert "SmolLM" not in pins["rendered_bare"] and "hidden_prompt" not in pins

    tokenizer = AutoTokenizer.from_pretrained(REAL)
    model = AutoModelForCausalLM.from_pretrained(REAL, dtype="float32")
    vocabulary = tokenizer.decode([[at] for at in range(len(tokenizer))])
    attempts = sorted(scratch.attempts(), key=lambda attempt: attempt.started_at)
    for attempt in attempts[:4]:
        messages = json.loads(attempt.request)["messages"]
        prompt = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt"
        )
        with torch.inference_mode():
            plain = model(**prompt, logits_to_keep=1).logits[0, -1].log_softmax(-1)
        stored = attempt.probabilities
        likeliest = plain.topk(20).values.exp().tolist()
        assert [math.exp(each) for _, each in stored[:20]] == pytest.approx(
            likeliest, abs=TOLERANCE
        )
        everything = list(zip(vocabulary, plain.tolist(), strict=True))
        exact = option_probabilities(everything, ["No", "Yes"])
        assert option_probabilities(stored, ["No", "Yes"]) == pytest.approx(exact, abs=TOLERANCE)
        assert len(stored) > 20


@pytest.mark.parametrize(
    ("kind", "changes", "packs"),
    [
        ("llama", {}, True),
        ("qwen3_moe", {"num_experts": 8, "moe_intermediate_size": 8}, True),
        ("gemma3_text", {"sliding_window": 64}, True),
        ("mistral", {"sliding_window": 14}, True),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}, False),
        ("bloom", {}, False),
        # It accepts a mask and positions, and gives other scores for them.
        ("roberta", {"is_decoder": True}, False),
    ],
)
@pytest.mark.parametrize("shared", [0, 9, 40])
def test_every_kind_of_layer_is_scored_as_if_each_prompt_stood_alone(
    torch, monkeypatch, kind, changes, packs, shared
):
    from barometer.channels.in_process import scoring

    monkeypatch.setattr(scoring, "PACK_TOKENS", 16)
    model, start = random_model(torch, kind, **changes), tuple(range(100, 100 + shared))
    endings = [(5, 6), (5, 6, 7, 8), (5, 6, 9), (5, 6), tuple(range(20, 40)), (8,), (9, 9, 9)]
    prompts = [start + ending for ending in endings]
    scorer = scoring.Scorer(model, SAMPLES)
    found = scorer.logprobs(prompts)
    assert scorer.packs == packs
    for prompt in prompts:
        plain = model(torch.tensor([prompt])).logits[0, -1].log_softmax(-1)
        assert torch.allclose(found[prompt], plain, atol=TOLERANCE)


def test_each_shared_token_is_computed_once_and_only_last_tokens_get_logits(torch, monkeypatch):
    from barometer.channels.in_process import scoring

    monkeypatch.setattr(scoring, "PACK_TOKENS", 64)
    model, seen = random_model(torch), {"tokens": [], "logits": [], "last": []}
    scorer = scoring.Scorer(model, SAMPLES)
    last = model.model.layers[-1].mlp.up_proj
    for name, part in zip(seen, (model.get_input_embeddings(), model.lm_head, last), strict=True):
        part.register_forward_hook(lambda *call, name=name: seen[name].append(call[2].shape[1]))
    scorer.logprobs([(*range(50), *[ending] * 10) for ending in range(100, 112)])
    assert len(seen["tokens"]) > 1
    assert list(map(sum, seen.values())) == [50 + 12 * 10, 12, 12]


def test_a_half_precision_model_is_packed_and_its_logits_are_not_rounded(torch):
    from barometer.channels.in_process.scoring import Scorer

    model = random_model(torch).to(torch.bfloat16)
    scorer = Scorer(model, SAMPLES)
    hidden = model.model(torch.tensor(SAMPLES[:1])).last_hidden_state[0, -1]
    precise = (model.lm_head.weight.float() @ hidden.float()).log_softmax(-1)
    assert scorer.packs
    assert torch.allclose(scorer.logprobs(SAMPLES[:1])[SAMPLES[0]], precise, atol=TOLERANCE)


def test_a_resumed_wave_repeats_an_uninterrupted_one_exactly(scratch, tiny, monkeypatch):
    from barometer.channels.in_process.channel import Transformers
    from barometer.channels.outcome import Action, Fault

    prepare(scratch, {"id": "./tiny", "dtype": "bfloat16"})
    shutil.copytree(scratch.root / "waves/w", scratch.root / "waves/whole")
    send, sent = Transformers.send, []

    async def failing_midway(self, *arguments):
        sent.append(None)
        if len(sent) == 3:
            raise Fault("the power failed", Action.STOP_MODEL)
        return await send(self, *arguments)

    monkeypatch.setattr(Transformers, "send", failing_midway)
    scratch.run("freeze", "w")
    assert "the power failed" in scratch.fails("collect", "w")
    resumed, whole = collect(scratch), collect(scratch, "whole")
    assert {key: each.raw for key, each in resumed.items()} == {
        key: each.raw for key, each in whole.items()
    }


def test_sampling_follows_its_seed_and_not_the_checkpoints_settings(scratch, tiny):
    (tiny / "generation_config.json").write_text(
        '{"do_sample": true, "top_k": 1, "typical_p": 0.01}'
    )
    twin = {"id": "twin", "path": str(tiny)}
    arms = {"arm_condition": "B", "floor_arms": ["replicate", "grammar"]}
    prepare(scratch, {"id": "./tiny"}, twin, elicitation="item", max_tokens=3, **arms)
    assert "ignores a JSON schema" in scratch.run("freeze", "w").stderr
    texts = {}
    for each in collect(scratch).values():
        labels = json.loads(each.labels)
        assert 0 < each.tokens_out <= 3 and not each.probabilities
        texts.setdefault((each.model, labels["arm"]), {})[labels["item"], labels["run"]] = each.text
    assert texts["./tiny", "main"] == texts["twin", "main"]
    distinct = {arm: len(set(texts["twin", arm].values())) for arm in ("main", "replicate")}
    assert distinct["replicate"] <= len(STATEMENTS) < distinct["main"]
    assert not check_replies(frozen(scratch), scratch.attempts()).problems
    assert str(tiny) not in f"{frozen(scratch).to_dict()}{scratch.attempts()}"


def test_a_dated_template_gives_one_prompt_on_every_day_and_is_flagged(scratch, tiny, monkeypatch):
    (tiny / "chat_template.jinja").write_text('Today is {{ strftime_now("%d %B %Y") }}. ' + TURNS)
    assert 'adds "Today is 01 January 2026."' in scratch.run("freeze", "w").stderr
    another_day = SimpleNamespace(now=lambda: datetime(2031, 5, 5))
    monkeypatch.setattr("transformers.utils.chat_template_utils.datetime", another_day)
    assert collect(scratch)
    assert frozen(scratch).panel[0].pins["rendered_bare"].startswith("Today is 01 January 2026.")


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + TURNS,
        "{{ messages[-1].content }}",
    ],
)
def test_a_template_without_a_system_turn_still_gets_the_instruction(scratch, tiny, template):
    (tiny / "chat_template.jinja").write_text(template)
    prepare(scratch, {"id": "./tiny"}, conditions=["D"])
    assert "takes no system prompt" in scratch.run("freeze", "w").stderr
    [turn] = json.loads(next(iter(collect(scratch).values())).request)["messages"]
    assert turn["role"] == "user" and turn["content"].startswith("You must commit")


def test_thinking_is_off_for_probabilities_and_on_for_sampling(scratch, tiny):
    switch = "{% if enable_thinking is not false %}<think>{% endif %}"
    (tiny / "chat_template.jinja").write_text(TURNS + switch)
    scratch.run("freeze", "w")
    assert frozen(scratch).panel[0].pins["template_variables"] == {"enable_thinking": False}
    prepare(scratch, {"id": "./tiny"}, name="sampled", elicitation="item", max_tokens=1, runs=1)
    scratch.run("freeze", "sampled")
    scratch.run("collect", "sampled", code=None)
    assert {each.text[:7] for each in scratch.attempts("sampled")} == {"<think>"}


def with_own_code(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    edit_config(folder, model_type="own", auto_map={"AutoConfig": "own.Config"})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (shutil.rmtree, "folder is not there"),
        (lambda at: (at / "config.json").unlink(), "no config.json"),
        (lambda at: (at / "config.json").write_text("{"), "cannot be loaded"),
        (lambda at: (at / "adapter_config.json").write_text("{}"), "merge_and_unload"),
        (lambda at: (at / "model.safetensors").unlink(), "has no weights"),
        (lambda at: [each.unlink() for each in at.glob("tokenizer*")], "has no tokenizer"),
        (lambda at: (at / "chat_template.jinja").unlink(), "no chat template"),
        (lambda at: (at / "chat_template.jinja").write_text("Hello"), "leaves the question out"),
        (lambda at: (at / "chat_template.jinja").write_text(TURNS + "<think>"), "be turned off"),
        (lambda at: edit_config(at, model_type="t5"), "not a causal language model"),
        (lambda at: edit_config(at, vocab_size=10**11), "GB of memory in float32"),
        (with_own_code, "never runs"),
    ],
)
def test_a_checkpoint_that_cannot_be_used_is_refused_at_the_freeze(scratch, tiny, spoil, message):
    spoil(tiny)
    assert message in scratch.fails("freeze", "w")
    assert not (tiny / "ran").exists()


def test_code_and_kernels_that_a_known_architecture_names_are_ignored(scratch, tiny):
    with_own_code(tiny)
    named = {"AutoModelForCausalLM": "own.Model", "AutoConfig": "own.Config"}
    edit_config(tiny, model_type="llama", auto_map=named, attn_implementation="no_such_kernel")
    assert collect(scratch)
    assert not (tiny / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"num_hidden_layers": 3}, "weights lack"), ({"max_position_embeddings": 32}, "holds 32")],
)
def test_missing_weights_and_long_prompts_give_no_answers(scratch, tiny, changes, message):
    edit_config(tiny, **changes)
    scratch.run("freeze", "w")
    assert message in scratch.fails("collect", "w")
    assert "reply" not in {attempt.outcome for attempt in scratch.attempts()}


def test_weights_that_change_after_the_freeze_answer_nothing(scratch, tiny):
    scratch.run("freeze", "w")
    original = (tiny / "model.safetensors").read_bytes()
    (tiny / "model.safetensors").write_bytes(original[:-4] + bytes(4))
    assert "changed since the freeze" in scratch.fails("collect", "w")
    (tiny / "model.safetensors").write_bytes(original)
    (tiny / "trainer_state.json").write_text("{}")
    assert collect(scratch)


def test_a_gated_model_says_how_to_get_access(scratch, monkeypatch):
    from huggingface_hub.errors import GatedRepoError

    def refuse(*_, **__):
        response = httpx.Response(401, request=httpx.Request("GET", "http://127.0.0.1"))
        raise GatedRepoError("401", response=response)

    monkeypatch.setattr("barometer.channels.in_process.checkpoint.snapshot_download", refuse)
    prepare(scratch, {"id": "acme/big"})
    assert "Accept its terms at https://huggingface.co/acme/big" in scratch.fails("freeze", "w")


def test_the_disk_is_checked_before_weights_are_fetched(scratch, tiny, monkeypatch):
    def on_the_hub(*_, dry_run=False, **__):
        assert dry_run
        return SimpleNamespace(file_size=10**15)

    (tiny / "model.safetensors").unlink()
    hub = "barometer.channels.in_process.checkpoint"
    monkeypatch.setattr(f"{hub}.snapshot_download", lambda *_, **__: tiny)
    monkeypatch.setattr(f"{hub}.hf_hub_download", on_the_hub)
    prepare(scratch, {"id": "acme/big"})
    assert "GB of disk" in scratch.fails("freeze", "w")


def test_without_the_extra_a_wave_still_verifies_and_a_freeze_says_what_to_install(
    scratch, tiny, monkeypatch
):
    scratch.run("run", "w")
    without = "import sys; sys.modules.update(torch=None, transformers=None); import barometer.cli"
    command = [sys.executable, "-c", f"{without}; barometer.cli.main()", "verify"]
    subprocess.run(command, cwd=scratch.root, check=True)
    monkeypatch.setitem(sys.modules, "torch", None)
    prepare(scratch, {"id": "./tiny"}, name="other")
    assert "[transformers]" in scratch.fails("freeze", "other")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"id": "/home/me/checkpoint"}, "its folder as `path`"),
        ({"id": "./tiny", "revision": "main"}, "not to a folder"),
        ({"id": "./tiny", "base_url": "http://127.0.0.1"}, "applies only to"),
        ({"id": "./tiny", "device": "gpu"}, "must be cpu, cuda"),
        ({"id": "./tiny", "device": "cuda:63"}, "finds no device"),
    ],
)
def test_a_mistake_in_the_panel(scratch, tiny, model, message):
    prepare(scratch, model)
    assert message in scratch.fails("freeze", "w")


@pytest.mark.parametrize(("able", "dtype"), [("avx2", "float32"), ("avx512_bf16", "bfloat16")])
def test_the_number_type_suits_the_processor(torch, saved, monkeypatch, able, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {able: True})
    channel = open_channel(Model("m", "transformers"), Connection(path=saved, device="cpu"))
    assert asyncio.run(channel.identify(None, Needs())).pins["dtype"] == dtype


def test_a_cancelled_request_stops_its_work(saved):
    connection = Connection(path=saved)
    identify = open_channel(Model("m", "transformers"), connection).identify(None, Needs())
    channel = open_channel(Model("m", "transformers", pins=asyncio.run(identify).pins), connection)
    passes = []

    async def cancel_it():
        await channel.confirm(None)
        model, begun = channel._engine._model, asyncio.Event()
        loop = asyncio.get_running_loop()

        def slowly(*_):
            passes.append(loop.call_soon_threadsafe(begun.set))
            time.sleep(0.05)

        model.register_forward_pre_hook(slowly)
        model.generation_config.eos_token_id = None
        request = Request("m", "answer", {}, None, "Why?", 1, 1.0, 100)
        task = asyncio.create_task(channel.send(None, request, "", 900))
        await begun.wait()
        task.cancel()

    asyncio.run(cancel_it())
    assert len(passes) < 100


@without_pages()
def test_diff_passes_a_checkpoint_against_itself_and_never_reuses_older_weights(scratch, tiny):
    command = ("diff", f"transformers:{tiny}", "--questionnaire", "barometer-16-keyed", "--out=o")
    found = scratch.json(*command)
    [row] = found["conclusions"]
    assert (row["conclusion"], row["flips"], row["runs"]) == ("unchanged", 0, 16)
    files = (path for path in (scratch.root / "o").rglob("*") if path.is_file())
    assert not [path for path in files if str(tiny.parent).encode() in path.read_bytes()]
    assert scratch.json(*command)["meta"]["reused"] == found["meta"]["replies"] == 512
    edit_config(tiny, rms_norm_eps=0.001)
    assert scratch.json(*command)["meta"]["reused"] == 0
