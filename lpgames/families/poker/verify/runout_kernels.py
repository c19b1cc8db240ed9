"""The arithmetic of a best response on one street of one board, in double precision.

Arrays are by row and hand. A row is a *sequence*: a line that enters the street, or the player's
latest action on it. `choices` lists, for each of a player's nodes, the sequence before it, that of
its first action and the number of actions. The strategy's own rows leave out the `entering` lines.
"""

import numpy as np

from lpgames.core.arrays import Array, Floats, Ints
from lpgames.core.compiled import kernel_with, step

_EVERYONE = 52
"""The row of the running sums, after those for the holders of each card, that has all hands."""

_compiled = kernel_with(error_model="numpy")
_in_place = kernel_with(_nrt=False)


@_compiled
def read_board(
    weights: Array, columns: Ints, present: Floats, choices: Ints, entering: int, moves: Floats
) -> int:
    """Turn stored weights into probabilities. Give the first choice that lacks some, or -1."""
    hands, fault = len(columns), -1
    totals, unsigned = np.empty(hands), columns.astype(np.uint64)
    for choice in range(len(choices) - 1, -1, -1):
        first, faults = choices[choice, 1] - entering, 0
        totals[:] = 0
        for row in range(first, first + choices[choice, 2]):
            stored, shares = weights[row], moves[row]
            for hand in range(hands):
                shares[hand] = stored[unsigned[hand]]
            for hand in range(hands):
                shares[hand] = shares[hand] if present[hand] else 1.0
                totals[hand] += shares[hand]
                faults += shares[hand] < 0
        for hand in range(hands):
            faults += not ((totals[hand] > 1e-300) & (totals[hand] < 1e300))
            totals[hand] = 1 / totals[hand]
        for row in range(first, first + choices[choice, 2]):
            shares = moves[row]
            for hand in range(hands):
                shares[hand] *= totals[hand]
        fault = choice if faults else fault
    return fault


@_compiled
def spread_reach(
    arriving: Floats, present: Floats, choices: Ints, moves: Floats, reach: Floats
) -> None:
    """Give the weight with which each hand plays each sequence."""
    for line in range(len(arriving)):
        for hand in range(len(present)):
            reach[line, hand] = arriving[line, hand] * present[hand]
    for before, first, count in choices:
        for row in range(first, first + count):
            source, shares, target = reach[before], moves[row - len(arriving)], reach[row]
            for hand in range(len(present)):
                target[hand] = source[hand] * shares[hand]


@_compiled
def add_leaves(
    rows: Ints,
    payoffs: Floats,
    reach: Floats,
    hands: tuple[Array, Array, Array],
    opposing: tuple[Array, Array, Array],
    twins: Ints,
    worth: Floats,
) -> None:
    """Add what each hand earns at some leaves against the opposing hands that it does not block.

    A leaf has two `rows`, the player's and the opponent's, and two `payoffs`: that of a tie, and
    what a win adds. Hands come as their order of strength, their strengths and their cards.
    """
    count, heights = len(rows), (len(opposing[0]) + 1, len(hands[0]))
    arriving, earned = np.zeros((heights[0], count)), np.zeros((heights[1], count))
    sums = np.zeros((_EVERYONE + 1, count))
    for leaf in range(count):
        source = reach[rows[leaf, 1]]
        for hand in range(len(source)):
            arriving[hand, leaf] = source[hand]
    _sweep(hands, opposing, bool(payoffs[:, 1].any()), arriving, sums, earned)
    _pay(hands[2], twins, payoffs[:, 0].copy(), payoffs[:, 1].copy(), arriving, sums, earned)
    for leaf in range(count):
        target = worth[rows[leaf, 0]]
        for hand in range(len(target)):
            target[hand] += earned[hand, leaf]


