"""What compiled board rules share with the compiled search: the records, and the engine's parts."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numba
import numpy as np

from lpgames.core.arrays import Ints
from lpgames.game import Action, State
from lpgames.search.result import Tally

LONGEST_LINE = 500
MOST_MOVES = 128

REAL_WIN = 1 << 30
"""Added to a won game's score, where it must outrank every guess."""

SPEEDS = 512
"""The steps in a score from one payoff to the next. A sooner win gets more of them."""

UNBOUNDED = (1 << 31) - 1

_POSITION = ("own", "other", "extra", "key", "second_key", "tag", "base")
_WINDOW = ("alpha", "beta", "floor", "ceiling", "lowest", "highest", "score", "flags")
_PROGRESS = ("ply", "depth", "recalled_depth", "count", "tried", "length")

NODE = np.dtype(
    [
        *((name, np.int64) for name in (*_POSITION, *_WINDOW, *_PROGRESS)),
        *((name, np.int64) for name in ("choice", "killer", "older_killer", "no_move")),
        *((name, np.bool_) for name in ("flips", "over", "is_leaf", "scouting")),
        ("moves", np.int64, MOST_MOVES),
        ("line", np.int32, LONGEST_LINE),
    ],
    align=True,
)
"""One ply of the search's stack.

The rules keep the position in `own`, `other` and `extra`, from the mover's side. The table finds
it by `key`, `second_key` and `tag`, and stores its score less `base`; a negative `tag` keeps it
out. A move is a positive number of up to 31 bits; while `expand` sorts the moves, their merit lies
in the bits above.
"""

COUNTS = tuple(count.name for count in fields(Tally))
TALLY = np.dtype([(name, np.int64) for name in (*COUNTS, "filled", "policy")])

NODE_TYPE = numba.from_dtype(NODE)
TALLY_TYPE = numba.from_dtype(TALLY)
RULES_TYPE = numba.int64[::1]
ADVANCE = numba.void(RULES_TYPE, NODE_TYPE, numba.int64, NODE_TYPE)
EXPAND = numba.void(RULES_TYPE, NODE_TYPE)


@dataclass(frozen=True)
class Engine:
    """One board game's compiled rules.

    Attributes
    ----------
    rules
        The numbers that `advance` and `expand` read.
    encode
        Gives a catalog state's `own`, `other` and `extra`.
    action
        Gives the catalog's name for a move.
    value
        Gives the value that a score stands for.
    prepare
        Called before each pass with the nodes so far and a check of the clock, for work that
        pays only in a long search.
    reserved
        The bytes that this work may take.
    leap_at
        A pass of this many plies costs about as much as one to the end, and so goes there.
    """

    rules: Ints
    advance: Any
    expand: Any
    encode: Callable[[State], tuple[int, int, int]]
    action: Callable[[int], Action]
    value: Callable[[int], float]
    prepare: Callable[[int, Callable[[], None]], None] | None = None
    reserved: int = 0
    leap_at: float = math.inf


def payoff_in(score: int) -> int:
    """Take what a real win and its speed added out of a score.

    >>> payoff_in(REAL_WIN + 3 * SPEEDS + 500), payoff_in(-2 * SPEEDS - 1)
    (3, -2)
    """
    return int(math.remainder(score, REAL_WIN) / SPEEDS)


def signed(bits: int) -> int:
    """Read 64 bits as the int64 that holds them."""
    return bits - (bits >> 63 << 64)


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def bit_count(typing_context: Any, bits: Any) -> Any:
    """Count the set bits of an int64, in one instruction."""
    return numba.int64(numba.int64), lambda context, builder, signature, given: builder.ctpop(
        *given
    )
