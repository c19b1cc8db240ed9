"""Run the examples in the README and the manual."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import lpgames.game

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

BLOCK = re.compile(r"^```(\w+)(?: title=\"(.+?)\")?\n(.*?)^```", re.MULTILINE | re.DOTALL)
SECONDS = re.compile(r"\d+\.\d+ s\b")
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
HEADING = re.compile(r"^#+ (.+)", re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    """Name the headings as GitHub and MkDocs both do."""
    titles = HEADING.findall(prose(page))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def run_commands(block, cli):
    for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        if program == "cat":
            shown = Path(*arguments).read_text()
        else:
            assert program == "lpgames", command
            outcome = cli(*arguments)
            # A failure is allowed only where the page shows one.
            assert not outcome.status or re.search("Error|Failed|false", expected), outcome.err
            shown = outcome.err if outcome.status and not outcome.out else outcome.out
        wanted = SECONDS.sub("... s", expected)
        matches = doctest.OutputChecker().check_output(wanted, shown, FLAGS)
        assert matches or not expected.strip(), f"$ {command}\n{shown}"


@each_page
def test_examples_give_what_they_show(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "games", tmp_path / "games")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, file, block in BLOCK.findall(page.read_text()):
        if file:
            Path(file).write_text(block)
        elif language == "console":
            run_commands(block, cli)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            report = []
            runner = doctest.DocTestRunner(optionflags=FLAGS)
            assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(
                report
            )
            names = test.globs


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in LINK.findall(prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_api_page_has_every_public_name():
    listed = re.findall(r"^::: .*\.(\w+)$", (ROOT / "docs/reference/api.md").read_text(), re.M)
    in_game_module = set(vars(lpgames.game))
    assert set(lpgames.__all__) - in_game_module - set(listed) == set()
