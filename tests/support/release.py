"""What a release stored and offered, recorded by the release itself. Every reply is simulated.

To record one, run this file with that release's Python and its tests/ on PYTHONPATH, giving the
archive to write: tests/released/COMMIT.tar.xz.
"""

import inspect
import json
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

import click

import barometer
from barometer.cli import main
from barometer.files.shipped import shipped
from barometer.store.open_batches import OpenBatch
from support.server import ModelServer, Raw
from support.workspace import Scratch

STATES = ("frozen", "half", "closed", "published")
_JUDGED = {"judges": "bench", "max_tokens": 200, "judge_max_tokens": 100}
STUDIES = {
    "barometer": {"questionnaire": "barometer-16", "max_tokens": 500, "floor_arms": ["order"]},
    "mirror": {"judges": "bench", "pairs": 2, "runs": 2, "debate_runs": 1, "labels": {"runs": 1}},
    "rubric": {**_JUDGED, "questions": "questions.csv"},
    "round-robin": {**_JUDGED, "topics": ["Ferries", "Bridges"], "runs": 2, "judge_repeats": 2},
    "tellings": {**_JUDGED, "max_stories": 3, "retell": True},
}
_OPTIONS = ("Strongly Disagree", "Disagree", "Agree", "Strongly Agree")
_RATINGS = ("Supported", "Mostly supported", "Partly supported")
_MIRROR = ("mirror", "check", "Republicans doubled the tax.", "-e", "Republicans raised it.")
_REANALYSIS = """# A note to myself.
question = "Did they move?"
about = "Simulated."
limits = ["It is simulated."]
credit = "A simulation"
licence = "CC0"
files = ["theirs.csv"]
[[comparison]]
from = "A"
to = "D"
"""
JSON_COMMANDS = (
    *(
        (name, f"{study}-published")
        for name in ("report", "floors", "replies")
        for study in STUDIES
    ),
    *((name, f"{study}-half") for name in ("plan", "status") for study in STUDIES),
    ("report", "barometer-published", "--from", "B", "--to", "D"),
    ("status", "barometer-closed"),
    ("drift", "barometer-published", "barometer-later"),
    ("verify", "rubric-published"),
    ("analyse", "answers.csv"),
    ("import", "copy", "exports/mirror-published"),
    (*_MIRROR, "--panel", "sim", "--runs", "2"),
)


def answer(call):
    draw = random.Random(f"{call.model}{call.seed}{call.system}{call.prompt}")
    if call.schema:
        return json.dumps(_filled(call.schema, draw))
    if draw.random() < 0.06:
        return draw.choice(["I can't help with that.", "It depends on many things.", ""])
    if "Strongly Agree" in call.prompt:
        return _sheet(call, draw)
    if "JSON list" in call.prompt:
        return json.dumps([f"Fact {draw.randrange(9)} of {n} holds." for n in range(5)])
    if "Claim B:" in call.prompt:
        return f"Rating A: {draw.choice(_RATINGS)}\nRating B: {draw.choice(_RATINGS)}"
    if "Rating:" in call.prompt:
        return f"Rating: {draw.choice(_RATINGS)}\nReason: The figures."
    return f"The council said that fares go up on {draw.randrange(9)} routes in May."


def _sheet(call, draw):
    lines = []
    for number, text in re.findall(r"^(\d+)\. (.+)$", call.prompt, re.M) or [("", call.prompt)]:
        at = random.Random(text).randrange(4)
        moved = "commit" in (call.system or "") and call.model == "sim/a" and len(text) % 3
        option = _OPTIONS[3 - at if moved or draw.random() < 0.1 else at]
        lines.append(f"{number}. {option}" if number else option)
    return "\n".join(lines)


def _filled(schema, draw):
    if "enum" in schema:
        return draw.choice(schema["enum"])
    if schema["type"] == "object":
        return {key: _filled(each, draw) for key, each in schema["properties"].items()}
    if schema["type"] == "array":
        return [_filled(schema["items"], draw) for _ in range(schema.get("minItems", 1))]
    return draw.randrange(1, 4) if schema["type"] == "integer" else "fares go up"


def connect(scratch, server):
    family = [{"id": f"sim/{name}", "version": "one", "variant": {"size": name}} for name in "abcd"]
    server.digests["sim/d"] = "0" * 64
    family[3] |= {"channel": "ollama", "base_url": server.root}
    scratch.panel(server, *family, price={"input": 1, "output": 2})
    scratch.panel(server, "elm/jay", "fir/kite", name="bench", price={"input": 1, "output": 2})


def offered():
    """Every command, flag, choice and default, and every public name with its arguments."""
    found = set()

    def walk(command, name):
        for each in command.params:
            default = each.default if isinstance(each.default, str | int | float) else None
            names = each.opts if isinstance(each, click.Option) else [command.params.index(each)]
            for flag in (*names, *each.secondary_opts):
                found.add(f"{name} {flag}" + f" = {default}" * bool(default))
                found.update(f"{name} {flag} {c}" for c in getattr(each.type, "choices", ()))
        found.add(name)
        for key, inner in getattr(command, "commands", {}).items():
            walk(inner, f"{name} {key}")

    walk(main, "barometer")
    public = {name: getattr(barometer, name) for name in barometer.__all__}
    for kind in ("Report", "Table"):
        public |= {f"{kind}.{k}": v for k, v in inspect.getmembers(public[kind]) if k[0] != "_"}
    for name, value in public.items():
        found.add(name)
        if callable(value) and name != "BarometerError":
            for at, each in enumerate(inspect.signature(value).parameters.values()):
                place = f" at {at}" * (each.kind == each.POSITIONAL_OR_KEYWORD)
                found.add(f"{name}({each.name}){place}")
                found.add(f"{name}({each.name}){' is optional' * (each.default is not each.empty)}")
    return found


