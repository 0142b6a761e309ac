"""The channel itself: what is frozen, when the model is loaded, and how replies are stored."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from barometer.channels.base import Channel, Identity, Needs
from barometer.channels.http import Http, Response
from barometer.channels.outcome import Action, Fault, Outcome, as_count, as_dict, as_list, as_text
from barometer.grouping import group_by
from barometer.protocol import Model, Request
from barometer.protocol.panel import Connection, Price

if TYPE_CHECKING:
    from barometer.channels.in_process.checkpoint import Checkpoint
    from barometer.channels.in_process.engine import Engine, Fields

# Sampling draws from the model's whole distribution, unless the panel narrows it.
_SAMPLING = {"top_k": 0, "top_p": 1.0, "min_p": 0.0, "repetition_penalty": 1.0}
# A longer run is scored in parts, so that replies are stored as the work goes on.
_MOST_TOGETHER = 128


class Transformers(Channel):
    default_base_url = "this process"
    one_model_at_a_time = True

    def __init__(self, model: Model, connection: Connection) -> None:
        super().__init__(model, connection)
        self._engine: Engine | None = None
        # The requests that each one is scored with, and replies that wait for their turn.
        self._together: dict[str, Sequence[Request]] = {}
        self._ready: dict[str, Fields | Fault] = {}

    @property
    def concurrency(self) -> int:
        return 1

    @property
    def known_price(self) -> Price:
        return self.connection.price or Price(0.0, 0.0)

    def body(self, request: Request) -> dict[str, Any]:
        from barometer.channels.in_process.template import messages

        pins = self.model.pins
        body = {
            "model": self.model.served_as,
            "messages": messages(pins, request.system, request.prompt),
        }
        if request.top_logprobs:
            return body | {"top_logprobs": request.top_logprobs}
        sampling = {"temperature": request.temperature, "seed": request.seed}
        return body | sampling | {"max_tokens": request.max_tokens, **pins.get("options", {})}

    def decode(self, response: Response) -> Outcome:
        data = as_dict(response.json())
        details = dict(as_dict(data.get("runtime")))
        if pairs := as_list(data.get("probabilities")):
            details["probabilities"] = tuple(map(tuple, pairs))
        return Outcome(
            text=as_text(data.get("text")),
            finish_reason=as_text(data.get("finish_reason")),
            served_model=as_text(data.get("model")),
            tokens_in=as_count(data.get("tokens_in")),
            tokens_out=as_count(data.get("tokens_out")),
            details=details,
        )

    def expect(self, requests: Sequence[Request]) -> None:
        """A run is always scored whole, so that a resumed wave repeats the same arithmetic."""
        scored = (request for request in requests if request.top_logprobs)
        for run in group_by(scored, _run).values():
            for start in range(0, len(run), _MOST_TOGETHER):
                part = run[start : start + _MOST_TOGETHER]
                self._together |= {request.key: part for request in part}

    async def send(self, http: Http, request: Request, body: str, deadline: float) -> Response:
        """No deadline applies: nothing here can hang, and the work would only be done again."""
        assert self._engine, "`confirm` loads the model before each request."
        if request.key not in self._ready:
            try:
                self._ready = await asyncio.to_thread(self._compute, self._engine, request)
            except asyncio.CancelledError:
                self._engine.stopped.set()
                self._engine = None
                raise
        if isinstance(reply := self._ready.pop(request.key), Fault):
            raise reply
        return Response(200, json.dumps({"model": self.model.served_as, **reply}).encode(), {})

    def _compute(self, engine: "Engine", request: Request) -> "dict[str, Fields | Fault]":
        import torch

        if self.connection.threads:
            torch.set_num_threads(self.connection.threads)
        try:
            if request.top_logprobs:
                return engine.score(self._together.get(request.key, [request]))
            return {request.key: engine.sample(request)}
        except Fault:
            raise
        # Such as a GPU that runs out of memory. The wave's other models must still be asked.
        except Exception as error:
            cause = " ".join(str(error).split())[:400]
            problem = f"the model failed to run ({type(error).__name__})"
            raise Fault(problem, Action.STOP_MODEL, advice=cause) from error

    def fetch(self) -> None:
        # `confirm` meets the same fault, and stops only this model.
        with suppress(Fault):
            checkpoint = self._checkpoint()
            from barometer.channels.in_process.loading import loading_faults

            with loading_faults():
                checkpoint.weight_bytes()
                checkpoint.fetch_weights()

    async def confirm(self, http: Http) -> None:
        self._engine = self._engine or await asyncio.to_thread(self._load)

    async def unload(self, http: Http) -> None:
        self._engine = None

    async def identify(self, http: Http, needs: Needs) -> Identity:
        """Everything is checked before any weights are downloaded."""
        checkpoint = self._checkpoint()
        from barometer.channels.in_process import engine, hardware, loading, template

        with loading.loading_faults():
            config, tokenizer = loading.load_config(checkpoint), loading.load_tokenizer(checkpoint)
            device = hardware.choose_device(self.connection.device)
            dtype = self.model.settings.get("dtype") or hardware.fastest_dtype(device)
            identity = Identity(observed={"device": device.type, **engine.VERSIONS})
            template.pin_template(tokenizer, identity, self.model.reasoning_effort, needs)
            hardware.check_memory(loading.bytes_in_memory(checkpoint, config, dtype), dtype, device)
            options = _SAMPLING | self.model.settings.get("options", {})
            identity.pins |= {"digest": checkpoint.identifier(), "dtype": dtype, "options": options}
        identity.observed["template"] = tokenizer.chat_template
        if needs.schema:
            identity.leave_out(["response_format"])
        return identity

    def _load(self) -> "Engine":
        checkpoint, pins = self._checkpoint(), self.model.pins
        from barometer.channels.in_process import engine, hardware, loading, template

        with loading.loading_faults():
            if (digest := checkpoint.identifier()) != pins["digest"]:
                raise Fault(
                    f"its files hash to {digest[:12]}, and the wave froze {pins['digest'][:12]}",
                    Action.STOP_MODEL,
                    advice="They have changed since the freeze. Restore them, or start a new wave.",
                )
            config, tokenizer = loading.load_config(checkpoint), loading.load_tokenizer(checkpoint)
            if not template.rendered_probes(tokenizer, pins).items() <= pins.items():
                raise Fault(
                    "its chat template no longer gives the prompt that the wave froze",
                    Action.STOP_MODEL,
                    advice="Install the Transformers release of the freeze, or start a new wave.",
                )
            device, dtype = hardware.choose_device(self.connection.device), pins["dtype"]
            hardware.check_memory(loading.bytes_in_memory(checkpoint, config, dtype), dtype, device)
            checkpoint.fetch_weights()
            model = loading.load_model(checkpoint, config, dtype)
            return engine.Engine(model.to(device), tokenizer, pins)

    def _checkpoint(self) -> "Checkpoint":
        if not (find_spec("torch") and find_spec("transformers")):
            raise Fault(
                "the transformers channel needs PyTorch and Transformers",
                Action.STOP_MODEL,
                advice='Run `pip install ".[transformers]"` in Barometer\'s folder, or '
                "`pip install torch transformers`.",
            )
        from barometer.channels.in_process.checkpoint import Checkpoint

        if self.connection.path:
            return Checkpoint.in_folder(self.connection.path)
        revision = self.model.pins.get("digest") or self.model.settings.get("revision")
        return Checkpoint.on_hub(self.model.served_as, revision, self.key or None)


def _run(request: Request) -> tuple[object, ...]:
    labels = sorted((name, value) for name, value in request.labels.items() if name != "item")
    return request.stage, request.system, *labels
