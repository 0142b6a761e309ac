"""A wave's budget as it stands: its prices, what it has spent, and what its batches hold."""

from collections.abc import Collection, Mapping

from barometer.collection.budget import Budget
from barometer.commands.connecting import Channels, find_prices
from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.protocol.panel import Price
from barometer.store import Ledger
from barometer.store.open_batches import OpenBatch
from barometer.study import get_study
from barometer.wording import listing


def open_budget(
    frozen: Frozen,
    ledger: Ledger,
    running: list[OpenBatch],
    everyone: Channels,
    chosen: Collection[str],
    cap: float | None,
    *,
    batch: bool,
    offline: bool = False,
) -> Budget:
    study = get_study(frozen.study)
    unpriced = {name for name, spend in ledger.spend.items() if spend.unpriced}
    unpriced |= {each.model for each in running}
    channels = {name: each for name, each in everyone.items() if name in {*chosen, *unpriced}}
    prices = find_prices(channels, offline=offline)
    if cap is not None:
        _require_prices(frozen, prices)
    budget = Budget(cap, prices, {name: everyone[name].batch_share for name in chosen if batch})
    planned = study.requests(frozen, ledger.replies) if ledger.charges or running else ()
    asked = {request.key: request for request in frozen.as_sent(planned)}
    budget.resume(ledger, asked)
    for each in running:
        for key, (name, ceiling) in each.lines.items():
            if ceiling is None and key in asked:
                each.lines[key] = name, (ceiling := budget.ceiling(asked[key]))
            budget.hold(each.model, ceiling)
    return budget


def _require_prices(frozen: Frozen, prices: Mapping[str, Price | None]) -> None:
    able = {name for name in prices if frozen.models[name].can_search}
    forecast = get_study(frozen.study).forecast(frozen) if able else ()
    searchers = able & {request.model for request in forecast if request.web_search}
    if unknown := [
        name
        for name, price in prices.items()
        if not price or (name in searchers and not price.request)
    ]:
        raise BarometerError(
            f"--max-cost cannot be promised: no price is known for {listing(unknown)}. Give "
            "each one `price = { input = 1.25, output = 10 }` in the panel file, in dollars "
            "per million tokens (0 if it is free; with web search, add `request`). Nothing "
            "was sent."
        )
