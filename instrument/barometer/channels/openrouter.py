"""OpenRouter, pinned to one provider, with its cache and its prompt compression off."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from barometer.channels.base import Identity, Needs, withdrawn_advice
from barometer.channels.errors import ServiceError
from barometer.channels.http import Http, Response
from barometer.channels.known_models import can_skip_reasoning, ignored_parameters
from barometer.channels.openai import OpenAICompatible, models_in, price_in
from barometer.channels.outcome import Action, Fault, Outcome, as_count, as_dict, as_list, as_text
from barometer.channels.reasoning import LEVELS, always_reasons, nearest_effort
from barometer.errors import suggest
from barometer.protocol import Request
from barometer.protocol.panel import Price
from barometer.wording import listing as in_words

# What an endpoint must list for a parameter to take effect: `response_format` enforces nothing.
_LISTED_AS = {
    "seed": "seed",
    "temperature": "temperature",
    "response_format": "structured_outputs",
    "reasoning_effort": "reasoning",
    "logprobs": "logprobs",
}
# Where a vendor's own endpoint goes by another name than its models' ids.
_VENDORS_PROVIDERS = {
    "amazon": ("amazonbedrock",),
    "bytedanceseed": ("seed",),
    "google": ("googleaistudio", "googlevertex"),
    "metallama": ("meta",),
    "microsoft": ("azure",),
    "mistralai": ("mistral",),
    "moonshotai": ("moonshot",),
    "qwen": ("alibaba",),
}
# An account can turn these on for every request.
_PLUGINS_OFF = ["web", "response-healing"]
# What the stages in a reply's `openrouter_metadata.pipeline` did to the request or the reply.
_SEARCHED = "searched the web"
_STAGES = {
    "web-search": _SEARCHED,
    "context-compression": "shortened the prompt",
    "response-healing": "rewrote the reply",
}
_ACCOUNT_ADVICE = (
    "This comes from a setting of the OpenRouter account, not from the model. Change it under "
    "Plugins or Guardrails there, or use a key that it does not apply to, and collect again."
)
_SPECIAL_TIERS = ("fast", "flex", "priority", "turbo", "highspeed")


class OpenRouter(OpenAICompatible):
    default_base_url = "https://openrouter.ai/api/v1"

    @property
    def key_name(self) -> str:
        return self.connection.api_key_env or "OPENROUTER_API_KEY"

    def headers(self) -> dict[str, str]:
        extra = {"X-OpenRouter-Cache": "false", "X-OpenRouter-Metadata": "enabled"}
        return super().headers() | extra

    def body(self, request: Request) -> dict[str, Any]:
        body, pins = super().body(request), self.model.pins
        if effort := body.pop("reasoning_effort", None):
            body["reasoning"] = {"effort": effort}
        routing: dict[str, Any] = {"allow_fallbacks": False}
        if pins.get("provider"):
            routing["order"] = [pins["provider"]]
        if pins.get("quantizations"):
            routing["quantizations"] = pins["quantizations"]
        # Safe only once the freeze has left out what the endpoint lacks; otherwise it gives 404.
        if pins.get("require_parameters"):
            routing["require_parameters"] = True
        search = [{"id": "web"}] if request.web_search else []
        off = ["context-compression", *pins.get("plugins_off", ())]
        off = [name for name in off if name != "web" or not self._may_search(request)]
        plugins = [*({"id": name, "enabled": False} for name in off), *search]
        return body | {"provider": routing, "plugins": plugins}

    def _may_search(self, request: Request) -> bool:
        return request.web_search or self.model.served_as.endswith(":online")

    def outcome(self, request: Request, response: Response) -> Outcome:
        outcome = super().outcome(request, response)
        done = {_interference(stage) for stage in _pipeline(outcome)}
        done -= {None, _SEARCHED} if self._may_search(request) else {None}
        if done and not outcome.fault:
            problem = f"OpenRouter {in_words(sorted(map(str, done)))}"
            outcome.fault = Fault(
                problem, Action.STOP_ACCOUNT, advice=_ACCOUNT_ADVICE, may_be_billed=True
            )
        return outcome

    def _decode_error(self, outcome: Outcome, error: ServiceError, response: Response) -> None:
        blocked = any(_guardrail_did(stage, "block") for stage in _pipeline(outcome))
        if error.status == 403 and (blocked or error.by_guardrail):
            problem = f"HTTP 403: a guardrail of the account blocked it ({error.reason[:300]})"
            outcome.fault = Fault(problem, Action.STOP_ACCOUNT, advice=_ACCOUNT_ADVICE)
            outcome.former_finish_reason = "content_filter"
        else:
            super()._decode_error(outcome, error, response)

    def decode(self, response: Response) -> Outcome:
        outcome = super().decode(response)
        outcome.provider = outcome.provider or _selected(outcome.details.get("openrouter_metadata"))
        if response.headers.get("x-openrouter-cache-status", "").upper() == "HIT":
            outcome.fault = Fault(
                "a cached answer was replayed", advice="Turn off response caching for this key."
            )
        return outcome

    def _nothing_generated(self, outcome: Outcome, usage: dict[str, Any]) -> bool:
        # A provider that is warming up sends no content and can still call it "stop".
        tokens = as_count(usage.get("completion_tokens"))
        cold = tokens == 0 or (tokens is None and outcome.text is None)
        silent = not (outcome.text or outcome.refusal)
        return silent and (not outcome.finish_reason or (outcome.finish_reason == "stop" and cold))

    async def identify(self, http: Http, needs: Needs) -> Identity:
        listing = await self._listing(http)
        endpoint = self._choose(listing, needs)
        provider = _slug(endpoint) or self.model.settings.get("provider")
        pins: dict[str, Any] = {"provider": provider, "plugins_off": _PLUGINS_OFF}
        identity = Identity(pins, {"endpoint": endpoint.get("name")})
        if name := as_text(endpoint.get("provider_name")):
            pins["provider_name"] = name
        if as_text(endpoint.get("quantization")) not in (None, "unknown"):
            pins["quantizations"] = [endpoint["quantization"]]
        elif wanted := self.model.settings.get("quantizations"):
            pins["quantizations"] = wanted
        # An endpoint is named "Provider | the model's dated id".
        dated = str(endpoint.get("name")).partition(" | ")[2]
        ids = {as_text(listing.get("id")), dated if "/" in dated else None}
        if others := sorted(filter(None, ids - {self.model.served_as})):
            pins["resolves_to"] = others
        identity.warnings += self._cautions(listing, endpoint)
        if _too_short(endpoint, needs):
            most = pins["most_output_tokens"] = as_count(endpoint["max_completion_tokens"])
            identity.warnings.append(
                f"its endpoint writes at most {most:,} tokens, so its replies are capped at that."
            )
        self._fit_context(identity, as_count(endpoint.get("context_length")), needs)
        ignored = ignored_parameters(self.model, at_vendor=self._is_vendors(endpoint))
        if supported := _supported(endpoint):
            ignored |= {name for name, listed in _LISTED_AS.items() if listed not in supported}
            pins["require_parameters"] = "max_tokens" in supported
            identity.reasons = "reasoning" in supported
        if supported or ignored:
            self._leave_out(identity, ignored, needs)
        if supported:
            self._check_options(supported)
        if self.model.reasoning_effort or (needs.probabilities and identity.reasons):
            catalogue = await self._listed_if_any(http)
            entry = catalogue.get(self.model.served_as) or catalogue.get(str(listing.get("id")), {})
            self._fit_reasoning(identity, as_dict(entry.get("reasoning")), needs)
        return identity

    def _check_options(self, supported: set[str]) -> None:
        if lacking := sorted(self.model.settings.get("options", {}).keys() - supported):
            advice = "Remove that from the model's options, or set another `provider`."
            problem = f"its endpoint ignores {in_words(lacking)}"
            raise Fault(problem, Action.STOP_MODEL, advice=advice)

    def _fit_reasoning(self, identity: Identity, listed: dict[str, Any], needs: Needs) -> None:
        """`listed` is the catalogue's account of the model's reasoning, where it has one."""
        wanted = self.model.reasoning_effort
        levels = [level for level in LEVELS if level in as_list(listed.get("supported_efforts"))]
        if listed.get("mandatory") and (wanted == "none" or needs.probabilities):
            raise always_reasons(levels, probabilities=needs.probabilities)
        if not wanted:
            if listed or can_skip_reasoning(self.model):
                self._turn_reasoning_off(identity)
        elif wanted != "none" and levels:
            nearest_effort(identity, wanted, levels)
        elif wanted != "none" and listed and "supported_efforts" not in listed:
            identity.warnings.append(
                f"it lists no reasoning efforts, so '{wanted}' may only turn its reasoning on."
            )

    def _cautions(self, listing: dict[str, Any], endpoint: dict[str, Any]) -> Iterator[str]:
        if as_text(listing.get("id")) not in (None, self.model.served_as):
            yield f"this id resolves to another model, {listing['id']}, and may move again."
        chosen = "provider" in self.model.settings
        if not chosen and not _slug(endpoint):
            yield "no provider could be pinned; set `provider` in the panel."
        elif not chosen and not self._is_vendors(endpoint):
            yield (
                f"no endpoint of the vendor's own fits, so a third party is pinned: "
                f"{endpoint.get('provider_name')}, which may have its own filter and quantisation. "
                f'Add provider = "{_slug(endpoint)}" to the model to keep it in later waves.'
            )

    async def listed_price(self, http: Http) -> Price | None:
        try:
            return price_in(self._choose(await self._listing(http), Needs()))
        except Fault:
            return None

    async def _listing(self, http: Http) -> dict[str, Any]:
        """The model with its endpoints, or else its entry in the catalogue."""
        response = await self.lookup(
            http, f"/models/{quote(self.model.served_as, safe='/:')}/endpoints"
        )
        listing = as_dict(as_dict(response.json()).get("data"))
        if isinstance(listing.get("endpoints"), list):
            return listing
        if response.status in (200, 404):
            response = await self.lookup(http, "/models")
        if response.status not in (200, 404):
            raise self.fault(response.status, response.excerpt, response)
        catalogue = models_in(response)
        if catalogue and self.model.served_as not in catalogue:
            advice = f"{suggest(self.model.served_as, catalogue)} {withdrawn_advice()}"
            raise Fault("OpenRouter has no such model", Action.STOP_MODEL, advice=advice)
        return catalogue.get(self.model.served_as, {})

    def _choose(self, listing: dict[str, Any], needs: Needs) -> dict[str, Any]:
        """The pinned endpoint, or the one to pin."""
        if "endpoints" not in listing:
            return listing
        if not (endpoints := [as_dict(each) for each in as_list(listing["endpoints"])]):
            raise Fault("no provider serves it now", Action.STOP_MODEL, advice=withdrawn_advice())
        chosen = self.model.settings | self.model.pins
        provider, quantizations = (chosen.get("provider") or ""), chosen.get("quantizations")
        fitting = [
            endpoint
            for endpoint in endpoints
            if (not provider or provider.casefold() in _names(endpoint))
            and (not quantizations or endpoint.get("quantization") in quantizations)
        ]
        if not fitting:
            advice = suggest(provider, filter(None, map(_slug, endpoints)))
            raise Fault("no provider serves it as the panel asks", Action.STOP_MODEL, advice=advice)

        def preference(endpoint: dict[str, Any]) -> tuple[bool | int | str, ...]:
            supported, slug = _supported(endpoint), _slug(endpoint)
            return (
                slug.casefold() != provider.casefold(),
                needs.probabilities and "logprobs" not in supported,
                not self._is_vendors(endpoint),
                _too_short(endpoint, needs),
                len({"seed", "temperature", "max_tokens"} - supported),
                slug.rpartition("/")[2] in _SPECIAL_TIERS,
                # The name settles ties, and not the price, so that the pin stays from wave to wave.
                slug,
            )

        return min(fitting, key=preference)

    def _is_vendors(self, endpoint: dict[str, Any]) -> bool:
        author = _plain(self.model.served_as.split("/")[0])
        own = {author, *_VENDORS_PROVIDERS.get(author, ())}
        return not own.isdisjoint(map(_plain, _names(endpoint)))


def _pipeline(outcome: Outcome) -> list[dict[str, Any]]:
    metadata = as_dict(outcome.details.get("openrouter_metadata"))
    return [as_dict(stage) for stage in as_list(metadata.get("pipeline"))]


def _guardrail_did(stage: dict[str, Any], action: str) -> bool:
    """Moderation is no choice of the account's: some models come with it."""
    own = stage.get("type") == "guardrail" and stage.get("name") != "moderation"
    return own and str(as_dict(stage.get("data")).get("action")).startswith(action)


