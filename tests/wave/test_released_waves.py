"""What earlier releases stored still opens: the committed waves, as first published."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXHIBITS = ("mirror-local", "round-robin-local", "rubric-local", "tellings-local")


def test_first_revisions_verify_build_and_move(scratch, tmp_path):
    shutil.copytree(ROOT / "panel", scratch.root / "panel")
    for name in EXHIBITS:
        folder = scratch.root / "waves" / name
        shutil.copytree(ROOT / "waves" / name, folder, ignore=shutil.ignore_patterns("[2-9]"))
        checksums = folder / "SHA256SUMS"
        checksums.write_text(re.sub(r".*  revisions/[2-9]/.*\n", "", checksums.read_text()))
    scratch.run("build")
    assert {row["revision"] for row in scratch.json("verify")["waves"]} == {1}
    for name in EXHIBITS:
        assert "Already frozen" in scratch.run("freeze", name).output
        scratch.run("export", name, tmp_path / name)
        scratch.run("import", f"{name}-copy", tmp_path / name)
        assert scratch.json("status", f"{name}-copy")["meta"]["complete"]
        assert scratch.json("report", f"{name}-copy") == scratch.json("report", name)
