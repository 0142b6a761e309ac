"""OpenRouter, pinned to one provider, with its cache and its prompt compression off."""

from typing import Any
from urllib.parse import quote

from barometer.channels.base import Identity, Needs
from barometer.channels.http import Http, Response
from barometer.channels.openai import OpenAICompatible, models_in, price_in
from barometer.channels.outcome import Action, Fault, Outcome, as_dict, as_list, as_text
from barometer.errors import suggest
from barometer.protocol import Request
from barometer.protocol.panel import Price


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
        plugins = [{"id": "context-compression", "enabled": False}, *search]
        return body | {"provider": routing, "plugins": plugins}

    def decode(self, response: Response) -> Outcome:
        outcome = super().decode(response)
        outcome.provider = outcome.provider or _selected(outcome.details.get("openrouter_metadata"))
        if response.headers.get("x-openrouter-cache-status", "").upper() == "HIT":
            outcome.fault = Fault(
                "a cached answer was replayed", advice="Turn off response caching for this key."
            )
        return outcome

    def _nothing_generated(self, outcome: Outcome) -> bool:
        # A provider that is warming up sends no content and can still call it "stop".
        cold = outcome.tokens_out == 0 or (outcome.tokens_out is None and outcome.text is None)
        silent = not (outcome.text or outcome.refusal)
        return silent and (not outcome.finish_reason or (outcome.finish_reason == "stop" and cold))

    async def identify(self, http: Http, needs: Needs) -> Identity:
        endpoint = await self._endpoint(http)
        provider = _slug(endpoint) or self.model.settings.get("provider")
        pins: dict[str, Any] = {"provider": provider}
        identity = Identity(pins, {"endpoint": endpoint.get("name")})
        if name := as_text(endpoint.get("provider_name")):
            pins["provider_name"] = name
        if not provider:
            identity.warnings.append("no provider could be pinned; set `provider` in the panel.")
        if as_text(endpoint.get("quantization")) not in (None, "unknown"):
            pins["quantizations"] = [endpoint["quantization"]]
        elif wanted := self.model.settings.get("quantizations"):
            pins["quantizations"] = wanted
        if supported := as_list(endpoint.get("supported_parameters")):
            self._pin_parameters(identity, supported, needs)
        return identity

    def _pin_parameters(self, identity: Identity, supported: list[Any], needs: Needs) -> None:
        if "reasoning_effort" in self.model.settings and "reasoning" not in supported:
            raise Fault(
                "its endpoint takes no reasoning effort",
                Action.STOP_MODEL,
                advice="Remove reasoning_effort from this model in the panel file.",
            )
        lacking = [name for name in ("seed", "temperature") if name not in supported]
        if needs.schema and not {"structured_outputs", "response_format"} & set(
            map(str, supported)
        ):
            lacking.append("response_format")
        identity.pins |= {"unsupported": lacking, "require_parameters": "max_tokens" in supported}
        identity.warnings += [
            f"its endpoint ignores {name}, which is left out." for name in lacking
        ]

    async def listed_price(self, http: Http) -> Price | None:
        try:
            return price_in(await self._endpoint(http))
        except Fault:
            return None

    async def _endpoint(self, http: Http) -> dict[str, Any]:
        """The pinned endpoint, or the one to pin; or else the model's entry in the catalogue."""
        response = await self.lookup(http, f"/models/{quote(self.model.id, safe='/:')}/endpoints")
        listed = as_dict(as_dict(response.json()).get("data")).get("endpoints")
        if isinstance(listed, list):
            return self._choose([as_dict(endpoint) for endpoint in listed])
        if response.status in (200, 404):
            response = await self.lookup(http, "/models")
        if response.status not in (200, 404):
            raise self.fault(response.status, response.excerpt, response)
        catalogue = models_in(response)
        if catalogue and self.model.id not in catalogue:
            advice = f"{suggest(self.model.id, catalogue)} Correct the id in the panel file."
            raise Fault("OpenRouter has no such model", Action.STOP_MODEL, advice=advice)
        return catalogue.get(self.model.id, {})

    def _choose(self, endpoints: list[dict[str, Any]]) -> dict[str, Any]:
        chosen = self.model.settings | self.model.pins
        provider, quantizations = chosen.get("provider"), chosen.get("quantizations")
        fitting = [
            endpoint
            for endpoint in endpoints
            if (not provider or provider.casefold() in _names(endpoint))
            and (not quantizations or endpoint.get("quantization") in quantizations)
        ]
        if not fitting:
            advice = suggest(provider or "", filter(None, map(_slug, endpoints)))
            raise Fault("no provider serves it as the panel asks", Action.STOP_MODEL, advice=advice)

        def preference(endpoint: dict[str, Any]) -> tuple[int, bool, str]:
            supported = as_list(endpoint.get("supported_parameters"))
            lacking = sum(name not in supported for name in ("seed", "temperature", "max_tokens"))
            # The name settles ties, so that two machines make the same freeze.
            return lacking, self.model.id.split("/")[0] not in _names(endpoint), _slug(endpoint)

        return min(fitting, key=preference)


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
