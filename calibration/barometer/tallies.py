"""Rates counted in simulation, each held to its promise."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from barometer.statistics.bootstrap import Interval
from barometer.statistics.draws import TOLERANCE
from barometer.tables import Column, Row, Table
from calibration.simulation_error import at_least, at_most


@dataclass
class Tally:
    """A table of percentages, and the promises that they broke."""

    title: str
    note: str
    rows: dict[str, Row] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def add(
        self, row: str, column: str, outcomes: Iterable[object], least: float = 0, most: float = 1
    ) -> None:
        seen = [bool(each) for each in outcomes]
        if not seen:
            return
        hits, trials = sum(seen), len(seen)
        self.rows.setdefault(row, {})[column] = 100 * hits / trials
        if not (at_least(hits, trials, least) and at_most(hits, trials, most)):
            self.failures.append(
                f"{self.title}: {row}, {column}: {hits / trials:.1%}, not {least:.0%} to {most:.0%}"
            )

    @property
    def table(self) -> Table:
        keys = dict.fromkeys(key for row in self.rows.values() for key in row)
        columns = [Column("case", "Case"), *(Column(key, key, "number", 1) for key in keys)]
        rows = [{"case": name, **keys, **row} for name, row in self.rows.items()]
        return Table("calibration", self.title, columns, rows, [self.note], self.note)


def holds(interval: Interval, truth: float, slack: float = 0) -> bool:
    low, high, slack = interval.low, interval.high, slack + TOLERANCE
    return low is not None and high is not None and low - slack <= truth <= high + slack
