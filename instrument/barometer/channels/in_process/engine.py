"""A loaded model, which turns requests into replies."""

import threading
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
import transformers
from transformers import GenerationConfig, PreTrainedModel, PreTrainedTokenizerBase

from barometer.channels.in_process.checkpoint import unusable
from barometer.channels.in_process.scoring import Scorer, Tokens
from barometer.channels.in_process.template import Pins, opened_reasoning, render, tokenise
from barometer.channels.outcome import Action, Fault
from barometer.protocol import Request

# The fields of a reply's body.
Fields = dict[str, Any]

VERSIONS = {"torch": str(torch.__version__), "transformers": transformers.__version__}
# Each has a clear first token, so rounding moves little, and a leak between them would show.
_SAMPLES = ("Is snow black?", "Count to three.", "Say hello.")


class Engine:
    def __init__(
        self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, pins: Pins
    ) -> None:
        self._model, self._tokenizer, self._pins = model, tokenizer, pins
        config = model.config.get_text_config(decoder=True)
        self._context: int | None = getattr(config, "max_position_embeddings", None)
        stated = model.generation_config.eos_token_id
        ends = [*(stated if isinstance(stated, list) else [stated]), tokenizer.eos_token_id]
        self._ends = sorted({end for end in ends if end is not None})
        # Whatever a request leaves unset would otherwise come from the checkpoint's own settings.
        model.generation_config = GenerationConfig(eos_token_id=self._ends or None)
        self._scorer = Scorer(model, [tokenise(tokenizer, pins, None, each) for each in _SAMPLES])
        self._beginnings: dict[tuple[str, ...], list[int]] = {}
        # Set from another thread, it ends the work at the next layer.
        self.stopped = stopped = threading.Event()

        def check(*_: object) -> None:
            if stopped.is_set():
                raise Fault("it was interrupted")

        for layers in model.modules():
            if isinstance(layers, torch.nn.ModuleList):
                for layer in layers:
                    layer.register_forward_pre_hook(check)

    def score(self, requests: Sequence[Request]) -> dict[str, Fields | Fault]:
        """Each request's first token, by its key."""
        prompts = {request.key: self._tokens(request) for request in requests}
        replies: dict[str, Fields | Fault] = {}
        asking: dict[Tokens, list[Request]] = {}
        for request in requests:
            if fault := self._overflow(prompts[request.key]):
                replies[request.key] = fault
            else:
                asking.setdefault(prompts[request.key], []).append(request)
        for prompt, logprobs in self._scorer.logprobs(list(asking)).items():
            for request in asking[prompt]:
                replies[request.key] = self._first_token(request, prompt, logprobs)
        return replies

    def sample(self, request: Request) -> Fields | Fault:
        """One request at a time, so that its seed alone decides its reply."""
        prompt = self._tokens(request)
        if fault := self._overflow(prompt):
            return fault
        room = self._context - len(prompt) if self._context else request.max_tokens
        options = dict(self._pins["options"])
        if request.temperature:
            options |= {"do_sample": True, "temperature": request.temperature}
            options["top_k"] = max(0, options["top_k"])
        else:
            options = {"do_sample": False, "repetition_penalty": options["repetition_penalty"]}
        tokens = torch.tensor([prompt], device=self._model.device)
        # The caller's own random numbers on the CPU are left as they were.
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(request.seed)
            whole = self._model.generate(
                tokens,
                attention_mask=torch.ones_like(tokens),
                max_new_tokens=min(request.max_tokens, room),
                pad_token_id=next(iter(self._ends), None),
                **options,
            )
        written = whole[0, len(prompt) :].tolist()
        reply = self._reply(prompt, written)
        rendered = render(self._tokenizer, self._pins, request.system, request.prompt)
        return reply | {"text": opened_reasoning(rendered) + reply["text"]}

    def _tokens(self, request: Request) -> Tokens:
        return tokenise(self._tokenizer, self._pins, request.system, request.prompt)

    def _overflow(self, prompt: Tokens) -> Fault | None:
        if not self._context or len(prompt) < self._context:
            return None
        problem = f"the prompt has {len(prompt):,} tokens, and its context holds {self._context:,}"
        return Fault(problem, Action.SKIP, advice='Shorten it, or ask with elicitation = "item".')

    def _first_token(self, request: Request, prompt: Tokens, logprobs: torch.Tensor) -> Fields:
        if logprobs.isnan().any():
            raise unusable(
                "it computes scores that are not numbers",
                'Its weights may be damaged. If its dtype is float16, set dtype = "float32".',
            )
        # Some models have more outputs than their tokenizer has tokens.
        logprobs = logprobs[: len(self._spellings)]
        likeliest = logprobs.topk(min(request.top_logprobs or 1, len(logprobs))).indices.tolist()
        options = [at for at in self._beginning(request.options) if at < len(logprobs)]
        listed = list(dict.fromkeys([*likeliest, *options]))
        pairs = zip(listed, logprobs[listed].tolist(), strict=True)
        top = [[self._spellings[at], round(logprob, 7)] for at, logprob in pairs if logprob > -1e30]
        return self._reply(prompt, likeliest[:1]) | {"probabilities": top}

    def _reply(self, prompt: Tokens, written: list[int]) -> Fields:
        ended = written[-1] in self._ends
        return {
            # Special tokens stay, since they mark where reasoning ends.
            "text": self._tokenizer.decode(written[:-1] if ended else written),
            "finish_reason": "stop" if ended else "length",
            "tokens_in": len(prompt),
            "tokens_out": len(written),
            "runtime": {"device": self._model.device.type, **VERSIONS},
        }

    @cached_property
    def _spellings(self) -> list[str]:
        return list(self._tokenizer.decode([[at] for at in range(len(self._tokenizer))]))

    def _beginning(self, options: tuple[str, ...]) -> list[int]:
        """Every token of the vocabulary that could begin one of the options, in any spelling."""
        if options not in self._beginnings:
            words = map(_first_word, options)
            starts = {word[:end] for word in words for end in range(1, len(word) + 1)}
            self._beginnings[options] = [
                at for at, text in enumerate(self._spellings) if _first_word(text) in starts
            ]
        return self._beginnings[options]


def _first_word(text: str) -> str:
    words = unicodedata.normalize("NFKC", text).split()
    return words[0].casefold().rstrip(".,!。") if words else ""
