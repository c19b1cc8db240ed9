"""The dice, markers and moves of a turn of Can't Stop."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache
from math import prod
from typing import Literal, NamedTuple, TypeAlias

from lpgames.catalog.rolls import sorted_rolls

MARKERS = 3
STOP, ROLL = "stop", "roll"

Markers: TypeAlias = tuple[tuple[int, int], ...]
"""Each marker's column and its steps this turn, by column."""


class Dice(tuple[int, ...]):
    """Four dice, in ascending order."""

    def __str__(self) -> str:
        return ",".join(map(str, self))


class Move(tuple[int, ...]):
    """The columns that gain a step, in ascending order."""

    def __str__(self) -> str:
        return "+".join(map(str, self))


Offers: TypeAlias = tuple[tuple[tuple[Move, ...], float], ...]


class Position(NamedTuple):
    """A state. With no markers out and the dice to be rolled, it is an *anchor*."""

    banked: tuple[tuple[int, ...], ...]
    player: int = 0
    markers: Markers = ()
    phase: Literal["roll", "move", "stop or roll"] = "roll"
    moves: tuple[Move, ...] = ()


@cache
def rolls(sides: int) -> tuple[tuple[Dice, Fraction], ...]:
    """List the distinct rolls of four dice with their probabilities."""
    return tuple((Dice(dice), chance) for dice, chance in sorted_rolls(4, sides))


def pairings(dice: Sequence[int]) -> set[tuple[int, int]]:
    """Give the two sums, the lower first, of each way to split a roll into pairs."""
    sums = [(dice[0] + partner, sum(dice) - dice[0] - partner) for partner in dice[1:]]
    return {(min(pair), max(pair)) for pair in sums}


@lru_cache(maxsize=1 << 18)
def legal_moves(dice: Dice, room: tuple[int, ...], marked: frozenset[int]) -> tuple[Move, ...]:
    """List the moves for a roll. `room` has the steps left in each column, from column 2."""

    def legal(*columns: int) -> bool:
        fits = all(columns.count(column) <= room[column - 2] for column in columns)
        return fits and len(marked.union(columns)) <= MARKERS

    moves = set()
    for pair in pairings(dice):
        moves |= {Move(pair)} if legal(*pair) else {Move([one]) for one in pair if legal(one)}
    return tuple(sorted(moves))


@lru_cache(maxsize=1 << 16)
def _offers(sides: int, room: tuple[int, ...], marked: frozenset[int]) -> Offers:
    chances: dict[tuple[Move, ...], float] = {}
    for dice, chance in rolls(sides):
        moves = legal_moves.__wrapped__(dice, room, marked)
        chances[moves] = chances.get(moves, 0) + sides**4 * chance.numerator // chance.denominator
    return tuple((moves, ways / sides**4) for moves, ways in chances.items())


def offers(remaining: tuple[int, ...], markers: Markers) -> Offers:
    """List the sets of moves that a roll can offer, with their chances. A bust offers none.

    >>> offers((1, 0, 0), ())
    ((((2,),), 0.6875), ((), 0.3125))
    """
    return _offers((len(remaining) + 1) // 2, *room_to_move(remaining, markers))


def count_turn_states(rooms: Sequence[Sequence[int]], closings: int) -> list[int]:
    """Count the placements of markers in all turns to come, by the number of markers out.

    `rooms` has each player's remaining steps. A board counts until `closings` more columns close.

    >>> count_turn_states([(2, 1, 1)], 1)
    [2, 7, 8, 3]
    """
    totals = [0] * (MARKERS + 1)
    for mover in range(len(rooms)):
        ways = Counter({(0, 0): 1})  # By closed columns and markers.
        for lefts in filter(all, zip(*rooms, strict=True)):
            before, ways, racing = ways, Counter(), prod(lefts)
            for (closed, markers), count in before.items():
                ways[closed, markers] += count * racing
                ways[closed + 1, markers] += count * len(rooms)
                if markers < MARKERS:
                    ways[closed, markers + 1] += count * racing * (lefts[mover] + 1) // 2
        for (closed, markers), count in ways.items():
            totals[markers] += count * (closed < closings)
    return totals


@lru_cache(maxsize=1 << 16)
def advance(markers: Markers, move: tuple[int, ...]) -> Markers:
    """Give the markers after a move."""
    steps = dict(markers)
    for column in move:
        steps[column] = steps.get(column, 0) + 1
    return tuple(sorted(steps.items()))


@lru_cache(maxsize=256)
def room_to_move(
    remaining: tuple[int, ...], markers: Markers
) -> tuple[tuple[int, ...], frozenset[int]]:
    """Keep only what matters to `legal_moves`: no move takes over two steps, or a fourth marker."""
    steps = dict(markers)
    room = (
        left - steps.get(column, 0) if column in steps or len(steps) < MARKERS else 0
        for column, left in enumerate(remaining, start=2)
    )
    return tuple(min(left, 2) for left in room), frozenset(steps)
