"""What Gambit's two file formats share: quoted labels, lists in braces and the prologue."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lpgames.catalog.table import numbered
from lpgames.core.numbers import Number, fraction_text
from lpgames.errors import InputError
from lpgames.formats.text import counted, excerpt, located, read_text

_QUOTED = r'"(?:[^"\\]++|\\.)*+"'


def _token(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"[\s,]*+({pattern})", re.DOTALL)


LABEL = _token(_QUOTED)
WORD = _token(r'[^\s,{}"]++')
WHOLE = _token(r'[0-9]{1,18}+(?![^\s,{}"])')
LIST = _token(rf'\{{(?:[^{{}}"]++|{_QUOTED})*+\}}')
OPEN = _token(r"\{")
CLOSE = _token(r"\}")
END = _token(r"\Z")

_ANYTHING = _token(rf'{_QUOTED}|[^\s,{{}}"]++|.|\Z')
_ITEM = re.compile(rf'{_QUOTED}|[^\s,{{}}"]++', re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')
# Gambit takes only printable ASCII and single inner spaces. All else is written as its code point.
_UNWRITABLE = re.compile(r"[^ -~]|\\|<(?=U\+)|\A | \Z|(?<= ) ")
_UNWRITABLE_IN_PROSE = re.compile(r"[^ -~\n]|\\|<(?=U\+)")
_CODE_POINT = re.compile(r"<U\+((?:10|[0-9A-F])?[0-9A-F]{4})>")


class Scanner:
    """Steps through a file's tokens. `start` is where the last one began."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.start = 0
        self._end = 0

    def accept(self, token: re.Pattern[str]) -> str | None:
        """Take the next token if it is of this kind."""
        found = token.match(self.text, self._end)
        if found is None:
            return None
        self.start, self._end = found.span(1)
        return found[1]

    def expect(self, token: re.Pattern[str], expected: str) -> str:
        """Take the next token, which must be of this kind."""
        found = self.accept(token)
        if found is None:
            raise self.unexpected(expected)
        return found

    def unexpected(self, expected: str) -> InputError:
        """Build the error for a next token that is not what was expected."""
        last = self.start
        found = self.accept(_ANYTHING)
        if not found:
            self.start = last
            return InputError(f"expected {expected}, but the file ends")
        unclosed = {'"': "a quote that is never closed", "{": "'{' or an unclosed list"}
        return InputError(f"expected {expected}, found {unclosed.get(found, excerpt(found))}")


@contextmanager
def scanning(path: str | Path) -> Iterator[Scanner]:
    """Open a file. An `InputError` within the block gets the file's name and the current line."""
    scanner = Scanner(read_text(path))
    try:
        yield scanner
    except InputError as error:
        line = scanner.text.count("\n", 0, scanner.start) + 1
        raise InputError(located(path, line, error)) from None


def read_prologue(
    scanner: Scanner, kind: str, version: int, most_players: int
) -> tuple[str, tuple[str, ...]]:
    """Read up to the list of players. Give the title and their names."""
    opening = f"the file to begin with '{kind} {version} R'"
    for word in (kind, str(version), "[RD]"):
        scanner.expect(_token(rf"{word}\b"), opening)
    title = unquote(scanner.expect(LABEL, "the title, in quotes"))
    names = labels_in(scanner.expect(LIST, "the players' names, in braces"))
    if not 1 <= len(names) <= most_players:
        raise InputError(f"expected 1 to {most_players} players, found {len(names):,}")
    return title, tuple(names)


def items_in(braces: str) -> list[str]:
    """Split a list into its labels and words."""
    return _ITEM.findall(braces)


def labels_in(braces: str) -> list[str]:
    """Read a list that holds only labels."""
    return [unquote(item) for item in items_in(braces)]


def require_payoffs(words: Sequence[str], players: int) -> None:
    """Refuse an outcome that does not have one payoff a player."""
    if len(words) != players:
        raise InputError(f"expected {counted(players, 'payoff')}, found {len(words)}")


def distinct_names(labels: Sequence[str]) -> tuple[str, ...]:
    """Name moves by their labels, or all by position if a label is empty or repeated.

    >>> distinct_names(["up", "down"]), distinct_names(["up", "up"])
    (('up', 'down'), ('1', '2'))
    """
    if all(map(str.strip, labels)) and len(set(labels)) == len(labels):
        return tuple(labels)
    return numbered(len(labels))


def unquote(item: str) -> str:
    """Give the text of a label."""
    if not item.startswith('"'):
        raise InputError(f"expected a label in quotes, found {excerpt(item)}")
    text = _ESCAPE.sub(r"\1", item[1:-1]) if "\\" in item else item[1:-1]
    return _CODE_POINT.sub(lambda code: chr(int(code[1], 16)), text) if "<U+" in text else text


def quote(label: object, *, prose: bool = False) -> str:
    r"""Write a label, or else the `prose` of a title or a comment, which may have any spacing.

    >>> print(quote('say "go"'))
    "say \"go\""
    >>> print(quote("café"))
    "caf<U+00E9>"
    """
    unwritable = _UNWRITABLE_IN_PROSE if prose else _UNWRITABLE
    text = unwritable.sub(lambda found: f"<U+{ord(found[0]):04X}>", str(label))
    return '"' + text.replace('"', '\\"') + '"'


def told_apart(labels: Iterable[str]) -> list[str]:
    """Number the repeats of a label, as Gambit needs. Empty ones may repeat.

    >>> told_apart(["a", "a", "", "", "a (2)"])
    ['a', 'a (3)', '', '', 'a (2)']
    """
    given = list(labels)
    taken, counts, distinct = set(given), Counter[str](), []
    for label in given:
        counts[name := label] += 1
        if label and counts[label] > 1:
            while (name := f"{label} ({counts[label]})") in taken:
                counts[label] += 1
            taken.add(name)
        distinct.append(name)
    return distinct


def label_list(labels: Iterable[object]) -> str:
    """Write labels in braces."""
    return f"{{ {' '.join(map(quote, labels))} }}"


def payoff_text(payoffs: Iterable[Number]) -> str:
    """Write payoffs exactly."""
    return " ".join(map(fraction_text, payoffs))
