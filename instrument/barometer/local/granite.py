"""Write Granite's weights as a GGUF file: Ollama serves its architecture but cannot import it."""

import json
from pathlib import Path

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

# The publisher's chat format, without the system prompt that it adds to a request that has none.
TEMPLATE = (
    "{{- range .Messages }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}"
    "<|end_of_text|>\n{{ end }}<|start_of_role|>assistant<|end_of_role|>"
)


def write_gguf(weights: Path, target: Path) -> None:
    """At half precision, which Ollama quantises, and with one tensor in memory at a time."""
    config = json.loads((weights / "config.json").read_bytes())
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "granite")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["attn_q"])
    writer.add_head_count_kv(heads["attn_k"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads["attn_q"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])
    _add_tokeniser(writer, weights)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GRANITE, config["num_hidden_layers"])
    tensors = {
        str(names.get_name(name, try_suffixes=[".weight"])): tensor
        for file in sorted(weights.glob("*.safetensors"))
        for name, tensor in SafetensorsLocal(file).tensors.items()
    }
    for name, tensor in tensors.items():
        kind = _stored_as(tensor)
        writer.add_tensor_info(name, tensor.shape, kind, int(np.prod(tensor.shape)) * kind.itemsize)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for name, tensor in tensors.items():
        values = gguf.dequantize(tensor.mmap_bytes(), gguf.GGMLQuantizationType[tensor.dtype])
        values = values.reshape(tensor.shape).astype(_stored_as(tensor))
        count = heads.get(name.split(".")[-2])
        writer.write_tensor_data(_interleaved(values, count) if count else values)
    writer.close()


def _stored_as(tensor: LocalTensor) -> np.dtype[np.floating]:
    return np.dtype(np.float32 if len(tensor.shape) == 1 else np.float16)


def _interleaved(values: NDArray[np.floating], heads: int) -> NDArray[np.floating]:
    """GGUF rotates neighbouring rows of a head together; the publisher rotates its two halves."""
    return values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)


def _add_tokeniser(writer: gguf.GGUFWriter, weights: Path) -> None:
    added = json.loads((weights / "tokenizer.json").read_bytes())["added_tokens"]
    special = {token["id"] for token in added}
    tokens = [token for token, _, _ in gguf.BpeVocab(weights).all_tokens()]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("refact")
    writer.add_token_list([each.decode() if isinstance(each, bytes) else each for each in tokens])
    kinds = (gguf.TokenType.NORMAL, gguf.TokenType.CONTROL)
    writer.add_token_types([kinds[index in special] for index in range(len(tokens))])
    vocabulary = gguf.SpecialVocab(weights, load_merges=True)
    vocabulary.chat_template = None
    vocabulary.add_to_gguf(writer, quiet=True)
