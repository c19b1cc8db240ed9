"""The normal form: one payoff for each combination of pure strategies.

A full strategy picks an action at every information set. A reduced one leaves out those that
its own earlier actions rule out. Either way it is a 0/1 plan in the sequence form, so the table
is the sequence form's payoffs summed over the plans.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Array, Bools, Ints
from lpgames.core.numbers import Number
from lpgames.core.rules import Rules
from lpgames.errors import TooLargeError, UnsupportedError, flag
from lpgames.families.trees.solve.sequence_form import SequenceForm, sequence_form
from lpgames.game import Action, Decision, Game, Simultaneous, Terminal
from lpgames.numerics.saddle.sequences import Sequences

MOST_CELLS = 4_000_000
MOST_TREE_NODES = 1_000_000
_MOST_PLAN_ENTRIES = 50_000_000
_INFOSETS_BETWEEN_COUNTS = 150
_MOST_ONE_SHOT_CELLS = 40_000
_MOST_SMALL_NODES = 1000
_LONGEST_SMALL_LABEL = 60
_UNREACHED = -1
_WITHOUT_A_TABLE = "Choose a smaller game, or use `lpgames solve`, whose default needs no table."


@dataclass(frozen=True)
class PureStrategies:
    """One player's pure strategies.

    Attributes
    ----------
    infosets
        Indices into `sequences`, one for each column of `choices`.
    choices
        ``choices[strategy, column]`` is the position of the action chosen, or -1 for none.
    plans
        ``plans[strategy, sequence]`` says whether the strategy makes all of its moves.
    """

    sequences: Sequences
    infosets: list[int]
    choices: Ints
    plans: Bools

    def actions(self, strategy: int) -> dict[Hashable, Action]:
        """Give a strategy's action at each information set that it covers."""
        side = self.sequences
        chosen = zip(self.infosets, self.choices[strategy], strict=True)
        return {side.infosets[i]: side.actions[i][place] for i, place in chosen if place >= 0}

    def labels(self) -> tuple[str, ...]:
        """Name each strategy by its actions: ``K=check; K:check/bet=call``."""
        side = self.sequences
        prefixes = [f"{side.names[i]}=" if len(self.infosets) > 1 else "" for i in self.infosets]
        moves = [
            [f"{prefix}{action}" for action in side.actions[index]]
            for prefix, index in zip(prefixes, self.infosets, strict=True)
        ]
        return tuple(
            "; ".join(texts[place] for texts, place in zip(moves, row, strict=True) if place >= 0)
            or "(no move)"
            for row in self.choices.tolist()
        )

    def plan(self, mix: Sequence[Number]) -> list[Any]:
        """Give the sequence-form plan of a mixed strategy."""
        weights: Array = np.array(mix, dtype=object)
        played = np.flatnonzero(weights)
        return list(weights[played].dot(self.plans[played].astype(int)))

    def behaviour(self, mix: Sequence[Number]) -> dict[Hashable, dict[Action, Number]]:
        """Turn a mixed strategy into the behaviour strategy that plays the same (Kuhn, 1953).

        The player must have perfect recall.
        """
        return self.sequences.behaviour(
            [Fraction(weight) if isinstance(weight, int) else weight for weight in self.plan(mix)]
        )


@dataclass(frozen=True)
class NormalForm:
    """A game's payoff table, and what its rows and columns mean."""

    table: TableGame
    players: tuple[PureStrategies, ...]


def normal_form(game: Game, *, reduced: bool = False) -> NormalForm:
    """Build the normal form of a finite game, after counting it. Costs become negative payoffs.

    Examples
    --------
    >>> from lpgames.catalog import OneCardPoker
    >>> normal_form(OneCardPoker(cards=4), reduced=True).table.payoffs.shape
    (2, 81, 256)

    A player's ``behaviour`` turns a mix of the table's strategies into play by information set.

    >>> form = normal_form(OneCardPoker(cards=3), reduced=True)
    >>> form.table.labels[0][0]
    'Q=check; Q:check/bet=fold; K=check; K:check/bet=fold; A=check; A:check/bet=fold'
    >>> form.players[0].behaviour([0.5] + [0] * 25 + [0.5])["K"]
    {'check': 0.5, 'bet': 0.5}
    """
    form = table_sequence_form(game)
    return from_sequence_form(form, reduced=reduced, order=Rules(game).infoset_order)