def _interference(stage: dict[str, Any]) -> str | None:
    if _guardrail_did(stage, "redact"):
        return "removed words from the prompt"
    if stage.get("type") == "server_tools":
        return _SEARCHED if "search" in str(stage.get("data")) else "gave the model tools"
    return _STAGES.get(str(stage.get("name")))


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _supported(endpoint: dict[str, Any]) -> set[str]:
    return set(map(str, as_list(endpoint.get("supported_parameters"))))


def _too_short(endpoint: dict[str, Any], needs: Needs) -> bool:
    return 0 < (as_count(endpoint.get("max_completion_tokens")) or 0) < needs.max_tokens


def _slug(endpoint: dict[str, Any]) -> str:
    return as_text(endpoint.get("tag")) or as_text(endpoint.get("provider_name")) or ""


def _names(endpoint: dict[str, Any]) -> set[str]:
    slug = _slug(endpoint).casefold()
    return {slug, slug.split("/")[0], str(endpoint.get("provider_name")).casefold()}


def _selected(metadata: Any) -> str | None:
    """The reply's own `provider` field is not promised, so fall back on the router's metadata."""
    available = as_list(as_dict(as_dict(metadata).get("endpoints")).get("available"))
    chosen = next((each for each in map(as_dict, available) if each.get("selected")), metadata)
    return as_text(as_dict(chosen).get("provider"))
