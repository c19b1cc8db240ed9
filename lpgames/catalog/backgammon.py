"""How backgammon checkers move, for the games that are played with them.

Each side numbers the points from its own home, so its point ``n`` is the other's ``25 - n``.
"""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from lpgames.catalog.notation import in_any_order, move_words, run_together
from lpgames.catalog.rolls import read_dice, sorted_rolls
from lpgames.game import Chance

BAR = 25
HOME = 6
PASS = "pass"

Points = tuple[int, ...]
"""The points of one side's checkers, farthest first. Those borne off are left out."""


class Sides(NamedTuple):
    """The checkers of the player who moves, and of the other."""

    own: Points
    other: Points = ()


def roll_name(text: str) -> str:
    """Write two dice as backgammon players do, the higher first.

    >>> roll_name("56")
    '6-5'
    """
    low, high = read_dice(text, 2)
    return f"{high}-{low}"


ROLLS = Chance([(f"{high}-{low}", chance) for (low, high), chance in sorted_rolls(2)])


def point_name(point: int) -> str:
    return "bar" if point == BAR else str(point) if point > 0 else "off"


def single_steps(sides: Sides, die: int) -> Iterator[tuple[int, Sides]]:
    """Give each way to play one die: the point that a checker leaves, and the result."""
    own, other = sides
    for origin in [BAR] if BAR in own else dict.fromkeys(own):
        target = origin - die
        moved = list(own)
        moved.remove(origin)
        if target <= 0:
            if own[0] <= HOME and (target == 0 or origin == own[0]):
                yield origin, Sides(tuple(moved), other)
        elif (defenders := other.count(BAR - target)) < 2:
            moved.append(target)
            moved.sort(reverse=True)
            hit = (
                (BAR, *(point for point in other if point != BAR - target)) if defenders else other
            )
            yield origin, Sides(tuple(moved), hit)


def _longest_plays(sides: Sides, dice: tuple[int, ...]) -> dict[Sides, tuple[str, ...]]:
    """Play `dice` in their order for as long as some way remains. Give one way to each result."""
    plays: dict[Sides, tuple[str, ...]] = {sides: ()}
    for die in dice:
        longer: dict[Sides, tuple[str, ...]] = {}
        for before, steps in plays.items():
            for origin, after in single_steps(before, die):
                if after not in longer:
                    hit = "" if after.other == before.other else "*"
                    longer[after] = (
                        *steps,
                        f"{point_name(origin)}/{point_name(origin - die)}{hit}",
                    )
        if not longer:
            break
        plays = longer
    return plays


@lru_cache(maxsize=4096)
def legal_moves(sides: Sides, roll: str) -> dict[str, Sides]:
    """Name one move for each position that `roll` can lead to, sorted by that position.

    As many dice as possible must be played, and the higher where only one of the two can be.

    >>> legal_moves(Sides(own=(8,), other=(19,)), "2-1")
    {'8/7 7/5': Sides(own=(5,), other=(19,)), '8/6* 6/5': Sides(own=(5,), other=(25,))}
    """
    high, low = int(roll[0]), int(roll[2])
    orders = [(high,) * 4] if high == low else [(high, low), (low, high)]
    options = [_longest_plays(sides, dice) for dice in orders]
    lengths = [len(next(iter(plays.values()))) for plays in options]
    plays = options[lengths.index(max(lengths))]
    if lengths == [2, 2]:
        plays = options[1] | plays
    return {" ".join(plays[after]) or PASS: after for after in sorted(plays)}


def _steps(move: str) -> list[tuple[str, str]]:
    """List a typed move's steps. A hit need not be marked, and 8/6/5 is two steps."""
    paths = (word.split("/") for word in move_words(move.replace("*", "")))
    return sorted(step for path in paths for step in pairwise(path))


def _net_change(move: str) -> Counter[str]:
    """Give the change in checkers on each point, which is all that 24/17 says of 24/19 19/17."""
    change = Counter(end for _, end in _steps(move))
    change.subtract(start for start, _ in _steps(move))
    return change


MOVE_KEYS = (in_any_order, _steps, _net_change, run_together)
