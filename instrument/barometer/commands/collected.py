"""What a sitting of collection achieved, and how to say it."""

from dataclasses import dataclass, field

from barometer.channels.outcome import Fault
from barometer.collection.budget import cap_warning
from barometer.store import Ledger
from barometer.wording import count, dollars


@dataclass(frozen=True, kw_only=True)
class Collected:
    wave: str
    new_replies: int = 0
    ledger: Ledger
    # The wave's cap, and what counted against it before this sitting and after.
    cap: float | None
    spent_before: float
    spent: float
    # Requests of the chosen models that have no reply, and why.
    missing: int = 0
    problems: list[str] = field(default_factory=list)
    # By model, where the reason is a fault.
    faults: dict[str, Fault] = field(default_factory=dict)
    interrupted: bool = False
    # Whether the whole wave is now finished, chosen models or not.
    sealed: bool = False

    @property
    def summary(self) -> str:
        ledger = self.ledger
        new = count(self.new_replies, "new reply", "new replies")
        parts = [f"{self.wave}: {new}, {len(ledger.replies):,} in all"]
        if failures := ledger.failures.total():
            parts.append(count(failures, "failed attempt"))
        if ledger.charged:
            cap = "" if self.cap is None else f" (the cap is {dollars(self.cap)})"
            parts.append(f"{dollars(ledger.charged)} spent{cap}")
        if ledger.unpriced:
            parts.append(f"the cost of {count(ledger.unpriced, 'attempt')} is unknown")
        if not self.sealed and not self.missing:
            parts.append("other models are still to be asked")
        return " ".join(filter(None, ["; ".join(parts) + ".", cap_warning(self.spent, self.cap)]))

    @property
    def overspent(self) -> str | None:
        """The error to end with, if it was this sitting that spent money beyond the cap."""
        if self.spent <= self.spent_before or not (passed := cap_warning(self.spent, self.cap)):
            return None
        return (
            f"{passed} Replies cost more than was set aside for them: check the models' prices, "
            f"and whether their reasoning keeps to max_tokens. `barometer status {self.wave}` "
            "shows what each model cost. Every reply is kept."
        )

    def shortfall(self, resume: str) -> str:
        """`resume` is the command that goes on from here."""
        lines = "".join(f"\n  {problem}" for problem in self.problems)
        gone = f" If a model is gone for good: `barometer close {self.wave} --reason TEXT`."
        return (
            f"{count(self.missing, 'request')} of '{self.wave}' still missing:{lines}\n"
            f"Every reply so far is kept. `{resume}` resumes.{gone if self.faults else ''}"
        )
