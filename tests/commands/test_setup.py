import signal
import subprocess
import sys

import httpx
import pytest

from barometer.local.programs import find_or_install
from support.sheets import sheet
from support.workspace import Scratch


def test_every_example_wave_plans_and_init_overwrites_nothing(scratch):
    scratch.write("site.toml", 'title = "Mine"')
    scratch.run("init", ".")
    assert (scratch.root / "site.toml").read_text() == 'title = "Mine"'
    assert "already there" in scratch.run("init").stdout
    assert {
        name: (meta["requests"], meta["requests_most"])
        for name in ("example", "local", "reference")
        for meta in [scratch.json("plan", name, "--offline")["meta"]]
    } == {"example": (49, 65), "local": (3 * 35 * 16,) * 2, "reference": (1209, 1085 + 31 * 20)}


def test_the_commented_defaults_are_the_defaults(scratch, serve):
    scratch.run("init")
    scratch.panel(serve(sheet), "a", name="example")
    text = (scratch.root / "waves/example/wave.toml").read_text()
    scratch.write("waves/spelt/wave.toml", text.replace("\n# ", "\n"))
    hashes = [scratch.run("freeze", name).stdout.split("hash")[1] for name in ("example", "spelt")]
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize("schedule", [[], ["daily"]])
def test_the_workflow_passes_actionlint(scratch, schedule):
    scratch.run("init", ".", "--workflow", *schedule)
    path = scratch.root / ".github/workflows/barometer.yml"
    assert ('"17 6 * * *"' in path.read_text()) == bool(schedule)
    actionlint = find_or_install("actionlint", "actionlint", print)
    done = subprocess.run([actionlint, path], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_serve_previews_on_loopback(scratch):
    assert "barometer build" in scratch.fails("serve")
    scratch.write("site.toml", 'title = "A preview"')
    scratch.run("build")
    with scratch.start("serve", "--port", 0) as server:
        try:
            url = server.stdout.readline().split()[2]
            assert url.startswith("http://127.0.0.1:")
            assert "A preview" in httpx.get(url, trust_env=False).text
        finally:
            server.send_signal(signal.SIGINT)
        # Leaving the block would close the pipe before it could say so.
        assert "Stopped" in server.communicate(timeout=30)[1]
    assert server.returncode == 0


def test_help_imports_nothing_heavy():
    code = "import sys, barometer.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"numpy", "duckdb", "httpx", "jinja2", "scipy", "asyncio"}


def test_a_wheel_runs_a_wave_outside_the_checkout(tmp_path, serve, request):
    """The wheel is unpacked over this environment's libraries, and must find its own files."""
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, request.config.rootpath], check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "zipfile", "-e", wheel, tmp_path / "site"], check=True)
    scratch = Scratch(tmp_path / "elsewhere")

    def python(*arguments):
        environment = {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=scratch.root, env=environment, text=True
        )

    assert str(tmp_path) in python("-c", "import barometer; print(barometer.__file__)")
    python("-m", "barometer", "init")
    scratch.panel(serve(sheet), "a", name="example")
    assert "Page: " in python("-m", "barometer", "run", "example")
