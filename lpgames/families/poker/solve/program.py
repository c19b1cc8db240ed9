"""The factored linear program of a betting game.

It is the sequence-form program: choose player 1's plan ``x``, and maximise the worth ``q`` that
no reply of player 2 can push down. The prices of the replies are player 2's plan. The dense
payoff matrix never appears. Instead, each of player 1's sequences gets further variables:

- before a fold, the total weight of each pool;
- before a showdown, each slot's lead ``d``, the weight below it less the weight above it. With
  ``m`` for a slot's own weight, ``d[s] - d[s-1] = m[s] + m[s-1]``, and the ends of a pool meet
  in ``d[first] + d[last] = m[first] - m[last]``. A card's pool of few slots is written out pair
  by pair, since the solver's time depends more on the rows than on the entries.

So the size is linear in the hands. Every entry is a whole number times a stake or a locked
probability, which gives the float and the exact program from the same blocks.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array, eye_array

from lpgames.core.arrays import Array, Bools, Floats, Ints
from lpgames.core.exact import Rational, rational
from lpgames.families.poker.solve.form import BettingForm, Leaves, Plans, Side
from lpgames.families.poker.solve.hand_groups import Pools, sparse
from lpgames.numerics import lp
from lpgames.numerics.elimination import Vector
from lpgames.numerics.simplex import solve_exactly

_ONE = rational(1)
_NOISE = 1e-11
_FEW_SLOTS = 14


class _Block(NamedTuple):
    """Entries of a matrix: `counts` times one exact `factor`, or times an array of them."""

    rows: Ints
    columns: Ints
    counts: Floats
    factor: Rational | Array = _ONE

    def moved(self, row: int, column: int, factor: Rational = _ONE) -> "_Block":
        return _Block(self.rows + row, self.columns + column, self.counts, self.factor * factor)


def _block(matrix: csr_array) -> _Block:
    entries = coo_array(matrix)
    entries.eliminate_zeros()
    return _Block(entries.row.astype(int), entries.col.astype(int), entries.data)


def _identity(size: int) -> csr_array:
    return csr_array(eye_array(size))


class _Sums(NamedTuple):
    """Variables ``s`` with ``feed x = link s``, which give ``direct x + read s`` to the replies."""

    feed: _Block
    link: _Block
    direct: _Block
    read: _Block
    magnitudes: Floats


def _pool_totals(pools: Pools) -> _Sums:
    feed, read = pools.by_pool
    link, magnitudes = _identity(feed.shape[0]), np.maximum(feed.sum(axis=1), 1)
    return _Sums(_block(feed), _block(link), _block(pools.same), _block(read), magnitudes)


def _slot_leads(pools: Pools) -> _Sums:
    slots = np.arange(pools.pool_starts[-1])
    previous, signs = slots - 1, np.ones_like(slots)
    previous[pools.pool_starts[:-1]] = pools.pool_starts[1:] - 1
    signs[pools.pool_starts[:-1]] = -1
    step, stay = sparse(slots, previous, signs, (len(slots), len(slots))), _identity(len(slots))
    summed = (pools.pool_of == 0) | (np.diff(pools.pool_starts) > _FEW_SLOTS)[pools.pool_of]
    short = slots[~summed]
    own, other = np.nonzero(np.equal.outer(pools.pool_of[short], pools.pool_of[short]))
    order = sparse(short[own], short[other], np.sign(own - other), step.shape)
    return _Sums(
        feed=_block(((stay + step) @ pools.gather)[summed]),
        link=_block((stay - step)[summed][:, summed]),
        direct=_block(pools.spread @ order @ pools.gather),
        read=_block(pools.spread[:, summed]),
        magnitudes=_pool_totals(pools).magnitudes[pools.pool_of[summed]],
    )


def _flow(side: Side) -> tuple[list[_Block], int]:
    """State that a plan splits its weight at each choice, in the locked shares where it must.

    The first rows, one a group, are the weights of the empty sequence. Also count the rows.
    """
    width = side.shape[1]
    groups = np.arange(width)
    blocks, height = [_Block(groups, groups, np.ones(width))], width
    for _, parent, sequences, fixed, mix, open_actions in side.choices:
        free = np.setdiff1d(groups, fixed[~open_actions.any(axis=0)])
        split = _Block(np.arange(len(free)), free, np.ones(len(free)))
        blocks.append(split.moved(height, parent * width, -_ONE))
        blocks += [split.moved(height, s * width) for s in range(sequences.start, sequences.stop)]
        height += len(free)
        for action, closed in enumerate(~open_actions if len(fixed) else ()):
            held = _Block(np.arange(closed.sum()), fixed[closed], np.ones(closed.sum()))
            blocks.append(held._replace(factor=-mix[action, closed]).moved(height, parent * width))
            blocks.append(held.moved(height, (sequences.start + action) * width))
            height += len(held.rows)
    return blocks, height


def _without_noise(side: Side, plan: Floats) -> Floats:
    """Clear what is only rounding, and the whole plan of a hand too rare for the solver to see."""
    plan = np.where(plan > _NOISE * side.float_weights, plan, 0)
    opening = [choice.sequences for choice in side.choices if choice.parent == 0]
    for sequences in opening:
        unseen = ~np.isclose(plan[sequences].sum(axis=0), side.float_weights, rtol=1e-3, atol=0)
        plan[1:, unseen] = 0
    return plan


def entry_count(form: BettingForm) -> int:
    """Tell about how many entries the program's matrix has, without building it."""
    second = form.sides[1]
    kinds = (second.folds, _pool_totals), (second.showdowns, _slot_leads)
    at_leaves = sum(
        len(leaves.own) * len(block.rows)
        for leaves, sums in kinds
        for block in sums(second.pools)[:4]
    )
    return at_leaves + sum(side.shape[0] * side.shape[1] * 3 // 2 for side in form.sides)


class BettingProgram:
    """The rows are replies, flow and sums. The columns are ``x``, ``q`` and sums.

    >>> from lpgames.catalog import OneCardPoker
    >>> from lpgames.families.poker.solve.form import betting_form
    >>> form = betting_form(OneCardPoker(cards=3), {})
    >>> calls = BettingProgram(form).exact_plans()[1][-1]
    >>> list(map(str, calls))
    ['0', '1/3', '1']
    """

    def __init__(self, form: BettingForm) -> None:
        self._first, self._second = first, second = form.sides
        self._plan_size, self._replies = first.shape[0] * first.shape[1], int(np.prod(second.shape))
        own_flow, own_rows = _flow(first)
        other_flow, other_rows = _flow(second)
        self._blocks = [block.moved(self._replies, 0) for block in own_flow]
        self._blocks += [
            _Block(columns, rows + self._plan_size, counts, factor)
            for rows, columns, counts, factor in other_flow
        ]
        self._height, self._width = self._replies + own_rows, self._plan_size + other_rows
        self._magnitudes: list[Floats] = []
        self._add_leaves(second.folds, _pool_totals(second.pools))
        self._add_leaves(second.showdowns, _slot_leads(second.pools))

    def _add_leaves(self, leaves: Leaves, sums: _Sums) -> None:
        for reply, sequence, stake in zip(*leaves, strict=True):
            row, column = reply * self._second.shape[1], sequence * self._first.shape[1]
            self._blocks += [
                sums.direct.moved(row, column, stake),
                sums.read.moved(row, self._width, stake),
                sums.feed.moved(self._height, column),
                sums.link.moved(self._height, self._width, -_ONE),
            ]
            self._height += len(sums.magnitudes)
            self._width += len(sums.magnitudes)
            self._magnitudes.append(sums.magnitudes)

    def float_plans(self, backend: lp.Backend, allowed: list[Bools] | None = None) -> Plans | None:
        """Solve in floats, with every sum scaled to a mean. Give None if the solver fails.

        `allowed` restricts each player to some sequences, by group.
        """
        first, second = self._first, self._second
        entries = ((b.rows, b.columns, b.counts * np.float64(b.factor)) for b in self._blocks)
        rows, columns, values = map(np.concatenate, zip(*entries, strict=True))
        sums, whole = np.concatenate(self._magnitudes), first.groups.sizes @ first.float_weights
        row_scales, column_scales = np.ones(self._height), np.ones(self._width)
        row_scales[: self._replies], row_scales[-len(sums) :] = 1 / whole, 1 / sums
        column_scales[self._plan_size :], column_scales[-len(sums) :] = whole, sums
        matrix = csr_array((values, (rows, columns)), shape=(self._height, self._width))
        limits, objective = np.zeros(self._height), np.zeros(self._width)
        limits[self._replies :][: first.shape[1]] = first.float_weights
        typical = second.groups.sizes.mean()
        objective[self._plan_size :][: second.shape[1]] = (
            second.groups.sizes * second.float_weights / typical
        )
        scaled = diags_array(row_scales) @ matrix @ diags_array(column_scales)
        program = self._program(scaled, limits, objective)
        own, other = allowed or [np.ones(side.shape, dtype=bool) for side in (first, second)]
        kept_rows = np.append(other, np.ones(self._height - other.size, dtype=bool))
        kept_columns = np.append(own, np.ones(self._width - own.size, dtype=bool))
        if (found := lp.solve(program.restricted(kept_rows, kept_columns), backend)) is None:
            return None
        plan, prices = np.zeros(own.shape), np.zeros(other.shape)
        plan[own], prices[other] = found.primal[: own.sum()], found.dual[: other.sum()] * typical
        plans = self._plans(plan, prices)
        return _without_noise(first, plans[0]), _without_noise(second, plans[1])

    def exact_plans(self, *, most_pivots: int | None = None) -> Plans:
        """Solve over the rationals."""
        first, second = self._first, self._second
        columns: list[Vector] = [{} for _ in range(self._width)]
        for block in self._blocks:
            values = block.counts.astype(int).astype(object) * block.factor
            places = block.rows.tolist(), block.columns.tolist()
            for row, column, value in zip(*places, values, strict=True):
                if value:
                    columns[column][row] = value
        limits, objective = np.full(self._height, rational(0)), np.full(self._width, rational(0))
        limits[self._replies : self._replies + first.shape[1]] = first.weights
        objective[self._plan_size :][: second.shape[1]] = (
            second.groups.sizes.tolist() * second.weights
        )
        program = self._program(columns, limits, objective)
        optimum = solve_exactly(program, most_pivots=most_pivots, guess="ipm")
        plan, prices = optimum.primal[: self._plan_size], optimum.dual[: self._replies]
        return self._plans(np.array(plan, dtype=object), np.array(prices, dtype=object))

    def _program(
        self, matrix: csr_array | list[Vector], limits: Array, objective: Array
    ) -> lp.Program:
        equations, free = range(self._replies, self._height), range(self._plan_size, self._width)
        return lp.Program(matrix, limits, objective, equations, free)

    def _plans(self, plan: Array, prices: Array) -> Plans:
        sizes = self._second.groups.sizes.astype(prices.dtype)
        return plan.reshape(self._first.shape), prices.reshape(self._second.shape) / sizes
