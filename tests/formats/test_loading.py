"""Games by name, from .toml files and from the user's own Python."""

from fractions import Fraction

import pytest

import lpgames
from lpgames.catalog import OneCardPoker
from lpgames.errors import InputError, TooLargeError
from lpgames.formats.user_code import describe_user_error

RULES = """\
from dataclasses import dataclass
from lpgames import Terminal

@dataclass(frozen=True)
class Gift:
    size: int = 1
    def start(self): return 0
    def turn(self, state): return Terminal((6 // self.size,))
    def play(self, state, action): return state

SMALL = Gift(6)
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my.py").write_text(RULES)


def test_toml_is_read_exactly_and_parameters_override_it(tmp_path):
    settings = 'game = "one-card-poker"\r\ncards = 5\r\nante = 0.1\r\nbets = [1, "5/2"]\r\n'
    (tmp_path / "a.toml").write_bytes(settings.encode("utf-8-sig"))
    expected = OneCardPoker(cards=7, ante=Fraction(1, 10), bets="1,5/2")
    assert lpgames.load("a.toml", cards=7) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("cards = 3", "expected a line such as game ="),
        ('game = "leduc"\ncards 3', "line 2"),
        ('game = "one-card-poker"\ncard = 3', "Did you mean 'cards'"),
        ('game = "one-card-poker"\ncards = true', "found 'true'"),
        ('game = "one-card-poker"\nante = nan', "found 'nan'"),
        ('game = "one-card-poker"\nante = 1e999999999', "past the limit"),
        ('game = "one-card-poker"\ncards = 0x' + "f" * 5000, "too many digits"),
        ('game = "one-card-poker"\n[cards]\nx = 1', "a number, a text or a list"),
        ("x = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[-25:],
)
def test_faults_in_toml(tmp_path, settings, message):
    (tmp_path / "a.toml").write_text(settings)
    with pytest.raises(InputError, match=rf"a\.toml.*{message}"):
        lpgames.load("a.toml")


def test_a_huge_toml_file_is_refused(tmp_path):
    (tmp_path / "a.toml").write_text("#" * 2**21)
    with pytest.raises(TooLargeError, match="1 MiB"):
        lpgames.load("a.toml")


def test_toml_runs_no_code(tmp_path):
    (tmp_path / "my.py").write_text("open('ran', 'w').close()\n" + RULES)
    (tmp_path / "a.toml").write_text('game = "my.py:Gift"')
    with pytest.raises(InputError, match="Unknown game"):
        lpgames.load("a.toml")
    assert not (tmp_path / "ran").exists()


def test_a_users_class_takes_parameters_and_an_object_is_used_as_it_is():
    assert lpgames.load("my.py:Gift", size="2").turn(0).payoffs == (3,)
    assert lpgames.load("my.py:SMALL").turn(0).payoffs == (1,)


def test_an_error_is_placed_in_the_users_file():
    with pytest.raises(ZeroDivisionError) as raised:
        lpgames.load("my.py:Gift", size=0).turn(0)
    assert "my.py, line 8: ZeroDivisionError" in describe_user_error(raised.value)
    with pytest.raises(InputError) as raised:
        lpgames.load("no-such-game")
    assert describe_user_error(raised.value) is None


@pytest.mark.parametrize(
    ("name", "extra", "message"),
    [
        ("my.py", "", "as in my.py:name"),
        ("my.py:Gif", "", "Did you mean 'Gift'"),
        ("my.py:dataclass", "", "is not a game"),
        ("my.py:Gift", "def broken(:", "my.py, line 12"),
        ("my.py:Gift", "import absent_module", "my.py, line 12: ModuleNotFoundError"),
        ("your.py:Gift", "", "no such file"),
        ("tabel.csv", "", "Did you mean table.csv"),
        ("table.ods", "", "expected a file that ends in .csv"),
    ],
)
def test_bad_names(cli, tmp_path, name, extra, message):
    (tmp_path / "my.py").write_text(RULES + extra)
    (tmp_path / "table.csv").write_text("1")
    outcome = cli("solve", name)
    assert (outcome.status, message in outcome.err) == (2, True)