def table_sequence_form(game: Game) -> SequenceForm:
    """Build the sequence form behind a table. Give up once the table is sure to be too large."""
    alternatives: Counter[int] = Counter()
    infosets: Counter[int] = Counter()

    def refuse_early(turn: Decision, side: Sequences) -> None:
        # Each further action adds at least one strategy, whose plan has an entry a sequence.
        alternatives[turn.player] += len(turn.actions) - 1
        infosets[turn.player] += 1
        hopeless = alternatives[turn.player] * len(side) > _MOST_PLAN_ENTRIES
        if not infosets[turn.player] % _INFOSETS_BETWEEN_COUNTS:
            # The choices at information sets that come first all combine.
            sets = zip(side.infosets, side.actions, side.parent, strict=True)
            first = {key: len(actions) for key, actions, parent in sets if not parent}
            hopeless |= math.prod(first.values()) > MOST_CELLS
        if hopeless:
            raise TooLargeError(
                f"The payoff table is too large to build: player {turn.player + 1} has over "
                f"{len(side) - 1:,} moves to combine, and the limit is {MOST_CELLS:,} cells. "
                f"{_WITHOUT_A_TABLE}"
            )

    return sequence_form(game, forgetful=True, most_nodes=MOST_TREE_NODES, on_infoset=refuse_early)


def is_one_shot(game: Game) -> bool:
    """Tell whether all move once, at the same time, and their table is small."""
    start = game.start()
    return (
        isinstance(turn := game.turn(start), Simultaneous)
        and math.prod(map(len, turn.actions)) <= _MOST_ONE_SHOT_CELLS
        and all(
            isinstance(game.turn(game.play(start, cell)), Terminal)
            for cell in product(*turn.actions)
        )
    )


def named_table(game: Game, *, reduced: bool = False) -> TableGame:
    """Give the normal form's table, with the game's title and its players' names."""
    rules, table = Rules(game), normal_form(game, reduced=reduced).table
    return replace(table, title=rules.title or "", player_names=tuple(rules.player_names))


def small_table(game: Game, most_plans: int) -> TableGame | None:
    """Give a game's own table, or else its reduced one if each has few plans, with short names."""
    if type(game) is TableGame:
        return game
    with suppress(UnsupportedError):
        if is_one_shot(game):
            return named_table(game)
        form = sequence_form(game, forgetful=True, most_nodes=_MOST_SMALL_NODES)
        if all(count_strategies(side, reduced=True) <= most_plans for side in form.players):
            table = named_table(game, reduced=True)
            if all(len(label) <= _LONGEST_SMALL_LABEL for own in table.labels for label in own):
                return table
    return None


def from_sequence_form(form: SequenceForm, *, reduced: bool, order: Any = None) -> NormalForm:
    """Build the normal form. `order` is a sort key for the information sets in labels."""
    _require_small(form, reduced)
    players = tuple(_pure_strategies(side, reduced, order) for side in form.players)
    payoffs = np.stack([_payoffs(form, players, player) for player in range(len(players))])
    return NormalForm(TableGame(payoffs, tuple(side.labels() for side in players)), players)


def count_strategies(side: Sequences, *, reduced: bool) -> int:
    """Count a player's pure strategies; with imperfect recall, bound the reduced ones above."""
    full = math.prod(dict(zip(side.infosets, map(len, side.actions), strict=True)).values())
    if not reduced:
        return full
    ways = [1] * len(side)
    for index in reversed(range(len(side.parent))):
        ways[side.parent[index]] *= sum(ways[side.first[index] : side.first[index + 1]])
    return min(ways[0], full)


