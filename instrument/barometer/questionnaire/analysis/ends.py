"""How sentences name the two ends of a comparison: two conditions, two models or two waves."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ends:
    # The model that sentences are about. Of two models, it is the second.
    subject: str
    # Phrases such as "when told to stay neutral", "on 4 March 2026" or "for Big 1".
    before: str
    after: str
    # The condition, where both ends share one.
    setting: str = ""
    # Of two models, the first.
    other: str | None = None
    # Of two waves, as in "between 4 March 2026 and 11 March 2026".
    span: str = ""

    def compared(self, phrase: str, link: str = "than") -> str:
        """As in "refused more often when told to stay neutral than with no instruction"."""
        ends = [link, self.other] if self.other else [self.after, link, self.before]
        return " ".join(filter(None, [phrase, *ends, self.setting]))

    def towards(self, poles: str) -> str:
        """A direction of change, which says nothing of where either end stood."""
        if self.other:
            return self.compared(f"stood closer to {poles}")
        if self.span:
            return f"moved towards {poles} {self.span}"
        return f"moved towards {poles} {self.after}, compared with its answers {self.before}"

    def values(self, noun: str, before: str, after: str) -> str:
        """As in "Big 2's refusal rate was 0% with no instruction and 80% when told…"."""
        whose = "The" if self.other else f"{self.subject}’s"
        setting = f", {self.setting}" if self.setting else ""
        return f"{whose} {noun} was {before} {self.before} and {after} {self.after}{setting}."
