"""Every known trap of the hosted services, as one table."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.channels import open_channel
from barometer.channels.base import Needs
from barometer.channels.http import Response
from barometer.collection.budget import Budget
from barometer.protocol import Model, Request
from barometer.protocol.panel import Connection, Price
from barometer.reading import read_sheet
from support.provider_cases import LISTINGS, PRICE, REPLIES, Case

CASES = LISTINGS | REPLIES


def observe(case):
    """Nothing is sent: the channel is handed the response."""
    channel = open_channel(Model(case.model or "m", case.channel), Connection())
    response = Response(case.status, json.dumps(case.body).encode(), {})
    if case.model:

        class Listing:
            async def send(self, *_):
                return response

        identity = asyncio.run(channel.identify(Listing(), Needs(schema=True)))
        return identity.pins | {"warning": " ".join(identity.warnings)}
    request = Request("m", "answer", {}, None, "Why?", 1, 0.7, 500)
    outcome = channel.outcome(request, response)
    fault, ending = outcome.fault, {k: vars(outcome)[k] for k in ("finish_reason", "refusal")}
    return {
        "outcome": "failure" if fault else "reply",
        "asked_again": bool(fault),
        "class": read_sheet(outcome.text or "", 2, **ending).reply_class,
        "charged": Budget(None, {"m": Price(**PRICE)}, {}).settle(request, outcome),
        "tokens_out": outcome.tokens_out,
        **({"action": fault.action.name, "error": fault.message} if fault else {}),
        "advice": fault and fault.advice,
    }


def check(case):
    seen = observe(case)
    for key, want in case.want.items():
        if key == "freeze":
            assert "resolves to another model" in seen["warning"]
        elif key == "warning" or key.endswith("_contains"):
            assert want in seen[key.removesuffix("_contains")]
        elif key == "advice_lacks":
            assert seen["advice"] and want not in seen["advice"]
        elif key == "charged_at_least":
            assert seen["charged"] >= want
        elif key == "provider":
            assert seen[key] == want.partition(",")[0]
        else:
            assert seen[key] == (pytest.approx(want) if key == "charged" else want), key


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_each_case_has_its_right_outcome(case):
    check(case)


@pytest.mark.parametrize("line", range(22))
def test_so_has_each_case_gathered_from_outside(shared_data, line):
    row = json.loads((shared_data / "provider-cases.jsonl").read_text().splitlines()[line])
    check(Case(*map(row.get, Case._fields)))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


def spoiled(value, draw):
    """With one part, at any depth, replaced by anything."""
    if not (isinstance(value, dict | list) and value and draw(st.integers(0, 5))):
        return draw(JSON)
    copy = value.copy()
    place = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[place] = spoiled(value[place], draw)
    return copy


@given(st.data())
def test_no_body_crashes_a_channel_or_is_charged_less_than_nothing(data):
    for case in data.draw(st.lists(st.sampled_from(list(REPLIES.values())), min_size=8)):
        assert observe(case._replace(body=spoiled(case.body, data.draw)))["charged"] >= 0
