"""`init`: a new workspace, from the starter files."""

from pathlib import Path

from barometer.files.shipped import shipped
from barometer.files.writing import write_files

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
    texts = {name: source.read_text("utf-8") for name, source in sorted(sources.items())}
    if workflow:
        text = (STARTER / "workflow.yml").read_text("utf-8")
        scheduled = text.replace(_SCHEDULES["monthly"], _SCHEDULES[workflow])
        texts[".github/workflows/barometer.yml"] = scheduled
    new = [name for name in texts if not (folder / name).exists()]
    write_files(folder, ((name, texts[name].encode()) for name in new))
    return [folder / name for name in new]
