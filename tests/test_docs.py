import re

from scripts.command_reference import PAGE, reference


def test_the_command_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run scripts/command_reference.py"


def test_the_example_files_freeze(scratch):
    text = (PAGE.parent / "files.md").read_text("utf-8")
    _, panel, sections, table, toml = re.findall(r"```\w*\n(.*?)```", text, re.S)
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
    readme, pages = PAGE.parents[1] / "README.md", sorted(PAGE.parent.glob("*.md"))
    for page in [readme, *pages]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"
    assert [
        page.name for page in pages if f"docs/{page.name}" not in readme.read_text("utf-8")
    ] == []
