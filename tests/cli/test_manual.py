"""The manual's links lead somewhere, and it leaves out no page and no command."""

import re

from running import ROOT, jumar

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [README, *PAGES]:
        for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
            name, _, anchor = link.partition("#")
            target = page.parent / (name or page.name)
            assert target.exists() and (not anchor or anchor in anchors_in(target)), f"{page.name}: {link}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in README.read_text()] == []


def test_usage_lists_every_command():
    commands = re.findall(r"^  (\w+) ", jumar("--help").stdout, re.MULTILINE)
    usage = (ROOT / "docs/usage.md").read_text()
    assert commands and [name for name in commands if f"`jumar {name}" not in usage] == []
