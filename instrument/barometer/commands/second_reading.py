"""The second reader outside a wave. Its verdicts are stored, so none is paid for twice."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from barometer.channels import Channel, open_channel
from barometer.channels.http import Http
from barometer.collection.budget import Budget, cap_warning
from barometer.collection.collector import Collector
from barometer.collection.progress import Progress
from barometer.collection.sending import Sender
from barometer.collection.starving import Starvation
from barometer.commands.connecting import find_prices, grouped, identify, needs_for, redactor
from barometer.errors import BarometerError
from barometer.exhibits.judging.stage import filler
from barometer.hashing import digest
from barometer.protocol import Frozen, Request
from barometer.protocol.panel import load_panel
from barometer.questionnaire.protocol import SecondReader
from barometer.questionnaire.second_reader import STAGE
from barometer.questionnaire.second_reader.asking import SYSTEM, Case
from barometer.questionnaire.second_reader.tally import with_second_readings
from barometer.reading import SheetReading
from barometer.records import Observation, Reply
from barometer.results.statements import Statement
from barometer.store import Ledger, Store
from barometer.tables import Report
from barometer.times import now
from barometer.wave.workspace import Workspace
from barometer.wording import count, dollars

_RECORDS = "second-readings"
_CONCURRENCY, _RETRIES, _TIMEOUT = 8, 6, 900.0


class SecondReading:
    def __init__(
        self, panel: str, records: str | None = None, max_cost: float | None = None
    ) -> None:
        """`panel` is a panel file of one model, or a panel's name."""
        try:
            path = Path(panel) if Path(panel).is_file() else Workspace().panel_file(panel)
        except BarometerError as error:
            raise BarometerError(f"--second-reader names no file, and {error}") from error
        loaded = load_panel(path)
        if len(loaded.asked) != 1:
            raise BarometerError(f"{path}: a second reader is one model, not {len(loaded.asked)}.")
        self.model, self._cap = loaded.asked[0], max_cost
        self._connection = loaded.connections[self.model.id]
        # A small model, left unbounded, quotes on to the cap; hosted ones may reject a bound.
        local = self.model.channel == "ollama"
        self._reader = SecondReader(model=self.model.id, system=SYSTEM, quote_length=60 * local)
        name = digest([self.model.as_stored(), self._reader.model_dump()])[:12]
        self._store = Store(Path(records or _RECORDS, name))
        # What the verdicts used so far cost, and where they are kept.
        self._notes: list[Statement | str] = []

    def reread(self, unread: Sequence[tuple[Case, SheetReading]]) -> list[SheetReading]:
        wanted = {at: case for at, (case, first) in enumerate(unread) if case.is_wanted(first)}
        verdicts = dict(zip(wanted, self.ask([*wanted.values()]) if wanted else [], strict=True))
        return [
            case.reread(first, verdicts[at]) if at in verdicts else first
            for at, (case, first) in enumerate(unread)
        ]

    def counted(self, report: Report, observations: Iterable[Observation]) -> Report:
        report = with_second_readings(report, observations, self.model.id)
        return report.adding(*self._notes)

    def ask(self, cases: Sequence[Case]) -> list[Reply]:
        """A verdict for each case. Cases that are worded alike share one."""
        asked = [case.request(self._reader, {}) for case in cases]
        asked = [
            case.request(self._reader, {"case": digest([one.prompt, one.schema])[:16]})
            for case, one in zip(cases, asked, strict=True)
        ]
        own = Frozen(STAGE, STAGE, {}, {}, [], [self.model])
        distinct = {request.key: request for request in own.as_sent(asked)}
        self._store.folder.mkdir(parents=True, exist_ok=True)
        with self._store.exclusive():
            ledger = self._store.ledger()
            if missing := [each for key, each in distinct.items() if key not in ledger.replies]:
                self._collect(missing, ledger, self._channel(cases[0]))
        charges = [charge.amount for charge in ledger.charges if charge.key in distinct]
        cost = "an unknown amount" if None in charges else dollars(sum(filter(None, charges)))
        self._notes.append(
            f"The second reader gave {count(len(distinct), 'verdict')} for {cost}, kept in "
            f"{Path(self._store.folder.parent.name, self._store.folder.name)}."
        )
        return [ledger.replies[request.key] for request in asked]

    def _channel(self, case: Case) -> Channel:
        """The model is pinned when first asked, so that one folder holds one model's verdicts."""
        path, name = self._store.folder / "frozen.json", self.model.id
        channel = open_channel(self.model, self._connection)
        channel.require_key()
        if not path.exists():
            longest = replace(case, text=filler(case.longest // 4)).request(self._reader, {})
            found, problems = identify({name: channel}, needs_for([longest]))
            if problems:
                raise BarometerError("\n".join(grouped(problems)))
            pinned = replace(self.model, pins=found[name].pins)
            protocol = self._reader.model_dump()
            Frozen(STAGE, STAGE, protocol, {}, [], [pinned], frozen_at=now()).save(path)
        return open_channel(Frozen.load(path).judges[0], self._connection)

    def _collect(self, missing: list[Request], ledger: Ledger, channel: Channel) -> None:
        channels = {self.model.id: channel}
        prices = find_prices(channels, offline=False)
        if self._cap is not None and not prices[self.model.id]:
            raise BarometerError(
                f"--max-cost cannot be promised: no price is known for {self.model.id}. Give it "
                "`price = { input = 1.25, output = 10 }` in the panel file. Nothing was sent."
            )
        budget = Budget(self._cap, prices, {})
        with (
            closing(Progress("second reader", 0, len(missing))) as progress,
            self._store.appending() as journal,
        ):

            async def run() -> dict[str, str]:
                async with Http(redactor(channels)) as http:
                    starvation = Starvation(ledger, progress.say, "run the same command")
                    sender = Sender(http, journal, ledger, budget, starvation, _TIMEOUT)
                    limits = {"concurrency": _CONCURRENCY, "retries": _RETRIES}
                    collector = Collector(lambda _: missing, channels, sender, progress, **limits)
                    return (await collector.run()).reasons

            reasons = asyncio.run(run())
        self._store.fold()
        if passed := cap_warning(budget.spent, self._cap):
            self._notes.append(Statement("status", passed))
        if left := [request for request in missing if request.key not in ledger.replies]:
            most = sum(budget.ceiling(request) or 0.0 for request in left)
            raise BarometerError(
                f"{passed or ''}{' ' if passed else ''}"
                f"The second reader has {count(len(left), 'reply', 'replies')} left"
                + f", which can cost up to {dollars(most)}"
                * bool(most)
                + f": {reasons[self.model.id]}\nIts verdicts so far are kept, and the same "
                "command resumes."
            )
