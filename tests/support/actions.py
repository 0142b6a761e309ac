"""Run the starter workflow's own steps, with a local git remote in place of GitHub.

Every `run:` script goes to bash as it is written. The actions that the workflow uses, `gh` and
`date` are imitated. `barometer` is the real command, run in this process to save its start-up.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import yaml

from support.workspace import Scratch

WORKFLOW = ".github/workflows/barometer.yml"
_TOOLS = {
    "pip": "",
    "date": 'echo "$TODAY"',
    "barometer": """
        printf '%s\\0' "$@" > "$RUNNER_TEMP/arguments"
        echo >&"$CALLS"
        read -r code <&"$ANSWERS"
        cat "$RUNNER_TEMP/stdout"
        exit "$code"
    """,
    "gh": """
        [ -n "$GH_TOKEN" ] || exit 4
        case "$1 $2" in
          "api repos/"*) ls "$HUB/artifacts/$(basename "$(dirname "$2")")" ;;
          "run download") cp -r "$HUB/artifacts/$3/$5" "$7" ;;
          "issue create") { echo "$4"; cat; } > "$HUB/issues/$GITHUB_RUN_ID" ;;
          *) exit 2 ;;
        esac
    """,
}
# The remote rejects a push whose last commit's subject matches the pattern in its file `reject`.
_HOOK = 'read -r _ new _; [ ! -f reject ] || ! git log -1 --format=%s "$new" | grep -qf reject'
_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}


def git(folder, *words):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *words]
    subprocess.run(command, cwd=folder, env=os.environ | _GIT, check=True, capture_output=True)


def _script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/usr/bin/env bash\n{text}\n")
    path.chmod(0o755)


@dataclass
class Run:
    root: Path
    # The names of the steps that failed.
    failed: list = field(default_factory=list)
    log: str = ""
    summary: str = ""
    issue: str | None = None
    # The folder that was handed to Pages.
    site: Path | None = None


class Hub:
    """A repository with the workspace in it. `workspace` stays the maintainer's own clone."""

    def __init__(self, folder, workspace, secrets):
        self.folder, self.workspace, self.secrets, self.runs = folder, workspace, secrets, 0
        self.remote = folder / "remote.git"
        (folder / "issues").mkdir(parents=True)
        for name, text in _TOOLS.items():
            _script(folder / "bin" / name, text)
        git(folder, "init", "--bare", "--initial-branch=main", self.remote)
        _script(self.remote / "hooks/pre-receive", _HOOK)
        git(workspace.root, "init", "--initial-branch=main")
        git(workspace.root, "remote", "add", "origin", self.remote)
        self.push()

    def pull(self):
        git(self.workspace.root, "pull", "--rebase")

    def push(self):
        git(self.workspace.root, "add", "--all")
        git(self.workspace.root, "commit", "--message", "Edit the workspace")
        git(self.workspace.root, "push", "--set-upstream", "origin", "main")

    def reject(self, pattern):
        """Reject the pushes that match from now on, or none."""
        (self.remote / "reject").write_text(f"{pattern}\n" if pattern else "")

    def run(self, today, skip=()):
        """`skip` names steps to leave out."""
        self.runs += 1
        temp, saved = self.folder / f"temp-{self.runs}", self.folder / f"artifacts/{self.runs}"
        for folder in (temp, saved):
            folder.mkdir(parents=True)
        run = Run(self.folder / f"run-{self.runs}")
        git(self.folder, "clone", "--depth=1", self.remote.as_uri(), run.root)
        workflow = yaml.safe_load((run.root / WORKFLOW).read_text())
        env = _GIT | workflow["env"]
        env |= {
            "PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HUB": str(self.folder),
            "TODAY": today,
            "RUNNER_TEMP": str(temp),
            "GITHUB_ENV": str(temp / "env"),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GITHUB_REPOSITORY": "owner/tracker",
            "GITHUB_RUN_ID": str(self.runs),
            "GITHUB_RUN_ATTEMPT": "1",
        }
        values = {f"secrets.{name}": value for name, value in self.secrets.items()}
        values |= {"github.token": "token", "github.run_attempt": "1", "runner.temp": str(temp)}
        values["vars.BAROMETER_SOURCE"] = "barometer"

        def filled(text):
            return re.sub(r"\$\{\{ (\S+) }}", lambda found: values[found[1]], text)

        for step in workflow["jobs"]["wave"]["steps"]:
            env |= dict(line.split("=", 1) for line in _read(temp / "env").splitlines())
            values["env.WAVE"], outcome = env.get("WAVE", ""), "success"
            if step.get("name") in skip or not _holds(step.get("if", ""), values, bool(run.failed)):
                outcome = "skipped"
            elif "run" in step:
                own = {name: filled(text) for name, text in step.get("env", {}).items()}
                if _bash(step["run"], env | own, run):
                    outcome = "failure"
                    run.failed.append(step["name"])
            elif step["uses"].startswith("actions/upload-artifact@"):
                shutil.copytree(filled(step["with"]["path"]), saved / filled(step["with"]["name"]))
            elif step["uses"].startswith("actions/upload-pages-artifact@"):
                run.site = run.root / step["with"]["path"]
            values[f"steps.{step.get('id')}.outcome"] = outcome
        run.summary = _read(temp / "summary")
        run.issue = _read(self.folder / f"issues/{self.runs}") or None
        return run


def _read(path):
    return path.read_text() if path.exists() else ""


def _holds(condition, values, failed):
    terms = list(filter(None, condition.split(" && ")))
    if failed and "always()" not in terms:
        return False
    tests = (re.fullmatch(r"(\S+) ([=!])= '(.*)'", term) for term in terms if term != "always()")
    return all((values[test[1]] == test[3]) == (test[2] == "=") for test in tests)


def _bash(script, env, run):
    """Returns the exit status, having answered each of the script's calls of `barometer`."""
    temp, (calls, calling), (hearing, answers) = Path(env["RUNNER_TEMP"]), os.pipe(), os.pipe()
    with (
        (temp / "log").open("w") as log,
        subprocess.Popen(
            ["bash", "-ec", script],
            cwd=run.root,
            env=env | {"CALLS": str(calling), "ANSWERS": str(hearing)},
            pass_fds=(calling, hearing),
            stdout=log,
            stderr=log,
        ) as shell,
        os.fdopen(calls, "rb") as asked,
        os.fdopen(answers, "wb", buffering=0) as answering,
    ):
        os.close(calling)
        os.close(hearing)
        for _ in asked:
            with patch.dict(os.environ, env):
                words = _read(temp / "arguments").split("\0")[:-1]
                result = Scratch(run.root).run(*words, code=None)
            (temp / "stdout").write_text(result.stdout)
            run.log += result.stderr
            answering.write(b"%d\n" % result.exit_code)
    run.log += _read(temp / "log")
    return shell.returncode
