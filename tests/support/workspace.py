"""Drive the real command in a scratch workspace."""

import json
import subprocess
import sys
from contextlib import chdir

import tomlkit
from click.testing import CliRunner

from barometer.cli import main
from barometer.store import Store


class Scratch:
    def __init__(self, root):
        self.root = root
        (root / "waves").mkdir(parents=True, exist_ok=True)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def panel(self, server, *models, name="sim", channel="openai", **shared):
        """A model is an id, or a dict of its panel keys."""
        url = server.root if channel == "ollama" else server.url
        entries = [
            {"channel": channel, "base_url": url, **shared}
            | ({"id": model} if isinstance(model, str) else model)
            for model in models
        ]
        self.write(f"panel/{name}.toml", tomlkit.dumps({"model": entries}))

    def wave(self, name="w", **settings):
        self.write(f"waves/{name}/wave.toml", tomlkit.dumps({"panel": "sim", **settings}))

    def run(self, *arguments, code=0):
        """In this process. Anything but a clean exit with `code`, if given, fails the test."""
        with chdir(self.root):
            result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert code in (None, result.exit_code), result.output
        return result

    def fails(self, *arguments):
        return self.run(*arguments, code=1).stderr

    def json(self, *arguments, code=0):
        return json.loads(self.run(*arguments, "--json", code=code).stdout)

    def start(self, *arguments, **options):
        """In a process of its own, which can be signalled."""
        command = [sys.executable, "-m", "barometer", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.root, **pipes, **options)

    def attempts(self, wave="w"):
        return list(Store(self.root / "waves" / wave).attempts())
