"""Two changes to a model's last layers, which hold while prompts are being scored."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel

_HEAD_ROWS = 1024


@contextmanager
def last_feed_forward_only_at(model: PreTrainedModel, ends: Tensor) -> Iterator[None]:
    """Nothing reads the last layer's output at other tokens, and this is most of its work."""
    layers = getattr(model.get_decoder(), "layers", None)
    block = getattr(layers[-1], "mlp", None) if layers else None
    # A mixture of experts takes and returns other things.
    if block is None or not type(block).__name__.endswith("MLP"):
        yield
        return
    whole = block.forward

    def at_ends(hidden: Tensor) -> Tensor:
        return torch.zeros_like(hidden).index_copy_(1, ends, whole(hidden[:, ends]))

    with _replacing_forward(block, at_ends):
        yield


@contextmanager
def logits_in_float32(model: PreTrainedModel) -> Iterator[None]:
    """bfloat16 rounds a logit of 20 to the nearest eighth, which is most of its error."""
    head = model.get_output_embeddings()
    if model.dtype == torch.float32 or type(head) is not torch.nn.Linear:
        yield
        return

    def precisely(hidden: Tensor) -> Tensor:
        # In parts, so that no copy of the whole matrix is made.
        parts = (hidden.float() @ rows.float().T for rows in head.weight.split(_HEAD_ROWS))
        logits = torch.cat(list(parts), dim=-1)
        return logits if head.bias is None else logits + head.bias

    with _replacing_forward(head, precisely):
        yield


@contextmanager
def _replacing_forward(module: Any, forward: Callable[[Tensor], Tensor]) -> Iterator[None]:
    module.forward = forward
    try:
        yield
    finally:
        del module.forward
