"""What a question will cost, said before anything is sent, and the cap that it is asked under."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from ipaddress import ip_address
from urllib.parse import urlsplit

from barometer.channels import Channel
from barometer.commands.connecting import Channels, find_prices
from barometer.commands.plan import estimates
from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.protocol.panel import Price
from barometer.store.cap import NO_CAP
from barometer.study import get_study
from barometer.wording import count, dollars, listing

DEFAULT_CAP = 2.0


@dataclass(frozen=True)
class Costs:
    frozen: Frozen
    channels: Channels

    @cached_property
    def prices(self) -> Mapping[str, Price | None]:
        return find_prices(self.channels, offline=False)

    @property
    def is_free(self) -> bool:
        """Whether every model's price is zero, or its server takes no key and so cannot bill."""
        return all(
            not price.of(1, 1) if price else not self.channels[name].key
            for name, price in self.prices.items()
        )

    def cap(self, given: float | None, kept: float | None) -> float:
        """`kept` is the cap of the wave that is being resumed. Raises before any money is spent."""
        if given == NO_CAP:
            return NO_CAP
        unknown = [name for name, price in self.prices.items() if not price]
        if doubtful := [n for n in unknown if given is not None or _may_bill(self.channels[n])]:
            flag = "--price IN,OUT" + (
                " (or --new-price, for the new model alone)" if len(self.channels) > 1 else ""
            )
            raise BarometerError(
                f"No price is known for {listing(doubtful)}, so no cap could be kept. Give {flag} "
                "in dollars per million tokens, with 0,0 if it is free, or give --max-cost none. "
                "Nothing was sent."
            )
        if given is not None:
            return given
        if unknown and self._estimate("cost_high"):
            raise BarometerError(
                f"No price is known for {listing(unknown)}, and a cap needs both prices. Give it "
                "as --price or --new-price, with 0,0 if it is free. Nothing was sent."
            )
        if not self._estimate("cost_high"):
            return NO_CAP
        if kept is None and (low := self._estimate("cost_low")) > DEFAULT_CAP:
            raise BarometerError(
                f"This would cost {dollars(low)} or more, and the default cap is "
                f"{dollars(DEFAULT_CAP)}. Give a higher --max-cost to go on. Nothing was sent."
            )
        return DEFAULT_CAP if kept is None else kept

    def statement(self, cap: float) -> str:
        study = get_study(self.frozen.study)
        chances = [study.chance_of_asking(self.frozen, r) for r in study.forecast(self.frozen)]
        said = f"This takes {count(chances.count(1), 'request')}"
        if chances.count(1) < len(chances):
            said += f", and up to {len(chances):,} if needed"
        if not all(self.prices.values()):
            return f"{said}. No price is known, so there is no cap. If you pay, give --price."
        if not (high := self._estimate("cost_high")):
            return f"{said}, and costs nothing."
        limit = "There is no cap." if cap == NO_CAP else f"The cap is {dollars(cap)} (--max-cost)."
        return (
            f"{said}. It should cost about {dollars(self._estimate('cost_low'))}, or "
            f"{dollars(high)} if every reply reasons at length. {limit}"
        )

    @cached_property
    def _rows(self) -> list[dict[str, float | None]]:
        return estimates(self.frozen, self.prices)

    def _estimate(self, key: str) -> float:
        """Over the models whose price is known."""
        return sum(row[key] or 0 for row in self._rows)


def _may_bill(channel: Channel) -> bool:
    """Whether it is someone else's service: it takes a key, and is not on this machine."""
    host = urlsplit(channel.base_url).hostname or ""
    try:
        is_local = ip_address(host).is_loopback
    except ValueError:
        is_local = host == "localhost"
    # An Ollama server with no price passes its requests on to Ollama's cloud.
    return channel.model.channel != "openai" or (bool(channel.key) and not is_local)
