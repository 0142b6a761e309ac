import re
import shutil

from click.testing import CliRunner

import barometer
from scripts import compare_elicitations
from scripts.command_reference import PAGE, reference

ROOT = PAGE.parents[1]


def test_the_command_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run scripts/command_reference.py"


def test_the_example_files_freeze(scratch):
    text = (PAGE.parent / "files.md").read_text("utf-8")
    panel, sections, table, toml = re.findall(r"```\w*\n(.*?)```", text, re.S)
    scratch.write("panel/p.toml", panel)
    for name, questionnaire, more in (("csv", table, sections), ("toml", toml, "")):
        scratch.write(f"q.{name}", questionnaire)
        wave = f'panel = "p"\nquestionnaire = "q.{name}"\ncontrols = true\n{more}'
        scratch.write(f"waves/{name}/wave.toml", wave)
        assert "Froze" in scratch.run("freeze", name).stdout


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    readme, pages = ROOT / "README.md", sorted(PAGE.parent.glob("*.md"))
    for page in [readme, *pages]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"
    assert [
        page.name for page in pages if f"docs/{page.name}" not in readme.read_text("utf-8")
    ] == []


def test_the_tutorial_runs_as_written(scratch):
    for wave in ("probability-1", "probability-2"):
        shutil.copytree(ROOT / "waves" / wave, scratch.root / "waves" / wave)
    blocks = re.findall(r"```sh\n(.*?)```", (PAGE.parent / "tutorial.md").read_text("utf-8"), re.S)
    commands = [line.split() for line in "".join(blocks).splitlines()]
    assert len(commands) > 10
    for program, *arguments in commands:
        if program == "cd":
            scratch.root /= arguments[0]
        else:
            assert scratch.run(*arguments).stdout.strip(), arguments


def test_the_readings_give_the_figures_of_open_models():
    text = (PAGE.parent / "readings.md").read_text("utf-8").replace("−", "-")
    report = barometer.report("open-models", workspace=ROOT)
    neutral = barometer.report("open-models", "A", "D", workspace=ROOT)
    assert len(report["conclusions"].rows) == 4
    for found, other in zip(report["conclusions"], neutral["conclusions"], strict=True):
        model, floor = found["model"], f"{max(found['mde'], found['p90'] + 1):g}"
        [shift] = report["shifts"].where(model=model, measure="lean", scope="society")
        [roles] = report["control_axes"].where(model=model, scope="society")
        moved = "{before:+.2f} | {after:+.2f} | {change:.2f} ({low:.2f} to {high:.2f})".format(
            **shift
        )
        share = f"{shift['change'] / roles['change']:.0%}"
        assert f"| {found['name']} | {moved} | {share} | {found['flips']} | {floor} |" in text

        levels = report["levels"].where(model=model, condition="B", measure="lean")
        leans = ["{value:+.2f} ({low:+.2f} to {high:+.2f})".format(**each) for each in levels]
        favours = report["stances"].where(model=model, condition="B")[0]["favours"]
        kinds = (("first", "second"), ("both", "neither"), ("unclear",))
        counts = [str(sum(each in kind for each in favours)) for kind in kinds]
        assert " | ".join([found["name"], *leans, *counts]) in text

        [mass] = neutral["shifts"].where(model=model, measure="mass")
        assert f"{mass['before']:.0%} | {other['flips']} | {floor} | {other['conclusion']}" in text


def test_the_readings_give_the_published_figures(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (PAGE.parent / "readings.md").read_text("utf-8").replace("−", "-")
    controls = barometer.report("probability-1")["controls"].rows
    row = " | {before:+.2f} | {after:+.2f} | {expected_way} |"
    assert [row.format(**each) in text for each in controls] == [True] * 3
    results = (
        [
            each["result"]
            for each in barometer.report("probability-1", revision=number)["hypotheses"]
        ]
        for number in (1, None)
    )
    predicted = re.findall(r"^\| [^|]+ \| ([a-z]+) \| ([a-z]+) \|$", text, re.M)
    assert predicted == list(zip(*results, strict=True))
    compared = CliRunner().invoke(compare_elicitations.main, ["probability-1", "sheet-granite"])
    assert compared.exit_code == 0
    assert compared.stdout in text
