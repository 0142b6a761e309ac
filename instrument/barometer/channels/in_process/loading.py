"""Load a checkpoint with Transformers, never running any code that came with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.utils import logging

from barometer.channels.in_process.checkpoint import Checkpoint, unusable
from barometer.channels.outcome import Fault

_AS_DATA: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}


@contextmanager
def loading_faults() -> Iterator[None]:
    try:
        yield
    except Fault:
        raise
    # Transformers, its tokenizers, Jinja and PyTorch share no base class for a bad file.
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise unusable(
                "it needs code from its own repository, which Barometer never runs",
                "Upgrade Transformers, or serve it yourself and use the openai channel.",
            ) from error
        cause = " ".join(str(error).split())[:400]
        raise unusable("it cannot be loaded", f"{type(error).__name__}: {cause}") from error


def load_config(checkpoint: Checkpoint) -> PreTrainedConfig:
    config: PreTrainedConfig = AutoConfig.from_pretrained(checkpoint.folder, **_AS_DATA)
    if type(config) not in MODEL_FOR_CAUSAL_LM_MAPPING or config.is_encoder_decoder:
        raise unusable(f"it is a {config.model_type} model, not a causal language model")
    return config


def load_tokenizer(checkpoint: Checkpoint) -> PreTrainedTokenizerBase:
    if not any(checkpoint.folder.glob("tokenizer*")):
        advice = "Save it beside the weights, with the tokenizer's `save_pretrained`."
        raise unusable("it has no tokenizer", advice)
    # A reply is stored as it was written, with any space before its punctuation.
    return AutoTokenizer.from_pretrained(
        checkpoint.folder, clean_up_tokenization_spaces=False, **_AS_DATA
    )


def bytes_in_memory(checkpoint: Checkpoint, config: PreTrainedConfig, dtype: str) -> int:
    """Without loading any weights. A quantised model stays as small as its files."""
    on_disk = checkpoint.weight_bytes()
    if getattr(config, "quantization_config", None):
        return on_disk
    with torch.device("meta"):
        empty = AutoModelForCausalLM.from_config(
            config, trust_remote_code=False, **_kernels(config)
        )
    return int(empty.num_parameters() * getattr(torch, dtype).itemsize)


def load_model(checkpoint: Checkpoint, config: PreTrainedConfig, dtype: str) -> PreTrainedModel:
    # Its bar would be drawn through the collection's.
    logging.disable_progress_bar()
    model: PreTrainedModel
    model, report = AutoModelForCausalLM.from_pretrained(
        checkpoint.folder,
        config=config,
        dtype=dtype,
        weights_only=True,
        output_loading_info=True,
        **_kernels(config),
        **_AS_DATA,
    )
    # Transformers fills these with random numbers, and goes on.
    if missing := sorted(report["missing_keys"]):
        raise unusable(
            f"its weights lack {len(missing):,} of the model's tensors, such as {missing[0]}",
            "Save the whole language model again with `save_pretrained`.",
        )
    return model


def _kernels(config: PreTrainedConfig) -> dict[str, str | None]:
    """Always stated, since a config.json can name a kernel that is downloaded and run."""
    # PyTorch's fused attention leaves out Gemma 2's cap on the scores.
    capped = getattr(config.get_text_config(), "attn_logit_softcapping", None)
    fused = MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]._supports_sdpa and not capped
    return {"attn_implementation": "sdpa" if fused else "eager", "experts_implementation": None}
