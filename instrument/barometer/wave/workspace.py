"""A workspace's folders, and the files of one wave."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from barometer.errors import BarometerError, Notice, suggest
from barometer.files.settings import Settings
from barometer.files.shipped import shipped
from barometer.files.writing import changing, settle
from barometer.protocol import Frozen
from barometer.publication import SiteSettings

_NAME = re.compile(r"\w[\w.+ -]{0,99}")


@contextmanager
def passing_over(what: str) -> Iterator[None]:
    """Around a look at another wave: if it is broken, that is said and the work goes on."""
    try:
        yield
    except BarometerError as error:
        warnings.warn(f"{what} was passed over. {error}", Notice, stacklevel=1)


@dataclass(frozen=True)
class Workspace:
    root: Path = Path()

    @property
    def public(self) -> Path:
        return self.root / "public"

    def wave_names(self) -> list[str]:
        folders = (self.root / "waves").glob("*/")
        return sorted(
            folder.name
            for folder in folders
            if _NAME.fullmatch(folder.name)
            and ((folder / "wave.toml").is_file() or (folder / "frozen.json").is_file())
        )

    def require(self) -> None:
        if not any((self.root / name).is_dir() for name in ("waves", "reanalyses")):
            raise BarometerError(
                f"{self.root.resolve()} is not a workspace: it has no waves/ folder. Change to "
                "one, or make one with `barometer init DIR`."
            )

    def wave(self, name: str) -> "Wave":
        """An existing wave. The path that a shell completes, `waves/w1/`, works as well as `w1`."""
        self.require()
        name = name.removeprefix("./").removeprefix("waves/").removesuffix("wave.toml").rstrip("/")
        if name not in (names := self.wave_names()):
            raise BarometerError(f"There is no waves/{name}/wave.toml. {suggest(name, names)}")
        return Wave(self, name)

    def new_wave(self, name: str) -> "Wave":
        """A wave that need not exist yet."""
        if not _NAME.fullmatch(name) or name.endswith((".", " ")):
            raise BarometerError(
                f"'{name}' cannot name a wave. Use letters, digits and hyphens, as in 2027-01."
            )
        return Wave(self, name)

    def frozen_waves(self) -> list["Wave"]:
        """Oldest first, without any whose freeze cannot be read."""
        dates = {}
        for name in self.wave_names():
            with passing_over(f"The wave '{name}'"):
                if (wave := Wave(self, name)).is_frozen:
                    dates[wave] = wave.frozen().frozen_at
        return sorted(dates, key=dates.__getitem__)

    def panel_file(self, name: str) -> Path:
        """The workspace's own panel of that name, or else the shipped one."""
        files = {
            path.stem: path
            for folder in (shipped("panel"), self.root / "panel")
            for path in folder.glob("*.toml")
        }
        name = name.removeprefix("panel/").removesuffix(".toml")
        if name not in files:
            raise BarometerError(f"there is no panel/{name}.toml. {suggest(name, files)}")
        return files[name]

    def site_settings(self) -> SiteSettings:
        path = self.root / "site.toml"
        if not path.exists():
            return SiteSettings()
        file = Settings.load(path)
        defaults = {key: value for key, value in asdict(SiteSettings()).items() if key != "archive"}
        texts = {key: file.text(key, default) for key, default in defaults.items()}
        archive = tuple(file.texts("archive", []))
        file.finish()
        if url := texts["base_url"]:
            if not re.fullmatch(r"https?://\S+", url):
                raise file.error("base_url", "must look like https://example.org/barometer/")
            texts["base_url"] = url.rstrip("/") + "/"
        return SiteSettings(**texts, archive=archive)


@dataclass(frozen=True)
class Wave:
    workspace: Workspace
    name: str
    # Stands in for its folder within `changing`.
    copy: Path | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        settle(self.folder)

    @property
    def folder(self) -> Path:
        return self.copy or self.workspace.root / "waves" / self.name

    @contextmanager
    def changing(self) -> Iterator["Wave"]:
        """The wave to write to, so that all the files change or none. Hold its write lock."""
        with changing(self.folder) as copy:
            yield replace(self, copy=copy)

    @property
    def settings_file(self) -> Path:
        return self.folder / "wave.toml"

    def required_settings_file(self) -> Path:
        if not self.settings_file.exists():
            raise BarometerError(
                f"{self.folder}: has no wave.toml, so it can be read but not asked or followed. "
                "Waves imported from other tools are like this."
            )
        return self.settings_file

    @property
    def frozen_file(self) -> Path:
        return self.folder / "frozen.json"

    @property
    def is_frozen(self) -> bool:
        return self.frozen_file.exists()

    def frozen(self) -> Frozen:
        if not self.is_frozen:
            raise BarometerError(
                f"The wave '{self.name}' is not frozen yet. Run `barometer freeze {self.name}`, "
                f"or `barometer run {self.name}` for every step."
            )
        # The folder names the wave, so that a copy under another name is a wave of that name.
        return replace(Frozen.load(self.frozen_file), wave=self.name)