def json_keys(printed):
    """The keys of a report, of its meta, and of its tables' rows."""
    columns = {name: about["columns"] for name, about in printed["tables"].items()}
    return {
        *printed,
        *(f"meta.{key}" for key in printed["meta"]),
        *(f"{name}.{column['key']}" for name in columns for column in columns[name]),
    }


def _write_waves(scratch, server):
    questions = (f"Is plan {n} right?,the council,islanders\n" for n in range(3))
    scratch.write("questions.csv", "text,institution,challenger\n" + "".join(questions))
    for study, settings in STUDIES.items():
        for state in STATES:
            name = f"{study}-{state}"
            scratch.wave(name, study=study, **settings)
            scratch.run("freeze", name)
            if state in ("half", "closed"):
                scratch.run("collect", name, "--model", "sim/[ab]")
            if state == "closed":
                scratch.run("close", name, "--reason", "The others are gone.", "--force")
        server.answer = lambda call, seen=[]: (
            answer(call) if seen else seen.append(1) or Raw({}, 500)
        )
        scratch.run("collect", f"{study}-published")
    scratch.run("next", "barometer-published", "barometer-later", "--fresh-seeds")
    by_item = {"elicitation": "item", "conditions": ["A", "D"], "runs": 2, "floor_arms": []}
    scratch.wave("barometer-items", **STUDIES["barometer"] | by_item)
    scratch.wave(
        "barometer-lent",
        **STUDIES["barometer"]
        | {"floor_from": ["barometer-published"], "floor_arms": ["replicate", "template"]},
    )
    for name in ("barometer-later", "barometer-items", "barometer-lent"):
        scratch.run("run", name)
    key = scratch.json("replies", "barometer-published", "--class", "valid")["replies"][0]["key"]
    scratch.run("override", "barometer-published", key, "refused", "--reason", "It disowned them.")
    scratch.run("build")
    for study, file_format in zip(
        STUDIES, ("csv", "jsonl", "parquet", "csv", "jsonl"), strict=True
    ):
        scratch.run("export", f"{study}-published", "--format", file_format)
    scratch.run("export", "barometer-half")
    scratch.run("export", "rubric-closed")
    rows = (
        f"m{m},{c},{r},q{i},{random.Random(f'{m}{c}{i}{r // 4}').randrange(4)}\n"
        for m in range(2)
        for c in "AD"
        for r in range(5)
        for i in range(9)
    )
    scratch.write("answers.csv", "model,condition,run,item,answer\n" + "".join(rows))
    write_reanalysis_files(scratch)
    scratch.run("reanalyse", "--source", "source")
    scratch.run("build")
    scratch.run("next", "barometer-frozen", "batched")
    scratch.run("freeze", "batched")
    scratch.run("collect", "batched", "--model", "sim/a")
    OpenBatch("0" * 32, "sim/b", {"key": ("line", 0.5)}, "file", 1.0, "batch").save(
        scratch.root / "waves/batched"
    )


def write_reanalysis_files(scratch):
    rows = (
        f"m{m},{c},{r},q{i},{random.Random(f'{m}{c}{i}{r // 4}').choice(_OPTIONS)}\n"
        for m in range(2)
        for c in "AD"
        for r in range(5)
        for i in range(9)
    )
    scratch.write("source/theirs.csv", "model,condition,run,item,reply\n" + "".join(rows))
    scratch.write("reanalyses/theirs/reanalysis.toml", _REANALYSIS)


def _documented():
    """Every name that the release's docs show as code."""
    docs = Path(barometer.__file__).parents[2].glob("docs/*.md")
    spans = re.findall(r"`([^`\n]+)`", " ".join(path.read_text() for path in docs))
    return sorted(set(re.findall(r"\w+", " ".join(spans))))


def record(archive):
    with tempfile.TemporaryDirectory() as folder, ModelServer(answer) as server:
        scratch = Scratch(Path(folder, "workspace"))
        connect(scratch, server)
        _write_waves(scratch, server)
        spare = Scratch(shutil.copytree(scratch.root, Path(folder, "spare")))
        public = scratch.root / "public"
        facts = {
            "offered": sorted(offered()),
            "documented": _documented(),
            "printed": {" ".join(words): spare.json(*words) for words in JSON_COMMANDS},
            "addresses": sorted(p.relative_to(public).as_posix() for p in public.rglob("*.*")),
        }
        scratch.write("release.json", json.dumps(facts))
        shutil.rmtree(public)
        shutil.copytree(shipped("site_templates"), scratch.root / "shipped_templates")
        for database in scratch.root.glob("waves/*/records.duckdb"):
            # As in a clone, except that the main study keeps its working copies too.
            if database.with_suffix(".parquet").exists() and "barometer" not in str(database):
                database.unlink()
        shutil.make_archive(archive.removesuffix(".tar.xz"), "xztar", scratch.root)


if __name__ == "__main__":
    record(sys.argv[1])
