"""Ollama's native API, with every setting sent and the model's digest pinned.

It is spoken over httpx: the client library cannot send `truncate` or `shift`.
"""

import os
import re
import time
from contextlib import suppress
from typing import Any

from barometer.channels.base import Channel, Identity, Needs
from barometer.channels.hidden_prompt import PROBE, flag_added_words
from barometer.channels.http import Http, Response
from barometer.channels.outcome import Action, Fault, Outcome, as_count, as_dict, as_list, as_text
from barometer.channels.reasoning import LEVELS, always_reasons, nearest_effort
from barometer.errors import BarometerError, suggest
from barometer.protocol import Model, Request
from barometer.protocol.panel import Connection, Price

# Ollama's defaults. They are sent, so that a server with other defaults samples in the same way.
_SAMPLING: dict[str, float] = {
    "top_k": 40,
    "top_p": 0.9,
    "min_p": 0.0,
    "repeat_penalty": 1.0,
    "repeat_last_n": 64,
    "presence_penalty": 0.0,
    "frequency_penalty": 0.0,
}
_RECORDED = ("template", "system", "messages", "parameters")
# A server takes longer than this to restart under another version and load a model.
_VERSION_SECONDS = 2.0
_USUAL_LEVELS = ["low", "medium", "high"]

# Whether a model reasons, or at which level.
Think = bool | str


