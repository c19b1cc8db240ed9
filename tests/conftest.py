import csv
import gc
import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from lpgames.cli.app import main

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

# Each pass of the collector scans every test and every imported library.
gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """Start the slow files of few tests early, or one core would end the run alone."""
    items.sort(key=lambda item: item.path.name not in ("test_notebooks.py", "test_docs.py"))


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LPGAMES_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def root():
    """The top of the checkout."""
    return ROOT


@pytest.fixture(scope="session")
def cases():
    """The folder of small inputs that other solvers get wrong."""
    return ROOT / "tests" / "data" / "cases"


@pytest.fixture(scope="session")
def corpus():
    """The folder of Gambit's and OpenSpiel's game files, which their licences keep outside."""
    folder = ROOT.parent / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("the corpus of public game files is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def reference():
    """Look up a known answer, as text."""
    with (ROOT / "tests" / "data" / "reference-values.csv").open() as file:
        known = {tuple(row[:4]): row[4] for row in csv.reader(file)}

    def look_up(game, parameters="", position="", quantity="value"):
        return known[game, parameters, position, quantity]

    return look_up


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code or 0, *capsys.readouterr())

    return run
