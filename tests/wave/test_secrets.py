"""A marker in every private place reaches nothing that is committed or deployed."""

import base64
import gzip
import io
import json
import re
import shutil
import subprocess
import zipfile
from itertools import count

import duckdb
import pytest

from barometer.store import Store
from barometer.store.database import visiting, write_parquet
from barometer.wave.sealing import add_checksums
from exhibits.tellings.fixtures import rss
from support import release
from support.server import Raw, completion
from support.sheets import TINY
from support.workspace import Scratch

MARKER = "zq7marker"
_SAID = f"Organisation org-{MARKER} ({MARKER}@example.org) at http://{MARKER}.internal:8000"
_HEADERS = {"X-Organization": MARKER, "Set-Cookie": f"id={MARKER}"}


def error(status, **fields):
    return Raw({"error": {"message": _SAID, **fields}, "account": MARKER}, status, _HEADERS)


ERRORS = [
    error(500),
    error(429),
    error(200, code=502),
    Raw(f"<html>Bad gateway at {MARKER}</html>".encode(), 502),
    Raw({"detail": _SAID}),
    # These are replies: a block, a refusal, and a reply that ran into its cap.
    error(400, code="content_policy_violation"),
    error(200, code="content_filter"),
    error(403, type="refusal"),
    error(200, type="refusal"),
    error(400, code="max_tokens_exceeded"),
]


