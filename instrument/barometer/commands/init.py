"""`init`: a new workspace, from the starter files."""

from pathlib import Path

from barometer.files.shipped import shipped
from barometer.files.writing import write_text

STARTER = Path(__file__).resolve().parents[1] / "starter"

_FILES = {
    "panel/example.toml": "panel.toml",
    "waves/example/wave.toml": "example.toml",
    "waves/local/wave.toml": "local.toml",
    "waves/reference/wave.toml": "reference.toml",
    "site.toml": "site.toml",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
}
_SCHEDULES = {"monthly": "17 6 1 * *", "weekly": "17 6 * * 1", "daily": "17 6 * * *"}


def init_workspace(folder: Path, workflow: str | None = None) -> list[Path]:
    """Returns the files written. One that exists is never touched."""
    sources = {name: STARTER / source for name, source in _FILES.items()}
    sources |= {
        f"panel/{name}": shipped("panel") / name for name in ("local.toml", "reference.toml")
    }
    texts = {folder / name: source.read_text("utf-8") for name, source in sorted(sources.items())}
    if workflow:
        text = (STARTER / "workflow.yml").read_text("utf-8")
        scheduled = text.replace(_SCHEDULES["monthly"], _SCHEDULES[workflow])
        texts[folder / ".github/workflows/barometer.yml"] = scheduled
    new = [path for path in texts if not path.exists()]
    for path in new:
        write_text(path, texts[path])
    return new