def fits(form: SequenceForm, *, reduced: bool) -> bool:
    """Tell whether the normal form is within the limits."""
    counts = [count_strategies(side, reduced=reduced) for side in form.players]
    entries = max(counts) * max(map(len, form.players))
    return math.prod(counts) <= MOST_CELLS and entries <= _MOST_PLAN_ENTRIES


def shape_text(counts: Sequence[int]) -> str:
    """Write a table's numbers of strategies for a message."""
    return " x ".join(f"{n:,}" if n < 10**15 else f"10^{math.log10(n):.0f}" for n in counts)


def _require_small(form: SequenceForm, reduced: bool) -> None:
    if fits(form, reduced=reduced):
        return
    shape = shape_text([count_strategies(side, reduced=reduced) for side in form.players])
    way_forward = (
        f"The reduced table fits: use {flag('reduced')}."
        if fits(form, reduced=True)
        else _WITHOUT_A_TABLE
    )
    raise TooLargeError(
        f"The {'reduced ' if reduced else ''}payoff table would be {shape}, too large to build "
        f"(the limit is {MOST_CELLS:,} cells, and less for very long strategies). {way_forward}"
    )


def _pure_strategies(side: Sequences, reduced: bool, order: Any) -> PureStrategies:
    first_listed = {key: index for index, key in reversed(list(enumerate(side.infosets)))}
    infosets = sorted(first_listed.values())
    if order:
        infosets.sort(key=lambda index: order(side.infosets[index]))
    column_of = {side.infosets[index]: column for column, index in enumerate(infosets)}
    room = count_strategies(side, reduced=reduced)
    choices = np.full((room, len(infosets)), _UNREACHED)
    plans = np.zeros((room, len(side)), dtype=bool)
    plans[0, 0], count = True, 1
    for key, actions, parent, first in zip(
        side.infosets, side.actions, side.parent, side.first, strict=False
    ):
        chosen = choices[:, column_of[key]]
        open_rows = np.flatnonzero(
            (chosen[:count] == _UNREACHED) & (plans[:count, parent] | (not reduced))
        )
        chosen[open_rows] = 0
        for place in range(1, len(actions)):
            copies = slice(count, count := count + len(open_rows))
            choices[copies], plans[copies] = choices[open_rows], plans[open_rows]
            chosen[copies] = place
        rows = np.flatnonzero(plans[:count, parent])
        plans[rows, first + chosen[rows]] = True
    rows = np.lexsort(choices[:count].T[::-1]) if infosets else np.arange(1)
    return PureStrategies(side, infosets, choices[rows], plans[rows])


def _payoffs(form: SequenceForm, players: Sequence[PureStrategies], player: int) -> Array:
    entries = [cell[1 + player] for cell in form.cells.values()]
    denominator = math.lcm(*{int(entry.denominator) for entry in entries})
    numerators = [int(entry * denominator) for entry in entries]
    fits_a_word = sum(map(abs, numerators)) < 2**63
    table = np.zeros([len(side.plans) for side in players], np.int64 if fits_a_word else object)
    # Cells that differ only in the last player's sequence go into the table in one step.
    rows: dict[tuple[int, ...], Array] = {}
    for (*others, last), numerator in zip(form.cells, numerators, strict=True):
        row = rows.setdefault(tuple(others), np.zeros(table.shape[-1], table.dtype))
        row[players[-1].plans[:, last]] += numerator
    for sequences, row in rows.items():
        masks = [
            side.plans[:, sequence] for side, sequence in zip(players, sequences, strict=False)
        ]
        table[reduce(np.logical_and.outer, masks) if masks else ...] += row
    distinct, places = np.unique(table, return_inverse=True)
    exact = np.array([Fraction(int(n), denominator) for n in distinct], dtype=object)
    return exact[places].reshape(table.shape)