class Ollama(Channel):
    default_base_url = "http://127.0.0.1:11434"
    chat_path = "/api/chat"

    def __init__(self, model: Model, connection: Connection) -> None:
        super().__init__(model, connection)
        if not connection.base_url and (host := os.environ.get("OLLAMA_HOST", "").strip()):
            port = "" if re.search(r":\d+/?$", host) else ":11434"
            self.base_url = host if "://" in host else f"http://{host}{port}"
            if "@" in host or "?" in host:
                # Never echoed, since it holds a secret.
                raise BarometerError(
                    "OLLAMA_HOST must look like 127.0.0.1:11434, with no password or query in it. "
                    "If the server needs a key, name its variable as api_key_env in the panel."
                )
        self.base_url = self.base_url.rstrip("/").removesuffix("/v1").removesuffix("/api")
        self._serving: dict[str, Any] = {}
        self._version: object = None
        self._version_expires = 0.0
        cloud = model.served_as.endswith(("-cloud", ":cloud"))
        self._hosted = cloud or "ollama.com" in self.base_url
        self.one_model_at_a_time = not self._hosted

    @property
    def concurrency(self) -> int:
        # More would only wait in the server's queue, using up their deadlines.
        return self.connection.concurrency or 1

    def body(self, request: Request) -> dict[str, Any]:
        options = {
            **self.model.pins.get("options", {}),
            "temperature": request.temperature,
            "seed": request.seed,
            "num_predict": request.max_tokens,
        }
        think = self.model.pins.get("think", False)
        body = self._chat(request.system, request.prompt, options, think)
        if request.top_logprobs:
            # At the top level: among the options, probabilities are ignored in silence.
            body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
        free = request.schema is None or "response_format" in self.model.unsupported
        return body if free else body | {"format": request.schema}

    def _chat(
        self, system: str | None, prompt: str, options: dict[str, Any], think: Think
    ) -> dict[str, Any]:
        threads = {"num_thread": self.connection.threads} if self.connection.threads else {}
        return {
            "model": self.model.served_as,
            # An empty system message keeps the Modelfile's own out of a bare request.
            "messages": [
                {"role": "system", "content": system or ""},
                {"role": "user", "content": prompt},
            ],
            "stream": False,
            "think": think,
            # Fail on overflow, where the default is to drop part of the prompt silently.
            "truncate": False,
            "shift": False,
            "options": options | threads,
        }

    def same_request(self, stored: dict[str, Any], request: Request) -> bool:
        options = {k: v for k, v in as_dict(stored.get("options")).items() if k != "num_thread"}
        return super().same_request(stored | {"options": options}, request)

    def decode(self, response: Response) -> Outcome:
        data = as_dict(response.json())
        outcome = Outcome(
            text=as_text(as_dict(data.get("message")).get("content")),
            served_model=as_text(data.get("model")),
            tokens_in=as_count(data.get("prompt_eval_count")),
            tokens_out=as_count(data.get("eval_count")),
            details=dict(self._serving),
            reasoned=bool(as_dict(data.get("message")).get("thinking")),
        )
        outcome.keep_probabilities(data.get("logprobs"))
        error = as_text(data.get("error"))
        # A repeating token aborts generation: as an error, or in older servers as not done.
        if "token repeat limit" in (error or ""):
            outcome.finish_reason = "repetition"
        elif error or response.status != 200:
            status = 500 if response.status == 200 else response.status
            outcome.fault = self.fault(status, error or response.excerpt, response)
            if "context" in (error or "") and "exceed" in (error or ""):
                outcome.fault.action = Action.SKIP
                outcome.fault.advice = "Raise num_ctx in the model's options, in a new wave."
        elif data.get("done") is False and outcome.text is not None:
            outcome.finish_reason = "repetition"
        elif data.get("done") is True and data.get("done_reason") in ("stop", "length"):
            outcome.finish_reason = data["done_reason"]
        else:
            outcome.fault = Fault(f"HTTP 200 without a reply: {response.excerpt or 'blank body'}")
        return outcome

    def _has_a_first_token(self, outcome: Outcome) -> bool:
        # A token that is half a character is dropped, and its probabilities with it.
        dropped = not (outcome.text or outcome.probabilities or outcome.reasoned)
        return not dropped and super()._has_a_first_token(outcome)

    @property
    def known_price(self) -> Price | None:
        return self.connection.price or (None if self._hosted else Price(0.0, 0.0))

    async def confirm(self, http: Http) -> None:
        self._serving = await self._what_is_served(http)
        if (digest := self._serving["digest"]) != (frozen := self.model.pins.get("digest")):
            raise Fault(
                f"its digest is now {str(digest)[:12]}, and the wave froze {str(frozen)[:12]}",
                Action.STOP_MODEL,
                advice="The tag has moved to other weights. Restore them, or start a new wave.",
            )

    async def unload(self, http: Http) -> None:
        with suppress(Fault):
            unload = {"model": self.model.served_as, "keep_alive": 0}
            await self.lookup(http, "/api/generate", unload, seconds=10)

    async def identify(self, http: Http, needs: Needs) -> Identity:
        serving = await self._what_is_served(http)
        show = as_dict(
            (await self.lookup(http, "/api/show", {"model": self.model.served_as})).json()
        )
        options = _options(show, needs) | self.model.settings.get("options", {})
        pins = {"digest": serving["digest"], "options": options}
        # Not the Modelfile, which holds this machine's paths.
        shown = {name: value for name, value in show.items() if name in _RECORDED}
        details = as_dict(show.get("details"))
        facts = {k: details.get(k) for k in ("family", "parameter_size", "quantization_level")}
        identity = Identity(pins, {"server_version": serving["server_version"], **facts, **shown})
        pins["think"] = await self._think(http, identity, show, needs)
        identity.reasons = bool(pins["think"])
        # Most models only switch thinking on or off, and Ollama Cloud enforces no schema.
        levelless = pins["think"] is True and "reasoning_effort" in self.model.settings
        ignored = {"reasoning_effort": levelless, "response_format": needs.schema and self._hosted}
        if any(ignored.values()):
            identity.leave_out(name for name in ignored if ignored[name])
        if needs.bare:
            await self._check_bare(http, identity, show)
        return identity

    async def _what_is_served(self, http: Http) -> dict[str, Any]:
        try:
            response = await self.lookup(http, "/api/tags")
        except Fault as fault:
            fault.advice += " `ollama serve` starts Ollama."
            raise
        if response.status != 200:
            raise self.fault(response.status, response.excerpt, response)
        digests = {
            str(each.get("name") or each.get("model")).casefold(): each.get("digest")
            for each in map(as_dict, as_list(as_dict(response.json()).get("models")))
        }
        name = self.model.served_as.casefold()
        if not (tags := [tag for tag in (name, f"{name}:latest") if tag in digests]):
            pull = f"`ollama pull {self.model.served_as}`"
            advice = f"Run {pull}, or correct the id. {suggest(name, digests)}"
            raise Fault("Ollama does not have this model", Action.STOP_MODEL, advice=advice)
        if time.monotonic() >= self._version_expires:
            self._version = as_dict((await self.lookup(http, "/api/version")).json()).get("version")
            self._version_expires = time.monotonic() + _VERSION_SECONDS
        return {"digest": digests[tags[0]], "server_version": self._version}

    async def _think(
        self, http: Http, identity: Identity, show: dict[str, Any], needs: Needs
    ) -> Think:
        effort = self.model.reasoning_effort
        stated = as_dict(show.get("thinking"))
        values = as_list(stated.get("values")) or self._usual_think_values(show)
        levels = [level for level in LEVELS if level in values]
        if effort == "none" or (needs.probabilities and not effort):
            if False not in values:
                raise always_reasons(levels, probabilities=needs.probabilities)
            return False
        if values == [False]:
            if effort:
                advice = "Set reasoning_effort to none, or remove it."
                raise Fault("it cannot reason", Action.STOP_MODEL, advice=advice)
            return False
        if not effort:
            if True in values or not levels:
                return True
            default = stated.get("default")
            return default if default in levels else nearest_effort(Identity(), "medium", levels)
        if not (stated or levels):
            # An older server does not say, but a level that has an effect changes the prompt.
            low, high = [await self._render(http, identity, level) for level in ("low", "high")]
            await self.unload(http)
            levels = _USUAL_LEVELS if low and high and low != high else []
        return nearest_effort(identity, effort, levels) if levels else True

    def _usual_think_values(self, show: dict[str, Any]) -> list[Think]:
        family = str(as_dict(show.get("details")).get("family"))
        if family.replace("-", "") == "gptoss" or "gpt-oss" in self.model.served_as:
            return [*_USUAL_LEVELS]
        return [False, True] if "thinking" in as_list(show.get("capabilities")) else [False]

    async def _render(self, http: Http, identity: Identity, think: Think) -> str | None:
        """A bare request as the model would see it. This may load the model."""
        options = identity.pins["options"] | {"num_predict": 1}
        probe = self._chat(None, PROBE, options, think) | {"_debug_render_only": True}
        data = as_dict((await self.lookup(http, self.chat_path, probe, seconds=600)).json())
        return as_text(as_dict(data.get("_debug_info")).get("rendered_template"))

    async def _check_bare(self, http: Http, identity: Identity, show: dict[str, Any]) -> None:
        """Have the server render a bare request, and look for words that we did not send."""
        rendered = await self._render(http, identity, identity.pins["think"])
        await self.unload(http)
        identity.observed["bare_request"] = rendered
        if rendered is None:
            identity.warnings.append("this Ollama cannot show whether a bare request is bare.")
        turns = (str(as_dict(turn).get("content")) for turn in as_list(show.get("messages")))
        flag_added_words(identity, rendered or " ".join(turns), "the server")


def _options(show: dict[str, Any], needs: Needs) -> dict[str, float]:
    """Ollama's defaults under the Modelfile's, with a context that holds the longest request."""
    options = dict(_SAMPLING)
    for name, value in re.findall(r"^(\w+) +(-?[\d.]+)$", str(show.get("parameters")), re.M):
        if name in options:
            options[name] = int(float(value)) if isinstance(options[name], int) else float(value)
    info = as_dict(show.get("model_info"))
    limits = [as_count(v) for name, v in info.items() if name.endswith(".context_length")]
    wanted = max(2048, -(-needs.context_tokens // 1024) * 1024)
    return options | {"num_ctx": min([wanted, *filter(None, limits)])}
