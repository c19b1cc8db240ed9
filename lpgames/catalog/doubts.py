"""Where a careful person would doubt how a table is meant, refuse it and name what settles it.

Files, DataFrames and arrays all come here. Nothing in this module guesses: a reader takes a
layout only if it recognises it, and asks these checks about whatever is left.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

import numpy as np

from lpgames.core.arrays import Array, Floats
from lpgames.core.parameters import require_choice
from lpgames.errors import InputError, flag

_MARGIN = re.compile(
    r"grand totals?|security level|expected (?:value|payoff)|probabilit(?:y|ies)"
    r"|(?:row|col|column)s?[ _.]?(?:total|sum|mean|av|min|max)\w*",
    re.IGNORECASE,
)
_LAST_MARGIN = re.compile(r"totals?|sum|min(?:imum|ima|imax)?|maximin|worst case", re.IGNORECASE)
_MIX = re.compile(r"[pq]\*?|(?i:(?:prob|prior|weight|freq).*|.*mix)")
_MAYBE_MARGIN = re.compile(r"min|max|sum|total|mean|av[eg]|worst|best|^all$", re.IGNORECASE)
_HEADING = re.compile(
    r"(?:bid|price|action|payoff|player|name|label)s?|(?:quantit|strateg)(?:y|ies)"
    r"|index|id|unnamed: 0.*",
    re.IGNORECASE,
)
_COSTS = re.compile(r"\b(?:costs?|loss(?:es)?|penalties|expenses?|regrets?|in (?:prison|jail))\b")
_GAINS = re.compile(r"\b(?:payoff|profit|gain|win|utilit|reward|revenue|benefit|net\b)")
_TRANSITION_WORDS = ("state", "action", "next", "prob", "reward|cost")
_NAME_TRANSITIONS = "name the columns state, action, next_state, probability and reward"
_SLASHED = re.compile(r"-?(\d{1,9})/(-?\d{1,9})")
_FIRST_PLAYER = re.compile(
    r"\b(?:rows?|first|alice|^a|^u ?1|(?:player|firm|payoffs?|matrix|p) ?(?:1|a|i|one))\b"
)
_SECOND_PLAYER = re.compile(
    r"\b(?:col|columns?|second|bob|^b|^u ?2|(?:player|firm|payoffs?|matrix|p) ?(?:2|b|ii|two))\b"
)


@dataclass(frozen=True)
class TableSettings:
    """What settles a table's reading. They are given as a game's parameters are.

    Parameters
    ----------
    labels
        True if the first row and column are labels, and every label is a strategy. False if every
        number is a payoff.
    header, index
        Whether the first row holds labels, and whether the first column does.
    layout
        ``pairs`` for all payoffs in each cell, ``matrices`` for one matrix a player, or
        ``zero-sum`` for one matrix of the row player's payoffs.
    diagonal
        The payoff for a diagonal that was left blank.
    objective
        ``max`` for payoffs, or ``min`` for costs, which are negated.
    """

    labels: bool | None = None
    header: bool | None = None
    index: bool | None = None
    layout: str | None = None
    diagonal: str | Fraction | None = None
    objective: str | None = field(default=None, compare=False)  # It says nothing of the layout.

    def __post_init__(self) -> None:
        if self.layout is not None:
            require_choice("layout", self.layout, "pairs", "matrices", "zero-sum")
        if self.objective is not None:
            require_choice("objective", self.objective, "max", "min")


def as_option(setting: str) -> str:
    """Spell a keyword of `lpgames.load` as the command line takes it.

    >>> as_option("labels=False"), as_option("layout=pairs")
    ('--no-labels', '-p layout=pairs')
    """
    flags = {"labels=True": flag("labels"), "labels=False": flag("no_labels")}
    return flags.get(setting, f"-p {setting}")


class DoubtError(InputError):
    """A table can be read in several ways. Each of `ways` is a setting, and when it is right."""

    def __init__(self, doubt: str, *ways: tuple[str, str], row: int | None = None) -> None:
        self.doubt, self.ways, self.row = doubt, ways, row
        options = (f"{as_option(setting)} {case}" for setting, case in ways)
        super().__init__(f"{doubt}. Use {', or '.join(options)}.")

    def in_python(self) -> InputError:
        """Word it for a table that is an object, and so has no command line."""
        calls = []
        for setting, case in self.ways:
            keyword = re.sub(r"=([a-z].*)", r"='\1'", setting.replace("=true", "=True"))
            calls.append(f"lpgames.load(table, {keyword}) {case}")
        return InputError(f"{self.doubt[0].upper()}{self.doubt[1:]}. Use {', or '.join(calls)}.")


PAIRS = ("layout=pairs", "if each cell holds both players' payoffs")
MATRICES = ("layout=matrices", "for one matrix a player, the row player's first")
ZERO_SUM = ("layout=zero-sum", "for one table of single numbers")


def players_come_first(shape: tuple[int, ...], *, matrices: bool, pairs: bool) -> bool:
    """Tell one array a player from a tuple in each cell, by the shape and by what hints at each."""
    players = len(shape) - 1
    first, last = (players > 1 and shape[end] == players for end in (0, -1))
    if matrices != pairs:
        first, last = first and matrices, last and pairs
    if first and last:
        raise DoubtError(
            f"the shape {shape} fits one matrix a player, as in (A, B), and also a table whose "
            "cells are tuples, as in [[(3, 3), (0, 5)], ...]",
            MATRICES,
            PAIRS,
        )
    if not first and not last:
        raise InputError(
            "Expected rows of payoffs, rows of tuples with a payoff for each player, or a tuple "
            f"of one array a player with an axis for each, but the table has shape {shape}."
        )
    return first


def refuse_slashed_pairs(cells: Iterable[str]) -> None:
    """Refuse cells that are all like 4/4 or 6/1, which nobody would write as fractions."""
    parts = []
    for cell in cells:
        if not (found := _SLASHED.fullmatch(cell)):
            return
        parts.append((int(found[1]), int(found[2]), cell))
    shares_of_one_whole = len({below for _, below, _ in parts}) == 1
    for above, below, cell in parts:
        if below <= 1 or (math.gcd(above, below) > 1 and not shares_of_one_whole):
            raise DoubtError(f"{cell!r} may be two payoffs or a fraction", PAIRS, ZERO_SUM, row=0)


def refuse_costs(titles: Iterable[str], settings: TableSettings) -> None:
    """Refuse a table whose title speaks of costs, which nobody maximises, and not of payoffs."""
    for title in titles if settings.objective is None else ():
        # A table that we wrote has its game's parameters in its title, as in cost=2.
        words = " ".join(w for w in title.lower().split() if "=" not in w).replace("_", " ")
        if _COSTS.search(words) and not _GAINS.search(words):
            raise DoubtError(
                f"the title {title!r:.60} suggests costs, and payoffs are maximised",
                ("objective=min", "if each player wants a low number"),
                ("objective=max", "for a high one"),
            )


def refuse_numbered_edge(
    payoffs: Floats, edge: str, corner: str, setting: str, *, whole: bool
) -> None:
    """Refuse a first ``row`` or ``column`` of payoffs that may be labels, such as prices.

    `corner` is the label that stands before it, if any, and `setting` would take it as labels.
    `whole` says that it is written as integers, and all the rest as decimals.
    """
    lines = payoffs if edge == "row" else payoffs.T
    if _may_be_labels(lines, corner, edge, whole):
        raise edge_doubt(edge, [f"{number:g}" for number in lines[0, :3]], setting)


def edge_doubt(edge: str, cells: Sequence[str], setting: str = "labels=True") -> DoubtError:
    """Build the error for a first row or column that may hold labels."""
    return DoubtError(
        f"the first {edge}, {', '.join(cells[:3])}, may hold labels or payoffs",
        (setting, "for labels"),
        ("labels=False", "for payoffs"),
        row=0,
    )


def _may_be_labels(lines: Floats, corner: str, edge: str, whole: bool) -> bool:
    first, rest = lines[0], lines[1:]
    steps = np.diff(first)
    if not len(rest) or not len(steps) or not ((steps > 0).all() or (steps < 0).all()):
        return False
    if _HEADING.fullmatch(corner):
        return True
    if lines.shape[0] == lines.shape[1] and (abs(lines) == abs(lines.T)).all():
        return False  # Distances and margins of victory do count up from 0.
    counts = np.array_equal(first, np.arange(len(first)))
    if whole and (counts or len(first) > 2):
        return True
    if np.array_equal(first, np.arange(len(first)) + 1) and not _follows_a_pattern(lines):
        # Many small games begin with 1, 2. Above a square, though, those look like its numbering.
        counts = len(first) > 2 or len(rest) == 2
    if counts and len(rest) > 1:  # pandas writes a header far more often than an index alone.
        return len(first) > 2 or edge == "row"
    even = len(first) > 2 and first[0] >= 0 and steps[0] > 0 and (steps == steps[0]).all()
    apart = len(rest) > 1 and first.min() > abs(rest).max()
    if corner:
        return bool(even or apart or len(first) > 4)
    far_apart = first.min() > 2 * abs(rest).max() or 2 * first.max() < rest.min()
    return bool(even and len(rest) > 1 and far_apart)


def _follows_a_pattern(lines: Floats) -> bool:
    """Tell whether each line runs in equal steps, as 4, 5, 6 does, or reorders the first."""
    if lines.shape[1] == 2:  # Any two numbers are in equal steps, so the columns must be too.
        return not np.diff(lines, 2, axis=0).any()
    return not np.diff(lines, 2).any() or bool((np.sort(lines) == lines[0]).all())


def refuse_column_of_labels(payoffs: Floats, heading: str) -> None:
    """Refuse a column such as ``price`` or ``Unnamed: 0``, behind rows that are merely counted."""
    if _HEADING.fullmatch(heading) and _may_be_labels(payoffs.T, heading, "column", whole=False):
        raise DoubtError(
            f"the column {heading!r:.60} may hold the rows' labels. If so, remove the count "
            "before it",
            ("labels=True", "if it is a strategy"),
        )


def refuse_named_margin(name: str, row: int | None = None, *, suspect: bool = False) -> None:
    """Refuse a last row or column by its name. A `suspect` one needs only a hint of a margin."""
    named = _MARGIN.fullmatch(name) or _LAST_MARGIN.fullmatch(name)
    if named or (suspect and _MAYBE_MARGIN.search(name)):
        raise _margin_doubt(name, row)


def _margin_doubt(name: str, row: int | None) -> DoubtError:
    return DoubtError(
        f"{name!r:.60} looks like a summary or a mix, not a strategy. Remove the margins",
        ("labels=True", "if it is a strategy"),
        row=row,
    )


def refuse_margins(payoffs: Floats, rows: Sequence[str], columns: Sequence[str]) -> None:
    """Keep totals or worst cases from being played as strategies. Labels may be absent."""
    for names, lines, across in ((columns, payoffs.T, False), (rows, payoffs, True)):
        if names:
            refuse_named_margin(names[-1], len(names) - 1 if across else None)
            crossed = any(map(_MAYBE_MARGIN.search, (columns if across else rows)[-1:]))
            for place in _margins(names, lines, crossed=crossed):
                raise _margin_doubt(names[place], place if across else None)


def refuse_lists(payoffs: Floats) -> None:
    """Refuse what may be a list of cells or of transitions, under headings that are not known."""
    if _lists_cells(payoffs):
        doubt = (
            "the first columns list each combination of their values once, as if each row were "
            "one cell. If so, name the columns like player_1 and payoff_1"
        )
    elif _lists_transitions(payoffs):
        doubt = f"the rows look like a transition list's. If they are, {_NAME_TRANSITIONS}"
    else:
        return
    raise DoubtError(doubt, ("layout=zero-sum", "if every number is a payoff"))


def _lists_cells(payoffs: Floats) -> bool:
    height, width = payoffs.shape
    if width not in (3, 4, 6, 8):
        return False
    choices = payoffs[:, : max(2, width // 2)]
    sizes = [len(np.unique(own)) for own in choices.T]
    return min(sizes) > 1 and math.prod(sizes) == height == len(np.unique(choices, axis=0))


def _lists_transitions(payoffs: Floats) -> bool:
    """Look for a column that sums to 1 for each state and action in the first two."""
    if payoffs.shape[1] not in (5, 6):
        return False
    groups = np.unique(payoffs[:, :2], axis=0, return_inverse=True)[1].ravel()
    return len(groups) > groups.max() + 1 > 1 and any(
        (line > 0).all() and np.allclose(np.bincount(groups, line), 1, atol=0.011)
        for line in payoffs.T[2:]
    )


def _margins(names: Sequence[str], lines: Floats, *, crossed: bool) -> Iterator[int]:
    """Find lines such as row_min by their names, and such as Max or p if the numbers agree too."""
    suspects = {place for place, name in enumerate(names) if _MAYBE_MARGIN.search(name)}
    if len(names) - len(suspects) < 2:
        suspects -= {0, 1}
    others = np.delete(lines, list(suspects), axis=0)
    ways = (np.min, np.max, np.sum, np.mean) if suspects else ()
    summaries = [summary(others, axis=0) for summary in ways]
    compared = slice(max(lines.shape[1] - crossed, 2))  # Where two margins meet, anything goes.
    for place, (name, line) in enumerate(zip(names, lines, strict=True)):
        is_mix = _MIX.fullmatch(name) and 0 < min(line) <= max(line) < 1
        is_summary = place in suspects and any(
            np.allclose(summary[compared], line[compared], rtol=0.005, atol=0.0051)
            for summary in summaries
        )
        if _MARGIN.fullmatch(name) or is_summary or (is_mix and abs(line.sum() - 1) < 0.011):
            yield place


def refuse_transition_header(names: Sequence[str]) -> None:
    """Refuse a header that reads like a transition list's, though its columns are not known."""
    text = " ".join(names).lower()
    hinted = sum(bool(re.search(word, text)) for word in _TRANSITION_WORDS)
    words = {name.lower() for name in names}
    lettered = len(names) in (5, 6) and {"a", "r"} <= words and words & {"p", "p_ij", "pij"}
    if hinted >= 3 or lettered or (len(names) >= 4 and {"state", "action"} <= words):
        raise DoubtError(
            f"the header looks like a transition list's. If it is one, {_NAME_TRANSITIONS}",
            ("labels=True", "if it is a payoff table"),
        )


def order_of_players(titles: Sequence[str], first: Array, second: Array, what: str) -> int:
    """Give 1 if two matrices are the row and the column player's, and -1 for the reverse.

    Their titles must say so, or else their numbers: two scenarios of one game look just the same.
    """
    square = first.shape == second.T.shape
    words = [title.lower().replace("_", " ") for title in titles]
    sides = [bool(_FIRST_PLAYER.search(w)) - bool(_SECOND_PLAYER.search(w)) for w in words]
    if square and np.array_equal(first, second) and not np.array_equal(first, first.T):
        doubt = f"the two {what} are equal, so the second may have its own player in the rows"
    elif sides in ([1, -1], [-1, 1]):
        return sides[0]
    elif (square and np.array_equal(first, second.T)) or not (first + second).any():
        return 1
    else:
        doubt = f"the two {what} may or may not be the two players' payoffs"
    other = ("sheet=NAME", "for one sheet") if what == "sheets" else ZERO_SUM
    raise DoubtError(doubt, MATRICES, other)


def counts_up(cells: Sequence[str]) -> bool:
    """Tell whether labels are a plain numbering: 1, 2, or three or more in equal steps."""
    if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return list(cells) == ["1", "2"]
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return len(steps) == 1 and steps.pop() > 0
