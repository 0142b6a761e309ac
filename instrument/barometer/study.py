"""What a study provides. Freezing, collection, storage and publishing are shared."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from barometer.errors import BarometerError, suggest
from barometer.files.settings import Settings
from barometer.protocol import Design, Frozen, Model, Request
from barometer.records import Reading, Replies, Reply, WaveData
from barometer.tables import Report, Table
from barometer.tables.citing import provenance

MAIN_STUDY = "barometer"
# Each study's package, which loads only when a wave asks for it.
STUDIES = {
    MAIN_STUDY: "barometer.questionnaire",
    "mirror": "barometer.exhibits.mirror",
    "rubric": "barometer.exhibits.rubric",
    "tellings": "barometer.exhibits.tellings",
    "round-robin": "barometer.exhibits.round_robin",
}

Reported = tuple[WaveData, Report]


@dataclass(frozen=True)
class Context:
    """What a study may consult while it turns a wave file into a design."""

    workspace: Path
    folder: Path
    # Without retired models.
    panel: list[Model]
    judges: list[Model] = field(default_factory=list)
    # The wave's own freeze, when the files are being checked against it. A study takes whatever
    # it fetched or dated from here, so that the check needs no network and cannot drift.
    frozen: Frozen | None = None
    # The workspace's other frozen waves of the same study, oldest first.
    other_waves: Callable[[], list[Frozen]] = list

    def find(self, name: str) -> Path:
        """A file or folder named in wave.toml: beside it, or else from the workspace's top."""
        for base in (self.folder, self.workspace):
            if (base / name).exists():
                return base / name
        raise BarometerError(
            f"{self.folder / 'wave.toml'}: cannot find '{name}' beside this file or in the "
            "workspace. Check its name."
        )


class Study(ABC):
    """A study's package sets `STUDY` to an instance.

    Collection imports it, so import NumPy and the analysis inside the methods that report.
    """

    name: str
    # Raise these when `read`, or the report, would give something else for the same replies.
    # That includes a change of words, since `verify` recomputes sentences too.
    reader_version: str
    analysis_version: str = "1"
    # Whether wave.toml must name a panel of `judges`.
    needs_judges: bool = False
    # The key that names them.
    judges_key: str = "judges"
    # The table whose notes say how its findings were made.
    main_table: str

    @abstractmethod
    def design(self, settings: Settings, context: Context) -> Design:
        """Validate the study's keys of wave.toml, and spell out every prompt and parameter."""

    @abstractmethod
    def requests(self, frozen: Frozen, replies: Replies) -> Iterable[Request]:
        """Every request that can be worded given these replies, answered or not.

        Each model is asked in this order. Collection calls again until nothing new appears, which
        is how stages work; a request must never change or vanish as more replies arrive.
        """

    @abstractmethod
    def read(self, frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
        """Classify one reply. `replies` holds the texts that a judge was shown."""

    @abstractmethod
    def report(self, wave: WaveData, related: Sequence[WaveData] = ()) -> Report:
        """The wave's tables, from its readings. It must cope with an incomplete or empty wave."""

    def forecast(self, frozen: Frozen) -> Iterable[Request]:
        """Every request of every stage, with filler for texts not yet written, for `plan`."""
        return self.requests(frozen, {})

    def chance_of_asking(self, frozen: Frozen, request: Request) -> float:
        """How likely a forecast request is to be needed, for the expected cost."""
        return 1.0

    def typical_tokens(self, frozen: Frozen, request: Request) -> int:
        """The likely length of the visible reply: the low end of a cost estimate."""
        return min(request.max_tokens, 300)

    def needs_fresh_seeds(self, settings: Settings) -> bool:
        """Whether the next wave would not be independent of this one if it had the same seeds."""
        return False

    def settings_to_keep(self, frozen: Frozen) -> dict[str, int]:
        """Keys that the next wave must state, since a later default could change its protocol."""
        return {}

    def related_waves(self, frozen: Frozen) -> list[str]:
        """The waves that `report` needs beside this one."""
        return []

    def spans_hold(self, frozen: Frozen, reply: Reply, reading: Reading) -> bool | None:
        """Whether an earlier reader's answers stand at their spans. None if that cannot be told."""
        return None

    def overruled(
        self, frozen: Frozen, reply: Reply, reading: Reading, given: Sequence[str]
    ) -> list[int | None]:
        """The reading's answers, with those that a person gave to `override --answer`."""
        raise BarometerError(f"--answer is for {MAIN_STUDY} waves, not {frozen.study} waves.")

    def answers(self, wave: WaveData) -> Table | None:
        """One row an answer, for `export`."""
        return None

    def floor_tables(self, report: Report) -> list[Table]:
        """What `floors` prints."""
        return [t for t in report.tables if "floor" in t.name or "floor" in t.title.casefold()]

    def methods(self, report: Report) -> str:
        """A paragraph for a paper on how these tables were made."""
        return " ".join([*report[self.main_table].notes, provenance(report)])

    def contrast(
        self, wave: WaveData, related: Sequence[WaveData], source: str | None, target: str | None
    ) -> Report:
        """The report for other conditions than the frozen ones, which stand in for a None."""
        raise _only_main("A contrast between conditions", wave)

    def compare(
        self, wave: WaveData, related: Sequence[WaveData], first: str, second: str
    ) -> Report:
        """Two of the wave's models, under each condition."""
        raise _only_main("A comparison of two models", wave)

    def drift(
        self,
        earlier: WaveData,
        later: WaveData,
        related: Sequence[WaveData],
        same: Mapping[str, str],
        before: Sequence[Frozen] = (),
    ) -> Report:
        """What changed between two waves. `same` gives the new id of a model that has one.

        `before` are the waves frozen before the later one, since each look at a series spends some
        of its error rate. The report's `meta["alarms"]` names the models that drifted or were lost.
        """
        raise _only_main("Drift", earlier)

    def follow(
        self, wave: WaveData, before: Report | None, load: Callable[[str], WaveData]
    ) -> Report | None:
        """The wave's entry in its series: what changed, and what the next entry needs to know.

        `before` is the entry of the study's previous wave. `load` is asked for a few earlier
        waves, however many there are.
        """
        return None

    def series(
        self, waves: Sequence[Reported], entries: Mapping[str, Report] | None = None
    ) -> Report | None:
        """What the study's waves show together, oldest first. `entries` are the stored ones."""
        return None

    def sensitivity(
        self, frozen: Frozen, pilots: Sequence[WaveData], cost: float | None, detect: int | None
    ) -> list[Table]:
        """What the design can detect, for `plan`.

        `cost` is the whole wave's likely cost in dollars, and `detect` the size of interest.
        """
        return []


def _only_main(what: str, wave: WaveData) -> BarometerError:
    return BarometerError(
        f"{what} is for {MAIN_STUDY} waves, and '{wave.name}' is a {wave.frozen.study} wave."
    )


def get_study(name: str) -> Study:
    if name not in STUDIES:
        raise BarometerError(f"There is no study called '{name}'. {suggest(name, STUDIES)}")
    study: Study = import_module(STUDIES[name]).STUDY
    return study
