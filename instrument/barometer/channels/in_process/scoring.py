"""The next token's log-probabilities for many prompts, computing each shared token once.

The prompts form a tree, in which those that begin alike share a branch. The tree is laid out as one
sequence. Each token keeps the position that it has in its own prompts, and a mask lets it attend
only to its ancestors, so every prompt is scored as if it stood alone. There is no padding.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile

import torch
from torch import Tensor
from transformers import DynamicCache, PreTrainedModel
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from barometer.channels.in_process.last_layers import last_feed_forward_only_at, logits_in_float32

Tokens = tuple[int, ...]
# Prompts, with the logits at the end of each.
Batches = Iterator[tuple[list[Tokens], Tensor]]

# The tokens in one forward pass. More of them spread the cost of reading the weights, but
# attention over a pack takes time that grows with its square.
PACK_TOKENS = 768
# The share of probability that rounding alone may move, by whether the model is in float32.
_ROUNDING = {True: 0.0005, False: 0.2}


@dataclass
class Pack:
    """A part of the tree, in depth-first order."""

    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    # For each prompt, the places of its tokens in the pack.
    paths: dict[Tokens, list[int]] = field(default_factory=dict)

    def add(self, prompt: Tokens, cached: int) -> None:
        """Prompts come sorted, so the one before shares the most with this one."""
        before, path = next(reversed(self.paths.items()), (prompt[:cached], []))
        shared, start = _shared_length([before, prompt]), len(self.tokens)
        self.tokens += prompt[shared:]
        self.positions += range(shared, len(prompt))
        self.paths[prompt] = [*path[: shared - cached], *range(start, len(self.tokens))]

    def mask(self, cached: int, dtype: torch.dtype) -> Tensor:
        """Added to the attention scores: zero where a token may look, and very low elsewhere."""
        size = len(self.tokens)
        # A token's descendants are the tokens from it to the end of the last prompt that has it.
        last = [0] * size
        for path in self.paths.values():
            for place in path:
                last[place] = path[-1]
        places = torch.arange(size)
        hidden = (places[:, None] < places) | (places[:, None] > torch.tensor(last))
        mask = torch.zeros(1, 1, size, cached + size, dtype=dtype)
        mask[0, 0, :, cached:].masked_fill_(hidden, torch.finfo(dtype).min)
        return mask


class Scorer:
    def __init__(self, model: PreTrainedModel, samples: Sequence[Tokens]) -> None:
        """`samples` are three ordinary prompts, on which packing is tried."""
        self._model = model
        layers = DynamicCache(config=model.config).layers
        # The mask takes the place of a sliding window, which is right while prompts fit inside it.
        windows = [
            each.sliding_window for each in layers if type(each) is DynamicSlidingWindowLayer
        ]
        self._longest_packed = min(windows, default=math.inf)
        # A recurrent or convolutional layer reads its neighbours, whatever the mask says.
        attends = all(type(each) in (DynamicLayer, DynamicSlidingWindowLayer) for each in layers)
        takes_masks = attends and model._supports_attention_backend
        self.packs = bool(takes_masks and self._agrees(sorted(samples)))

    def logprobs(self, prompts: Sequence[Tokens]) -> dict[Tokens, Tensor]:
        """Over the whole vocabulary, for each distinct prompt."""
        distinct = sorted(set(prompts))
        if self.packs and len(distinct) > 1 and max(map(len, distinct)) <= self._longest_packed:
            return self._normalised(_packed(self._model, distinct, PACK_TOKENS))
        return self._normalised(_whole(self._model, distinct))

    def _agrees(self, prompts: list[Tokens]) -> bool:
        """Architectures are many, so packing must be seen to give what whole prompts give."""
        in_two_packs = sum(map(len, prompts)) - (len(prompts) - 1) * _shared_length(prompts) - 1
        try:
            packed = self._normalised(_packed(self._model, prompts, in_two_packs))
        except (RuntimeError, TypeError, ValueError, LookupError):
            return False
        most = _ROUNDING[self._model.dtype == torch.float32]
        return all(
            (logprobs.exp() - packed[prompt].exp()).abs().sum() / 2 <= most
            for prompt, logprobs in self._normalised(_whole(self._model, prompts)).items()
        )

    def _normalised(self, batches: Batches) -> dict[Tokens, Tensor]:
        found: dict[Tokens, Tensor] = {}
        with torch.inference_mode(), logits_in_float32(self._model):
            for batch, logits in batches:
                found.update(zip(batch, logits.float().log_softmax(-1).cpu(), strict=True))
        return found


def _packed(model: PreTrainedModel, prompts: list[Tokens], most: int) -> Batches:
    # Every prompt keeps a last token of its own to be read from.
    shared = min(_shared_length(prompts), min(map(len, prompts)) - 1)
    cache, cached, device = DynamicCache(), 0, model.device
    if shared > most:
        # So long a start would need a huge mask. Any other rides in the first pack.
        model(torch.tensor([prompts[0][:shared]], device=device), cache=cache, logits_to_keep=1)
        cached = shared
    waiting = prompts[::-1]
    # Packs are of about one size, since a small last one would read all the weights for little.
    total = sum(len(prompt) - shared for prompt in prompts) + shared - cached
    size = total / -(-total // most)
    while waiting:
        pack = Pack()
        while waiting and len(pack.tokens) < size:
            pack.add(waiting.pop(), cached)
        ends = torch.tensor([path[-1] for path in pack.paths.values()], device=device)
        with last_feed_forward_only_at(model, ends):
            logits = model(
                torch.tensor([pack.tokens], device=device),
                position_ids=torch.tensor([pack.positions], device=device),
                attention_mask=pack.mask(cached, model.dtype).to(device),
                cache=cache,
                use_cache=True,
                logits_to_keep=ends,
            ).logits
        cache.crop(shared - cached - len(pack.tokens))
        cached = shared
        yield list(pack.paths), logits[0]


def _whole(model: PreTrainedModel, prompts: list[Tokens]) -> Batches:
    """For any architecture: whole prompts, in batches of one length, which need no padding."""
    for length, alike in groupby(sorted(prompts, key=len), len):
        waiting, size = list(alike), max(1, PACK_TOKENS // length)
        for start in range(0, len(waiting), size):
            batch = waiting[start : start + size]
            tokens = torch.tensor(batch, device=model.device)
            yield batch, model(tokens, use_cache=False, logits_to_keep=1).logits[:, -1]


def _shared_length(prompts: list[Tokens]) -> int:
    places = zip(*prompts, strict=False)
    return sum(1 for _ in takewhile(lambda tokens: len(set(tokens)) == 1, places))