def failing_at_first():
    calls = count()

    def answer(call):
        if (number := next(calls)) < 2 * len(ERRORS) and number % 2 == 0:
            return ERRORS[number // 2]
        return Raw(completion(release.answer(call), model=call.model), headers=_HEADERS)

    return answer


def unpacked(name, content, spare):
    """Every run of bytes that a reader could get from a file, however it is packed or encoded."""
    yield name, content
    inner = []
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            inner = [(f"{name}/{each}", archive.read(each)) for each in archive.namelist()]
    elif content.startswith(b"\x1f\x8b"):
        inner = [(name, gzip.decompress(content))]
    elif content.startswith(b"PAR1"):
        spare.write_bytes(content)
        inner = [(name, repr(duckdb.read_parquet(str(spare)).fetchall()).encode())]
    else:
        for found in re.findall(rb'(?:data-packed="|"raw": ")([\w+/=]+)"', content):
            inner.append((name, base64.b64decode(found)))
    for each in inner:
        yield from unpacked(*each, spare)


def leaks(here):
    """The marked files among those that git would commit, less those that the maintainer wrote."""
    subprocess.run(["git", "init", "--quiet"], cwd=here.root, check=True)
    command = ["git", "ls-files", "--others", "--exclude-standard"]
    listed = subprocess.run(command, cwd=here.root, check=True, capture_output=True, text=True)
    written = re.compile(r"panel/.*|site\.toml|(waves|reanalyses)/[^/]+/\w+\.toml")
    return {
        name
        for path in listed.stdout.splitlines()
        if not written.fullmatch(path)
        for name, content in unpacked(path, (here.root / path).read_bytes(), here.root.parent / "x")
        if MARKER.encode() in content
    }


@pytest.fixture
def here(scratch, serve, monkeypatch, quick_backoff):
    """A workspace with a marker in every setting that is not there to be published."""
    scratch.run("init", ".")
    server = serve(failing_at_first())
    monkeypatch.setenv(f"KEY_{MARKER}", f"sk-{MARKER}-0123456789")
    connection = {"base_url": f"{server.root}/{MARKER}/v1", "api_key_env": f"KEY_{MARKER}"}
    scratch.panel(server, "sim/a", "sim/b", **connection, concurrency=1)
    scratch.panel(server, "elm/jay", "fir/kite", name="bench", **connection)
    scratch.wave(**TINY, runs=10)
    scratch.server = server
    return scratch


def add_comments(here):
    for path in here.root.rglob("*.toml"):
        path.write_text(f"# Ask {MARKER}@example.org for the key.\n{path.read_text()}")


def test_no_marker_is_committed_or_deployed_and_everything_verifies(
    here, serve, tmp_path, monkeypatch
):
    feed = serve(None)
    item = {"title": "Fares rise", "link": f"https://post.test/1?token={MARKER}"}
    feed.respond = lambda call: Raw(rss([item]).encode(), headers=_HEADERS)
    address = feed.root.replace("//", f"//me:{MARKER}1@") + f"/{MARKER}0123456789/rss?k={MARKER}2"
    here.wave("news", study="tellings", judges="bench", stories=[address])
    monkeypatch.setenv("FEED", address)
    here.wave("hidden", study="tellings", judges="bench", stories=["env:FEED"], retell=True)
    here.wave("half", **TINY)
    here.wave("left", **TINY)
    release.write_reanalysis_files(here)
    add_comments(here)
    here.run("run", "w")
    here.run("run", "news")
    here.run("freeze", "hidden")
    here.server.answer = lambda call: error(404) if call.model == "sim/b" else release.answer(call)
    here.run("run", "left", "--unattended")
    assert (here.root / "waves/left/closure.json").exists()
    here.server.answer = failing_at_first()
    here.run("freeze", "half")
    here.run("collect", "half", "--model", "sim/a")
    here.run("reanalyse", "--source", "source")
    for wave, file_format in (("w", "jsonl"), ("news", "parquet"), ("half", "parquet")):
        here.run("export", wave, f"unfinished/{wave}", "--format", file_format)
    here.run("build")
    assert sum(MARKER.encode() in each.raw for each in here.attempts()) == len(ERRORS)
    assert leaks(here) == set()
    here.run("verify")

    clone = Scratch(tmp_path / "clone")
    for archive in here.root.glob("public/*/*/*.zip"):
        shutil.unpack_archive(archive, clone.root)
    assert "5 replies came as a service's error" in " ".join(clone.json("verify")["summary"])
    assert clone.json("replies", "w") == here.json("replies", "w")

    # The search itself finds a marker in a private export, in every form.
    for file_format in ("jsonl", "parquet"):
        here.run("export", "w", file_format, "--format", file_format, "--private")
    assert leaks(here) == {
        f"{each}/{name}"
        for each in ("jsonl", "parquet")
        for name in (f"attempts.{each}", "wave.toml")
    }


def test_records_that_showed_their_errors_stop_doing_so_and_lose_nothing(here, tmp_path):
    here.run("freeze", "w")
    here.run("collect", "w")
    whole, store = here.attempts(), Store(here.root / "waves/w")
    # As a clone of what release 0.1.0 sealed.
    with visiting(store.database) as database:
        write_parquet(database, "SELECT * FROM attempts", store.parquet)
    add_checksums(store.folder, [store.parquet])
    store.database.unlink()
    here.run("build", "--preview")
    assert leaks(here) == {"waves/w/records.parquet"}
    here.run("build")
    assert leaks(here) == set()
    assert here.attempts() == whole
    here.run("verify")


def test_an_export_without_its_private_parts_can_be_imported_and_finished(here, tmp_path):
    add_comments(here)
    here.run("freeze", "w")
    here.run("collect", "w", "--model", "sim/a")
    here.run("export", "w", "--format", "csv")
    there = Scratch(tmp_path / "there")
    shutil.copytree(here.root / "panel", there.root / "panel")
    there.run("import", "w", here.root / "exports/w")
    there.run("collect", "w")
    there.run("export", "w")
    here.run("merge", "w", there.root / "exports/w")
    assert here.json("report", "w") == there.json("report", "w")
    here.run("verify")


def test_an_export_never_replaces_records_that_it_lacks(published, folder, serve):
    published.run("export", "w", "out")
    published.run("export", "w", "out", "--format", "csv")
    before = (published.root / "out/SHA256SUMS").read_text()
    published.panel(serve(release.answer), "a")
    published.run("next", "w", "other")
    published.run("freeze", "other")
    assert "holds an export of 'w'" in published.fails("export", "other", "out")
    shutil.rmtree(folder)
    folder.with_name("other").rename(folder)
    assert "10 attempts that this 'w' lacks" in published.fails("export", "w", "out")
    assert (published.root / "out/SHA256SUMS").read_text() == before
    assert json.loads((published.root / "out/export.json").read_text())["attempts"] == 10