@_in_place
def _sweep(
    hands: tuple[Array, Array, Array],
    opposing: tuple[Array, Array, Array],
    shown: bool,
    arriving: Floats,
    sums: Floats,
    earned: Floats,
) -> None:
    """Keep running `sums` by card, and add to `earned` what is weaker and what is no stronger."""
    (order, strengths, held), (their_order, their_strengths, their_cards) = hands, opposing
    below = level = 0 if shown else len(order)
    for place in range(len(their_order) + 1):
        last = place == len(their_order)
        strength = 1 << 30 if last else their_strengths[their_order[place]]
        while below < len(order) and strengths[order[below]] <= strength:
            _add_unblocked(earned[order[below]], sums, held[order[below]])
            below += 1
        while level < len(order) and strengths[order[level]] < strength:
            _add_unblocked(earned[order[level]], sums, held[order[level]])
            level += 1
        if not last:
            hand = their_order[place]
            _add(sums[_EVERYONE], arriving[hand])
            _add(sums[their_cards[hand, 0]], arriving[hand])
            _add(sums[their_cards[hand, 1]], arriving[hand])


@step
def _add(target: Floats, weights: Floats) -> None:
    for leaf in range(len(target)):
        target[leaf] += weights[leaf]


@step
def _add_unblocked(target: Floats, sums: Floats, held: Array) -> None:
    everyone, high, low = sums[_EVERYONE], sums[held[0]], sums[held[1]]
    for leaf in range(len(target)):
        target[leaf] += everyone[leaf] - high[leaf] - low[leaf]


@_in_place
def _pay(
    held: Array,
    twins: Ints,
    ties: Floats,
    wins: Floats,
    arriving: Floats,
    sums: Floats,
    earned: Floats,
) -> None:
    for hand in range(len(held)):
        everyone, high, low = sums[_EVERYONE], sums[held[hand, 0]], sums[held[hand, 1]]
        same, own = arriving[twins[hand]], earned[hand]
        for leaf in range(len(own)):
            met = everyone[leaf] - high[leaf] - low[leaf]
            own[leaf] = ties[leaf] * (met + same[leaf]) + wins[leaf] * (own[leaf] - met)


@_compiled
def back_up(
    choices: Ints, moves: Floats, held: Floats, reach: Floats, worth: Floats, best: Floats
) -> tuple[float, int, int]:
    """Carry the `worth` of the moves, and that of the `best` response, back to the entering lines.

    `held` is empty, or has the locked probabilities with NaN for the rest. Give the largest gain
    at one choice of one hand, with that choice and hand.
    """
    entering, hands = len(worth) - len(moves), worth.shape[1]
    top, played = np.empty(hands), np.empty(hands)
    largest, its_choice, its_hand = 0.0, -1, -1
    for choice in range(len(choices) - 1, -1, -1):
        before, first, count = choices[choice, 0], choices[choice, 1], choices[choice, 2]
        for hand in range(hands):
            top[hand], played[hand] = -np.inf, 0.0
        for row in range(first, first + count):
            shares, mean, own, options = moves[row - entering], worth[before], worth[row], best[row]
            for hand in range(hands):
                mean[hand] += shares[hand] * own[hand]
            for hand in range(hands):
                played[hand] += shares[hand] * options[hand]
                top[hand] = options[hand] if options[hand] > top[hand] else top[hand]
        for hand in range(hands if len(held) else 0):
            fixed, rest, free = 0.0, 1.0, -np.inf
            for row in range(first, first + count):
                share = held[row - entering, hand]
                if np.isnan(share):
                    free = max(free, best[row, hand])
                else:
                    fixed, rest = fixed + share * best[row, hand], rest - share
            top[hand] = fixed + (rest * free if free > -np.inf else 0)
        target, arriving, larger = best[before], reach[before], 0
        for hand in range(hands):
            target[hand] += top[hand]
            played[hand] = arriving[hand] * (top[hand] - played[hand])
            larger += played[hand] > largest
        for hand in range(hands if larger else 0):
            if played[hand] > largest:
                largest, its_choice, its_hand = played[hand], choice, hand
    return largest, its_choice, its_hand
