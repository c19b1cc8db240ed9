"""One exact Nash equilibrium of a two-player game in sequence form.

At an equilibrium each sequence is either unplayed or as good as the best at its information set,
which is a linear complementarity problem (Koller, Megiddo and von Stengel, 1996). `lemke_starts`
says which sequences are as good as the best. That fixes both plans by two linear systems, which
are solved, and the plans tested, in rationals.
"""

from collections.abc import Collection, Sequence
from itertools import chain, product

import numpy as np
from gmpy2 import mpq

from lpgames.catalog.table import TableGame
from lpgames.core.arrays import Ints
from lpgames.core.claims import Policy
from lpgames.core.exact import rationals
from lpgames.errors import TooLargeError, flag
from lpgames.families.trees.model.mixes import pure_mixes, table_policy
from lpgames.families.trees.solve.lemke_starts import Payoffs, best_sequences
from lpgames.families.trees.solve.sequence_form import SequenceForm, table_sequences
from lpgames.numerics.elimination import Factors, Vector, dot, subtract
from lpgames.numerics.saddle.programs import constraint_rows
from lpgames.numerics.saddle.sequences import Sequences

MOST_CELLS = 1_000_000
"""For a table with no pure equilibrium."""

MOST_SEQUENCES = 6_000
"""For the two players together. In a table, each strategy is a sequence."""

_FINE = mpq(1, 10**8)


def nash_policy(
    form: SequenceForm, *, seed: int = 0, shunned: Collection[tuple[int, int]] = ()
) -> Policy:
    """Find an equilibrium in behaviour strategies. Another `seed` may find another one.

    A small fine steers each player off their `shunned` sequences, where that costs them nothing.

    >>> from lpgames.catalog.table import as_table
    >>> inspection = as_table([[(0, 1), (2, 0)], [(1, 0), (0, 3)]])
    >>> nash_policy(table_form(inspection))[0][()]
    {'1': Fraction(3, 4), '2': Fraction(1, 4)}
    """
    if (size := sum(len(own) - 1 for own in form.players)) > MOST_SEQUENCES:
        raise TooLargeError(
            f"This game has {size:,} sequences. The limit for a Nash equilibrium of a game that "
            f"is not constant-sum is {MOST_SEQUENCES:,}."
        )
    payoffs = [scaled_payoffs(form, player) for player in (0, 1)]
    fined = [list(rows) for rows in payoffs]
    for player, sequence in shunned:
        row = payoffs[player][sequence]
        fined[player][sequence] = row | {0: row.get(0, 0) - _FINE}
    for best in best_sequences(form.players, fined, seed):
        if policy := policy_at(form.players, payoffs, best):
            return policy
    raise TooLargeError(
        "Lemke's algorithm reached its limit on work before it found an equilibrium. "
        f"Another {flag('seed')} starts other paths."
    )


def table_equilibrium(table: TableGame, *, seed: int = 0) -> Policy:
    """Give the pure equilibrium of largest total payoff, or else the end of Lemke's path."""
    if len(cells := pure_equilibria(table)):
        return table_policy(table, pure_mixes(table, cells[0]))
    if table.payoffs[0].size > MOST_CELLS:
        raise TooLargeError(
            "This table has no pure equilibrium, and the limit for a mixed one is "
            f"{MOST_CELLS:,} cells."
        )
    return nash_policy(table_form(table), seed=seed)


def pure_equilibria(table: TableGame) -> Ints:
    """List the cells where nobody gains by deviating, the largest total payoff first."""
    stable = np.ones(table.payoffs.shape[1:], dtype=bool)
    for player, payoffs in enumerate(table.payoffs):
        stable &= payoffs == payoffs.max(axis=player, keepdims=True)
    totals = table.payoffs[:, stable].sum(axis=0)
    return np.argwhere(stable)[np.argsort(-totals, kind="stable")]


def table_form(table: TableGame) -> SequenceForm:
    """Give a table's sequence form, without walking it as a tree."""
    places = product(*(range(1, len(names) + 1) for names in table.labels))
    payoffs = rationals(table.fractions).reshape(table.players, -1).T.tolist()
    cells = {place: [1, *earned] for place, earned in zip(places, payoffs, strict=True)}
    return SequenceForm(table_sequences(table), cells, table.constant_sum)


def scaled_payoffs(form: SequenceForm, player: int) -> Payoffs:
    """Centre the payoffs on their median and fit them to [-1, 1], which moves no equilibrium."""
    cells = {place: (cell[0], cell[1 + player]) for place, cell in form.cells.items() if cell[0]}
    median = sorted(earned / chance for chance, earned in cells.values())[len(cells) // 2]
    moved = {place: earned - median * chance for place, (chance, earned) in cells.items()}
    scale = max(map(abs, moved.values()))
    rows: Payoffs = [{} for _ in range(len(form.players[player]))]
    for place, entry in moved.items():
        if entry:
            rows[place[player]][place[1 - player]] = entry / scale
    return rows


def policy_at(
    players: tuple[Sequences, ...], payoffs: list[Payoffs], best: list[list[int]]
) -> Policy | None:
    """Solve for the plans that a basis stands for. Give None unless they are an equilibrium."""
    plans = [equalising_plans(players, payoffs, best, player)[0] for player in (0, 1)]
    if not all(plan and min(plan.values()) >= 0 for plan in plans):
        return None
    policy = []
    for own, rows, plan, other in zip(players, payoffs, plans, plans[::-1], strict=True):
        worth = [dot(row, other) for row in rows]
        if dot(plan, dict(enumerate(worth))) < sum(worth[move] for move in own.best_plan(worth)):
            return None
        policy.append(own.behaviour([plan.get(s, mpq(0)) for s in range(len(own))], worth))
    return tuple(policy)


def equalising_plans(
    players: tuple[Sequences, ...],
    payoffs: list[Payoffs],
    best: list[list[int]],
    player: int,
    floors: Sequence[Vector] = ({},),
) -> list[Vector]:
    """Find the plan on a player's `best` sequences against which the other's lose nothing.

    The unknowns are that plan and the worth of each of the other's information sets. Sequences
    that are not best keep their `floors`, which like the answer have a term for each power of a
    tremble. The terms are empty if there is no such plan.
    """
    own, other, played, equal = players[player], players[1 - player], best[player], best[1 - player]
    if len(equal) + len(own.first) != len(played) + len(other.first):
        return [{} for _ in floors]
    columns: dict[int, Vector] = {s: {} for s in chain(played, *floors)}
    row_of = {sequence: row for row, sequence in enumerate(equal)}
    for sequence, row in row_of.items():
        for reply in (earned := payoffs[1 - player][sequence]).keys() & columns.keys():
            columns[reply][row] = earned[reply]
    for row, constraint in enumerate(constraint_rows(own), len(equal)):
        for sequence in constraint.keys() & columns.keys():
            columns[sequence][row] = constraint[sequence]
    worths = [
        {row_of[sequence]: -sign for sequence, sign in constraint.items() if sequence in row_of}
        for constraint in constraint_rows(other)
    ]
    factors, plans = Factors([*map(columns.__getitem__, played), *worths]), []
    for power, floor in enumerate(floors):
        target = {} if power else {len(equal): mpq(1)}
        for sequence, weight in floor.items():
            subtract(target, weight, columns[sequence])
        solved = {} if factors.spare_rows else factors.solve(target)
        plans.append({played[place]: solved[place] for place in solved if place < len(played)})
        subtract(plans[-1], -1, floor)
    return plans
