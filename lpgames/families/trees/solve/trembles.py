"""An exact quasi-perfect equilibrium for two players (Miltersen and Sørensen, 2010).

Each sequence of k moves must get a weight of at least ``e ** k``. That moves only the constants of
the sequence form's linear program or complementarity problem, so the plans that a basis stands for
are polynomials in ``e``. A basis is found at one small ``e``, and kept if its polynomials are an
equilibrium for every ``e`` near 0. Their leading terms give the limit and its trembles.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import add, sub
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from lpgames.core.claims import Policy
from lpgames.core.exact import Rational
from lpgames.core.numbers import Number, as_fraction
from lpgames.errors import CertificationError, TooLargeError
from lpgames.families.trees.solve.lemke_starts import Payoffs, best_sequences
from lpgames.families.trees.solve.nash import equalising_plans, scaled_payoffs
from lpgames.families.trees.solve.sequence_form import SequenceForm
from lpgames.game import Action
from lpgames.numerics.elimination import Factors, Vector, dot, subtract
from lpgames.numerics.lp import nonzeros
from lpgames.numerics.saddle.programs import exact_program
from lpgames.numerics.saddle.sequences import Sequences
from lpgames.numerics.simplex import solve_exactly

MOST_SEQUENCES = 6_000
MOST_MOVES_IN_A_ROW = 60

_MOST_FOR_QUICK_LEMKE = 200
_SQUARINGS = 8
_MOST_PIVOTS = 2_000

Series: TypeAlias = list[Vector]
"""A plan's coefficients, for each power of ``e`` from 0."""


class Limit(NamedTuple):
    """A profile, and the order and weight of each unplayed move, by player, set and action."""

    policy: Policy
    trembles: dict[tuple[int, Hashable, Action], tuple[Rational, Rational]]


def may_be_slow(form: SequenceForm) -> bool:
    """Tell whether trembles need Lemke's algorithm on a game that is not small."""
    return form.constant_sum is None and sum(map(len, form.players)) > _MOST_FOR_QUICK_LEMKE


def quasi_perfect(form: SequenceForm, seed: int = 0) -> Limit:
    """Find an equilibrium whose every move stays best against small trembles by the other."""
    lengths = list(map(_lengths, form.players))
    powers = 1 + max(map(max, lengths))
    if sum(map(len, lengths)) - 2 > MOST_SEQUENCES or powers > MOST_MOVES_IN_A_ROW + 1:
        raise TooLargeError(
            f"The limits for exact trembles are {MOST_SEQUENCES:,} sequences, and "
            f"{MOST_MOVES_IN_A_ROW} moves by one player in a play."
        )
    floors = [
        [{s: mpq(1) for s, n in enumerate(own) if s and n == k} for k in range(powers)]
        for own in lengths
    ]
    payoffs = [scaled_payoffs(form, player) for player in (0, 1)]
    widest = max((len(actions) for own in form.players for actions in own.actions), default=1)
    sizes = [mpq(1, max(100, 4 * widest)) ** 2**times for times in range(_SQUARINGS)]
    if form.constant_sum is None:
        found = _by_lemke(form.players, payoffs, floors, sizes, seed)
    else:
        found = _by_simplex(form.players, payoffs[0], floors, sizes)
    for plans in found:
        sides = zip(form.players, payoffs, floors, plans, plans[::-1], strict=True)
        if all(_is_best(*side) for side in sides):
            return _limit(form.players, plans)
    raise TooLargeError("Exact trembles reached their limit on work.")


def _lengths(own: Sequences) -> list[int]:
    lengths = [0]
    for parent, actions in zip(own.parent, own.actions, strict=True):
        lengths += [lengths[parent] + 1] * len(actions)
    return lengths


def _at(series: Series, size: Rational) -> Vector:
    """Evaluate the polynomials at ``e = size``."""
    total: Vector = {}
    for power, terms in enumerate(series):
        subtract(total, -(size**power), terms)
    return total


def _by_lemke(
    players: tuple[Sequences, ...],
    payoffs: list[Payoffs],
    floors: list[Series],
    sizes: list[Rational],
    seed: int,
) -> Iterator[list[Series]]:
    for size in sizes:
        ended = False
        for best in best_sequences(players, payoffs, seed, [_at(own, size) for own in floors]):
            ended = True
            yield [equalising_plans(players, payoffs, best, own, floors[own]) for own in (0, 1)]
        if not ended:
            return


