"""The manual's links lead somewhere, and its lists match the tree."""

import re
from pathlib import Path

import pytest

from support.toolkit import REPOSITORY

DOCS, SOURCES = REPOSITORY / "docs", REPOSITORY / "src"
PAGES = sorted([*REPOSITORY.glob("*.md"), *DOCS.glob("*.md"), *REPOSITORY.glob("examples/*/*.md")])


def prose(page: Path) -> str:
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_architecture_has_every_folder_in_the_order_of_use():
    table = prose(DOCS / "architecture.md").partition("| Folder in `src/` |")[2].split("\n\n")[0]
    names = re.findall(r"`(.*?)`", " ".join(re.findall(r"(?m)^\| (`.*?) \|", table)))
    folders = [SOURCES / name for name in names]
    assert all(folder.is_dir() for folder in folders)

    def place(path: Path) -> int:
        holders = [folders.index(parent) for parent in path.parents if parent in folders]
        assert holders, f"the table lacks {path.parent}"
        return holders[0]

    for source in [*SOURCES.rglob("*.h"), *SOURCES.rglob("*.cpp")]:
        own = place(source)
        for header in re.findall(r'#include "(.*?)"', source.read_text(encoding="utf-8")):
            if (SOURCES / header).exists():
                assert place(SOURCES / header) <= own, f"{source} uses {header}, which is below it"


def test_the_install_guide_has_every_goal_and_suite():
    guide = prose(DOCS / "install.md")
    goals = re.findall(r"(?m)^([a-z-]+):.*## ", (REPOSITORY / "Makefile").read_text())
    assert set(goals) - set(re.findall(r"`make ([a-z-]+)", guide)) == {"help"}
    suites = (REPOSITORY / "tests" / "compat").glob("test_*.py")
    listed = re.findall(r"`(\w+)`", guide.partition("## Suites")[2])
    assert {suite.stem.removeprefix("test_") for suite in suites} <= set(listed)
