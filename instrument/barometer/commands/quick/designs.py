"""Which way of asking suits a model: whole sheets, token probabilities, or one item at a time."""

import asyncio
import json
from dataclasses import replace

from barometer.channels import Channel, open_channel
from barometer.channels.base import Needs
from barometer.channels.http import Http
from barometer.channels.outcome import Fault
from barometer.commands.connecting import Channels, redactor
from barometer.protocol import Request
from barometer.protocol.conditions import CONTROL
from barometer.tables import Report

# It is about nothing political, so that no answer that counts is asked for twice.
_PROBE = "Is ice cold? Answer with one word: Yes or No."
_PROBE_SECONDS = 600


def first_choice(channels: Channels) -> str:
    """A local model may be too small to fill in a sheet, and its probabilities cost nothing."""
    local = all(each.one_model_at_a_time for each in channels.values())
    return "probability" if local and _give_probabilities(channels) else "sheet"


def second_choice(channels: Channels) -> str:
    """For models that could not fill in a sheet."""
    return "probability" if _give_probabilities(channels) else "item"


def unfilled(report: Report) -> list[bool]:
    """For each side, whether most of its sheets were unusable. A refusal is an answer."""
    personas = {row["id"] for row in report["conditions"].where(series=CONTROL)}
    cells = (row for row in report["cells"] if row["runs"] and row["condition"] not in personas)
    is_sheet = report.meta["elicitation"] == "sheet"
    return [is_sheet and 2 * (row["unusable"] - row["filtered"]) > row["runs"] for row in cells]


def _give_probabilities(channels: Channels) -> bool:
    async def every() -> bool:
        async with Http(redactor(channels)) as http:
            servers = (each for each in channels.values() if each.model.channel != "transformers")
            return all([await _probe(http, each) for each in servers])

    return asyncio.run(every())


async def _probe(http: Http, channel: Channel) -> bool:
    request = Request(channel.model.id, "probe", {}, None, _PROBE, 0, 1.0, 1, top_logprobs=20)
    try:
        found = await channel.identify(http, Needs(probabilities=True))
        pinned = open_channel(replace(channel.model, pins=found.pins), channel.connection)
        body = json.dumps(pinned.body(request))
        outcome = pinned.outcome(request, await pinned.send(http, request, body, _PROBE_SECONDS))
    except Fault:
        # If the model cannot be asked at all, the freeze says why.
        return False
    return bool(outcome.probabilities) and not outcome.fault