def _by_simplex(
    players: tuple[Sequences, ...], payoffs: Payoffs, floors: list[Series], sizes: list[Rational]
) -> Iterator[list[Series]]:
    """The first player's floors move the program's limits, and the second's its objective."""
    first, second = players
    entries = {(s, reply): entry for s, row in enumerate(payoffs) for reply, entry in row.items()}
    program, basis = exact_program(first, second, entries), None
    limits, objectives = [nonzeros(program.limits)], [nonzeros(program.objective)]
    rows: list[Vector] = [{} for _ in program.limits]
    for variable, column in enumerate(program.columns):
        for row, entry in column.items():
            rows[row][variable] = entry
    for mine, theirs in zip(floors[0][1:], floors[1][1:], strict=True):
        limits.append({})
        for sequence in mine:
            subtract(limits[-1], 1, program.columns[sequence])
        objectives.append({})
        for sequence in theirs:
            subtract(objectives[-1], 1, rows[sequence])

    height, width = len(program.limits), len(program.columns)
    with suppress(CertificationError):
        for size in sizes:
            room, gains = _at(limits, size), _at(objectives, size)
            moved = replace(
                program,
                limits=[room.get(row, 0) for row in range(height)],
                objective=[gains.get(variable, 0) for variable in range(width)],
            )
            columns = solve_exactly(moved, basis=basis, most_pivots=_MOST_PIVOTS).basis
            factors, basis = Factors(list(columns.values())), list(columns)
            plans: list[Series] = [[], []]
            for limit, objective in zip(limits, objectives, strict=True):
                levels = factors.solve(limit)
                prices = factors.solve_transposed(nonzeros([objective.get(v, 0) for v in basis]))
                plans[0].append({basis[at]: levels[at] for at in levels if basis[at] < len(first)})
                plans[1].append({row: prices[row] for row in prices if row < len(second)})
            for plan, floor in zip(plans, floors, strict=True):
                for terms, least in zip(plan, floor, strict=True):
                    subtract(terms, -1, least)
            yield plans
            basis = [min(variable, width + height - 1) for variable in basis]


def _terms(series: Series, sequence: int) -> tuple[Rational, ...]:
    """Near 0, polynomials compare as these tuples do."""
    return tuple(terms.get(sequence, 0) for terms in series)


def _is_best(own: Sequences, payoffs: Payoffs, floors: Series, plan: Series, other: Series) -> bool:
    """Tell whether `plan` is a plan that keeps its floors, and passes them only at best moves."""
    zero = (0,) * len(plan)
    worth = [tuple(dot(row, terms) for terms in other) for row in payoffs]
    for index in reversed(range(len(own.parent))):
        moves, parent = range(*own.first[index : index + 2]), own.parent[index]
        best, left = max(worth[move] for move in moves), _terms(plan, parent)
        for move in moves:
            weight, floor = _terms(plan, move), _terms(floors, move)
            if weight < floor or (weight > floor and worth[move] < best):
                return False
            left = tuple(map(sub, left, weight))
        if left != zero:
            return False
        worth[parent] = tuple(map(add, worth[parent], best))
    return _terms(plan, 0) == (1, *zero[1:])


def _limit(players: Sequence[Sequences], plans: list[Series]) -> Limit:
    policy: list[dict[Hashable, dict[Action, Number]]] = [{}, {}]
    trembles = {}
    for player, (own, plan) in enumerate(zip(players, plans, strict=True)):
        leading = [
            next(term for term in enumerate(_terms(plan, s)) if term[1]) for s in range(len(own))
        ]
        for key, actions, parent, first in zip(
            own.infosets, own.actions, own.parent, own.first, strict=False
        ):
            mix = policy[player][key] = {}
            for move, action in enumerate(actions, first):
                order, weight = (
                    leading[move][0] - leading[parent][0],
                    leading[move][1] / leading[parent][1],
                )
                mix[action] = as_fraction(0 if order else weight)
                if order:
                    trembles[player, key, action] = order, weight
    return Limit(policy, trembles)
